"""`board`."""


def board() -> None:
    """Aggregate several benchmarks, and say how far the order can be trusted."""
    raise NotImplementedError
