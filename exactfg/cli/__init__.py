"""The `exactfg` command."""
