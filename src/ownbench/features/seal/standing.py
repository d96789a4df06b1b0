"""Where a benchmark stands, what is due, and what to do next."""

import calendar
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from ownbench.core.estimate import Estimate
from ownbench.core.figures import iso
from ownbench.core.findings import Step, command
from ownbench.core.keys import fingerprint
from ownbench.core.sets import Version
from ownbench.core.text import count
from ownbench.project.config import FILE_NAME
from ownbench.project.folder import Folder, Project
from ownbench.project.own.workbench import Workbench, says_what_is_right
from ownbench.project.store import events, sets


@dataclass(frozen=True)
class Change:
    version: int
    created: str
    change: str
    items: int
    fingerprint: str | None


@dataclass(frozen=True)
class Standing:
    """Where an own benchmark stands. `consulted` counts the runs scored on sealed items."""

    name: str
    version: int
    fingerprint: str | None
    items: int
    open: int
    sealed: int
    labels: Mapping[str, int]
    flagged: Sequence[str]
    kappa: Estimate | None
    override: str | None
    consulted: int
    due: str
    overdue: bool
    next: str
    why: str
    history: Sequence[Change]


def standing(bench: Workbench) -> Standing:
    version, sheets = bench.version, bench.labelling.sheets
    due = due_date(version)
    overdue = datetime.now(UTC).date() >= due
    earlier = (sets.load(bench.db, bench.name, n) for n in range(1, version.number + 1))
    step = due_step(bench) or Step(command("status", bench.name), "It is ready to be run.")
    return Standing(
        name=bench.name,
        version=version.number,
        fingerprint=version.fingerprint,
        items=len(version.members),
        open=len(bench.half("open")),
        sealed=len(bench.half("sealed")),
        labels=dict(Counter(sheet.state for sheet in sheets.values())),
        flagged=[item for item, sheet in sheets.items() if sheet.open_flags],
        kappa=bench.agreement.kappa if bench.agreement else None,
        override=version.override,
        consulted=len(events.listed(bench.db, bench.name, "consulted")),
        due=due.isoformat(),
        overdue=overdue,
        next=step.command,
        why=step.why,
        history=[
            Change(v.number, iso(v.created), v.change, len(v.members), v.fingerprint)
            for v in earlier
            if v
        ],
    )


def due_date(version: Version) -> date:
    return _three_months_after(datetime.fromtimestamp(version.recipe["drawn"], UTC).date())


def _three_months_after(day: date) -> date:
    year, month = divmod(day.year * 12 + day.month + 2, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def due_step(bench: Workbench, project: Folder = None) -> Step | None:
    """What the benchmark itself needs. None once it is fit to be run."""
    if found := _labelling_due(bench) or _renewal_due(bench):
        word, why = found
        log = ["LOG"] if word == "refresh" else []
        return Step(command(word, bench.name, *log, project=project), why)
    return None


def first_run(home: Project, target: object, why: str, project: Folder = None) -> Step:
    """Return the step that runs a target, with models to fill in if the config has none."""
    if home.config.candidates:
        return Step(command("run", target, project=project), why)
    return Step(
        command("run", target, "-m", "MODEL", "-m", "MODEL", project=project),
        f"{why} A MODEL is written as openai:gpt-5-mini, or listed in {FILE_NAME}.",
    )


def _labelling_due(bench: Workbench) -> tuple[str, str] | None:
    version, sheets = bench.version, bench.labelling.sheets
    doubled = bench.agreement is not None and bench.agreement.raw.n >= min(30, len(sheets))
    problem = bench.gate_problem() if doubled and not version.override else None
    if problem and problem.check == "kappa":
        return "agreement", f"The labels are not usable: {problem.cause} See where they differ."
    if disputed := bench.labelling.awaiting_ruling():
        return "serve", f"The adjudicator has {count(len(disputed), 'item')} to rule on."
    unsettled = [m for m in version.members if not m.given and sheets[m.item.id].final is None]
    unsettled = [member for member in unsettled if not says_what_is_right(member.item)]
    if unsettled and not version.sealed:
        why = f"Two people are to label {count(len(unsettled), 'more item')}."
        if given := sum(bool(m.given) and sheets[m.item.id].wants_raters for m in version.members):
            why += (
                f" The page also counts {count(given, 'item')} with a reference already, which it "
                "shows last and which may be left."
            )
        return "serve", why
    if not version.sealed:
        return "seal", "Every item has its reference. Seal half before any model sees it."
    corrected = len(bench.changed_since_sealing())
    why = f"Labels or rulings changed {count(corrected, 'reference')}. Seal again to use them."
    return ("seal", why) if corrected else None


def _renewal_due(bench: Workbench) -> tuple[str, str] | None:
    checks, due = events.listed(bench.db, bench.name, "drift"), due_date(bench.version)
    if datetime.now(UTC).date() >= due:
        why = f"A new sample has been due since {due}."
    elif not bench.half("sealed"):
        why = "The sealed half is used up."
    elif (
        checks
        and checks[-1].detail["moved"]
        and checks[-1].time >= iso(bench.version.recipe["drawn"])
    ):
        why = "The traffic has drifted from the sample."
    else:
        return None
    return "refresh", f"{why} LOG is a new export of your traffic."


def calendar_file(standings: Sequence[Standing]) -> bytes:
    """iCalendar (RFC 5545): a whole-day event for each benchmark, every three months."""
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//ownbench//EN"]
    for each in standings:
        due = date.fromisoformat(each.due)
        lines += [
            "BEGIN:VEVENT",
            f"UID:{fingerprint([each.name, each.history[0].created])}@ownbench",
            f"DTSTAMP:{datetime.now(UTC):%Y%m%dT%H%M%SZ}",
            f"DTSTART;VALUE=DATE:{due:%Y%m%d}",
            f"DTEND;VALUE=DATE:{due + timedelta(days=1):%Y%m%d}",
            # A rule for the 31st would skip the months that have none.
            "RRULE:FREQ=MONTHLY;INTERVAL=3"
            + (";BYMONTHDAY=28,29,30,31;BYSETPOS=-1" if due.day > 28 else ""),
            f"SUMMARY:Re-sample the benchmark {each.name}",
            f"DESCRIPTION:Export the latest logs and run: ownbench refresh {each.name} LOG",
            "END:VEVENT",
        ]
    return "".join(_folded(line) for line in [*lines, "END:VCALENDAR"]).encode()


def _folded(line: str) -> str:
    """Fold a line at 75 bytes. Names hold none of the signs that would need escaping."""
    parts = [""]
    for char in line:
        if len((parts[-1] + char).encode()) > 74:
            parts.append("")
        parts[-1] += char
    return "\r\n ".join(parts) + "\r\n"
