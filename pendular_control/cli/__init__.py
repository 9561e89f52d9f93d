"""The `pendular` command."""
