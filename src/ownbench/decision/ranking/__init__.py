"""Leaderboards from pairwise votes."""
