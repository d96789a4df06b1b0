"""`check`."""


def check() -> None:
    """Fail when a run is worse than its baseline."""
    raise NotImplementedError
