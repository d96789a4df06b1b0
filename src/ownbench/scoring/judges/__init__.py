"""Scorers that ask a model: what they ask, how they read its verdict, and who may not judge."""
