"""A review's finding in plain sentences. They speak of gaps, since scores may not be known."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

from ownbench.comparing.results import Decision, Review
from ownbench.comparing.sentences import Wording
from ownbench.core import figures
from ownbench.core.language import joined, say
from ownbench.core.text import count

_LOW_KAPPA, _ENOUGH_TWICE = 0.6, 10


class ReviewWording(Wording):
    def of_review(self, review: Review, name: str) -> Decision:
        decision = self.decision()
        sentences = [decision.reason, how_far(review), *self._next(review, name)]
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
            yield from finding.tie_break.unknowns

    def _gap(self, a: int, b: int) -> float:
        names = self._name(a), self._name(b)
        pair = next(pair for pair in self.pairs if {pair.a, pair.b} == set(names))
        return (pair.difference.value or 0.0) * (1 if pair.a == names[0] else -1)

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
