"""What can go wrong with saved games."""

from tablesight.errors import TablesightError


class StoreError(TablesightError):
    """The data folder can't be read or written."""


class DamagedGameError(StoreError):
    """One game can't be read. The others can, and this one is left as it is."""
