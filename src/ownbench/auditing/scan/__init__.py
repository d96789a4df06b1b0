"""Looking for items in a corpus."""
