"""From a log with no right answers to a verdict, by reading only the answers that differ."""
