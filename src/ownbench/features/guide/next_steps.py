"""What a benchmark's latest run still needs, and what the findings of its audits ask for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ownbench.comparing.results import Comparison
from ownbench.comparing.reviewed.sentences import how_far
from ownbench.core import figures
from ownbench.core.figures import iso
from ownbench.core.findings import Finding, FindingStatus, Step
from ownbench.core.text import count, listing
from ownbench.features.guide.overview import LatestRun, State
from ownbench.features.guide.start import Guide
from ownbench.features.labels.disputes import recorded
from ownbench.models.trust import is_trusted
from ownbench.project.own.workbench import Workbench
from ownbench.project.store import audits, runs, seals, spending, votes
from ownbench.project.store.database import Database
from ownbench.project.store.runs import StoredRun
from ownbench.running.candidates import with_current_terms
from ownbench.running.recipe import Invocation
from ownbench.running.reuse import asked_again
from ownbench.running.stored.comparison import compare_stored
from ownbench.running.stored.judged import JudgedRun
from ownbench.running.stored.own_runs import deciding_run
from ownbench.tables.reader import file_fingerprint

_HARNESS = ("harness_references", "harness_empty")
_COMMANDS = ("audit", "scan", "probe")

_LEAST_BUDGET = 0.01


class _AuditReview:
    """What a benchmark's audits, scans and probes found, and the steps that they ask for."""

    def __init__(
        self, db: Database, guide: Guide, name: str, run: StoredRun, bench: Workbench | None
    ) -> None:
        self._db, self._guide, self._name, self._run, self._bench = db, guide, name, run, bench
        # `audit` reads a run's outcomes, so each run needs its own. The others are of the items.
        self._found: dict[str, list[Finding]] = {
            each.command: each.findings
            for each in audits.listed(db, name)
            if each.command != "audit" or audits.is_of_run(db, each, run)
        }
        self._flagged = {
            command: [finding for finding in found if finding.status == "flagged"]
            for command, found in self._found.items()
        }

    def states(self) -> dict[str, str]:
        done = {name: "flagged" if found else "clear" for name, found in self._flagged.items()}
        return {name: done.get(name, "not done") for name in _COMMANDS}

    def needed(self) -> Step | None:
        name = self._name
        # A suite is audited benchmark by benchmark.
        if self._run.record.kind == "suite":
            return None
        audit = self._guide.command("audit", name)
        if "audit" not in self._flagged:
            return Step(audit, "The items and the scorer have not been audited. It makes no calls.")
        if any(finding.check in _HARNESS for finding in self._flagged["audit"]):
            why = "The harness check failed, so the scores cannot be trusted."
            return Step(audit, f"{why} This names the scorer or the items to mend.")
        return self._dispute("flagged")

    def _dispute(self, status: FindingStatus) -> Step | None:
        if not self._bench:
            return None
        sheets = self._bench.labelling.sheets
        found = self._found.get("audit", ())
        doubts = (f for f in found if (f.check, f.status) == ("wrong_keys", status))
        ids = [id_ for finding in doubts for id_ in finding.items if id_ in sheets]
        if not ids or any(sheets[id_].dispute for id_ in ids):
            return None
        why = f"The audit doubts {count(len(ids), 'reference')}. This asks the adjudicator."
        return Step(self._guide.command("audit", self._name, "--dispute"), why)

    def optional(self) -> Iterator[Step]:
        command, name = self._guide.command, self._name
        # As many suspects as chance would give do not hold up the report.
        if step := self._dispute("clear"):
            yield step
        for kind, found in self._flagged.items():
            if found:
                checks = listing(list(dict.fromkeys(f.check.replace("_", " ") for f in found)))
                # The report lists every audit's findings, and needs neither corpus nor calls.
                again = command("audit" if kind == "audit" else "report", name)
                yield Step(again, f"The {kind} flagged: {checks}.")
        if not self._bench and (disputed := recorded(self._db, name)):
            why = f"People dispute {count(len(disputed), 'reference')}. Check them in a sheet."
            yield Step(command("audit", name, "--suspects", "suspects.xlsx"), why)


@dataclass(frozen=True)
class RunReview:
    """Where a benchmark's latest run stands, and the next step. An own benchmark has a `bench`."""

    db: Database
    guide: Guide
    name: str
    latest: StoredRun
    bench: Workbench | None = None

    @cached_property
    def run(self) -> StoredRun:
        whole = self.latest.finished and not runs.has_errors(self.db, self.latest.id)
        return deciding_run(self.db, self.name, self.latest) if whole else self.latest

    @cached_property
    def result(self) -> Comparison:
        home = self.guide.home
        candidates = [with_current_terms(c, home) for c in self.run.candidates]
        return compare_stored(
            self.db, self.run, candidates, home.rules_for(self.name, self.run.record.decision)
        )

    @cached_property
    def state(self) -> State:
        if self.run.finished and self.result.complete:
            return "complete"
        if self.run.record.batch and spending.has_pending_batch(self.db):
            return "batch pending"
        if not self.run.finished:
            return "unfinished"
        return "budget reached" if self.result.budget_reached else "incomplete"

    @cached_property
    def _audited(self) -> _AuditReview:
        return _AuditReview(self.db, self.guide, self.name, self.run, self.bench)

    @cached_property
    def _needed(self) -> Step | None:
        if step := self._on_new_items() or self._resume():
            return step
        if self._for_votes:
            return self._votes()
        if self.result.review or (self.run.record.log and self.result.needs_people):
            return self._reading()
        more = self._sealed_half() or self._more_items()
        return more or self._calibration() or self._audited.needed()

    @property
    def settled(self) -> bool:
        return self._needed is None

    @property
    def step(self) -> Step:
        if self._needed:
            return self._needed
        if self._for_votes:
            return Step(self.guide.command("rank", self.name), "People's votes give the ratings.")
        why = f"{self.result.decision.reason} The report is one page for whoever decides."
        return Step(self.guide.command("report", self.name), why)

    def shown(self, step: Step, version: int | None = None) -> LatestRun:
        """Describe the run beside a `version` of an own benchmark, or beside its file as it is."""
        state = "outdated" if self._is_outdated(version) else self.state
        decided = state == "complete" and not self._for_votes
        decision = self.result.decision if decided else None
        # Whoever reviews comes here for the next step, and must not learn who leads.
        is_blind = decided and self.result.review and not self.result.review.is_over
        return LatestRun(
            name=self.name,
            run=self.run.id,
            started=iso(self.run.started),
            state=state,
            verdict=decision.status if decision else None,
            choice=decision.choice if decision and not is_blind else None,
            audits=self._audited.states(),
            next=step.command,
            why=step.why,
        )

    def also(self) -> list[Step]:
        if self.state != "complete" or self._for_votes or self._is_outdated():
            return []
        return list(self._optional())

    def _is_outdated(self, version: int | None = None) -> bool:
        if self.state == "batch pending":
            return False
        if self.bench:
            return self.run.record.version != (version or self.bench.version.number)
        return self._on_new_items() is not None

    def _optional(self) -> Iterator[Step]:
        command, decision = self.guide.command, self.result.decision
        if not self.settled:
            shows = " It shows who leads." if self.result.review else ""
            yield Step(command("report", self.name), f"The verdict as it stands.{shows}")
        if self.result.review:
            if self.result.review.read:
                into = command("review", self.name, "--into", "NAME")
                yield Step(into, "Keep the right answers as a benchmark, to gate later changes.")
            return
        if decision.status == "provisional" and not self.result.members:
            yield Step(command("plan", self.name), "How many items would settle the choice.")
        yield from self._audited.optional()
        if self.settled and not self._imported:
            yield Step(command("check", self.name, "--save"), "Keep these scores as a baseline.")

    @property
    def _imported(self) -> bool:
        return self.run.record.kind == "import"

    @property
    def _for_votes(self) -> bool:
        info = self.result.run
        return bool(info and info.scorer["name"] == "votes")

    @cached_property
    def _typed(self) -> Invocation | None:
        return Invocation.of(self.run.record.invocation, seals.load(self.db))

    def _again(self, why: str, **changes: object) -> Step:
        typed, home = self._typed, self.guide.home
        if typed is None:
            typed = self._outline()
            why += " Its command was not kept: fill in the rest, or repeat your call from Python."
        elif self.bench:
            typed = replace(typed, target=self.name)
        for flag, value in changes.items():
            typed = typed.changed(f"--{flag}", value)
        return Step(typed.line(home.root, self.guide.project), why)

    def _outline(self) -> Invocation:
        config = self.guide.home.config
        models = [c.name if c.name in config.candidates else "MODEL" for c in self.run.candidates]
        known = self.bench or self.name in config.benchmarks or self.run.record.data
        typed = Invocation(self.name if known else "FILE", [("-m", model) for model in models])
        sealed = self.run.record.half == "sealed"
        return typed.changed("--half", "sealed" if sealed else None).changed(
            "--budget", self.run.record.budget
        )

    def _on_new_items(self) -> Step | None:
        if self.state == "batch pending":
            return None
        record, home = self.run.record, self.guide.home
        if self.bench:
            number = self.bench.version.number
            if record.version == number and record.half != "unsealed":
                return None
            why = f"Version {number} of '{self.name}' has not been run since it was sealed."
            # The open half is the one that every candidate may see.
            return self._again(why, half=None) if record else self.guide.first_run(self.name, why)
        entry, typed = home.config.benchmarks.get(self.name), self._typed
        if not (entry and entry.data and typed) or typed.value("--data"):
            return None
        before, now = self.run.record.source, file_fingerprint(home.root / entry.data)
        if before and now and before != now and typed.target in (None, self.name):
            why = f"{entry.data} has changed. Only new requests are asked. {self._own_code()}"
            return self._again(why.strip())
        return None

    def _resume(self) -> Step | None:
        if self._imported:
            stopped = Step(self.guide.command("import", "LOG"), "The import was cut short.")
            return None if self.run.finished else stopped
        if self.state == "batch pending":
            return self._again("A vendor has a batch. This collects it, and orders nothing twice.")
        if self.state == "unfinished":
            return self._again(
                f"Run {self.run.id} is still going, or was stopped. This resumes it."
            )
        if self.state == "budget reached":
            given = self._typed and self._typed.value("--budget")
            limit = float(given or self.run.record.budget or 0)
            more = max(2 * limit, _LEAST_BUDGET)
            why = f"The budget of {figures.dollars(limit)} was reached."
            return self._again(
                f"{why} This raises it to {figures.dollars(more)}.", budget=f"{more:g}"
            )
        if self.state == "incomplete":
            missing = count(sum(score.unmeasured for score in self.result.scores), "outcome")
            shows = self.guide.command("compare", self.name)
            why = f"{missing} could not be measured; `{shows}` says why. This asks for just those."
            return self._again(f"{why} {self._own_code()}".strip())
        return None

    def _own_code(self) -> str:
        return asked_again([*self.run.candidates, *self.run.record.all_judges])

    def _votes(self) -> Step | None:
        if not any(each.choice for each in votes.ballots(self.db, self.name)):
            return Step(self.guide.command("serve", self.name, "--vote"), "Nobody has voted yet.")
        return None

    def _reading(self) -> Step | None:
        review = self.result.review
        if review and review.is_over:
            return None
        why = how_far(review) if review else self.result.grader.caution
        return Step(self.guide.command("review", self.name), why)

    def _sealed_half(self) -> Step | None:
        if not (self.bench and self.bench.half("sealed") and self.run.record.half == "open"):
            return None
        callers = [*self.result.outcomes.candidates, *self.run.record.all_judges]
        if not all(map(is_trusted, callers)):
            return None
        return self._again("All may see the sealed half, and it decides.", half="sealed")

    def _more_items(self) -> Step | None:
        decision, limit = self.result.decision, self._typed and self._typed.value("--limit")
        if decision.status != "provisional" or not limit or self.result.members:
            return None
        if len(self.result.outcomes.items) < int(limit):
            return None
        size = int(limit) + (decision.more_items or int(limit))
        why = f"The verdict is provisional, on a sample of {int(limit):,}. This asks more items."
        return self._again(why, limit=size)

    def _calibration(self) -> Step | None:
        if (scorer := self.result.to_check) is None or self.result.members:
            return None
        judged = JudgedRun.to_check(self.db, self.run, scorer)
        role = "judge" if judged.run.judges or self.result.grader.model else "scorer"
        which = ["--metric", scorer] if len(self.result.scorers) > 1 else []
        if judged.why_uncheckable():
            return None
        if not judged.sample_size:
            cause = judged.why_uncalibrated() or "nobody has checked it"
            why = f"The {role} is uncalibrated: {cause}. This draws answers for people to grade."
            return Step(self.guide.command("judge", self.name, *which), why)
        book = judged.gradebook()
        if book.graded() >= len(book.cases):
            return None
        why = f"People have graded {book.graded():,} of the {count(len(book.cases), 'answer')}"
        return Step(
            self.guide.command("serve", self.name, *which, "--grade"),
            f"{why} that check the {role}.",
        )
