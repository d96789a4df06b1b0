"""`ownbench rank`."""


def rank() -> None:
    raise NotImplementedError
