"""How a run tells its caller what is going on."""


class Roughly(int):
    """A total that is only a guess."""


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


class WarningKeeper(Progress):
    def __init__(self, inner: Progress | None) -> None:
        self._inner = Progress() if inner is None else inner
        self.warnings: list[str] = []

    def note(self, message: str) -> None:
        self._inner.note(message)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            self._inner.warn(message)

    def start(self, task: str, total: int) -> None:
        self._inner.start(task, total)

    def advance(self, task: str, steps: int) -> None:
        self._inner.advance(task, steps)


class WithoutRepeats(WarningKeeper):
    """For work that builds its items several times, and would repeat each note about them."""

    def __init__(self, inner: Progress | None) -> None:
        super().__init__(inner)
        self._noted: set[str] = set()

    def note(self, message: str) -> None:
        if message not in self._noted:
            self._noted.add(message)
            super().note(message)
