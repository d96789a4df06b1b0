"""Is the gap larger than the noise?"""

from collections.abc import Iterator

from ownbench.comparing import cells
from ownbench.comparing.results import Comparison, Pair
from ownbench.comparing.reviewed.sentences import not_yet_read
from ownbench.core import figures
from ownbench.core.language import say
from ownbench.core.text import count, listing
from ownbench.features.report import common
from ownbench.render import document as d
from ownbench.render.bars import axis_for, bar_of

_MOST_PAIRS = 28


def section(result: Comparison) -> d.Section:
    answer = _answer(result)
    if result.decision.choice and result.needs_people:
        grades = say("a {role} that people have not checked", role=result.grader.role)
        if not result.grader.unchecked:
            grades = say("grades of which some are in doubt")
        text = say("{text} That is by {grades}.", text=answer.text, grades=grades)
        answer = d.Answer("wait" if answer.tone == "good" else answer.tone, answer.word, text)
    return d.Section(
        "noise", say("Is the gap larger than the noise?"), list(_evidence(result)), answer
    )


def closest(result: Comparison) -> Pair | None:
    """Pair the choice with the eligible rival that scored highest, or in a race lasted longest."""
    choice, eligible = result.decision.choice, common.eligible(result)
    rivals = [s for s in result.scores if s.candidate != choice and s.candidate in eligible]
    if choice is None or not rivals:
        return None
    best = max(rivals, key=lambda row: row.score.n) if result.outcomes.raced else rivals[0]
    rival = best.candidate
    pair = next(pair for pair in cells.pairs_to_show(result, 0) if pair.b == rival)
    return None if pair.difference.value is None else pair


def _answer(result: Comparison) -> d.Answer:
    decision, scale = result.decision, result.outcomes.scale
    if not result.pairs:
        return d.Answer("soft", say("No gap"), say("Only one candidate was tested."))
    if decision.choice is None and result.needs_people:
        return d.Answer("soft", say("Unknown"), result.grader.caution)
    if decision.choice is None:
        return _without_a_choice(result)
    if len(common.eligible(result)) == 1:
        how = (
            say("is within the limits so far")
            if decision.unproven
            else say("meets the requirements")
        )
        text = say(
            "{choice} alone {how}, so the choice rests on no gap.", choice=decision.choice, how=how
        )
        return d.Answer("", say("It does not decide"), text)
    among = say(" that meets the requirements") if decision.ineligible else ""
    if decision.by_grades == "winner":
        text = say(
            "{choice} beats every rival{among} by more than chance would explain.",
            choice=decision.choice,
            among=among,
        )
        return d.Answer("good", say("Yes"), text)
    loss, margin = (figures.points(x or 0, scale) for x in (decision.loss_bound, decision.margin))
    tied = listing([decision.choice, *decision.tied_with], 4)
    if decision.by_grades == "equivalent" and decision.beaten_by:
        text = say(
            "{beaten_by} beats {choice}, but by at most {loss}, within your margin of {margin}.",
            beaten_by=decision.beaten_by,
            choice=decision.choice,
            loss=loss,
            margin=margin,
        )
        return d.Answer("good", say("Yes, but it does not matter"), text)
    if decision.by_grades == "equivalent" and not decision.loss_bound:
        text = say(
            "{choice} is ahead, and no worse than any rival{among}. Its lead is not clear enough "
            "to name a winner.",
            choice=decision.choice,
            among=among,
        )
        return d.Answer("good", say("Probably"), text)
    if decision.by_grades == "equivalent":
        opening = (
            say("{tied} are tied, and {choice}", tied=tied, choice=decision.choice)
            if decision.tied_with
            else tied
        )
        text = say(
            "{opening} is at most {loss} worse than the best, within your margin of {margin}.",
            opening=opening,
            loss=loss,
            margin=margin,
        )
        return d.Answer("good", say("No, and it need not be"), text)
    more = ""
    if decision.more_items:
        more = say(
            " About {more_items:,} more items would most likely settle it.",
            more_items=decision.more_items,
        )
    opening = say("These results cannot tell {tied} apart", tied=tied) if decision.tied_with else ""
    opening = opening or say(
        "{choice} leads, but too little was measured to be sure", choice=decision.choice
    )
    return d.Answer(
        "wait",
        say("Not yet"),
        say(
            "{opening}; the choice could be {loss} worse.{more}",
            opening=opening,
            loss=loss,
            more=more,
        ),
    )


def _without_a_choice(result: Comparison) -> d.Answer:
    if result.review and not result.review.read:
        return d.Answer("soft", say("Unknown"), say("Nobody has read any yet."))
    if result.review and (unread := not_yet_read(result.pairs)):
        return d.Answer("soft", say("Unknown"), unread)
    eligible = common.eligible(result)
    if any(row.unmeasured for row in result.scores if row.candidate in eligible):
        return d.Answer(
            "soft", say("Unknown"), say("Outcomes that were not measured could open or close it.")
        )
    decided = sum(pair.winner is not None for pair in result.pairs)
    return d.Answer(
        "",
        say("It does not decide"),
        say(
            "No candidate can be chosen. In {decided:,} of {pairs} the gap is larger than the "
            "noise.",
            decided=decided,
            pairs=count(len(result.pairs), "pair"),
        ),
    )


def _evidence(result: Comparison) -> Iterator[d.Block]:
    if not (pairs := cells.pairs_to_show(result, _MOST_PAIRS)):
        return
    part = len(pairs) < len(result.pairs)
    yield d.Paragraph(
        say(
            "Each pair is compared on the same items, which tells more than whether their "
            "intervals overlap above. A tie means that these items cannot tell the two apart, not "
            "that they are equal."
        )
        + (
            say(" These are {n} of the {total:,} pairs.", n=len(pairs), total=len(result.pairs))
            if part
            else ""
        )
    )
    yield from common.folded(_table(result, pairs))
    if result.stopping:
        yield d.Paragraph(cells.stopping(result))
    if result.outcomes.win_rates:
        yield d.Paragraph(cells.WIN_RATES)
    yield d.Paragraph(
        say("{methods} {uncorrected}", methods=_methods(result), uncorrected=cells.UNCORRECTED),
        soft=True,
    )


def _table(result: Comparison, pairs: list[Pair]) -> d.Table:
    rows = [
        d.Row(
            [
                [d.name(pair.a), d.note(say("against {b}", b=pair.b))],
                common.changed(pair.difference, result.outcomes.scale),
                d.strong(cells.outcome(pair)) if pair.winner else cells.outcome(pair, result),
                cells.p_value(pair.p),
                cells.p_value(pair.p_adjusted),
            ],
            bar_of(pair.difference, "other" if pair.winner else "tied", common.factor(result)),
        )
        for pair in pairs
    ]
    titles = (say("Gap"), say("Result"), "p", say("p, corrected"))
    columns = [d.Column(say("Pair")), *(d.Column(title, figures=True) for title in titles)]
    return d.Table(
        "pairs", columns, rows, axis_for([r.bar for r in rows], say("Gap in points"), line=0)
    )


def _methods(result: Comparison) -> str:
    if result.review:
        how = say(
            "Where the answers are the same, the gap is 0. People read the others, blind and in a "
            "random order. The tests and intervals are bets, which hold whenever people stop."
        )
    elif result.stopping:
        how = say(
            "Items were asked in a seeded random order, and each candidate only while it could "
            "change the verdict. At least half of the 5% error rate goes to betting tests and "
            "intervals, which hold whenever a run stops; the rest goes to the usual ones, for "
            "candidates that were asked every item. The verdict is corrected for the number of "
            "candidates, and the table for the number of pairs."
        )
    elif result.judge and result.judge.corrected:
        how = say(
            "Each score is the {role}'s on all items, corrected by people's grades of a random "
            "sample (prediction-powered inference). Gaps and tests follow from these.",
            role=result.judge.role,
        )
    elif result.outcomes.counts:
        how = say(
            "{metric} is a figure of the whole set. Its intervals and paired tests are the "
            "jackknife's, widened for what a rare class or a long text could hide.",
            metric=result.metric,
        )
    elif pooled := result.outcomes.pooled:
        how = say(
            "The {rate} is all errors over the length of all references, with a gamma interval. "
            "Candidates are compared with a sign-flip test.",
            rate=pooled.name.upper(),
        )
    else:
        how = say(
            "Intervals are 95% score intervals. Candidates are compared with a sign-flip test "
            "(McNemar's, on right and wrong answers)."
        )
    return say(
        "{how} Tests are corrected by Holm's method for {comparisons}. Empty, cut-off and refused "
        "answers count as wrong; failed calls and blank scores are left out.",
        how=how,
        comparisons=count(len(result.pairs), "comparison"),
    )
