"""The wording of what is known of a judge, shared by the terminal and the page."""

from collections.abc import Iterator, Sequence

from ownbench.comparing import cells
from ownbench.comparing.results import Comparison, Favour, Jury, Length, Position
from ownbench.core.estimate import Estimate
from ownbench.core.figures import Scale
from ownbench.core.language import joined, say
from ownbench.core.text import listing


def heading(result: Comparison) -> str:
    if result.grader.checked:
        return say("Score (corrected)")
    if result.grader.blind:
        return say("Shared words")
    return say("Score (uncalibrated)") if result.grader.unchecked else say("Score")


def raw_mark(result: Comparison) -> str:
    """Return the mark for figures that people's grades do not correct."""
    if result.judge:
        return say(" ({raw_label})", raw_label=result.judge.raw_label)
    return say(" (uncalibrated)") if result.grader.unchecked else ""


def share(estimate: Estimate, scale: Scale = (0, 1)) -> str:
    if estimate.value is None:
        return ""
    return say(
        "{score} ({interval})",
        score=cells.score(estimate, scale),
        interval=cells.interval(estimate, scale),
    )


def signed(estimate: Estimate, scale: Scale) -> str:
    if estimate.value is None:
        return ""
    return say(
        "{change} ({interval})",
        change=cells.change(estimate, scale),
        interval=cells.interval(estimate, scale, signed=True),
    )


def beside_scores(result: Comparison) -> dict[str, list[str]]:
    """Tabulate the judge's own scores, where they are not already the ones shown."""
    judge, scale = result.judge, result.outcomes.scale
    assert judge is not None
    names = [row.candidate for row in result.scores if row.candidate in judge.uncorrected]
    controlled = judge.length.controlled if judge.length else {}
    columns = {say("Candidate"): names}
    if judge.corrected or controlled:
        title = say("Raw win rate") if controlled else say("The {role} alone", role=judge.role)
        columns[title] = [share(judge.uncorrected[name], scale) for name in names]
    if controlled:
        columns["At equal length"] = [
            share(controlled[n]) if n in controlled else "" for n in names
        ]
    return columns


def notes(result: Comparison) -> list[str]:
    judge = result.judge
    assert judge is not None
    scale = result.outcomes.scale
    return list(leanings(judge.position, judge.length, judge.jury, judge.self_preference, scale))


def leanings(
    position: Position | None,
    length: Length | None,
    jury: Jury | None,
    favours: Sequence[Favour],
    scale: Scale,
) -> Iterator[str]:
    if position and position.pairs:
        first = share(position.first_position)
        picks = (
            say(", and it picked the first answer in {first} of its choices", first=first)
            if first
            else ""
        )
        right = joined((f"{n:,}" for n in position.right), " and ")
        said = say(
            "Position: {consistent_pairs:,} of {pairs:,} verdicts, {share}, held when the order "
            "was swapped{picks}. A flip counts as a tie.",
            consistent_pairs=position.consistent_pairs,
            pairs=position.pairs,
            share=share(position.consistent),
            picks=picks,
        )
        if position.labelled:
            said += say(
                " In the two orders it agreed with people on {right} of {labelled:,}.",
                right=right,
                labelled=position.labelled,
            )
        yield said
    if length:
        what = say("its win rate") if length.controlled else say("the score, beyond people's,")
        yield say(
            "Length: doubling an answer moves {what} by {signed} points.",
            what=what,
            signed=signed(length.effect, scale),
        )
    if jury and jury.changed:
        others = [
            say("{judge}: {order}", judge=j, order=_order(r))
            for j, r in jury.rankings.items()
            if r != jury.ranking
        ]
        yield (
            say(
                "The jury changed the ranking. Together: {order}. Alone, {others}.",
                order=_order(jury.ranking),
                others=joined(others, "; "),
            )
        )
    elif jury:
        yield say("The jury did not change the ranking: each judge alone gives the same order.")
    for favour in favours:
        yield (
            say(
                "Self-preference: {judge} gives {names} {signed} points, beyond what the other "
                "judges give.",
                judge=favour.judge,
                names=listing(list(favour.candidates)),
                signed=signed(favour.excess, scale),
            )
        )


def _order(ranking: Sequence[Sequence[str]]) -> str:
    return " > ".join(" = ".join(equals) for equals in ranking)
