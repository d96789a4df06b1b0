"""Whether to believe a score: contamination, brittleness, calibration and item health."""
