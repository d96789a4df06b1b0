"""Items whose reference is likely wrong, judged from what the candidates did."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ownbench.auditing.health.answers import right_places
from ownbench.auditing.health.scored import Scored
from ownbench.auditing.health.separation import PASS
from ownbench.auditing.health.verdicts import clear, named, one_per_cluster, skipped
from ownbench.auditing.results import Suspect
from ownbench.core.findings import Finding
from ownbench.core.outcomes import STATUS_CODE
from ownbench.core.text import count, normalise
from ownbench.core.types import Item, Status
from ownbench.stats import miskeyed
from ownbench.stats.contrast import more_than_chance
from ownbench.stats.sample import Floats

LEAST_ODDS = 5.0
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
    """A choice goes by its place, so that a shared taste for 'A' shows across items."""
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
    """The suspects come likeliest first. Their `proposed` answers are not yet redacted."""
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
    suspected = (odds >= math.log(LEAST_ODDS)) & ((reversal > 0) | most_agree)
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
    return Finding(
        check="wrong_keys",
        status="clear",
        evidence=f"On {count(len(ids), 'item')} {signs}. The likeliest first: {named(ids)}.",
        next="Have a person rule on them: --dispute sends them to the adjudicator, and --suspects "
        "FILE writes a sheet.",
        # Models share misconceptions, so no p-value makes this strong.
        strength="moderate",
        p=min(min(tests) * len(tests), 1.0),
        items=ids,
    ), suspects
