"""A claim on the team's own items: finding its two candidates there, and what they scored."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.text import count, fold
from ownbench.core.types import Candidate
from ownbench.decision.claim_results import Own
from ownbench.decision.claims import interval
from ownbench.decision.results import Comparison, Pair, Score

# What follows these prefixes is a path or an address, and names no model.
_NOT_MODELS = ("python", "file", "http", "https")


def matching(name: str, candidates: Sequence[Candidate]) -> list[str]:
    """The candidates with this name, or else with this model. Never a near miss: gpt-5 is not
    gpt-5-mini, and an undated name is not a dated one."""
    if any(candidate.name == name for candidate in candidates):
        return [name]
    if not (key := _key(name)):
        return []
    named = [c.name for c in candidates if _key(c.name) == key]
    return named or [c.name for c in candidates if key in map(_key, _model_names(c))]


def _key(name: str) -> list[str]:
    """Spacing and case do not count. Where digits break does: 3.1 8B is not 3.18B."""
    return re.findall(r"[^\W\d_]+|\d+|\+", fold(name))


def _model_names(candidate: Candidate) -> list[str]:
    """With and without the provider and the owner. A file of scores has only names."""
    spec = candidate.model or candidate.name
    if not isinstance(spec, str) or spec.partition(":")[0] in _NOT_MODELS:
        return []
    model = spec.partition(":")[2] if candidate.model else spec
    model = re.sub(r"@https?:.*", "", model)
    return [spec, model, model.rpartition("/")[2]]


def restate(result: Comparison, candidate: str, rival: str | None, claimed: float | None) -> Own:
    """`claimed` is the vendor's gap. The verdict is that of `compare`, with its correction."""
    rows = {row.candidate: row for row in result.scores}
    pair = next(
        (_turned(p, candidate) for p in result.pairs if {p.a, p.b} == {candidate, rival}), None
    )
    judge, scale = result.judge, result.outcomes.scale
    shown = [rows[name] for name in (candidate, rival) if name]
    words = [_scores(shown, scale)]
    if pair and not result.grader.blind:
        words.append(_verdict(pair, scale, claimed, any(row.unmeasured for row in shown)))
    if judge:
        words.append(judge.summary)
    elif result.grader.unchecked:
        words.append(result.grader.caution)
    if result.benchmark:
        words.append(result.benchmark.standing)
    return Own(
        name=result.name,
        run=result.run.id if result.run else None,
        scale=scale,
        candidate=candidate,
        rival=rival,
        score=rows[candidate].score,
        rival_score=rows[rival].score if rival else None,
        difference=pair.difference if pair else None,
        p_adjusted=pair.p_adjusted if pair else None,
        winner=pair.winner if pair else None,
        judge=result.grader_label,
        kappa=judge.kappa if judge else None,
        reason=" ".join(words),
        warnings=result.warnings,
    )


def _turned(pair: Pair, first: str) -> Pair:
    if pair.a == first:
        return pair
    gap = pair.difference
    value, low, high = (x and -x for x in (gap.value, gap.high, gap.low))
    return replace(
        pair, a=pair.b, b=pair.a, difference=replace(gap, value=value, low=low, high=high)
    )


def _scores(rows: Sequence[Score], scale: figures.Scale) -> str:
    def words(name: str, score: Estimate) -> str:
        if score.value is None:
            return f"{name} was not measured"
        ends = interval(score, scale, signed=False)
        return (
            f"{name} scores {figures.score(score.value, scale)} ({ends}, {count(score.n, 'item')})"
        )

    return "Here " + " and ".join(words(row.candidate, row.score) for row in rows) + "."


def _verdict(pair: Pair, scale: figures.Scale, claimed: float | None, partial: bool) -> str:
    gap = pair.difference
    if gap.value is None:
        return "The two share no measured item."
    found = f"{figures.number(gap.value, scale, signed=True)} points ({interval(gap, scale)})"
    outcome = f"{pair.winner} wins" if pair.winner else "a tie"
    if not pair.winner and pair.p_adjusted is not None and (gap.low or 0) * (gap.high or 0) > 0:
        outcome += f", since the test decides and its adjusted p is {pair.p_adjusted:.3g}"
    words = f"Item by item the gap is {found}: {outcome}{' on what was measured' * partial}."
    # A public benchmark's points are comparable only with other percentages.
    if claimed and claimed > 0 and scale == (0, 1) and gap.high is not None and gap.high < claimed:
        return f"{words} A lead of {figures.points(claimed, scale)}, as claimed, is ruled out here."
    return words
