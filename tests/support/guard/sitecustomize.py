"""Puts the guard into every Python process that a test starts."""

import loopback_only  # noqa: F401
