"""A review's finding in plain sentences. They speak of gaps, since scores may not be known."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ownbench.comparing.results import Decision, Pair, Review
from ownbench.comparing.sentences import Wording
from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.language import joined, say
from ownbench.core.text import count

_LOW_KAPPA, _ENOUGH_TWICE = 0.6, 10


class ReviewWording(Wording):
    def of_review(self, review: Review, name: str) -> Decision:
        decision = self.decision()
        unread = not_yet_read(self.pairs) if review.read else ""
        sentences = [decision.reason, how_far(review), unread, *self._next(review, name)]
        return replace(decision, reason=joined(filter(None, sentences)))

    def _no_choice(self) -> Iterator[str]:
        if self.finding.obstacle:
            yield from self._obstacle()

    def _choice(self, choice: int) -> Iterator[str]:
        finding, name = self.finding, self._name(choice)
        assert finding.tie_break is not None
        yield from self._limits(choice, also=False)
        rivals = [rival for rival in finding.eligible if rival != choice]
        if not rivals:
            yield self._choose(name, say("it alone meets the requirements"))
            return
        closest = min(rivals, key=lambda rival: self._gap(choice, rival))
        if finding.by_grades == "winner":
            beaten = self._name(closest) if len(rivals) == 1 else say("every eligible rival")
            grounds = say("by people's grades it beats {beaten} by more than chance", beaten=beaten)
        else:
            ahead = say("by people's grades no rival is ahead of it")
            grounds = joined(finding.tie_break.grounds, " and ") or ahead
        yield self._choose(name, grounds)
        first, second = (choice, closest) if self._gap(choice, closest) >= 0 else (closest, choice)
        yield say(
            "The lead of {first} over {second} is {lead}.",
            first=self._name(first),
            second=self._name(second),
            lead=self._lead(first, second),
        )
        if finding.by_grades != "winner":
            yield self._loss()
            if finding.by_grades == "equivalent":
                yield from self._not_as_good(choice, closest)
            yield from finding.tie_break.unknowns

    def _not_as_good(self, choice: int, rival: int) -> Iterator[str]:
        """Say so where the bound holds one way only, or 'equivalent' reads as leave to switch."""
        gap, sign = self._difference(choice, rival)
        behind = max(sign * (end or 0.0) for end in (gap.low, gap.high))
        if behind > self.margin:
            yield say(
                "That does not show {rival} to be as good: it could be {points} behind.",
                rival=self._name(rival),
                points=self._points(behind),
            )

    def _difference(self, a: int, b: int) -> tuple[Estimate, int]:
        """Return the pair's difference, and the sign that makes it a − b."""
        names = self._name(a), self._name(b)
        pair = next(pair for pair in self.pairs if {pair.a, pair.b} == set(names))
        return pair.difference, 1 if pair.a == names[0] else -1

    def _gap(self, a: int, b: int) -> float:
        gap, sign = self._difference(a, b)
        return sign * (gap.value or 0.0)

    def _next(self, review: Review, name: str) -> Iterator[str]:
        if review.settled or self.finding.obstacle:
            return
        if review.left or review.has_more:
            yield say("`{command}` settles it.", command=f"ownbench review {shlex.quote(name)}")
        else:
            yield say("Nothing is left to read. It would take a longer log, or a wider margin.")


def how_far(review: Review) -> str:
    """Say how often the candidates differ, and how much of that people have read."""
    if (value := review.differ.value) is None:
        return say("No request has two answers to compare.")
    if not value:
        return say("The candidates gave the same answer to every request.")
    ends = (value, review.differ.low or 0.0, review.differ.high or 0.0)
    share, low, high = (figures.score(each, figures.SHARE) for each in ends)
    differ = say(
        "The candidates differ on {share} of the requests (95% interval {low} to {high}), and only "
        "those need reading.",
        share=share,
        low=low,
        high=high,
    )
    if not review.read:
        return joined([differ, say("Nobody has read any yet.")])
    return joined([differ, say("People read the answers to {n}.", n=count(review.read, "item"))])


def not_yet_read(pairs: Sequence[Pair]) -> str:
    """Name a pair whose gap is unknown for want of reading, if there is one."""
    if pair := next((pair for pair in pairs if pair.p is None), None):
        return say("People have yet to read where {a} and {b} differ.", a=pair.a, b=pair.b)
    return ""


def review_caveats(review: Review) -> Iterator[str]:
    if review.skipped:
        yield say(
            "People gave no grade to {answers}. Each counts against whichever candidate is chosen.",
            answers=count(review.skipped, "answer"),
        )
    kappa = review.kappa
    if kappa and kappa.n >= _ENOUGH_TWICE and kappa.value is not None and kappa.value < _LOW_KAPPA:
        yield say(
            "The reviewers often disagree (kappa {kappa:z.2f}), which makes a real gap look "
            "smaller. Agree on what is right, and give it to `ownbench review --rubric`.",
            kappa=kappa.value,
        )
