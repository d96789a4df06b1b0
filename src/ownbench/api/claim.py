"""`ownbench claim`."""


def claim() -> None:
    raise NotImplementedError
