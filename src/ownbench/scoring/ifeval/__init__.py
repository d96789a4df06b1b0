"""Instructions that code can verify."""
