"""Work on a Dask cluster. Only `api/clusters.py`, which guards sealed items, opens one."""

import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from ownbench.core import extras
from ownbench.core.errors import IncompleteError, InputError, OwnbenchError
from ownbench.core.version import __version__
from ownbench.running.workers import Result, Results, Task

_CONNECT_SECONDS = 10
# Time for Kubernetes or SLURM to bring workers up, or back.
_WORKERLESS_SECONDS = 300.0
_LOOK_SECONDS = 0.25

# On a worker: the work in hand, unpickled once for all its tasks.
_unpacked: dict[str, Any] = {}
_unpacking = threading.Lock()


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    extras.require("cluster", "a cluster needs Dask.", "distributed")
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"no Dask scheduler answers at {address}.",
            "Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786.",
        ) from None
    with client:
        yield Cluster(client, address)


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self.address = client, address
        self._staffed = self._looked = time.monotonic()
        while not client.nthreads():
            self._check_alive()
            time.sleep(_LOOK_SECONDS)
        try:
            same = set(client.run(_version).values()) == {__version__}
        except ImportError:
            same = False
        if not same:
            raise InputError(
                f"not every worker at {address} has ownbench {__version__}.", "Install it there."
            )

    @property
    def threads(self) -> int:
        return max(sum(self._client.nthreads().values()), 1)

    def share(self, work: Callable[[Any], Any]) -> "Shared":
        # A task and not scattered data, which would be lost with the worker that holds it.
        held = self._client.submit(bytes, pickle.dumps(work), pure=False)
        return Shared(self, self._client, held)

    def map(self, work: Callable[[Task], Result], tasks: Sequence[Task]) -> Results[Result]:
        """Results in any order. Dask gives a lost worker's tasks to another."""
        shared, waiting = self.share(work), iter(tasks)
        running: list[Any] = []
        while running := [
            *running,
            *map(shared.submit, islice(waiting, max(4 * self.threads - len(running), 0))),
        ]:
            for future in self.finished(running):
                running.remove(future)
                yield self.result(future)

    def finished(self, futures: list[Any]) -> list[Any]:
        while not (done := [future for future in futures if future.done()]):
            time.sleep(0.005)
            self._check_alive()
        return done

    def result(self, future: Any) -> Any:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        while True:
            try:
                failure, value = pickle.loads(future.result(timeout=_LOOK_SECONDS))
                break
            except TimeoutError:
                self._check_alive()
            except (KilledWorker, FutureCancelledError, OSError) as error:
                raise self._lost(f"gave up a task ({type(error).__name__})") from None
        if failure:
            raise failure(*value, where=f"a worker at {self.address}")
        return value

    def _check_alive(self) -> None:
        if (now := time.monotonic()) - self._looked < 1:
            return
        self._looked = now
        try:
            if self._client.nthreads():
                self._staffed = now
        except (OSError, RuntimeError, AttributeError):
            raise self._lost("no longer answers") from None
        if now - self._staffed > _WORKERLESS_SECONDS:
            raise self._lost("has no workers")

    def _lost(self, what: str) -> IncompleteError:
        fix = "What was done is saved, and the same command resumes."
        return IncompleteError(f"the cluster at {self.address} {what}.", fix)


class Shared:
    """Work that is sent once, and then given any number of tasks."""

    def __init__(self, cluster: Cluster, client: Any, held: Any) -> None:
        self._cluster, self._client, self._held = cluster, client, held
        self._key = uuid.uuid4().hex

    def submit(self, task: Any, worker: str | None = None) -> Any:
        where = {"workers": [worker], "allow_other_workers": True} if worker else {}
        packed = pickle.dumps(task)
        return self._client.submit(_do, self._key, self._held, packed, pure=False, **where)

    def on_every_worker(self, task: Any) -> None:
        for future in [self.submit(task, worker) for worker in self._client.nthreads()]:
            self._cluster.result(future)


def _version() -> str:
    return __version__


def _do(key: str, work: bytes, task: bytes) -> bytes:
    """A raised error would be written to the cluster's logs, and may quote an item."""
    with _unpacking:
        if key not in _unpacked:
            _unpacked.clear()
            _unpacked[key] = pickle.loads(work)
        ready = _unpacked[key]
    try:
        return pickle.dumps((None, ready(pickle.loads(task))))
    except OwnbenchError as error:
        return pickle.dumps((type(error), (error.cause, error.fix)))
