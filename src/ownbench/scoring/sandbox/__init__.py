"""Runs untrusted code apart from the network, the files and the environment, within limits."""
