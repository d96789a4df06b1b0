"""What every tool's reader is given, and the small jobs that they share."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.fingerprint import fingerprint
from ownbench.core.imported import Log
from ownbench.core.secrets import scrub
from ownbench.core.text import name_key, shorten
from ownbench.core.types import Judgment, Reply, Status
from ownbench.files.table import as_label, as_text

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
# Settings that hold credentials, or that say where and how fast a model is called.
_NO_SETTING = re.compile(
    r"key|secret|passw|credential|auth|header|cookie|token$|url|host|endpoint|proxy|"
    r"batch|concurren|connections|retries|timeout|device|parallel|gpu_|cache(?:_dir)?$|trust_remote",
    re.IGNORECASE,
)
_LONGEST_ID, _LONGEST_FIELD = 100, 200


class UnusableError(InputError):
    """A sound log that gives no score for each item. Other tasks beside it can still be read."""


@dataclass
class Wanted:
    """The user's choices, and what was seen on the way.

    `pools` gives the group of each subtask. `unusable` is by task, or by path for an empty log.
    """

    task: str | None = None
    metric: str | None = None
    scale: tuple[float, float] | None = None
    tasks: dict[str, None] = field(default_factory=dict)
    pools: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    unusable: dict[str, InputError] = field(default_factory=dict)

    def takes(self, task: str, *narrower: str) -> bool:
        """Whether to read a log of this task, which also goes by its subtask's names."""
        self.tasks[task] = None
        names = map(name_key, (task, *narrower))
        return self.task is None or name_key(self.task) in names

    def pick(self, metrics: Sequence[str], where: Path) -> str:
        """The first that has every comma-separated part asked for. The headline comes first."""
        if not metrics:
            raise UnusableError("it holds no scores.", "Score it first.", where=str(where))
        if self.metric is None or self.metric in metrics:
            return self.metric or metrics[0]
        asked = {part.strip() for part in self.metric.split(",")}
        if found := next((name for name in metrics if asked <= set(name.split(","))), None):
            return found
        fix = did_you_mean(self.metric, metrics)
        raise UnusableError(f"it has no metric '{self.metric}'.", fix, where=str(where))


class Read(NamedTuple):
    """`published` is the mean in the tool's own summary, and `why` it may differ from ours."""

    log: Log
    published: float | None = None
    why: str = ""


def corpus_level(metric: str, others: Sequence[str], where: Path) -> UnusableError:
    return UnusableError(
        f"'{metric}' is not a mean of one score for each item, so items cannot be compared on it.",
        f"Pick another with --metric: {'; '.join(others[:12])}."
        if others
        else "Evaluate with a metric that scores each item, such as exact match.",
        where=str(where),
    )


def number(value: Any) -> float | None:
    """None for all but a finite number. Python's tools write NumPy's scalars as text."""
    if isinstance(value, str):
        try:
            value = {"True": 1, "False": 0}.get(value) if value.isalpha() else float(value)
        except ValueError:
            return None
    usable = isinstance(value, int | float) and abs(value) < 1e15 and math.isfinite(value)
    return float(value) if usable else None


def amount(value: Any) -> float | None:
    """A cost or a duration."""
    found = number(value)
    return found if found is not None and found >= 0 else None


def whole(value: Any) -> int | None:
    found = amount(value)
    return None if found is None else int(found)


def graded(score: float | None, extracted: Any = None, reason: Any = None) -> Judgment:
    said = {"extracted": as_text(extracted) or None, "reason": as_text(reason) or None}
    if score is None:
        return Judgment({}, Status.MISSING, said["extracted"], said["reason"])
    return Judgment({"score": score}, Status.SCORED, said["extracted"], said["reason"])


def failed(error: Any) -> Reply:
    # What stands before the colon is shown even for a sealed item; the rest may quote it.
    cause = scrub(shorten(as_text(error) or "no cause given", 1000))
    return Reply(status=Status.ERROR, error=f"logged error: {cause}")


def item_id(value: Any) -> str:
    """Ids are shown even for sealed items, so one that is a text gives way to its hash."""
    label = as_label(value)
    return label if " " not in label and 0 < len(label) <= _LONGEST_ID else short_hash(label)


def short_hash(value: object) -> str:
    return fingerprint(value)[:12]


def term(value: Any) -> str:
    """A setting as a protocol holds it: a word or a number as it is, anything else as a hash."""
    text = _ADDRESS.sub("", as_text(_ordered(value)))
    return (text or "none") if re.fullmatch(r"[^\s{\[]{0,60}", text) else f"#{short_hash(text)[:6]}"


def _ordered(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _ordered(value[key]) for key in sorted(value)}
    return [_ordered(inner) for inner in value] if isinstance(value, list) else value


def settings(given: Mapping[str, Any] | None) -> dict[str, object]:
    """Those that shape answers. Texts and nested values may hold anything, and are hashed."""
    return {
        shorten(name): value if number(value) is not None else scrub(term(value))
        for name, value in (given or {}).items()
        if value is not None and value not in ({}, []) and not _NO_SETTING.search(name)
    }


def server(url: Any) -> dict[str, object]:
    """Two servers may offer different models under one name."""
    found = re.match(r"\w+://(?:[^/]*@)?([^/?#]+)", url) if isinstance(url, str) else None
    return {"server": found[1]} if found else {}


def short_fields(given: Mapping[str, Any] | None) -> dict[str, str]:
    """What --by can slice on."""
    scalars = ((k, v) for k, v in (given or {}).items() if isinstance(v, str | int | float))
    return {as_label(k): as_label(v) for k, v in scalars if len(str(v)) <= _LONGEST_FIELD}


def task_name(text: str) -> str:
    """A name that can be typed after `ownbench compare`."""
    return re.sub(r"[^\w-]+", "-", text).strip("-")[:64] or "imported"
