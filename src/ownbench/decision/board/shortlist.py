"""The few candidates worth a run on the team's own set, and what their averages hide."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from ownbench.core.estimate import Estimate
from ownbench.core.text import listing
from ownbench.decision.board.results import TOP, Health, Pick, Row
from ownbench.stats.intervals import unpaired_difference

_BY_SCORE, _MOST = 3, 6
_CLOSE, _WIDE = 0.03, 0.05
_MOST_CONTRASTS = 3


def _value(estimate: Estimate) -> float:
    return estimate.value or 0.0


def shortlist(
    ranked: Sequence[Row], counted: Sequence[Health], models: Mapping[str, str]
) -> list[Pick]:
    """Each model is listed once, however many entries it has."""
    reasons: dict[str, list[str]] = defaultdict(list)
    entry: dict[str, str] = {}
    for candidate, reason in _reasons(ranked, counted, models):
        if len(entry) < _MOST:
            entry.setdefault(models[candidate], candidate)
        if entry.get(models[candidate]) == candidate:
            reasons[candidate].append(reason)
    for row in (row for row in ranked if row.flagged and row.candidate in reasons):
        reasons[row.candidate].append("flagged in the file")
    return [Pick(candidate, "; ".join(own)) for candidate, own in reasons.items()]


def _reasons(
    ranked: Sequence[Row], counted: Sequence[Health], models: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    if not ranked:
        return
    top, seen = _value(ranked[0].score), set[str]()
    near = [r for r in ranked if top - _value(r.score) <= _CLOSE or (r.rank and r.rank[0] == 1)]
    for row in ranked:
        if len(seen) == _BY_SCORE:
            break
        # Beyond a runner-up, a place near the top of a short board is no reason by itself.
        if models[row.candidate] not in seen and (
            len(seen) < 2 or row in near or len(ranked) > TOP
        ):
            seen.add(models[row.candidate])
            behind = f"{(top - _value(row.score)) * 100:.1f} points behind the leader"
            tied = ", and could be first" if row.rank and row.rank[0] == 1 else ""
            yield row.candidate, "the highest score" if row.place == 1 else behind + tied
    for measure, word in (("cost", "cheapest"), ("latency", "fastest")):
        known = [row for row in near if getattr(row, measure).value is not None]
        if len({getattr(row, measure).value for row in known}) > 1:
            least = min(known, key=lambda row: _value(getattr(row, measure)))
            yield least.candidate, f"the {word} of {len(known):,} at or near the top"
    leads = defaultdict(list)
    for own in counted if len(counted) > 1 else ():
        scores = [_value(row.cells[own.name].score) for row in ranked]
        if scores.count(max(scores)) == 1 and own.verdict != "too hard":
            leads[scores.index(max(scores))].append(own.name)
    for at in sorted(leads):
        yield ranked[at].candidate, f"the highest of those ranked on {listing(leads[at])}"


def contrasts(ranked: Sequence[Row], counted: Sequence[Health]) -> list[str]:
    """Top rows with like averages, each of which is well ahead of the other somewhere."""
    found = []
    for a, b in combinations(ranked[:TOP], 2):
        apart = _value(a.score) - _value(b.score)
        ahead, behind = _lead(a, b, counted), _lead(b, a, counted)
        if ahead and behind and (apart <= _CLOSE or apart < min(ahead[0], behind[0]) / 4):
            words = (
                f"{a.candidate} and {b.candidate} are {apart * 100:.1f} points apart overall, but "
                f"the first is {ahead[0] * 100:.1f} ahead on {ahead[1]} and the second "
                f"{behind[0] * 100:.1f} ahead on {behind[1]}."
            )
            found.append((min(ahead[0], behind[0]), frozenset([ahead[1], behind[1]]), words))
    # The sharpest contrast stands for all between the same two benchmarks.
    sharpest: dict[frozenset[str], str] = {}
    for _, benchmarks, words in sorted(found, key=lambda own: -own[0]):
        sharpest.setdefault(benchmarks, words)
    return list(sharpest.values())[:_MOST_CONTRASTS]


def _lead(a: Row, b: Row, counted: Sequence[Health]) -> tuple[float, str] | None:
    """a's widest lead in raw score, of those that are not known to be within noise."""
    gaps = {
        h.name: unpaired_difference(a.cells[h.name].score, b.cells[h.name].score) for h in counted
    }
    clear = [
        (_value(gap), name)
        for name, gap in gaps.items()
        if _value(gap) >= _WIDE and (gap.low is None or gap.low > 0)
    ]
    return max(clear, default=None)
