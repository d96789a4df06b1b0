"""From an item and a diff to a patched repository, and from its tests to their results."""
