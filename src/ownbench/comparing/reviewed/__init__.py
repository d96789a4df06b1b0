"""A verdict from people's grades of only the answers that differ."""
