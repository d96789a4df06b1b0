"""A run's grades, by a model judge or by code, beside what people have said of its answers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ownbench.core.errors import InputError, did_you_mean, topic_of
from ownbench.core.families import families
from ownbench.core.keys import fingerprint
from ownbench.core.language import say
from ownbench.core.outcomes import Outcomes
from ownbench.core.text import count, listing
from ownbench.core.thinking import stop_sequences
from ownbench.core.types import Benchmark, Item, Judgment, Status
from ownbench.core.verdicts import Floats, Mask, Opinions, Verdicts
from ownbench.project.sealing.sealed import Sealed
from ownbench.project.store import benchmarks, grades, runs
from ownbench.project.store.database import Database
from ownbench.project.store.runs import StoredOutcome, StoredRun
from ownbench.running.judges.panel import answers_in, case_of, families_of
from ownbench.running.stored.gradebook import (
    Gradebook,
    RightOrWrong,
    SampledAnswer,
    sampled_positions,
)
from ownbench.running.stored.history import by_scorer, stored_outcomes
from ownbench.scoring.judges.base import Case, ModelJudge
from ownbench.scoring.registry import RANKED, built_in

JURY = "the jury"
_LABELS = {
    "binary": ("fail", "pass"),
    "pairwise": ("loses", "tie", "wins"),
    "scale": tuple(str(step) for step in range(1, 11)),
}
_NOT_THE_QUESTION = ("jurors", "instructions", "method")

_OWN_RULES = ("python", "checks", "regex", "assertions", "ifeval")


@dataclass(frozen=True)
class JudgedRun:
    """Its rows are in the order of the run's Outcomes."""

    db: Database
    run: StoredRun
    benchmark: Benchmark

    @classmethod
    def load(cls, db: Database, run: StoredRun) -> Self:
        """Open a run with its first scorer's grades."""
        return cls(db, run, benchmarks.load(db, run.benchmark))

    @classmethod
    def to_check(cls, db: Database, run: StoredRun, scorer: str | None = None) -> Self:
        """Open a run with a scorer's grades: by default those that decide, or else a judge's."""
        views = by_scorer(run, benchmarks.load(db, run.benchmark))
        if scorer is None:
            deciding = run.record.metric if run.record.metric in views else next(iter(views))
            doubted = [
                name for name, (own, _) in views.items() if own.judges or own.record.inferred
            ]
            scorer = deciding if deciding in doubted else next(iter(doubted), deciding)
        if scorer not in views:
            raise InputError(
                f"this run has no scorer '{scorer}'.", did_you_mean(scorer or "", views)
            )
        kind = str(views[scorer][1].scorer["name"]).partition(":")[0]
        if len(views) > 1 and kind in _OWN_RULES:
            raise InputError(
                f"{scorer} is a rule of your own, and people would be asked whether an answer is "
                "right, which is another question.",
                "Check a judge or a scorer of right answers: --metric NAME.",
            )
        return cls(db, *views[scorer])

    @cached_property
    def rows(self) -> list[StoredOutcome]:
        return list(stored_outcomes(self.db, self.run))

    @cached_property
    def kind(self) -> ModelJudge:
        """What people are asked: the judge's own questions, or whether the answer is right."""
        if not self.run.judges:
            return RightOrWrong()
        kind = built_in(self.benchmark.scorer)
        assert isinstance(kind, ModelJudge)
        return kind

    @property
    def name(self) -> str:
        return self.benchmark.name

    @property
    def usage(self) -> Sequence[Mapping[str, Any]]:
        return list(self.run.record.judge_usage) if self.run.judges else []

    @property
    def baseline(self) -> int | None:
        return self.run.record.baseline if self.run.judges else None

    @property
    def fingerprint(self) -> str:
        """Of the scorer; for a judge, of its models, their versions, its prompt and its rubric."""
        versions = sorted(version for usage in self.usage for version in usage["versions"])
        return fingerprint([self.benchmark.scorer, versions])

    @property
    def sample_size(self) -> int:
        # Their correction assumes a sample of a set size, and a race's depends on its grades.
        return 0 if self.run.record.stopping else self._calibrated_on

    @property
    def _calibrated_on(self) -> int:
        return grades.calibrations(self.db, self.name).get(self.fingerprint, 0)

    @property
    def has_grades(self) -> bool:
        """Whether people have graded any answer of this run's sample."""
        return bool(self.sample_size and not self.why_uncheckable() and self.gradebook().grades)

    def why_uncheckable(self) -> InputError | None:
        name = self.benchmark.scorer["name"]
        if self.run.record.kind == "suite":
            return InputError("a suite has no grader of its own.", "Name one of its benchmarks.")
        if name == "votes":
            return InputError("the scorer votes grades nothing.", "Use `ownbench serve --vote`.")
        if name == "review":
            return InputError("these answers have no grader to check.", "Use `ownbench review`.")
        if name in ("wer", "cer"):
            cause = (
                f"{name} counts errors against people's own transcripts, which no grade corrects."
            )
            return InputError(cause, "If the references are in doubt, give several for each clip.")
        if name in ("bleu", "chrf", *RANKED):
            cause = f"{name} is counted against the references, and is no grade of right or wrong."
            return InputError(cause, "Add a scorer that is, such as --scorer correct=judge.")
        if name == "likelihood":
            cause = "answers that were picked by log-probability have no text for people to grade."
            return InputError(cause, "Run it with --mode generate.")
        if self.run.record.stopping:
            cause = f"run {self.run.id} stopped candidates early, by unchecked grades."
            return InputError(cause, "Run it without --until-decided, which reuses its answers.")
        if self.run.record.imports and not any(row.reply.text for row in self.rows):
            return InputError("these logs hold no answers to grade.", "Import logs that keep them.")
        return None

    def why_uncalibrated(self) -> str:
        if self.run.record.stopping and self._calibrated_on:
            return say("people's grades correct no scores in a race")
        # Among several scorers, people's grades may be for another.
        alone = not (self.run.record.other_scorers or self.run.other is not None)
        if alone and not self.sample_size and grades.standing(self.db, self.name):
            what = say("its model, prompt or rubric") if self.run.judges else say("it")
            return say("{what} has changed since people checked it", what=what)
        return ""

    @cached_property
    def drawn(self) -> list[SampledAnswer]:
        """Of each sampled item, every candidate's first answer."""
        items, baseline = self.benchmark.items, self.baseline
        places = {p: n for n, p in enumerate(sampled_positions(items, self.sample_size))}
        answers = {
            row.link[:2]: (index, self._answers(row))
            for index, row in enumerate(self.rows)
            if row.link.position in places and not row.link.repeat and row.judgment
        }
        failed, found = (0, Judgment(status=Status.ERROR)), []
        for (candidate, position), (index, own) in answers.items():
            rival = None if baseline is None else answers.get((baseline, position), failed)[1]
            reply = self.rows[index].reply
            made = case_of(self.kind, self.benchmark, items[position], own, rival, reply)
            case = made if isinstance(made, Case) else made.score
            if candidate != baseline and case is not None:
                found.append(
                    SampledAnswer(
                        index, places[position], candidate, items[position], case, self.kind
                    )
                )
        return found

    def gradebook(self) -> Gradebook:
        return Gradebook(self.drawn, grades.standing(self.db, self.name))

    def verdicts(self, outcomes: Outcomes, *, with_earlier: bool = False) -> Verdicts:
        """`with_earlier` adds the judges of other runs that graded the same answers."""
        offers = grades.offers(self.db, self.name)
        raters, human, skipped = self.gradebook().columns(len(self.rows), offers)
        if not self.run.judges:
            return self._of_scorer(outcomes, raters, human, skipped)
        names = [judge.name for judge in self.run.judges]
        judges = {name: self._opinions(name, outcomes) for name in names}
        if len(names) > 1:
            judges = {JURY: self._jury(outcomes, list(judges.values())), **judges}
        pairwise = self.kind.verdicts == "pairwise"
        rated = self.kind.name == "scale" or self.kind.verdicts != "scale"
        return Verdicts(
            outcomes=outcomes,
            kind=self.kind.verdicts,
            judges=judges | (dict(self._earlier()) if with_earlier else {}),
            raters=raters,
            asked=self._asked,
            human=human,
            jurors=names if len(names) > 1 else (),
            labels=_LABELS[self.kind.verdicts] if rated else (),
            lengths=self._column(lambda values: values["lengths"][0]),
            rival_lengths=self._column(lambda values: values["lengths"][1]) if pairwise else None,
            families=[
                frozenset(families_of(*pair))
                for pair in zip(self.run.candidates, self.run.record.destinations, strict=True)
            ],
            baseline=self.baseline,
            skipped=skipped,
        )

    def _of_scorer(
        self, outcomes: Outcomes, raters: Mapping[str, Floats], human: Floats, skipped: Mask
    ) -> Verdicts:
        """People see every whole answer, also one in which the scorer found nothing to grade."""
        answers = [self._answers(row) if row.judgment else Judgment() for row in self.rows]
        lengths = np.array(
            [np.nan if isinstance(own, Judgment) else sum(map(len, own)) for own in answers]
        )
        return Verdicts(
            outcomes=outcomes,
            kind="binary",
            judges={self.benchmark.scorer["name"]: Opinions(outcomes.score)},
            raters=raters,
            asked=~np.isnan(lengths),
            human=human,
            labels=_LABELS["binary"],
            lengths=lengths,
            skipped=skipped,
            by_scorer=True,
        )

    def _answers(self, row: StoredOutcome) -> list[str] | Judgment:
        return answers_in(self.kind, row.reply, self._stops[row.link.candidate])

    @cached_property
    def _stops(self) -> list[Sequence[str]]:
        return [stop_sequences(candidate.params) for candidate in self.run.candidates]

    def warnings(self) -> Iterator[str]:
        failed = sum("failed" in _values(row) for row in self.rows)
        if failed and self.baseline is not None:
            yield say(
                "The baseline gave no whole answer {failed:,} times, and lost to any that did.",
                failed=failed,
            )
        for judge, usage in zip(self.run.judges, self.usage, strict=True):
            if len(usage["versions"]) > 1:
                yield say(
                    "The judge {name} answered as {names}.",
                    name=judge.name,
                    names=listing(usage["versions"]),
                )
        book = self.gradebook()
        left = book.skipped(grades.offers(self.db, self.name))
        if left > 0.05 * book.graded():
            skipped = count(left, "answer")
            yield say(
                "People skipped {skipped}. If those differ, the corrected scores are off.",
                skipped=skipped,
            )
        yield from self._hidden_kin()

    def _hidden_kin(self) -> Iterator[str]:
        """A deployment or an alias may hide a family, which the server's reply then names."""
        answered: dict[int, set[str]] = {}
        for row in self.rows:
            answered.setdefault(row.link.candidate, set()).add(str(row.reply.details.get("model")))
        warned = set(map(topic_of, self.run.record.warnings))
        for judge, usage in zip(self.run.judges, self.usage, strict=True):
            own, candidates = families(*usage["versions"]), self.run.candidates
            kin = [candidates[c].name for c, names in answered.items() if own & families(*names)]
            if kin and f"kin of {judge.name}" not in warned:
                yield (
                    say(
                        "The servers' replies show that the judge {name} is of the same family as "
                        "{kin}, and judges favour their own.",
                        name=judge.name,
                        kin=listing(kin),
                    )
                )

    @cached_property
    def _asked(self) -> Mask:
        return np.array(["jurors" in _values(row) for row in self.rows])

    def _column(self, pick: Callable[[Mapping[str, Any]], float]) -> Floats:
        def cell(row: StoredOutcome) -> float:
            try:
                return pick(_values(row))
            except KeyError:
                return np.nan

        return np.array(list(map(cell, self.rows)), dtype=np.float64)

    def _opinions(self, name: str, outcomes: Outcomes) -> Opinions:
        own = self._column(lambda v: v["jurors"][name]["score"])
        scores = np.where(self._asked, own, outcomes.score)
        orders = None
        if self.kind.verdicts == "pairwise":
            orders = (
                self._column(lambda v: v["jurors"][name]["orders"][0]),
                self._column(lambda v: v["jurors"][name]["orders"][1]),
            )
        judge, usage = next(
            p for p in zip(self.run.judges, self.usage, strict=True) if p[0].name == name
        )
        kin = families_of(judge, usage["destination"]) | families(*usage["versions"])
        return Opinions(scores, None, orders, frozenset(kin))

    def _jury(self, outcomes: Outcomes, jurors: Sequence[Opinions]) -> Opinions:
        orders = [juror.orders for juror in jurors if juror.orders]
        if not orders:
            return Opinions(outcomes.score)
        first, second = np.median(orders, axis=0)
        return Opinions(outcomes.score, orders=(first, second))

    def _earlier(self) -> Iterator[tuple[str, Opinions]]:
        seen = {self.fingerprint}
        jurors = self.benchmark.scorer["jurors"]
        earlier = (run for run in runs.finished(self.db, self.name) if run.record.all_judges)
        views = (by_scorer(run, benchmarks.load(self.db, run.benchmark)) for run in earlier)
        every = (JudgedRun(self.db, *view) for own in views for view in own.values())
        for other in (each for each in every if each.run.judges):
            if other.fingerprint in seen or other._question() != self._question():
                continue
            seen.add(other.fingerprint)
            alone = [{**self.benchmark.scorer, "jurors": [juror]} for juror in jurors]
            if len(jurors) > 1 and other.benchmark.scorer in alone:
                continue
            scores = {other._answer(r): r.judgment and r.judgment.score for r in other.rows}
            keys = list(map(self._answer, self.rows))
            column = np.array(list(map(scores.get, keys)), dtype=np.float64)
            names = listing([judge.name for judge in other.run.judges])
            if (asked := np.array([key in scores for key in keys])).any():
                yield f"{names} (run {other.run.id})", Opinions(column, asked=asked)

    def _question(self) -> Mapping[str, Any]:
        asked = {k: v for k, v in self.benchmark.scorer.items() if k not in _NOT_THE_QUESTION}
        return {**asked, "task": [self.benchmark.prompt, self.benchmark.system]}

    def _answer(self, row: StoredOutcome) -> tuple[str, str, str]:
        """An answer is known by its text, since own code gives the same one anew on each run."""
        item, reply = self.benchmark.items[row.link.position], row.reply
        said = fingerprint([reply.text, reply.status, reply.details.get("earlier")])
        return item.id, said, str([item.references, _values(row).get("lengths")])


def _values(row: StoredOutcome) -> Mapping[str, Any]:
    return row.judgment.values if row.judgment else {}


def as_seen(each: SampledAnswer, sealed: Sealed) -> Item:
    """For the ledger: the item may have been sealed since it was run."""
    return replace(each.item, half="sealed" if sealed.touching(each.item) else "open")
