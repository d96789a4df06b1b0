"""A finding in plain sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ownbench.core import figures
from ownbench.core.outcomes import Outcomes
from ownbench.core.text import count, listing
from ownbench.decision.choose import Finding
from ownbench.decision.judge_results import JudgeInfo
from ownbench.decision.results import Decision, Pair, Score


@dataclass(frozen=True)
class Wording:
    finding: Finding
    outcomes: Outcomes
    scores: Sequence[Score]
    pairs: Sequence[Pair]
    margin: float
    judge: JudgeInfo | None = None

    def decision(self) -> Decision:
        finding = self.finding
        choice = finding.tie_break.choice if finding.tie_break else None
        opening = self._no_choice() if choice is None else self._choice(choice)
        return Decision(
            status=finding.status,
            choice=None if choice is None else self._name(choice),
            tied_with=[self._name(rival) for rival in finding.tied_with],
            reason=" ".join(
                [*opening, *self._ruled_out(choice), *([self.judge.summary] if self.judge else [])]
            ),
            leader=None if finding.leader is None else self._name(finding.leader),
            margin=self.margin,
            loss_bound=finding.loss_bound,
            more_items=finding.more_items,
            ineligible={self._name(c): reasons for c, reasons in finding.ineligible.items()},
        )

    def _name(self, candidate: int) -> str:
        return self.scores[candidate].candidate

    def _score(self, candidate: int) -> str:
        return figures.score(self.scores[candidate].score.value or 0, self.outcomes.scale)

    def _points(self, gap: float) -> str:
        return figures.points(gap, self.outcomes.scale)

    def _no_choice(self) -> Iterator[str]:
        finding = self.finding
        if finding.obstacle == "ineligible":
            yield "No candidate meets the requirements."
        elif finding.obstacle == "alone":
            yield f"{self._name(0)} scored {self._score(0)}, but a choice needs a second candidate."
        elif finding.obstacle == "all wrong":
            yield "No eligible candidate got any item right. Check the prompt and the scorer."
        else:
            gaps = [self.scores[c] for c in finding.eligible if self.scores[c].unmeasured]
            shares = [
                f"{s.unmeasured:,} of {sum(s.statuses.values()):,} for {s.candidate}" for s in gaps
            ]
            yield f"Outcomes that were not measured ({listing(shares)}) could change the choice."
            if finding.leader is not None:
                leader = finding.leader
                yield f"The highest score so far is {self._score(leader)}, by {self._name(leader)}."

    def _choice(self, choice: int) -> Iterator[str]:
        finding, name = self.finding, self._name(choice)
        if len(finding.eligible) == 1:
            yield f"Choose {name}: it alone meets the requirements."
            yield f"It scored {self._score(choice)}."
        elif finding.status == "winner":
            yield from self._winner(choice)
        else:
            yield from self._tie(choice)

    def _winner(self, choice: int) -> Iterator[str]:
        rivals = [rival for rival in self.finding.eligible if rival != choice]
        second = max(rivals, key=self._strength)
        name, other = self._name(choice), self._name(second)
        beaten = other if len(rivals) == 1 else "every rival"
        beaten = beaten.replace("every", "every eligible") if self.finding.ineligible else beaten
        score = self._score(choice)
        yield f"Choose {name}: it scored {score} and beats {beaten} by more than chance."
        gap = next(p for p in self.pairs if {p.a, p.b} == {name, other})
        sign = 1 if gap.a == name else -1
        value, *ends = (
            sign * (x or 0) for x in (gap.difference.value, gap.difference.low, gap.difference.high)
        )
        low, high = (figures.number(end, self.outcomes.scale) for end in sorted(ends))
        yield f"Its lead over {other} is {self._points(value)} (95% interval {low} to {high})."

    def _strength(self, candidate: int) -> tuple[int, float]:
        """In a race, the closest rival is the one that lasted longest."""
        score = self.scores[candidate].score
        return score.n * self.outcomes.raced, score.value or 0

    def _tie(self, choice: int) -> Iterator[str]:
        finding, name = self.finding, self._name(choice)
        assert finding.tie_break is not None
        assert finding.leader is not None
        firm = finding.status == "equivalent"
        situation = self._situation(choice)
        yield (
            situation[0].upper() + situation[1:]
            if firm
            else f"This choice is provisional: {situation}"
        )
        yield f"The leader is {self._name(finding.leader)}, with {self._score(finding.leader)}."
        grounds = " and ".join(finding.tie_break.grounds) or "no eligible rival beats it"
        scored = "" if choice == finding.leader else f" ({self._score(choice)})"
        yield f"{'Choose' if firm else 'For now choose'} {name}{scored}: {grounds}."
        loss, margin = self._points(finding.loss_bound or 0), self._points(self.margin)
        if firm:
            yield f"It is at most {loss} worse than the best, within your margin of {margin}."
        else:
            yield f"It could be up to {loss} worse than the best, and your margin is {margin}."
            yield self._how_to_settle()
        if finding.passed_over:
            favourite, better = map(self._name, finding.passed_over)
            yield f"Your preferences favour {favourite}, but {better} beats it."
        yield from finding.tie_break.unknowns

    def _situation(self, choice: int) -> str:
        finding, name = self.finding, self._name(choice)
        asked = min(sum(self.scores[c].statuses.values()) for c in [choice, *finding.tied_with])
        items = count(len(self.outcomes.items), "item")
        if self._cut_short():
            items = count(asked // (int(self.outcomes.repeat.max()) + 1), "item")
        elif (clusters := self.outcomes.clusters()) is not None:
            items += f" in {count(int(clusters.max()) + 1, 'cluster')}"
        tied = listing([self._name(c) for c in sorted([choice, *finding.tied_with])])
        if finding.weakened and finding.tied_with:
            return f"outcomes that were not measured leave {tied} too close to call."
        if finding.weakened:
            return f"what was measured makes {name} the winner, but the rest could undo its lead."
        if not finding.tied_with:
            return f"the {items} favour {name}, but are too few to rule out rare, large failures."
        if finding.status == "equivalent":
            return f"on {items}, {tied} are tied."
        return f"{items} cannot tell {tied} apart."

    def _cut_short(self) -> bool:
        """Whether a race stopped asking one of the tied, as when the rules have since changed."""
        finding, outcomes = self.finding, self.outcomes
        assert finding.tie_break is not None
        tied = [finding.tie_break.choice, *finding.tied_with]
        asked = (len(set(outcomes.item[outcomes.candidate == c].tolist())) for c in tied)
        return outcomes.raced and min(asked) < len(outcomes.items)

    def _how_to_settle(self) -> str:
        if self._cut_short():
            return (
                "The race stopped before their last items; `ownbench run` with these rules goes on."
            )
        if self.judge and self.judge.corrected and not self.finding.weakened:
            return "More human grades, or more items, would narrow that."
        if more := self.finding.more_items:
            where = "" if self.outcomes.clusters() is None else ", in new clusters,"
            return (
                f"About {more:,} more items{where} would settle it, if the gaps seen so far hold."
            )
        if self.finding.weakened:
            return "Measuring the rest may settle it."
        return "These items cannot show how many more would settle it."

    def _ruled_out(self, choice: int | None) -> Iterator[str]:
        by_score = sorted(self.finding.ineligible, key=lambda c: -(self.scores[c].score.value or 0))
        own = None if choice is None else self.scores[choice].score.value
        for candidate in by_score[:4]:
            value = self.scores[candidate].score.value
            higher = own is not None and value is not None and value > own
            aside = f" scored {self._score(candidate)} but" if higher else ""
            reasons = " and ".join(self.finding.ineligible[candidate])
            yield f"{self._name(candidate)}{aside} is ruled out: {reasons}."
        if by_score[4:]:
            yield f"Also ruled out: {listing([self._name(c) for c in by_score[4:]])}."
