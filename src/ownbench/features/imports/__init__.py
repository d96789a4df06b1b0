"""`import`: the logs of other evaluation tools. docs/files.md describes each."""
