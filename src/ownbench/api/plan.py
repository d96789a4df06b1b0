"""`ownbench plan`."""


def plan() -> None:
    raise NotImplementedError
