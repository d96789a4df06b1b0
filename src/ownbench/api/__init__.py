"""Each command as one typed library call."""
