"""The `tablesight` command."""
