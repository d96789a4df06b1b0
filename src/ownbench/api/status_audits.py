"""Which audits a run has had, and what their findings ask for."""

from collections.abc import Iterator

from ownbench.api.disputes import recorded
from ownbench.api.status_start import Guide
from ownbench.core.findings import Finding, FindingStatus
from ownbench.core.steps import Step
from ownbench.core.text import count, listing
from ownbench.curation.workbench import Workbench
from ownbench.store import audits
from ownbench.store.database import Database
from ownbench.store.runs import StoredRun

_HARNESS = ("harness_references", "harness_empty")
_COMMANDS = ("audit", "scan", "probe")


class Audited:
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
        if self._run.spec.get("members"):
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
