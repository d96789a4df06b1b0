"""Types, protocols, errors, text normalisation and fingerprints."""
