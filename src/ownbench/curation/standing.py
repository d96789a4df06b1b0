"""Where a benchmark stands, what is due, and what to do next."""

import calendar
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from ownbench.core.estimate import Estimate
from ownbench.core.fingerprint import fingerprint
from ownbench.core.sets import Version
from ownbench.core.times import iso
from ownbench.curation.workbench import Workbench
from ownbench.store import events, runs, sets


@dataclass(frozen=True)
class Change:
    version: int
    created: str
    change: str
    items: int
    fingerprint: str | None


@dataclass(frozen=True)
class Standing:
    """`consulted` counts the runs that were scored on sealed items."""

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
    history: Sequence[Change]


def standing(bench: Workbench) -> Standing:
    version, sheets = bench.version, bench.labelling.sheets
    due = due_date(version)
    overdue = datetime.now(UTC).date() >= due
    earlier = (sets.load(bench.db, bench.name, n) for n in range(1, version.number + 1))
    return Standing(
        name=bench.name,
        version=version.number,
        fingerprint=version.fingerprint,
        items=len(version.members),
        open=len(bench.half("open")),
        sealed=len(bench.half("sealed")),
        labels=dict(Counter(sheet.state for sheet in sheets.values())),
        flagged=[item for item, sheet in sheets.items() if sheet.flags],
        kappa=bench.agreement.kappa if bench.agreement else None,
        override=version.override,
        consulted=len(events.listed(bench.db, bench.name, "consulted")),
        due=due.isoformat(),
        overdue=overdue,
        next=_next_step(bench, overdue),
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


def _next_step(bench: Workbench, overdue: bool) -> str:
    name, version, sheets = shlex.quote(bench.name), bench.version, bench.labelling.sheets
    unsettled = [m for m in version.members if not m.given and sheets[m.item.id].final is None]
    doubled = bench.agreement is not None and bench.agreement.raw.n >= min(30, len(sheets))
    if doubled and bench.gate_problem() and not version.override:
        return f"ownbench agreement {name}"
    if bench.labelling.in_state("disputed") or (unsettled and not version.sealed):
        return f"ownbench serve {name}"
    corrected = any(
        sheets[m.item.id].dispute
        and m.item.references != bench.labelling.references(m, trust_single=True)
        for m in version.members
    )
    if corrected or not version.sealed:
        return f"ownbench seal {name}"
    checks = events.listed(bench.db, bench.name, "drift")
    if (
        overdue
        or not bench.half("sealed")
        or (
            checks
            and checks[-1].detail["moved"]
            and checks[-1].time >= iso(version.recipe["drawn"])
        )
    ):
        return f"ownbench refresh {name} LOG"
    latest = runs.latest(bench.db, bench.name)
    if latest and (latest.spec.get("set") or {}).get("version") == version.number:
        return f"ownbench report {name}"
    return f"ownbench run {name} -m MODEL -m MODEL"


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
    """A line holds at most 75 bytes. Names hold none of the signs that would need escaping."""
    parts = [""]
    for char in line:
        if len((parts[-1] + char).encode()) > 74:
            parts.append("")
        parts[-1] += char
    return "\r\n ".join(parts) + "\r\n"
