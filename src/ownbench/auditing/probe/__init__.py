"""Looking for items in a model."""
