"""`ownbench scan`."""


def scan() -> None:
    raise NotImplementedError
