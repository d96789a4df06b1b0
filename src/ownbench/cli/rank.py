"""`rank`."""


def rank() -> None:
    """Rate candidates from pairwise votes."""
    raise NotImplementedError
