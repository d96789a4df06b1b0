"""`ownbench import`."""


def import_results() -> None:
    raise NotImplementedError
