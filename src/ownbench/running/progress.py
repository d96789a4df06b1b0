"""How a run tells its caller what is going on."""


class Progress:
    """Says nothing. The command line and notebooks override these."""

    def note(self, message: str) -> None:
        """Something that the user should know now, such as the scorer that was inferred."""

    def warn(self, message: str) -> None:
        """Something that may make the result misleading. It is also kept with the result."""

    def start(self, task: str, total: int) -> None:
        """Work on `total` requests of a candidate begins."""

    def advance(self, task: str, steps: int) -> None:
        """That many more are done."""
