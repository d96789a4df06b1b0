"""From an item and an answer to one Python program with its tests. Nothing here runs it."""
