"""A provider as the engine knows it, with every capability declared."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ownbench.core.errors import InputError
from ownbench.core.types import Provider, Reply, Request
from ownbench.project.progress import Progress

if TYPE_CHECKING:
    from ownbench.models.prices import Listing
    from ownbench.models.wire.batch_apis import BatchApi
    from ownbench.models.wire.caps import Caps

Deliver = Callable[[int, Reply], None]
"""Takes a request's place in its call, and its reply."""


class BaseProvider(ABC):
    """The public `Provider` protocol, and what a provider may be able to do beyond it."""

    destination: str
    remote: bool
    concurrency: int
    batch_size: int

    scores_continuations: bool = False
    """Whether it can answer a request for log-probabilities."""
    takes: frozenset[str] = frozenset()
    """The formats of media that it can be sent, and "tools" if it can be offered any."""
    files_only: bool = False
    """Whether it gets a request's files and none of its text. Known once it has been checked."""
    how_to_take: str = "Leave it out of this run."
    """The fix for an item that has something else."""
    max_output: int | None = None
    window: int | None = None
    most_concurrency: int | None = None
    """How far `concurrency` may grow while all goes well."""
    unready: InputError | None = None
    """Why it cannot be called, such as a missing key."""
    probe: Request | None = None
    """To be answered before any item is sent."""
    listing: "Listing | None" = None
    """Its public prices."""
    caps: "Caps | None" = None
    """How a budget can limit its answers."""
    batches: "BatchApi | None" = None
    deliver: Deliver | None = None
    """Set before a call of several requests. It may be given replies that end before the rest."""
    progress: Progress = Progress()
    """Set before `open`, which may tell it of a long wait."""
    texts_read: Callable[[Request], Sequence[str]] | None = None
    """The texts of a request for log-probabilities, if each is billed as a prompt of its own."""

    def check(self, requests: Sequence[Request]) -> Sequence[str]:
        """Return warnings or raise `InputError`, before anything is asked of any candidate."""
        return ()

    @abstractmethod
    def identity(self, request: Request) -> object: ...

    @abstractmethod
    async def open(self) -> None: ...

    @abstractmethod
    async def generate(self, requests: Sequence[Request]) -> Sequence[Reply]: ...

    @abstractmethod
    async def close(self) -> None: ...


class PlugIn(BaseProvider):
    """Another package's provider, which need have no more than the `Provider` protocol asks."""

    def __init__(self, inner: Provider) -> None:
        self._inner = inner
        self._read_attributes()

    def _read_attributes(self) -> None:
        """Called after each step of set-up, in which a provider may learn its limits."""
        inner = self._inner
        self.destination, self.remote = inner.destination, inner.remote
        self.concurrency, self.batch_size = inner.concurrency, inner.batch_size
        self.scores_continuations = getattr(inner, "scores_continuations", False)
        self.max_output = getattr(inner, "max_output", None)
        self.window = getattr(inner, "window", None)
        self.takes = frozenset(getattr(inner, "takes", ()))

    def check(self, requests: Sequence[Request]) -> Sequence[str]:
        warnings = list(getattr(self._inner, "check", super().check)(requests))
        self._read_attributes()
        return warnings

    def identity(self, request: Request) -> object:
        return self._inner.identity(request)

    async def open(self) -> None:
        await self._inner.open()
        self._read_attributes()

    async def generate(self, requests: Sequence[Request]) -> Sequence[Reply]:
        return await self._inner.generate(requests)

    async def close(self) -> None:
        await self._inner.close()
