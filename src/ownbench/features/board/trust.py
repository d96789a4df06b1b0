"""How far a board's order can be trusted, and the few candidates that are worth a run."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ownbench.comparing.preferences import latency_matters
from ownbench.core.estimate import Estimate
from ownbench.core.text import count, fold, listing
from ownbench.features.board.grid import Grid, Standing, totals
from ownbench.features.board.result import (
    METHODS,
    TOP,
    Floats,
    Health,
    Match,
    Pick,
    Prediction,
    Record,
    Row,
    Variant,
    Verdict,
)
from ownbench.stats import aggregate
from ownbench.stats.aggregate import spearman
from ownbench.stats.intervals import unpaired_difference

_SATURATED, _NEARLY, _TOO_HARD = 0.9, 0.8, 0.05
_WIDEST = 0.3
RULE = (
    f"A benchmark is saturated once its best score has covered {_SATURATED:.0%} of the way from "
    f"chance to full marks, nearly so from {_NEARLY:.0%}, and too hard below {_TOO_HARD:.0%}."
)


def _saturation(covered: float, width: float) -> Verdict:
    """How worn a benchmark is, from the share `covered` and the `width` of its interval."""
    covered = round(covered, 9)
    if width > _WIDEST and not _TOO_HARD <= covered < _NEARLY:
        return "too few items"
    if covered >= _NEARLY:
        return "saturated" if covered >= _SATURATED else "nearly saturated"
    return "open" if covered >= _TOO_HARD else "too hard"


def health(grid: Grid, b: int, weight: float) -> Health:
    """Describe benchmark `b`: its leader, its ties and how near it is to saturation."""
    column, names = grid.table.columns[b], grid.table.candidates
    rows = np.flatnonzero(grid.present[:, b])
    raw, n = grid.raw[rows, b], grid.n[rows, b]
    leader = min(rows[raw == raw.max()].tolist(), key=names.__getitem__)
    best = grid.cells[leader][column.name].score
    covered = max(float(aggregate.above_chance(raw.max(), grid.chance[b])), 0.0)
    tied = None if column.tied is None else len(column.tied)
    if tied is None and not np.isnan(n).any():
        tied = int(aggregate.could_lead(raw, n).sum())
    width = ((best.high or 0) - (best.low or 0)) / (1 - grid.chance[b])
    frontier, verdict = _frontier(grid, b), _saturation(covered, width)
    start = "chance" if column.chance is not None else "0"
    # Rounded down, so that the figure never reaches a threshold that the verdict did not.
    way = int(round(covered * 100, 7))
    reason = [f"The best score has covered {way}% of the way from {start} to full marks."]
    least = covered if best.low is None else (best.low - grid.chance[b]) / (1 - grid.chance[b])
    if verdict == "saturated" and least < _NEARLY:
        reason.append("On so few items that may be luck.")
    if tied is None:
        reason.append("Ties cannot be counted without the number of items.")
    elif len(rows) > 1:
        reason.append(
            f"{tied:,} of {len(rows):,} are tied for the lead." if tied > 1 else "One leads alone."
        )
    if frontier and frontier[-1].score == raw.max():
        stood = (
            np.nanmax(grid.table.days[rows, b]) - date.fromisoformat(frontier[-1].date).toordinal()
        )
        if months := int(stood / 30.44):
            reason.append(f"No later entry has beaten it in {count(months, 'month')}.")
    return Health(
        name=column.name,
        weight=weight,
        chance=column.chance,
        chance_from=column.chance_from,
        items=column.items,
        items_from=column.items_from,
        judge=column.judge,
        run=column.run,
        candidates=len(rows),
        leader=names[leader],
        best=best,
        headroom=_headroom(best),
        tied=tied,
        verdict=verdict,
        saturated=verdict == "saturated",
        reason=" ".join(reason),
        frontier=frontier,
    )


def _headroom(best: Estimate) -> Estimate:
    value, low, high = (
        None if x is None else round(1 - x, 12) for x in (best.value, best.high, best.low)
    )
    return replace(best, value=value, low=low, high=high)


def _frontier(grid: Grid, b: int) -> list[Record]:
    days, raw = grid.table.days[:, b], grid.raw[:, b]
    rows = np.flatnonzero(~np.isnan(days + raw)).tolist()
    names, records = grid.table.candidates, list[Record]()
    for row in sorted(rows, key=lambda row: (days[row], -raw[row], names[row])):
        if not records or raw[row] > records[-1].score:
            day = date.fromordinal(int(days[row])).isoformat()
            records.append(Record(day, names[row], float(raw[row])))
    return records


def _alternatives(standing: Standing) -> Iterator[tuple[str, Floats]]:
    grid, weights = standing.grid, standing.weights
    for method, words in METHODS.items():
        if method != standing.method:
            yield words, totals(standing.block(grid.values(method)), weights, method)
    raw = standing.block(grid.raw)
    stretched = (raw - raw.min(0)) / np.where(np.ptp(raw, 0) > 0, np.ptp(raw, 0), 1)
    yield "min-max normalised mean", aggregate.weighted(stretched, weights)
    values = standing.block(grid.values(standing.method))
    values = aggregate.win_shares(values) if standing.method == "win-rate" else values
    if np.ptp(weights) > 0:
        yield "equal weights", aggregate.weighted(values, np.ones(len(weights)))
    for factor, change in ((0, "without {}"), (2, "twice the weight on {}")):
        for at, b in enumerate(standing.used):
            changed = weights.copy()
            changed[at] *= factor
            yield change.format(grid.names[b]), aggregate.weighted(values, changed)


def sensitivity(standing: Standing) -> tuple[list[Variant], list[tuple[int, int]]]:
    """Rank the same candidates in other ways. Also return each one's best and worst place."""
    names = [standing.grid.table.candidates[row] for row in standing.rows]
    best = worst = own = standing.places
    variants = []
    for change, scores in (
        _alternatives(standing) if min(len(names), len(standing.used)) > 1 else ()
    ):
        places = aggregate.places(scores)
        best, worst = np.minimum(best, places), np.maximum(worst, places)
        top = np.argsort(places, kind="stable")[:TOP].tolist()
        leaders = [names[at] for at in top if places[at] == 1]
        moved = int((places != own)[:TOP].sum())
        variants.append(Variant(change, leaders, int(places[0]), moved, [names[at] for at in top]))
    return variants, list(zip(best.tolist(), worst.tolist(), strict=True))


# Whether the board predicts the order on a team's own set.

PROVIDERS = "openai|anthropic|ollama|azure|gemini|openrouter|vllm|litellm|hf"
_DATE = re.compile(r"[-_ @(]+(20\d\d)-?(\d\d)-?(\d\d)\)?$")
_FEW, _STRONG = 8, 0.5


class Name(NamedTuple):
    owner: str
    words: tuple[str, ...]
    date: str

    def fits(self, other: "Name") -> bool:
        """Whether both could name one model: an owner or a date may be left out, but not differ."""
        pairs = ((self.owner, other.owner), (self.date, other.date))
        return all(not a or not b or a == b for a, b in pairs)


def parse(name: str) -> Name:
    text = re.sub(rf"^(?:{PROVIDERS}):|@https?://.*", "", fold(name))
    dated = _DATE.search(text)
    *owner, model = (text[: dated.start()] if dated else text).split("/")
    words = tuple(re.findall(r"\d+|[^\W\d_]+|\+", model))
    return Name(owner[-1] if owner else "", words, "".join(dated.groups()) if dated else "")


def match(
    own: Mapping[str, str], candidates: Sequence[str], models: Sequence[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Match `own` (model specs by name) to rows. Return the matches, and why others have none."""
    listed: dict[tuple[str, ...], list[tuple[Name, str]]] = defaultdict(list)
    for candidate, model in zip(candidates, models, strict=True):
        name = parse(model)
        listed[name.words].append((name, candidate))
    matches, unmatched = {}, {}
    for label, spec in own.items():
        served = spec if re.match(f"(?:{PROVIDERS}):", spec) else ""
        found = [label] if label in candidates else _find(served, listed) or _find(label, listed)
        if len(found) == 1:
            matches[label] = found[0]
        elif found:
            unmatched[label] = f"it could be {listing(found, 3)}"
        else:
            words = parse(served or label).words
            near = [
                c for key, rows in listed.items() if key[: len(words)] == words for _, c in rows
            ]
            hint = f", which has {listing(near, 3)}" if near and words else ""
            unmatched[label] = f"it is not on the board{hint}"
    taken = list(matches.values())
    for label, row in list(matches.items()):
        if taken.count(row) > 1 and label != row:
            unmatched[label] = f"another candidate is {row} too"
            del matches[label]
    return matches, unmatched


def _find(text: str, listed: Mapping[tuple[str, ...], list[tuple[Name, str]]]) -> list[str]:
    name = parse(text)
    alike = listed.get(name.words, []) if name.words else []
    exact = [candidate for other, candidate in alike if other == name]
    return exact or [candidate for other, candidate in alike if other.fits(name)]


@dataclass(frozen=True)
class OwnScores:
    """Scores on a team's set. `wins` are the (winner, loser) pairs it separates, if known."""

    name: str
    scores: Mapping[str, Estimate]
    specs: Mapping[str, str]
    wins: Sequence[tuple[str, str]] | None
    warnings: Sequence[str] = ()


def predict(own: OwnScores, rows: Sequence[Row], models: Mapping[str, str]) -> Prediction:
    """Measure how well the board's order predicts the order on the team's own set."""
    specs = {name: own.specs.get(name, "") for name in own.scores}
    matches, unmatched = match(specs, list(models), list(models.values()))
    listed, shared = {row.candidate: row.score for row in rows}, []
    for name, row in matches.items():
        if own.scores[name].value is None:
            unmatched[name] = f"it has no score on {own.name}"
        elif listed[row].value is None:
            unmatched[name] = f"{row} is not ranked: {listed[row].reason}"
        else:
            shared.append(Match(name, row, own.scores[name], listed[row]))
    board = {m.candidate: m.board.value or 0.0 for m in shared}
    correlation = spearman(np.array(list(board.values())), np.array([m.own.value for m in shared]))
    pairs = [(a, b) for a, b in own.wins or () if a in board and b in board]
    wrong = [(a, b) for a, b in pairs if board[a] <= board[b]]
    reason = _prediction_in_words(correlation, own.name)
    if pairs:
        reason += (
            f" Of the {count(len(pairs), 'pair')} that {own.name} separates, the board puts "
            f"{len(pairs) - len(wrong):,} in the right order."
        )
    elif len(shared) > 1:
        reason += (
            f" Without its items, it is not known which pairs {own.name} separates."
            if own.wins is None
            else f" No two of them are separated on {own.name}, so its own order may be noise."
        )
    separated, right = (None, None) if own.wins is None else (len(pairs), len(pairs) - len(wrong))
    return Prediction(own.name, correlation, separated, right, wrong, shared, unmatched, reason)


def _prediction_in_words(found: Estimate, name: str) -> str:
    models = count(found.n, "shared model")
    if found.value is None or found.low is None or found.high is None:
        return f"With {models} there is no rank correlation: {found.reason}."
    if found.low > 0:
        how = "well" if found.low >= _STRONG else "better than chance"
        finding = f"The board predicts the order on {name} {how}"
    elif found.high < _STRONG:
        finding = f"The board is a poor guide to the order on {name}"
    else:
        finding = f"It is not shown that the board predicts the order on {name}"
    few = " So few models say little either way." if found.n < _FEW else ""
    ends = f"{found.low:z.2f} to {found.high:z.2f}"
    return f"{finding}: rank correlation {found.value:z.2f} ({ends}) over {models}.{few}"


# The shortlist, and rows that an average makes look alike.

_BY_SCORE, _MOST = 3, 6
_CLOSE, _WIDE = 0.03, 0.05
_MOST_CONTRASTS = 3


def _value(estimate: Estimate) -> float:
    return estimate.value or 0.0


def shortlist(
    ranked: Sequence[Row], counted: Sequence[Health], models: Mapping[str, str]
) -> list[Pick]:
    """The models worth a run, with the reasons. Each is listed once, however many its entries."""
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
    yield from _least({row.candidate: row.cost for row in near}, _cheaper, "cheapest", "cheaper")
    yield from _least({row.candidate: row.latency for row in near}, _faster, "fastest", "faster")
    leads = defaultdict(list)
    for own in counted if len(counted) > 1 else ():
        scores = [_value(row.cells[own.name].score) for row in ranked]
        if scores.count(max(scores)) == 1 and own.verdict != "too hard":
            leads[scores.index(max(scores))].append(own.name)
    for at in sorted(leads):
        yield ranked[at].candidate, f"the highest of those ranked on {listing(leads[at])}"


def _least(
    expenses: Mapping[str, Estimate],
    is_below: Callable[[Estimate, Estimate], bool],
    most: str,
    more: str,
) -> Iterator[tuple[str, str]]:
    """Yield the one with the least expense, if it is clearly below all or the highest ranked."""
    known = {name: own for name, own in expenses.items() if own.value is not None}
    if len(known) < 2:
        return
    least = min(known, key=lambda name: _value(known[name]))
    above = [name for name in known if is_below(known[least], known[name])]
    if len(above) == len(known) - 1:
        yield least, f"the {most} of {len(known):,} at or near the top"
    elif (first := next(iter(known))) in above:
        yield least, f"{more} than {first}, and near the top"


def _cheaper(a: Estimate, b: Estimate) -> bool:
    return _value(a) < _value(b) and _beyond_noise(a, b)


def _faster(a: Estimate, b: Estimate) -> bool:
    return latency_matters(a, b) and _beyond_noise(a, b)


def _beyond_noise(less: Estimate, more: Estimate) -> bool:
    """Whether a gap is more than chance. A file's figures, which have no n, are taken as given."""
    if not (less.n or more.n):
        return True
    gap = unpaired_difference(more, less)
    return _value(more) >= 2 * _value(less) if gap.low is None else gap.low > 0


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
