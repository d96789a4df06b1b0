"""What a sandbox is asked to run, and what comes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

MEGABYTE = 1 << 20


class SandboxError(Exception):
    """The sandbox failed, not the code in it. This is never a score."""


@dataclass(frozen=True)
class Limits:
    """For all of a job's processes together. Times are in seconds and sizes in bytes."""

    cpu: float = 10.0
    memory: int = 2048 * MEGABYTE
    disk: int = 64 * MEGABYTE
    processes: int = 128
    output: int = 64 * 1024
    """How much of the end of the output is kept."""

    @property
    def waiting(self) -> float:
        """Time spent asleep or blocked. Waiting for a busy processor does not count."""
        return 2 * self.cpu


@dataclass(frozen=True)
class Job:
    """A command, where a first word 'python' is the sandbox's own interpreter.

    It starts in a folder that holds the tar file `archive`, unpacked. `files` go into the folder
    above that one. `python_path` is relative to the first.
    """

    command: Sequence[str]
    limits: Limits = Limits()
    files: Mapping[str, bytes] = field(default_factory=dict)
    archive: bytes = b""
    python_path: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    """`report` is what was written to the pipe that $OWNBENCH_REPORT names.

    `exceeded` is the limit that stopped the job: cpu, waiting, memory, disk or processes.
    """

    status: int
    exceeded: str | None
    output: str
    report: str

    @property
    def timed_out(self) -> bool:
        return self.exceeded in ("cpu", "waiting")

    def excess(self, limits: Limits) -> str:
        return {
            "cpu": f"used more than {limits.cpu:g} s of processor time",
            "waiting": f"waited for more than {limits.waiting:g} s",
            "memory": f"used more than {limits.memory // MEGABYTE:,} MB of memory",
            "disk": f"wrote more than {limits.disk // MEGABYTE:,} MB",
            "processes": f"started more than {limits.processes} processes and threads",
        }[str(self.exceeded)]


def script(name: str) -> bytes:
    """The source of a program that runs inside, where ownbench cannot be imported."""
    return (Path(__file__).parent / "inside" / name).read_bytes()
