"""`ownbench board`."""


def board() -> None:
    raise NotImplementedError
