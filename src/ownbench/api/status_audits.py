"""Which audits a run has had, and what their findings ask for."""

from collections.abc import Iterator

from ownbench.api.disputes import recorded
from ownbench.api.status_start import Guide
from ownbench.core.findings import Finding
from ownbench.core.steps import Step
from ownbench.core.text import count, listing
from ownbench.core.times import iso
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
        self._flagged: dict[str, list[Finding]] = {
            each.command: [finding for finding in each.findings if finding.status == "flagged"]
            for each in audits.listed(db, name)
            if each.command != "audit" or each.time >= iso(run.finished or run.started)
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
            return Step(audit, "The items and the scorer have not been checked. It makes no calls.")
        if any(finding.check in _HARNESS for finding in self._flagged["audit"]):
            why = "The harness check failed, so the scores cannot be trusted."
            return Step(audit, f"{why} This names the scorer or the items to mend.")
        if doubted := self._undisputed():
            why = f"The audit doubts {count(doubted, 'reference')}. A person should rule on them."
            return Step(self._guide.command("audit", name, "--dispute"), why)
        return None

    def _undisputed(self) -> int:
        if not self._bench:
            return 0
        sheets = self._bench.labelling.sheets
        doubts = (f for f in self._flagged["audit"] if f.check == "wrong_keys")
        ids = [id_ for finding in doubts for id_ in finding.items if id_ in sheets]
        return 0 if any(sheets[id_].dispute for id_ in ids) else len(ids)

    def optional(self) -> Iterator[Step]:
        command, name = self._guide.command, self._name
        for kind, found in self._flagged.items():
            if found:
                checks = listing(list(dict.fromkeys(f.check.replace("_", " ") for f in found)))
                # The report lists every audit's findings, and needs neither corpus nor calls.
                again = command("audit" if kind == "audit" else "report", name)
                yield Step(again, f"The {kind} flagged: {checks}.")
        if not self._bench and (disputed := recorded(self._db, name)):
            why = f"People dispute {count(len(disputed), 'reference')}. Check them in a sheet."
            yield Step(command("audit", name, "--suspects", "suspects.xlsx"), why)
