"""A grid's figures as findings."""

from collections.abc import Iterator, Sequence
from typing import Literal

from ownbench.auditing.phrases import ALPHA, gap, share, strength
from ownbench.auditing.protocol.results import Brittleness, Cell, Reversal, Sensitivity
from ownbench.auditing.protocol.sensitivity import Analysis
from ownbench.core import figures
from ownbench.core.findings import Finding
from ownbench.core.text import count, listing

_ADVICE = {
    "wording": "Compare candidates under the prompt that you will ship.",
    "shots": "Compare candidates with the examples that you will ship.",
    "seed": "Its score rests on which examples are drawn: fix them, or use more.",
    "cot": "Compare candidates with reasoning on or off, as you will run them.",
    "answer": "Part of its score is the answer's form: read its unreadable answers.",
    "order": "Do not trust one order of the choices: run with --shuffle.",
    "mode": "Score it in the mode that you will use it in.",
    "noise": "Expect less on hastily typed requests, and keep some in the benchmark.",
}


def summarise(
    name: str, items: int, analysis: Analysis, notes: Sequence[str], complete: bool
) -> Brittleness:
    cells, reversals = analysis.cells, analysis.reversals
    ranking = _ranking(cells, reversals)
    findings = [f for own in analysis.candidates for f in _about(own, cells)]
    if len(analysis.names) > 1:
        findings.append(_winner(ranking, cells, reversals))
    return Brittleness(
        name, items, cells, analysis.candidates, ranking, reversals, findings, notes, complete
    )


def _about(own: Sensitivity, cells: Sequence[Cell]) -> Iterator[Finding]:
    yield _spread(own, cells)
    if own.positions:
        yield _position(own)


def _spread(own: Sensitivity, cells: Sequence[Cell]) -> Finding:
    name = own.candidate
    if not own.effects:
        reasons = [cell.skipped[name] for cell in cells if name in cell.skipped]
        why = reasons[0] if reasons else "no cell of the grid changes its requests."
        evidence = f"It could not be asked in two ways: {why}"
        return Finding(check="brittleness", status="skipped", candidate=name, evidence=evidence)
    ways = count(sum(name in cell.scores for cell in cells), "way")
    evidence = f"Over {ways} of asking, its score spreads by {gap(own.spread, signed=False)}"
    moving = [effect for effect in own.effects if effect.p_adjusted <= ALPHA]
    clearest = min(own.effects, key=lambda effect: effect.p)
    if moving:
        top = moving[0]
        evidence += (
            f". It moves most with {top.factor}: '{top.cell}' against '{top.against}' is "
            f"{gap(top.difference)}, corrected p {figures.p_value(top.p_adjusted)}."
        )
        if others := [effect.factor for effect in moving[1:]]:
            evidence += f" It also moves with {listing(others, 8)}."
    elif own.spread.low:
        evidence += ". No one factor is shown to move it, though more items may well show one."
    else:
        evidence += ". No factor moves it beyond sampling noise."
    return Finding(
        check="brittleness",
        status="flagged" if moving else "clear",
        candidate=name,
        evidence=evidence,
        next=_ADVICE[moving[0].factor] if moving else None,
        strength=strength(clearest.p_adjusted) if moving else None,
        estimate=own.spread,
        p=clearest.p,
        p_adjusted=clearest.p_adjusted,
    )


def _position(own: Sensitivity) -> Finding:
    clearest = min(own.positions, key=lambda place: place.p)
    flagged = clearest.p_adjusted <= ALPHA
    # A liking for one place shows as a dislike of the others too; the liking is the cause.
    proved = [place for place in own.positions if place.p_adjusted <= ALPHA] or own.positions
    top = max(proved, key=lambda place: (place.picked.value or 0) - place.expected)
    return Finding(
        check="position_bias",
        status="flagged" if flagged else "clear",
        candidate=own.candidate,
        evidence=f"With the choices in random order, it picks place {top.position} in "
        f"{share(top.picked)} of answers, where {top.expected:.1%} is due; corrected p "
        f"{figures.p_value(top.p_adjusted)}.",
        next="Where the right answers stand moves its score: run with --shuffle."
        if flagged
        else None,
        strength=strength(clearest.p_adjusted) if flagged else None,
        estimate=top.picked,
        p=top.p,
        p_adjusted=top.p_adjusted,
    )


def _at_the_top(cells: Sequence[Cell], reversals: Sequence[Reversal]) -> list[Reversal]:
    """Those between a candidate that leads somewhere and one that it could lose the lead to."""
    led = [set(cell.leaders) for cell in cells if cell.leaders]
    if led and set.intersection(*led):
        return []
    leaders = set().union(*led)
    return [each for each in reversals if {each.a, each.b} <= leaders]


def _ranking(
    cells: Sequence[Cell], reversals: Sequence[Reversal]
) -> Literal["stable", "swapped", "reversed"] | None:
    led = [set(cell.leaders) for cell in cells if cell.leaders]
    if len(led) < 2:
        return None
    if set.intersection(*led):
        return "stable"
    return "reversed" if _at_the_top(cells, reversals) else "swapped"


def _winner(ranking: str | None, cells: Sequence[Cell], reversals: Sequence[Reversal]) -> Finding:
    check, led = "winner_change", [cell for cell in cells if cell.leaders]
    if ranking is None:
        evidence = "Fewer than two ways of asking were open to all the candidates."
        return Finding(check=check, status="skipped", evidence=evidence)
    if ranking == "reversed":
        top = _at_the_top(cells, reversals)[0]
        return Finding(
            check=check,
            status="flagged",
            evidence=f"The winner changes: {top.a} beats {top.b} by {gap(top.ahead, signed=False)} "
            f"under '{top.ahead_in}', and loses by {gap(top.behind, signed=False)} under "
            f"'{top.behind_in}'. Both are beyond noise.",
            next="Choose under the protocol that you will ship, and name it with the result.",
            strength=strength(top.p_adjusted),
            estimate=top.behind,
            p_adjusted=top.p_adjusted,
        )
    ways = f"the {count(len(led), 'way')} of asking that all could do"
    if ranking == "stable":
        always = [name for name in led[0].leaders if all(name in c.leaders for c in led)]
        won = sum(cell.winner in always for cell in led)
        evidence = f"Nobody passes {listing(always)} in {ways}; the lead is beyond noise in {won}."
        return Finding(check=check, status="clear", evidence=evidence)
    leaders = listing(list(dict.fromkeys(name for cell in led for name in cell.leaders)))
    evidence = f"First place passes between {leaders} over {ways}, but "
    if winners := [cell for cell in led if cell.winner]:
        evidence += (
            f"no reversal is shown: {winners[0].winner} wins beyond noise under "
            f"'{winners[0].name}', and where it is passed, that is a swap among ties."
        )
    else:
        evidence += "that is a swap among ties, and no reversal."
    advice = "Do not read a winner from one protocol; more items would tell them apart."
    return Finding(check=check, status="clear", evidence=evidence, next=advice)
