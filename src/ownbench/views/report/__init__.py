"""The decision page's content: a module for each of its parts."""
