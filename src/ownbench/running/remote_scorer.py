"""The `code` scorer, with its sandboxes on a cluster's workers."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any

from ownbench.core.errors import InputError, OwnbenchError
from ownbench.core.types import Item, Judgment, Scorer
from ownbench.running.cluster import Cluster
from ownbench.scoring.base import Context, unmeasured
from ownbench.scoring.programs import Code

_MOST_IN_FLIGHT = 512
_preparing = threading.Lock()


def remote_code(scorer: Scorer) -> Code:
    if not isinstance(scorer, Code):
        raise InputError(
            f"--scheduler is for the scorer code, and this run's is {scorer.identity['name']}.",
            "Leave it out.",
        )
    return scorer


class _OnWorker:
    """No worker grades before its own sandbox has passed the check, even if it joins late."""

    def __init__(self, scorer: Code, items: Sequence[Item]) -> None:
        self._scorer, self._items = scorer, items
        self._ready: Code | None = None

    def __call__(self, task: tuple[Item, str] | None) -> Judgment | None:
        with _preparing:
            self._ready = self._ready or self._scorer.prepare(Context(self._items))
        return self._ready.judge(*task) if task else None


class RemoteScorer:
    """Its grades are stored as the plain scorer's, so either reuses the other's."""

    keeps_indent = True

    def __init__(self, scorer: Code, items: Sequence[Item], cluster: Cluster) -> None:
        self._scorer, self._cluster = scorer, cluster
        self._shared = cluster.share(_OnWorker(scorer, items))
        # Before any answer is paid for.
        self._shared.on_every_worker(None)
        self.workers = min(2 * cluster.threads, _MOST_IN_FLIGHT)
        self._running: set[Any] = set()

    @property
    def identity(self) -> Mapping[str, Any]:
        return self._scorer.identity

    def judge(self, item: Item, answer: str) -> Judgment:
        self._running.add(future := self._shared.submit((item, answer)))
        try:
            judgment: Judgment = self._cluster.result(future)
        except OwnbenchError as error:
            return unmeasured(f"the answer could not be tested ({error.cause})")
        finally:
            self._running.discard(future)
        return judgment

    def stop(self) -> None:
        for future in list(self._running):
            future.cancel()
