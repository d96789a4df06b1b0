"""How a provider says that a call failed."""


class CallError(Exception):
    """One attempt failed. Its items are unmeasured unless a retry succeeds."""


class TransientError(CallError):
    """Worth trying again, after `wait` seconds if the server named a time."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class UnreachableError(TransientError):
    """No connection was made. If that lasts, no other item will fare better."""


class TimedOutError(TransientError):
    """No answer came in time. The wait counts against latency."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"no answer within {seconds:g} s (raise it with --timeout)")
        self.seconds = seconds


class FatalError(CallError):
    """Every call to this candidate would fail alike, as with a wrong key."""
