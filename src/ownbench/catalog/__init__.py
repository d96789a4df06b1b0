"""Public benchmarks, declared as data."""
