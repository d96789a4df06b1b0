"""`ownbench audit`."""


def audit() -> None:
    raise NotImplementedError
