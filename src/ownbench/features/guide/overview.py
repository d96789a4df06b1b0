"""What `status` found, and how it is shown. The field names are the keys of `--json`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ownbench.comparing import cells
from ownbench.core.findings import Step
from ownbench.core.text import count, listing
from ownbench.features.seal.standing import Standing
from ownbench.render import document as d

State = Literal[
    "complete", "incomplete", "unfinished", "budget reached", "batch pending", "outdated"
]


@dataclass(frozen=True)
class LatestRun:
    """The run that a benchmark's verdict rests on. `verdict` is None until it is complete.

    An `outdated` run is of another version of the items, and gives no verdict on this one.
    `choice` is None while people are reviewing, so that they stay blind to who leads.
    `audits` says of `audit`, `scan` and `probe`: not done, clear or flagged.
    """

    name: str
    run: int
    started: str
    state: State
    verdict: str | None
    choice: str | None
    audits: Mapping[str, str]
    next: str
    why: str


@dataclass(frozen=True)
class Overview(Sequence[Standing]):
    """As a sequence it holds `benchmarks`, the project's own. `also` are steps that can wait."""

    benchmarks: Sequence[Standing]
    runs: Sequence[LatestRun]
    next: str
    why: str
    also: Sequence[Step]

    def __getitem__(self, index: Any) -> Any:
        return self.benchmarks[index]

    def __len__(self) -> int:
        return len(self.benchmarks)


def overview_view(found: Overview) -> d.Document:
    facts = {each.name: _of_own(each) for each in found.benchmarks}
    for run in found.runs:
        facts[run.name] = facts.get(run.name, {}) | _of_run(run)
    if len(facts) > 1:
        steps = {run.name: run.next for run in found.runs}
        for name, step in (steps | {each.name: each.next for each in found.benchmarks}).items():
            facts[name]["Next"] = step
    tables = [_table(name, own) for name, own in facts.items()]
    return d.Document(conclusion=[d.Paragraph(found.why)], sections=[d.part(*tables)])


def also(found: Overview) -> Iterator[str]:
    """As lines, since a table would break a command that is to be pasted."""
    for step in found.also:
        yield f"Also: `{step.command}`. {step.why}"


def _table(name: str, facts: dict[str, str]) -> d.Table:
    shown = {label: fact for label, fact in facts.items() if fact}
    return d.table({name: list(shown), "  ": list(shown.values())}, [name, "  "])


def _of_run(run: LatestRun) -> dict[str, str]:
    if run.state == "outdated":
        return {"Run": f"{run.run}, on {run.started[:10]}: of another version of the items"}
    return {
        "Run": f"{run.run}, on {run.started[:10]}: {run.state}",
        "Verdict": ": ".join(filter(None, [run.verdict, run.choice])),
        "Audits": ", ".join(f"{name} {state}" for name, state in run.audits.items()),
    }


def _of_own(each: Standing) -> dict[str, str]:
    labels = ", ".join(f"{n:,} {state}" for state, n in each.labels.items())
    frozen = f"sealed as {each.fingerprint[:12]}" if each.fingerprint else "not sealed"
    return {
        "Version": f"{each.version}, {frozen} ({each.history[-1].change})",
        "Items": f"{each.items:,}: {each.open:,} open, {each.sealed:,} sealed",
        "Labels": labels.replace("single", "labelled once").replace(
            "unlabelled", "not labelled by raters"
        ),
        "Flagged": listing(list(each.flagged), 8),
        "Kappa": cells.coefficient(each.kappa) if each.kappa and each.kappa.n else "",
        "Override": each.override or "",
        "Sealed half": f"consulted {count(each.consulted, 'time')}"
        if each.sealed or each.consulted
        else "",
        "Re-sample": f"{'overdue since' if each.overdue else 'due on'} {each.due}",
    }
