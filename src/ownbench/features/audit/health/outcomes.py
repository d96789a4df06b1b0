"""What outcomes show: likely wrong references, items that tell nothing, and where errors are."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from ownbench import stats
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.findings import Finding, share
from ownbench.core.outcomes import STATUS_CODE
from ownbench.core.text import count, fold, name_key, normalise, shorten
from ownbench.core.types import Item, Status
from ownbench.features.audit.health.verdicts import (
    LEVEL,
    Scored,
    clear,
    named,
    one_per_cluster,
    right_places,
    skipped,
)
from ownbench.features.audit.result import Step, Suspect, WeakSlice, WeightedErrors
from ownbench.stats import miskeyed
from ownbench.stats.leakage import Contrasts, more_than_chance
from ownbench.stats.sample import Floats, Mask
from ownbench.tables.roles import SEVERITY, TURN
from ownbench.tables.table import as_label

PASS = 0.5
# Every set has some hard items and many easy ones. A flag needs the whole interval above these.
_MOST_SHARED, _MOST_IDLE = 0.75, 0.9


def _skipped_unless_paired(scored: Scored, check: str) -> Finding | None:
    if len(scored.names) > 1 and not np.isnan(scored.pooled).all():
        return None
    why = "It takes two candidates that were measured on the same items."
    return skipped(check, why, "Run another with `ownbench run`.")


def shared_failures(scored: Scored) -> Finding:
    """Find the items that every candidate fails, and flag them if they are most of the errors."""
    if lacking := _skipped_unless_paired(scored, "shared_failures"):
        return lacking
    known, failed = ~np.isnan(scored.pooled), scored.scores < PASS
    by_all = failed.all(axis=0)
    if not by_all.any():
        return clear("shared_failures", "Every item is passed by some candidate.")
    ids = tuple(scored.outcomes.items[i].id for i in np.flatnonzero(by_all).tolist())
    weights = known * (1 if scored.weights is None else scored.weights)
    best = int(np.argmin(failed @ weights))
    of_all = scored.share(np.where(known, by_all, np.nan))
    of_best = scored.share(np.where(known & failed[best], by_all, np.nan))
    evidence = (
        f"Every candidate fails {count(len(ids), 'item')}, {share(of_all)}: "
        f"{named(ids)}. They make up {share(of_best)} of the errors of {scored.names[best]}, which "
        "makes the fewest."
    )
    finding = replace(clear("shared_failures", evidence, of_all), items=ids)
    if (of_best.low or 0) <= _MOST_SHARED:
        return replace(finding, evidence=f"{evidence} A flag takes over {_MOST_SHARED:.0%}.")
    step = "Another of these models will not help: check these items' references and the prompt."
    return replace(finding, status="flagged", strength="moderate", next=step)


def idle_items(scored: Scored) -> Finding:
    """Find the items on which all candidates score the same, and flag them if nearly all do."""
    if lacking := _skipped_unless_paired(scored, "separate_nobody"):
        return lacking
    known = ~np.isnan(scored.pooled)
    same = known & (np.ptp(np.nan_to_num(scored.scores), axis=0) < 1e-9)
    ids = tuple(scored.outcomes.items[i].id for i in np.flatnonzero(same).tolist())
    estimate = scored.share(np.where(known, same, np.nan))
    evidence = (
        f"All candidates score the same on {count(len(ids), 'item')}, {share(estimate)}, so "
        f"the comparison rests on the other {int(known.sum()) - len(ids):,}."
    )
    finding = replace(clear("separate_nobody", evidence, estimate), items=ids)
    if (estimate.low or 0) <= _MOST_IDLE:
        return replace(finding, evidence=f"{evidence} A flag takes over {_MOST_IDLE:.0%}.")
    step = "Add harder items, or decide on cost. Dropping these would inflate the differences."
    return replace(finding, status="flagged", strength="moderate", next=step)


# References that may be wrong.

_LEAST_ODDS = 5.0
_FEWEST_ITEMS, _PANEL = 10, 4
_LETTERED = re.compile(r"([A-Z]): ")
Given = list[dict[int, str]]
"""For each item, the wrong answer of each candidate that gave one."""


def _wrong_answers(scored: Scored) -> Given:
    outcomes, row_of = scored.outcomes, {c: row for row, c in enumerate(scored.measured)}
    said: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    low, high = outcomes.scale
    # A refusal or a cut-off reply proposes nothing.
    wrong = (outcomes.status == STATUS_CODE[Status.SCORED]) & (outcomes.score < (low + high) / 2)
    for row in np.flatnonzero(wrong).tolist() if outcomes.answers else ():
        assert outcomes.answers is not None
        if text := (outcomes.answers[row].extracted or "").strip():
            said[int(outcomes.item[row]), row_of[outcomes.candidate[row]]][text] += 1
    given: Given = [{} for _ in outcomes.items]
    for (item, candidate), texts in said.items():
        if scored.scores[candidate, item] < PASS:
            given[item][candidate] = texts.most_common(1)[0][0]
    return given


def _key(item: Item, answer: str) -> str:
    """What an answer is counted as. A choice goes by its place, so that a taste for 'A' shows."""
    lettered = item.choices and _LETTERED.match(answer)
    return lettered[1] if lettered else normalise(answer)


def _too_much_agreement(items: Sequence[Item], given: Given, ability: Floats) -> float:
    """Where the strongest few all fail, do they agree more than their usual confusions explain?"""
    panel = np.argsort(-ability)[:_PANEL].tolist()
    kinds = [tuple(right_places(item)) or item.references for item in items]
    own = [
        Counter(_key(i, g[c]) for c in panel if c in g) for i, g in zip(items, given, strict=True)
    ]
    usual: dict[object, Counter[str]] = defaultdict(Counter)
    for kind, answers in zip(kinds, own, strict=True):
        usual[kind].update(answers)
    labels = len({normalise(r) for i in items for r in i.references}.union(*usual.values()))
    chances, hits = [], 0
    for i in (i for i in one_per_cluster(items) if own[i].total() == len(panel)):
        options = max((len(items[i].choices) or labels) - 1, 1)
        others = np.array(list((usual[kinds[i]] - own[i]).values()), dtype=float)
        shares = (others + 1 / options) / (others.sum() + 1)
        unseen = max(options - len(others), 0) / (options * (others.sum() + 1)) ** len(panel)
        chances.append(min(float((shares ** len(panel)).sum() + unseen), 1.0))
        hits += len(own[i]) == 1
    return more_than_chance(hits, np.array(chances))


def _reason(column: Floats, ability: Floats, agreeing: int) -> str:
    ordered = column[np.argsort(-ability, kind="stable")]
    passed = ordered[~np.isnan(ordered)] >= PASS
    same = f"{agreeing} give the same other answer"
    if not passed.any():
        return f"Every candidate fails, and {same}."
    half = len(passed) // 2
    counts = (
        f"{passed[:half].sum()} of the {count(half, 'stronger candidate')} and "
        f"{passed[half:].sum()} of the {len(passed) - half} weaker pass"
    )
    return f"{counts}; {same}." if agreeing > 1 else f"{counts}."


def wrong_keys(scored: Scored) -> tuple[Finding, list[Suspect]]:
    """Find references that may be wrong, likeliest first. `proposed` is not yet redacted."""
    items, scores = scored.outcomes.items, scored.scores
    if len(scores) < 2 or len(items) < _FEWEST_ITEMS:
        why = f"It takes two candidates and {_FEWEST_ITEMS} items."
        return skipped("wrong_keys", why, "Run more; five candidates do far better than two."), []
    ability, given = miskeyed.abilities(scores), _wrong_answers(scored)
    votes = [Counter(map(normalise, answers.values())).most_common(1) for answers in given]
    agreeing = np.array([top[0][1] if top else 0 for top in votes])
    odds = miskeyed.pattern_odds(scores, ability)
    odds += miskeyed.agreement_odds(np.array(list(map(len, given))), agreeing)
    reversal = miskeyed.reversal(scores, ability)
    most_agree = (agreeing > 1) & (2 * agreeing > (~np.isnan(scores)).sum(axis=0))
    # Failing alone is no sign: an item may just be hard.
    suspected = (odds >= math.log(_LEAST_ODDS)) & ((reversal > 0) | most_agree)
    suspects = []
    for i in (i for i in np.argsort(-odds, kind="stable") if suspected[i]):
        shared = [text for text in given[i].values() if normalise(text) == votes[i][0][0]]
        reason = _reason(scores[:, i], ability, int(agreeing[i]))
        times = float(f"{math.exp(min(odds[i], 50)):.3g}")
        suspects.append(Suspect(items[i].id, reason, times, proposed=next(iter(shared[1:]), None)))
    signs = "the weaker candidates pass where the stronger fail"
    tests = [miskeyed.too_many_reversals(reversal[one_per_cluster(items)])]
    if any(given):
        signs += ", or most agree on one other answer"
        tests.append(_too_much_agreement(items, given, ability))
    if not suspects:
        return clear("wrong_keys", f"No item stands out as one where {signs}."), []
    ids = tuple(suspect.item for suspect in suspects)
    evidence = f"On {count(len(ids), 'item')} {signs}. The likeliest first: {named(ids)}."
    step = (
        "Models also share mistakes, so many of these references may be sound. Have a person rule "
        "on them: --dispute sends them to the adjudicator, and --suspects FILE writes a sheet."
    )
    finding = Finding(check="wrong_keys", status="clear", evidence=evidence, next=step, items=ids)
    if len(scores) == 2:
        evidence += " Two candidates are too few to tell a wrong key from a mistake that both make."
        return replace(finding, evidence=evidence), suspects
    # Models share misconceptions, so no p-value makes this strong.
    return replace(finding, strength="moderate", p=min(min(tests) * len(tests), 1.0)), suspects


# Errors weighted by severity.

_LEVELS = {
    1.0: "low minor منخفض منخفضة",
    3.0: "medium moderate متوسط متوسطة",
    10.0: "high major عالي عالية مرتفع مرتفعة",
    30.0: "critical blocker حرج حرجة",
}
_WORDS = {fold(word): weight for weight, words in _LEVELS.items() for word in words.split()}
# Three digits after it could as well be thousands.
_DECIMAL_COMMA = re.compile(r",(?=\d{1,2}$)")
_HOW = (
    "Add a column 'severity' (numbers, or low, medium, high and critical), or pass "
    "--severity COLUMN=VALUE:WEIGHT."
)
Asked = str | Mapping[str, Mapping[str, float]] | None
"""A column of severities, or weights by column and value."""


def _column(items: Sequence[Item], name: str) -> list[str]:
    known = {name_key(k): k for item in items for k in (*item.fields, *item.slices)}
    if (key := known.get(name_key(name))) is None:
        raise InputError(f"the items have no column '{name}'.", did_you_mean(name, known.values()))
    cells = (fold(item.slices.get(key) or as_label(item.fields.get(key))) for item in items)
    return ["" if cell == "(blank)" else cell for cell in cells]


def _number(text: str, where: str) -> float:
    try:
        weight = _WORDS[text] if text in _WORDS else float(_DECIMAL_COMMA.sub(".", text))
    except ValueError:
        weight = math.nan
    if not 0 <= weight < 1e100:
        fix = "Write a number from 0 up, or low, medium, high or critical."
        raise InputError(f"'{shorten(text)}' is not a severity.", fix, where=where)
    return weight


def _by_value(items: Sequence[Item], name: str, given: Mapping[str, float]) -> Floats:
    cells = _column(items, name)
    weights = {fold(str(k)): _number(fold(str(w)), "--severity") for k, w in given.items()}
    for value in weights.keys() - set(cells):
        raise InputError(f"no item has the {name} '{value}'.", "Check its spelling.")
    return np.array([weights.get(cell, 1.0) for cell in cells])


def _read(items: Sequence[Item], name: str) -> Floats:
    cells = zip(items, _column(items, name), strict=True)
    return np.array([_number(c, f"item '{item.id}'") if c else math.nan for item, c in cells])


def weighted_errors(scored: Scored, asked: Asked) -> tuple[Finding, list[WeightedErrors]]:
    """Weigh each candidate's errors by severity, and test whether their order changes."""
    items = scored.outcomes.items
    if isinstance(asked, Mapping) and asked:
        weights = np.prod([_by_value(items, *entry) for entry in asked.items()], axis=0)
    elif isinstance(asked, str):
        weights = _read(items, asked)
    else:
        names = dict.fromkeys(name for item in items for name in (*item.fields, *item.slices))
        if (name := next((n for n in names if SEVERITY.has(n)), None)) is None:
            return skipped("severity", "Nothing says how much each error matters.", _HOW), []
        try:
            weights = _read(items, name)
        except InputError as error:
            # Nobody asked for it, and S1 to S4 could run either way.
            return skipped("severity", f"The severity of {error.where} is not known.", _HOW), []
    blank = np.isnan(weights)
    if not np.nansum(weights):
        return skipped("severity", "No item has a severity above 0.", _HOW), []
    weights = np.where(blank, np.median(weights[~blank]), weights)
    note = f" The median stands in for {count(int(blank.sum()), 'blank')}." if blank.any() else ""
    return _compared(scored, weights * (1 if scored.weights is None else scored.weights), note)


def _compared(scored: Scored, weights: Floats, note: str) -> tuple[Finding, list[WeightedErrors]]:
    errors = 1 - scored.scores
    plain = [scored.share(row) for row in errors]
    heavy = [stats.mean(row, weights=weights, clusters=scored.clusters) for row in errors]
    before, after = (
        np.round([math.inf if e.value is None else e.value for e in each], 12)
        for each in (plain, heavy)
    )
    rows = [
        WeightedErrors(name, a, b, int((before < x).sum()) + 1, int((after < y).sum()) + 1)
        for name, a, b, x, y in zip(scored.names, plain, heavy, before, after, strict=True)
    ]
    rows.sort(key=lambda row: row.weighted_place)
    lead = f"Weighted by severity, {rows[0].candidate} errs least, on {share(rows[0].weighted)}."
    pairs = list(combinations(np.argsort(after, kind="stable").tolist(), 2))
    turned = {
        (a, b): stats.paired_test(errors[a], errors[b], weights=weights, clusters=scored.clusters)
        for a, b in pairs
        if after[a] < after[b] < math.inf and before[a] >= before[b]
    }
    if not turned:
        return clear("severity", f"{lead}{note} The order stays.", rows[0].weighted), rows
    a, b = min(turned, key=turned.__getitem__)
    return Finding(
        check="severity",
        status="clear",
        evidence=f"{lead}{note} The order changes: {scored.names[a]} moves ahead of "
        f"{scored.names[b]}, with {share(heavy[a])} against {share(heavy[b])}.",
        next="Decide on the weighted errors: put the severities, as numbers, in a weight column.",
        estimate=heavy[a],
        p=min(turned[a, b] * len(pairs), 1.0),
    ), rows


# Where the errors are: in which slices, at what length and at which turn.

_MOST_ROWS, _FEWEST_ROWS = 200, 5
_LAST_TURN = 5
# Under this, no test could stand the correction, and each would make it harsher for the others.
_SMALLEST = 3
Sides = Mapping[tuple[str, str], tuple[Mask, Mask]]


def _tested(scored: Scored, sides: Sides) -> list[WeakSlice]:
    """Test each slice against its rest, surest first. Holm's correction covers every candidate."""
    tests = []
    for name, values in scored.series():
        contrasts = Contrasts(values, scored.weights, scored.clusters)
        for key, (group, other) in sides.items():
            if (p := contrasts.lower(group, other)) is not None:
                tests.append((p, key, name, values))
    adjusted = stats.holm([p for p, *_ in tests])
    rows = []
    for place, index in enumerate(sorted(range(len(tests)), key=lambda i: tests[i][0])):
        if place >= (_MOST_ROWS if adjusted[index] <= LEVEL else _FEWEST_ROWS):
            break
        p, key, name, values = tests[index]
        inside, rest = (scored.score(values, mask) for mask in sides[key])
        rows.append(WeakSlice(*key, name, inside, rest, p, adjusted[index]))
    return rows


def _finding(
    check: str, scored: Scored, row: WeakSlice, where: str, other: str, step: str
) -> Finding:
    scale = scored.outcomes.scale
    who = f"{row.candidate} scores" if row.candidate else "the candidates average"
    return Finding(
        check=check,
        status="clear",
        evidence=f"{where} {who} {share(row.score, scale)} on {count(row.score.n, 'item')}, "
        f"against {share(row.rest, scale)} on {other}.",
        next=step,
        estimate=row.score,
        p=row.p_adjusted,
    )


def worst_slices(scored: Scored) -> tuple[Finding, list[WeakSlice]]:
    items, sides = scored.outcomes.items, {}
    for by in dict.fromkeys(name for item in items for name in item.slices):
        values, codes = np.unique([i.slices.get(by, "(blank)") for i in items], return_inverse=True)
        for code in np.flatnonzero(np.bincount(codes) >= _SMALLEST):
            sides[by, str(values[code])] = codes == code, codes != code
    if not (rows := _tested(scored, sides)):
        why = f"No column sorts the items into groups of {_SMALLEST} or more."
        return skipped("worst_slices", why, "Add one, such as topic, or name it with --by."), []
    where = f"Of {count(len(sides), 'slice')}, the clearest gap is on {shorten(rows[0].by)} = "
    where += f"{shorten(rows[0].value)}:"
    step = "Read that slice's errors in `ownbench report`, and guard it with `ownbench check`."
    return _finding("worst_slices", scored, rows[0], where, "the rest", step), rows


def _length(item: Item) -> int:
    return sum(len(turn.content) for turn in item.messages) + sum(map(len, item.follow_ups))


def _turn(item: Item) -> int:
    """The turn that is graded, or 0 if that is unknown."""
    for name, value in (*item.fields.items(), *item.slices.items()):
        if TURN.has(name):
            # Counted from 0 or from 1, the first turn is the lowest.
            return int(value) + 1 if str(value).isdecimal() and len(str(value)) < 9 else 0
    return sum(turn.role == "user" for turn in item.messages) + len(item.follow_ups)


def _steps(scored: Scored, by: str, bands: Mapping[str, Mask]) -> Iterator[Step]:
    return (Step(by, band, scored.score(scored.pooled, mask)) for band, mask in bands.items())


def length_decay(scored: Scored) -> tuple[Finding, Sequence[Step]]:
    """Test whether scores fall on the longest inputs, and return the score by length."""
    lengths = np.array([_length(item) for item in scored.outcomes.items])
    if not lengths.any():
        how = "Add a column 'input' to the scores."
        return skipped("length_decay", "The items' text is not known.", how), []
    known = lengths > 0
    low, high = np.quantile(lengths[known], [1 / 3, 2 / 3], method="lower")
    short, long = known & (lengths <= low), lengths > high
    # The trouble may begin only with the very longest.
    longest = lengths > np.quantile(lengths[known], 0.9)
    groups = {"third": long, "tenth": longest}
    sides = {("length", k): (mask, short) for k, mask in groups.items() if mask.sum() >= _SMALLEST}
    if not (rows := _tested(scored, sides)):
        return skipped("length_decay", "Too few items differ in length."), []
    edges = np.unique([0, *np.quantile(lengths[known], [0.25, 0.5, 0.75, 0.9, 1], method="lower")])
    masks = [(lengths > a) & (lengths <= b) for a, b in pairwise(edges)]
    bands = {f"{lengths[m].min():,} to {lengths[m].max():,} characters": m for m in masks}
    step = "Check context limits and truncation. Long items may also be harder in other ways."
    where = f"On the longest {rows[0].value} of the inputs"
    finding = _finding("length_decay", scored, rows[0], where, "the shortest third", step)
    return finding, list(_steps(scored, "length", bands))


def turn_decay(scored: Scored) -> tuple[Finding, Sequence[Step]]:
    """Test whether scores fall in later turns, and return the score by turn."""
    turns = np.array([_turn(item) for item in scored.outcomes.items])
    if turns.any():
        turns = np.where(turns > 0, turns - turns[turns > 0].min() + 1, 0)
    starts = {2, max(2, int(np.quantile(turns, 0.75)))}
    sides = {
        ("turn", str(start)): (turns >= start, (turns > 0) & (turns < start))
        for start in sorted(starts)
        if (turns >= start).sum() >= _SMALLEST
    }
    if not (rows := _tested(scored, sides)):
        how = "Give conversations of several lengths as the input, or add a column 'turn'."
        return skipped("turn_decay", "The items are not graded at different turns.", how), []
    capped = np.minimum(turns, _LAST_TURN)
    bands = {
        f"turn {turn}{' and later' if turn == _LAST_TURN else ''}": capped == turn
        for turn in np.unique(capped[capped > 0]).tolist()
    }
    step = "Weigh later turns as your traffic does, and check what each candidate is sent of them."
    where = f"From turn {rows[0].value} on"
    finding = _finding("turn_decay", scored, rows[0], where, "earlier turns", step)
    return finding, list(_steps(scored, "turn", bands))
