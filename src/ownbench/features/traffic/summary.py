"""What a draw gave, in figures. It holds no request's text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ownbench.core.estimate import Estimate
from ownbench.core.masking.hints import KINDS
from ownbench.core.sets import Version
from ownbench.core.text import count, count_with_verb, listing
from ownbench.features.traffic.survey import BLANK, Survey
from ownbench.project.own.workbench import says_what_is_right


@dataclass(frozen=True)
class Share:
    by: str
    value: str
    traffic: float
    sample: float
    items: int


@dataclass(frozen=True)
class Filled:
    """How often a learnt field is right on tagged rows that it did not learn from."""

    field: str
    accuracy: Estimate
    recall: Mapping[str, Estimate]


@dataclass(frozen=True)
class Sampled:
    """What a draw gave.

    `masked` is None if masking was off. `to_label` counts the items with no reference yet.
    `columns` says where each role was taken from. `unknown_replies` counts the requests whose reply
    was left out for its shape, and `with_tool_calls` the items whose logged tool calls were kept.
    `fields` names the other columns that the items keep.
    """

    name: str
    version: int
    source: str
    shape: str
    requests: float
    distinct: int
    skipped: Mapping[str, int]
    items: int
    to_label: int
    kind: str
    shares: Sequence[Share]
    filled: Sequence[Filled]
    masked: Mapping[str, int] | None
    warnings: Sequence[str]
    kept: int = 0
    published: int = 0
    columns: Mapping[str, str] = field(default_factory=dict)
    unknown_replies: int = 0
    with_tool_calls: int = 0
    fields: Sequence[str] = ()


def summarise(version: Version, survey: Survey, masked: Counter[str]) -> Sampled:
    return Sampled(
        name=version.name,
        version=version.number,
        source=version.traffic.source,
        shape=survey.log.shape,
        requests=version.traffic.requests,
        distinct=len(survey.census),
        skipped=dict(survey.log.skipped),
        items=len(version.members),
        to_label=sum(not (m.given or says_what_is_right(m.item)) for m in version.members),
        kind=version.scheme.kind,
        shares=list(_shares(version)),
        filled=[Filled(name, t.accuracy, t.recall) for name, t in survey.taggers.items()],
        masked={KINDS[kind]: n for kind, n in masked.items()} if survey.recipe.mask else None,
        warnings=[*survey.log.warnings, *_warnings(version, survey)],
        columns=survey.log.columns,
        unknown_replies=survey.log.unknown_replies,
        with_tool_calls=sum(bool(member.tool_calls) for member in version.members),
        fields=list(dict.fromkeys(name for m in version.members for name in m.item.fields)),
    )


def _shares(version: Version) -> Iterator[Share]:
    members, traffic = version.members, version.traffic
    for name in dict.fromkeys(name for member in members for name in member.item.slices):
        items = Counter(member.item.slices.get(name, BLANK) for member in members)
        requests = traffic.shares.get(name) or _estimated(version, name)
        if len({*requests, *items}) == 1 and name not in version.recipe["by"]:
            continue
        total = sum(requests.values())
        for _, value in sorted((-requests.get(value, 0), value) for value in {*requests, *items}):
            yield Share(
                name,
                value,
                requests.get(value, 0) / total,
                items[value] / len(members),
                items[value],
            )


def _estimated(version: Version, name: str) -> Mapping[str, float]:
    """Estimate traffic by the drawn items' weights, for a field that only they have."""
    requests: dict[str, float] = defaultdict(float)
    for member in version.members:
        requests[member.item.slices.get(name, BLANK)] += member.item.weight
    return requests


def _warnings(version: Version, survey: Survey) -> Iterator[str]:
    if len(version.members) < survey.recipe.n:
        yield f"The log gave only {count(len(version.members), 'distinct request')}."
    if conflicts := survey.census.conflicts:
        yield (
            f"{count_with_verb(conflicts, 'row', 'repeats', 'repeat')} a request with another "
            "reference. One of them was taken at random; labelling would settle it."
        )
    if secret := sum(
        member.item.half == "sealed" for member in version.members if version.number == 1
    ):
        yield (
            f"{count_with_verb(secret, 'item', 'is', 'are')} sealed in another benchmark, and so "
            "sealed here too."
        )
    for name, tagger in survey.taggers.items():
        if weak := [value for value, recall in tagger.recall.items() if (recall.value or 0) < 0.5]:
            yield (
                f"Under half of the rows tagged {listing(weak)} in '{name}' are recognised. Tag "
                "more of them."
            )
