"""`ownbench probe`."""


def probe() -> None:
    raise NotImplementedError
