"""Row adapters of the built-in entries. Each reads the hub's layout and the authors'."""
