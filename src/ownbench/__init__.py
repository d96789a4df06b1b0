"""Which language model should you use for your own work, and how sure can you be?

Names load on first use, so that importing ownbench, and `ownbench --help`, stay quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ownbench.core.version import __version__

if TYPE_CHECKING:
    from ownbench.api.compare import compare
    from ownbench.api.demo import demo
    from ownbench.api.ledger import ledger
    from ownbench.api.report import report, write_outcomes
    from ownbench.api.run import run
    from ownbench.core.errors import IncompleteError, InputError, OwnbenchError
    from ownbench.core.estimate import Estimate
    from ownbench.core.types import (
        Benchmark,
        Candidate,
        Item,
        Judgment,
        Message,
        Price,
        Provider,
        Reply,
        Request,
        Response,
        Scorer,
        Status,
    )
    from ownbench.decision.results import Comparison
    from ownbench.files.records import ReadOptions
    from ownbench.models.faults import CallError, FatalError, TransientError
    from ownbench.running.progress import Progress

__all__ = [
    "Benchmark",
    "CallError",
    "Candidate",
    "Comparison",
    "Estimate",
    "FatalError",
    "IncompleteError",
    "InputError",
    "Item",
    "Judgment",
    "Message",
    "OwnbenchError",
    "Price",
    "Progress",
    "Provider",
    "ReadOptions",
    "Reply",
    "Request",
    "Response",
    "Scorer",
    "Status",
    "TransientError",
    "__version__",
    "compare",
    "demo",
    "ledger",
    "report",
    "run",
    "write_outcomes",
]

# From the lightest to the heaviest; a name comes from the first module that has it.
_MODULES = (
    "core.types",
    "core.errors",
    "core.estimate",
    "models.faults",
    "running.progress",
    "files.records",
    "api.ledger",
    "api.compare",
    "api.report",
    "api.run",
    "api.demo",
)


def __getattr__(name: str) -> Any:
    if name == "stats":
        return importlib.import_module("ownbench.stats")
    if name in __all__:
        for path in _MODULES:
            module = importlib.import_module(f"ownbench.{path}")
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module 'ownbench' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*__all__, "stats"]
