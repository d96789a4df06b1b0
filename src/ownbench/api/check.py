"""`ownbench check`."""


def check() -> None:
    raise NotImplementedError
