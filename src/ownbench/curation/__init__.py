"""Sampling, labelling, sealing and refreshing a team's own benchmark."""
