"""`claim`."""


def claim() -> None:
    """Test a vendor's claim."""
    raise NotImplementedError
