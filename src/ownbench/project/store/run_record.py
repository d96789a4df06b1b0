"""What a run records about itself, beside its outcomes. The store keeps it as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self

from ownbench.core.callables import function_name
from ownbench.core.errors import Caveat, topic_of
from ownbench.core.estimate import Estimate
from ownbench.core.json_data import plain
from ownbench.core.language import Phrase, packed, unpacked
from ownbench.core.provenance import Losses, Operator, Origin
from ownbench.core.types import Candidate, Price

RunKind = Literal["suite", "import", "own", "public", "file"]

_EVERY_RUN = "candidates destinations repeats decision warnings ownbench operator".split()
_IMPORT_ONLY = ("imports", "tool", "notes")
# Queries and migrations test these for being absent.
_ONLY_IF_SET: tuple[str, ...] = ("members", "budget_reached", "losses", "judge_usage", "topics")
_ONLY_IF_SET += ("scorer_name", "other_scorers", "metric", "log")
# Version 0.1 stored no topics. This is how it began the warnings on which a verdict depends.
_TOPICS_OF_0_1 = {
    "These scores are a model judge's": "judged",
    "Protocols are mixed": "mixed protocols",
}


@dataclass(frozen=True)
class OwnHalf:
    """The part of a team's own benchmark that a run was on.

    `labels` is a sentence on where the references came from, `hosted` names the candidates that may
    not see sealed items, and `common` counts the open requests that joined the sealed half.
    `scorer` and `task` fingerprint what two runs must share for their versions, or their halves,
    to be compared.
    """

    version: int
    fingerprint: str | None
    half: str
    labels: str
    kappa: Estimate | None
    override: str | None
    hosted: list[str]
    common: int
    kind: str
    options: Sequence[str]
    ratings: Sequence[Any]
    scorer: str = ""
    task: str = ""


@dataclass(frozen=True)
class LogDraw:
    """The first `size` or so of a log's requests, in a random order, which the run's items keep.

    `traffic` and `recipe` are as a benchmark's version has them. `call` has the arguments of
    `ownbench.run`, made in `folder`, to draw more with. It is None if they cannot be stored.
    """

    size: int
    has_more: bool
    has_replies: bool
    traffic: Mapping[str, Any]
    recipe: Mapping[str, Any]
    call: Mapping[str, Any] | None = None
    folder: str = "."

    @property
    def is_masked(self) -> bool:
        return bool(self.recipe["mask"])


@dataclass(frozen=True)
class OtherScorer:
    """A scorer after the first. Its last three fields are as a `RunRecord`'s."""

    name: str
    identity: Mapping[str, Any]
    judges: Sequence[Candidate] = ()
    baseline: int | None = None
    judge_usage: Sequence[Mapping[str, Any]] = ()


@dataclass(frozen=True)
class RunRecord:
    """The fields are the keys of the JSON. A default stands for a key that a run did not write."""

    # Who was asked, and how.
    candidates: Sequence[Candidate] = ()
    destinations: Sequence[str] = ()
    judges: Sequence[Candidate] = ()
    baseline: int | None = None
    """The place of the candidate that a pairwise judge compared the others with."""
    repeats: int = 1
    stopping: Mapping[str, Any] | None = None
    """The rule of a race."""
    batch: bool = False
    budget: float | None = None
    purpose: str | None = None
    """`audit` or `probe`. No verdict rests on such a run."""

    # Its metrics, where it has more than the benchmark's scorer gives.
    scorer_name: str = ""
    """The name of that scorer's metric."""
    other_scorers: Sequence[OtherScorer] = ()
    metric: str | None = None
    """The one that decides."""

    # Where the items came from.
    source: str | None = None
    """The fingerprint of their file."""
    data: Origin | None = None
    set: OwnHalf | None = None
    log: LogDraw | None = None
    members: Sequence[int] = ()
    """The runs that a suite adds up."""
    imports: Sequence[int] = ()
    """The stored logs, all of one `tool`, that an import is made of."""
    tool: str | None = None
    notes: Sequence[str] = ()

    # What a reader of the result needs.
    decision: Mapping[str, Any] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    inferred: bool = False
    """Whether ownbench chose the scorer."""
    scorer_controlled: bool | None = None
    """None unless the scorer is the team's code. Version 0.1 never recorded it."""
    own_words: bool = False
    """Whether failures were stored without what the servers said, as for sealed items."""
    ownbench: str = ""
    operator: Operator | None = None

    # What a later run needs, to reuse this one's answers, resume it or repeat it.
    shown: Mapping[str, Any] = field(default_factory=dict)
    code: Mapping[str, str | None] = field(default_factory=dict)
    sources: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    attempt: Mapping[str, Any] = field(default_factory=dict)
    reused: Sequence[str] | None = None
    """The candidates with answers from before this process. Version 0.1 never recorded it."""
    recipe: Mapping[str, Any] | None = None
    invocation: Mapping[str, Any] | None = None

    # Added as it ends.
    budget_reached: bool = False
    losses: Mapping[str, Losses] = field(default_factory=dict)
    judge_usage: Sequence[Mapping[str, Any]] = ()

    @property
    def kind(self) -> RunKind:
        if self.members:
            return "suite"
        if self.imports:
            return "import"
        if self.set:
            return "own"
        return "public" if self.data else "file"

    @property
    def half(self) -> str | None:
        return self.set.half if self.set else None

    @property
    def version(self) -> int | None:
        return self.set.version if self.set else None

    @property
    def all_judges(self) -> list[Candidate]:
        """The judges of all its scorers, each once."""
        every = [*self.judges, *(judge for other in self.other_scorers for judge in other.judges)]
        return list({judge.name: judge for judge in every}.values())

    def place_of(self, candidate: str) -> int:
        return [each.name for each in self.candidates].index(candidate)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Read what any release wrote. Keys that are no longer used are passed over."""
        values = {f.name: stored[f.name] for f in fields(cls) if stored.get(f.name) is not None}
        for role in ("candidates", "judges"):
            values[role] = list(map(_candidate, values.get(role, ())))
        values["losses"] = {name: Losses(**own) for name, own in values.get("losses", {}).items()}
        values["other_scorers"] = [
            OtherScorer(**other | {"judges": list(map(_candidate, other["judges"]))})
            for other in values.get("other_scorers", ())
        ]
        topics = stored.get("topics", {})
        phrases = {each["english"]: unpacked(each) for each in stored.get("phrases", ())}
        values["warnings"] = [
            _caveat(phrases.get(text, text), topics) for text in values.get("warnings", ())
        ]
        if origin := values.get("data"):
            values["data"] = Origin(**origin)
        if operator := values.get("operator"):
            values["operator"] = Operator(**operator)
        if draw := values.get("log"):
            values["log"] = LogDraw(**draw)
        if half := values.get("set"):
            labels = phrases.get(half["labels"], half["labels"])
            kappa = half["kappa"] and Estimate(**half["kappa"])
            values["set"] = OwnHalf(**half | {"kappa": kappa, "labels": labels})
        if "inferred" not in stored and (recipe := values.get("recipe")):
            # Version 0.1 kept this only in the recipe.
            values["inferred"] = "scorer" not in recipe["benchmark"] and not origin
        return cls(**values)

    def to_json(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        for role in ("candidates", "judges"):
            values[role] = list(map(candidate_data, values[role]))
        for name in ("data", "operator", "set", "log", "losses"):
            values[name] = plain(values[name])
        values["other_scorers"] = [
            vars(other) | {"judges": list(map(candidate_data, other.judges))}
            for other in self.other_scorers
        ]
        values["topics"] = {text: topic_of(text) for text in self.warnings if topic_of(text)}
        sentences = [*self.warnings, self.set and self.set.labels]
        if phrases := [packed(each) for each in sentences if isinstance(each, Phrase)]:
            values["phrases"] = phrases
        if self.kind == "import":
            return {name: values[name] for name in (*_IMPORT_ONLY, *_EVERY_RUN, "topics")}
        return {
            name: value
            for name, value in values.items()
            if name not in _IMPORT_ONLY and (value or name not in _ONLY_IF_SET)
        }


def candidate_data(candidate: Candidate) -> dict[str, Any]:
    data = {each.name: getattr(candidate, each.name) for each in fields(Candidate)}
    if callable(candidate.model):
        data["model"] = f"python:{function_name(candidate.model)}"
    if candidate.price:
        data["price"] = {each.name: getattr(candidate.price, each.name) for each in fields(Price)}
    return data


def _caveat(text: str, topics: Mapping[str, str]) -> Caveat:
    earlier = (topic for opening, topic in _TOPICS_OF_0_1.items() if text.startswith(opening))
    return Caveat(text, topics.get(text) or next(earlier, ""))


def _candidate(stored: dict[str, Any]) -> Candidate:
    price: Any = stored["price"] and Price(**stored["price"])
    return Candidate(**stored | {"price": price})
