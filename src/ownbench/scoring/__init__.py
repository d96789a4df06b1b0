"""Scorers: from an answer to a Judgment."""
