"""`ownbench import`."""


def import_() -> None:
    """Keep another tool's results, for paired statistics with no new calls."""
    raise NotImplementedError
