"""The regression gate: a run held to a baseline and to floors."""
