"""Work on a Dask cluster, behind the gate."""

import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

from ownbench.core import errors
from ownbench.core.errors import IncompleteError, InputError, OwnbenchError
from ownbench.core.processes import Results
from ownbench.core.types import Item, Judgment, Scorer
from ownbench.core.version import __version__
from ownbench.models.gate import Recipient, gate_of
from ownbench.project.config import ClusterConfig
from ownbench.project.folder import Project
from ownbench.project.progress import Progress
from ownbench.running.runner import RunSpec
from ownbench.scoring.base import Context, unmeasured
from ownbench.scoring.code.scorer import Code

Task = TypeVar("Task")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10
# Time for Kubernetes or SLURM to bring workers up, or back.
_WORKERLESS_SECONDS = 300.0
_LOOK_SECONDS = 0.25

# On a worker: the work in hand, unpickled once for all its tasks.
_unpacked: dict[str, Any] = {}
_unpacking = threading.Lock()

_MOST_IN_FLIGHT = 512
_preparing = threading.Lock()


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    errors.require("cluster", "a cluster needs Dask.", "distributed")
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

    def share(self, work: Callable[[Any], Any]) -> "SharedWork":
        # A task and not scattered data, which would be lost with the worker that holds it.
        held = self._client.submit(bytes, pickle.dumps(work), pure=False)
        return SharedWork(self, self._client, held)

    def map(self, work: Callable[[Task], Result], tasks: Sequence[Task]) -> Results[Result]:
        """Yield the tasks' results in any order. Dask gives a lost worker's tasks to another."""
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


class SharedWork:
    """Work that is sent once, and then given any number of tasks."""

    def __init__(self, cluster: Cluster, client: Any, held: Any) -> None:
        self._cluster, self._client, self._held = cluster, client, held
        self._key = uuid.uuid4().hex

    def submit(self, task: Any, worker: str | None = None) -> Any:
        where = {"workers": [worker], "allow_other_workers": True} if worker else {}
        packed = pickle.dumps(task)
        return self._client.submit(
            _do_on_worker, self._key, self._held, packed, pure=False, **where
        )

    def on_every_worker(self, task: Any) -> None:
        for future in [self.submit(task, worker) for worker in self._client.nthreads()]:
            self._cluster.result(future)


def _version() -> str:
    return __version__


def _do_on_worker(key: str, work: bytes, task: bytes) -> bytes:
    """Do a task, and return its result or its error, pickled."""
    # A raised error would be written to the cluster's logs, and may quote an item.
    with _unpacking:
        if key not in _unpacked:
            _unpacked.clear()
            _unpacked[key] = pickle.loads(work)
        ready = _unpacked[key]
    try:
        return pickle.dumps((None, ready(pickle.loads(task))))
    except OwnbenchError as error:
        return pickle.dumps((type(error), (error.cause, error.fix)))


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


def _address(given: str) -> str:
    given = given.strip().rstrip("/")
    return given if "://" in given else f"tcp://{given}"


def _declared(scheduler: str, home: Project) -> tuple[str, ClusterConfig]:
    for name, entry in home.config.clusters.items():
        if scheduler == name or _address(scheduler) == _address(entry.scheduler):
            return name, entry
    if not scheduler.rstrip("/").rpartition(":")[2].isdecimal():
        raise InputError(
            f"'{scheduler}' is neither a scheduler's address nor a cluster in ownbench.yaml.",
            "Write it with its port, as tcp://10.0.0.5:8786.",
        )
    return "cluster", ClusterConfig(scheduler=scheduler)


def _recipient(scheduler: str, role: str, home: Project) -> Recipient:
    name, entry = _declared(scheduler, home)
    declare = (
        "If your team controls all of its machines, add `clusters: {ours: {scheduler: "
        f"'{entry.scheduler}', controlled: true}}}}` to ownbench.yaml."
    )
    return Recipient(name, role, _address(entry.scheduler), entry.controlled, declare)


def check_cluster(scheduler: str, role: str, items: Sequence[Item], home: Project) -> None:
    """Stop if the cluster may not have these items. Uses no network."""
    recipient = _recipient(scheduler, role, home)
    with gate_of(home.root, "") as gate:
        gate.check_recipient(recipient, items)


@contextmanager
def admitted(
    scheduler: str, role: str, benchmark: str, items: Sequence[Item], home: Project, log: Progress
) -> Iterator[Cluster]:
    check_cluster(scheduler, role, items, home)
    recipient = _recipient(scheduler, role, home)
    log.note(f"Waiting for a worker at {recipient.destination}.")
    with connected(recipient.destination) as cluster:
        with gate_of(home.root, benchmark) as gate:
            gate.hand_over(recipient, items)
        yield cluster


@contextmanager
def graded_on(
    scheduler: str | None, spec: RunSpec, home: Project, log: Progress
) -> Iterator[RunSpec]:
    if scheduler is None:
        yield spec
        return
    scorer, benchmark = remote_code(spec.scorer), spec.benchmark
    with admitted(scheduler, "scorer", benchmark.name, benchmark.items, home, log) as cluster:
        yield replace(spec, scorer=RemoteScorer(scorer, benchmark.items, cluster))
