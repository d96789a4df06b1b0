"""Planning, asking, grading and reading back a run."""
