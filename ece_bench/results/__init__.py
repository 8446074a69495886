"""A cell on disk: its record, its identity, and reading it in any released format."""
