"""Providers, retries, prices, and the gate that every call passes."""
