"""The logs of other evaluation tools. docs/import.md describes how each is read."""
