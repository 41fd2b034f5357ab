"""The dashboard and `/api/v1`. docs/api.md is the contract."""
