"""`plan`."""


def plan() -> None:
    """How many items it takes."""
    raise NotImplementedError
