"""A finding in plain sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ownbench.comparing.choose import Finding
from ownbench.comparing.grader import Grader
from ownbench.comparing.results import Decision, JudgeInfo, Pair, Score
from ownbench.core import figures
from ownbench.core.language import capitalised, joined, say
from ownbench.core.outcomes import Outcomes
from ownbench.core.text import count, listing


@dataclass(frozen=True)
class Wording:
    """Turns a finding into a `Decision`, with its reason in sentences."""

    finding: Finding
    outcomes: Outcomes
    scores: Sequence[Score]
    pairs: Sequence[Pair]
    margin: float
    grader: Grader
    judge: JudgeInfo | None = None

    def decision(self) -> Decision:
        finding = self.finding
        choice = finding.tie_break.choice if finding.tie_break else None
        opening = self._no_choice() if choice is None else self._choice(choice)
        sentences = [*opening, *self._ruled_out(choice)]
        deciding = self.outcomes.measures.get(self.outcomes.metric)
        if deciding and deciding.listed and not deciding.pooled:
            sentences.append(
                say("The metric that decides is '{metric}'.", metric=self.outcomes.metric)
            )
        if self.judge:
            sentences.append(self.judge.summary)
        loss = finding.loss_bound
        open_ = [*finding.unproven, *(own for each in finding.may_qualify.values() for own in each)]
        return Decision(
            status=finding.status,
            choice=None if choice is None else self._name(choice),
            tied_with=[self._name(rival) for rival in finding.tied_with],
            reason=joined(sentences),
            leader=None if finding.leader is None else self._name(finding.leader),
            margin=self.margin,
            loss_bound=None if loss is None else loss * self.outcomes.points_per_score,
            more_items=finding.more_items,
            ineligible={self._name(c): reasons for c, reasons in finding.ineligible.items()},
            by_grades=finding.by_grades,
            beaten_by=None if finding.beaten_by is None else self._name(finding.beaten_by),
            unproven=list(dict.fromkeys(limit.metric for limit in open_)),
        )

    def _name(self, candidate: int) -> str:
        return self.scores[candidate].candidate

    def _score(self, candidate: int) -> str:
        return figures.score(self.scores[candidate].score.value or 0, self.outcomes.scale)

    def _points(self, gap: float) -> str:
        """Word a gap between two scores."""
        words = figures.points(gap * self.outcomes.points_per_score, self.outcomes.scale)
        return (
            say("{words} of wins minus losses", words=words) if self.outcomes.win_rates else words
        )

    def _lead(self, ahead: int, behind: int) -> str:
        names = self._name(ahead), self._name(behind)
        pair = next(p for p in self.pairs if {p.a, p.b} == set(names))
        gap, sign = pair.difference, 1 if pair.a == names[0] else -1
        ends = [sign * (end or 0) * self.outcomes.points_per_score for end in (gap.low, gap.high)]
        low, high = (figures.number(end, self.outcomes.scale) for end in sorted(ends))
        return say(
            "{points} (95% interval {low} to {high})",
            points=self._points(sign * (gap.value or 0)),
            low=low,
            high=high,
        )

    def _no_choice(self) -> Iterator[str]:
        finding, grader = self.finding, self.grader
        if finding.obstacle == "shared words":
            yield grader.caution
            yield say("Meanwhile, --judge MODEL gives a provisional choice.")
        elif finding.longer:
            longer, shorter = finding.longer
            yield say(
                "By a model that people have not checked, the choice would be {longer}, but its "
                "answers are longer than those of {shorter}, and nothing shows that it does as "
                "well at equal length: {next}.",
                longer=self._name(longer),
                shorter=self._name(shorter),
                next=grader.next,
            )
            first, second = self._score(longer), self._score(shorter)
            yield say("By its grades they scored {first} and {second}.", first=first, second=second)
        else:
            yield from self._obstacle()
            if grader.unchecked:
                yield grader.caution

    def _obstacle(self) -> Iterator[str]:
        finding = self.finding
        if finding.obstacle == "ineligible":
            yield say("No candidate meets the requirements.")
        elif finding.obstacle == "alone":
            yield say(
                "{name} scored {score}, but a choice needs a second candidate.",
                name=self._name(0),
                score=self._score(0),
            )
        elif finding.obstacle == "all wrong":
            yield say("No eligible candidate got any item right. Check the prompt and the scorer.")
        else:
            gaps = [self.scores[c] for c in finding.eligible if self.scores[c].unmeasured]
            shares = [
                say(
                    "{unmeasured:,} of {total:,} for {candidate}",
                    unmeasured=s.unmeasured,
                    total=sum(s.statuses.values()),
                    candidate=s.candidate,
                )
                for s in gaps
            ]
            yield say(
                "Outcomes that were not measured ({shares}) could change the choice.",
                shares=listing(shares),
            )
            if finding.leader is not None:
                leader = finding.leader
                yield say(
                    "The highest score so far is {score}, by {name}.",
                    score=self._score(leader),
                    name=self._name(leader),
                )

    def _choice(self, choice: int) -> Iterator[str]:
        finding, name, score = self.finding, self._name(choice), self._score(choice)
        doubt = finding.doubt or (self.grader if self.grader.unchecked else None)
        if doubt:
            why = finding.doubt.why if finding.doubt else self.grader.doubt
            yield say("This choice is provisional because {why}: {next}.", why=why, next=doubt.next)
        yield from self._limits(choice, also=doubt is not None)
        if len(finding.eligible) == 1:
            if finding.may_qualify:
                yield self._choose(name, say("it alone is within the limits so far"))
            elif finding.unproven:
                yield self._choose(name, say("it alone may meet the requirements"))
            else:
                yield self._choose(name, say("it alone meets the requirements"))
            yield say("It scored {score}.", score=score)
        elif finding.by_grades == "winner":
            rivals = [rival for rival in finding.eligible if rival != choice]
            second = max(rivals, key=self._strength)
            every = say("every eligible rival") if finding.ineligible else say("every rival")
            beaten = self._name(second) if len(rivals) == 1 else every
            wins = say(
                "it scored {score} and beats {beaten} by more than chance",
                score=score,
                beaten=beaten,
            )
            yield self._choose(name, say("as graded, {wins}", wins=wins) if doubt else wins)
            yield say(
                "Its lead over {name} is {lead}.",
                name=self._name(second),
                lead=self._lead(choice, second),
            )
        else:
            situation = self._situation(choice)
            if doubt:
                yield say("As graded, {situation}", situation=situation)
            elif finding.status == "provisional" and not (finding.unproven or finding.may_qualify):
                yield say("This choice is provisional: {situation}", situation=situation)
            else:
                yield capitalised(situation)
            yield from self._tie(choice)

    def _choose(self, name: str, grounds: str) -> str:
        if self.finding.status == "provisional":
            return say("For now choose {name}: {grounds}.", name=name, grounds=grounds)
        return say("Choose {name}: {grounds}.", name=name, grounds=grounds)

    def _limits(self, choice: int, *, also: bool) -> Iterator[str]:
        """Say which limits on metrics keep the choice from being firm."""
        finding = self.finding
        clauses = [
            say("{why}: {next}", why=limit.why, next=limit.next) for limit in finding.unproven
        ]
        if rivals := finding.may_qualify:
            names = list(map(self._name, rivals))
            metrics = list(dict.fromkeys(limit.metric for own in rivals.values() for limit in own))
            clauses.append(
                say(
                    "{names} could be better, and may yet meet the limit on {metrics}",
                    names=listing(names, 4),
                    metrics=listing(metrics),
                )
            )
        for place, clause in enumerate(clauses):
            if also or place:
                yield say("It is also provisional because {clause}.", clause=clause)
            else:
                yield say(
                    "The choice of {name} is provisional because {clause}.",
                    name=self._name(choice),
                    clause=clause,
                )

    def _strength(self, candidate: int) -> tuple[int, float]:
        """Return a key that is highest for the closest rival: in a race, who lasted longest."""
        score = self.scores[candidate].score
        return score.n if self.outcomes.raced else 0, score.value or 0

    def _tie(self, choice: int) -> Iterator[str]:
        finding, name = self.finding, self._name(choice)
        assert finding.tie_break is not None
        assert finding.leader is not None
        yield say(
            "The leader is {name}, with {score}.",
            name=self._name(finding.leader),
            score=self._score(finding.leader),
        )
        alone = (
            say("it scored highest")
            if choice == finding.leader
            else say("no eligible rival beats it")
        )
        grounds = joined(finding.tie_break.grounds, " and ") or alone
        scored = "" if choice == finding.leader else say(" ({score})", score=self._score(choice))
        yield self._choose(name + scored, grounds)
        yield self._loss()
        if finding.by_grades != "equivalent":
            yield self._how_to_settle()
        if finding.passed_over:
            yield self._passed_over(*finding.passed_over)
        yield from finding.tie_break.unknowns

    def _loss(self) -> str:
        finding = self.finding
        loss = self._points(finding.loss_bound or 0)
        margin = figures.points(self.margin, self.outcomes.scale)
        if (
            finding.by_grades != "equivalent"
            and loss == margin
            and (finding.loss_bound or 0) > self.margin
        ):
            return say(
                "It could be just over your margin of {margin} worse than the best.", margin=margin
            )
        if finding.by_grades != "equivalent":
            return say(
                "It could be up to {loss} worse than the best, and your margin is {margin}.",
                loss=loss,
                margin=margin,
            )
        if finding.loss_bound:
            return say(
                "It is at most {loss} worse than the best, within your margin of {margin}.",
                loss=loss,
                margin=margin,
            )
        return say("It is no worse than any rival, though it does not lead clearly enough to win.")

    def _passed_over(self, favourite: int, better: int) -> str:
        name, other = self._name(favourite), self._name(better)
        if any(pair.winner == other and name in (pair.a, pair.b) for pair in self.pairs):
            return say(
                "Your preferences favour {name}, but {other} beats it.", name=name, other=other
            )
        return say(
            "Your preferences favour {name}, but its {score} is too far behind {other} for your "
            "margin.",
            name=name,
            score=self._score(favourite),
            other=other,
        )

    def _situation(self, choice: int) -> str:
        finding, name = self.finding, self._name(choice)
        asked = min(sum(self.scores[c].statuses.values()) for c in [choice, *finding.tied_with])
        items = count(len(self.outcomes.items), "item")
        if self._cut_short():
            items = count(asked // self.outcomes.repeats, "item")
        elif (clusters := self.outcomes.clusters()) is not None:
            items += say(" in {clusters}", clusters=count(int(clusters.max()) + 1, "cluster"))
        tied = listing([self._name(c) for c in sorted([choice, *finding.tied_with])])
        if finding.weakened and finding.tied_with:
            return say("outcomes that were not measured leave {tied} too close to call.", tied=tied)
        if (better := finding.beaten_by) is not None:
            lead = self._lead(better, choice)
            return say(
                "on {items}, {better} beats {name}, but only by {lead}.",
                items=items,
                better=self._name(better),
                name=name,
                lead=lead,
            )
        if finding.weakened:
            return say(
                "what was measured makes {name} the winner, but the rest could undo its lead.",
                name=name,
            )
        firm = finding.by_grades == "equivalent"
        if not finding.tied_with or (firm and not finding.loss_bound):
            rest = "" if firm else say(", but they are too few to rule out rare, large failures")
            return say("on {items}, {name} is ahead{rest}.", items=items, name=name, rest=rest)
        if firm and self._cut_short():
            return say(
                "the race stopped once {name} was shown to be within the margin, before it could "
                "tell {tied} apart.",
                name=name,
                tied=tied,
            )
        if not firm:
            return say("{items} cannot tell {tied} apart.", items=items, tied=tied)
        return say("on {items}, {tied} are tied.", items=items, tied=tied)

    def _cut_short(self) -> bool:
        """Whether a race stopped asking one of the tied before the items ran out."""
        finding, outcomes = self.finding, self.outcomes
        assert finding.tie_break is not None
        tied = [finding.tie_break.choice, *finding.tied_with]
        asked = (len(set(outcomes.item[outcomes.candidate == c].tolist())) for c in tied)
        return outcomes.raced and min(asked) < len(outcomes.items)

    def _how_to_settle(self) -> str:
        if self._cut_short():
            return say(
                "The race stopped before their last items; `ownbench run` with these rules goes on."
            )
        if self.judge and self.judge.corrected and not self.finding.weakened:
            return say("More human grades, or more items, would narrow that.")
        if more := self.finding.more_items:
            where = "" if self.outcomes.clusters() is None else say(", in new clusters,")
            also = say(", once the grader is checked") if self.grader.unchecked else ""
            return say(
                "About {more:,} more items{where} would most likely settle it{also}.",
                more=more,
                where=where,
                also=also,
            )
        if self.finding.weakened:
            return say("Measuring the rest may settle it.")
        return say("These items cannot show how many more would settle it.")

    def _ruled_out(self, choice: int | None) -> Iterator[str]:
        by_score = sorted(self.finding.ineligible, key=lambda c: -(self.scores[c].score.value or 0))
        own = None if choice is None else self.scores[choice].score.value
        for candidate in by_score[:4]:
            value = self.scores[candidate].score.value
            higher = own is not None and value is not None and value > own
            aside = say(" scored {score} but", score=self._score(candidate)) if higher else ""
            reasons = joined(self.finding.ineligible[candidate], " and ")
            yield say(
                "{name}{aside} is ruled out: {reasons}.",
                name=self._name(candidate),
                aside=aside,
                reasons=reasons,
            )
        if by_score[4:]:
            yield say(
                "Also ruled out: {names}.", names=listing([self._name(c) for c in by_score[4:]])
            )
