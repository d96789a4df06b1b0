"""An audit's words and tables, the same in the terminal and on the page."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ownbench.auditing.health.verdicts import LEVEL
from ownbench.auditing.phrases import share
from ownbench.auditing.results import Audit, WeakSlice
from ownbench.core import figures
from ownbench.core.findings import Finding
from ownbench.core.text import count, listing, shorten

WORDS = ("Slice", "Candidate", "Input", "Item", "Why", "Request", "Reference", "They say", "Check")


class Grid(NamedTuple):
    title: str
    columns: dict[str, list[str]]
    note: str = ""


def headline(audit: Audit) -> str:
    if not audit.passed:
        return f"The harness of {audit.name} is broken, so its scores cannot be trusted."
    doubt = f" {count(len(audit.suspects), 'reference')} may still be worth a look."
    doubt *= bool(audit.suspects)
    flagged = list(dict.fromkeys(f.check for f in audit.findings if f.status == "flagged"))
    if flagged:
        named = listing([check.replace("_", " ") for check in flagged])
        return f"Flagged in {audit.name}: {named}.{doubt * ('wrong_keys' not in flagged)}"
    if all(finding.status == "skipped" for finding in audit.findings):
        return f"No check could run on {audit.name}."
    so_far = " so far" * (not audit.complete)
    gap = f" But {listing(missed)} could not be checked." if (missed := _missed(audit)) else ""
    return f"No check flags {audit.name}{so_far}.{gap}{doubt}"


def requested(audit: Audit) -> dict[str, Sequence[Finding]]:
    return {
        "brittleness": audit.brittleness.findings if audit.brittleness else [],
        "calibration": [finding for each in audit.confidence for finding in each.findings],
    }


def _missed(audit: Audit) -> list[str]:
    """What was asked for, and could be measured for no candidate."""
    return [
        name for name, own in requested(audit).items() if {f.status for f in own} == {"skipped"}
    ]


def all_clear(audit: Audit) -> bool:
    statuses = {finding.status for finding in audit.findings} - {"skipped"}
    return statuses == {"clear"} and audit.complete and not _missed(audit)


def summary(audit: Audit) -> str:
    skipped = sum(finding.status == "skipped" for finding in audit.findings)
    scored = f" and {count(len(audit.candidates), 'candidate')}" * bool(audit.candidates)
    run = f", from run {audit.run}" * bool(audit.run)
    return (
        f"{count(audit.items, 'item')}{scored}{run}. Checks made: "
        f"{len(audit.findings) - skipped}; not made: {skipped}. Finding nothing is no proof."
    )


def merged(findings: Sequence[Finding]) -> list[Finding]:
    """Checks that were skipped for one reason are told once."""
    groups: dict[object, list[Finding]] = {}
    for place, each in enumerate(findings):
        key = (each.evidence, each.next, each.candidate) if each.status == "skipped" else place
        groups.setdefault(key, []).append(each)
    return [replace(g[0], check=listing([f.check for f in g], 12)) for g in groups.values()]


def weak_slices(audit: Audit) -> list[WeakSlice]:
    """Each slice once, with its clearest gap."""
    rows: dict[tuple[str, str], WeakSlice] = {}
    for row in (row for row in audit.slices if row.p_adjusted <= LEVEL):
        rows.setdefault((row.by, row.value), row)
    return list(rows.values())


def _rest(rows: Sequence[object], most: int) -> str:
    return f" {len(rows) - most:,} more are in --json." * (len(rows) > most)


def grids(audit: Audit, most: int, width: int, most_suspects: int | None = None) -> list[Grid]:
    """At most `most` rows each, with texts cut to `width`."""
    slices, scale = weak_slices(audit), audit.scale
    suspects = audit.suspects[: most_suspects or most]
    flagged = {f.check.removesuffix("_decay") for f in audit.findings if f.status == "flagged"}
    steps, severe = [step for step in audit.decay if step.by in flagged], audit.severity[:most]
    found = [
        Grid(
            "References to check",
            {
                "Item": [shorten(row.item, 40) for row in suspects],
                "Request": [shorten(row.input or "", width) for row in suspects],
                "Reference": [shorten(row.reference or "", width // 2) for row in suspects],
                "They say": [shorten(row.proposed or "", width // 2) for row in suspects],
                "Why": [row.reason for row in suspects],
            },
            "The likeliest first. Many will be sound, and only hard."
            + _rest(audit.suspects, len(suspects)),
        ),
        Grid(
            "Weak slices",
            {
                "Slice": [f"{shorten(r.by, 30)} = {shorten(r.value, 40)}" for r in slices[:most]],
                "Candidate": [row.candidate or "mean of all" for row in slices[:most]],
                "Items": [f"{row.score.n:,}" for row in slices[:most]],
                "Score": [share(row.score, scale) for row in slices[:most]],
                "The rest": [share(row.rest, scale) for row in slices[:most]],
                "Corrected p": [figures.p_value(row.p_adjusted) for row in slices[:most]],
            },
            "With 95% intervals, which are not corrected." + _rest(slices, most),
        ),
        Grid(
            "Errors by severity",
            {
                "Candidate": [row.candidate for row in severe],
                "Errors": [share(row.errors) for row in severe],
                "Place": [str(row.place) for row in severe],
                "Weighted": [share(row.weighted) for row in severe],
                "Weighted place": [str(row.weighted_place) for row in severe],
            },
            "Places are by the estimates alone, and may be ties." + _rest(audit.severity, most),
        ),
        Grid(
            "Decay",
            {
                "Input": [step.band for step in steps],
                "Items": [f"{step.score.n:,}" for step in steps],
                "Mean of all candidates": [share(step.score, scale) for step in steps],
            },
        ),
        Grid(
            "Some of the flagged items",
            {
                "Check": [row.check.replace("_", " ") for row in audit.examples],
                "Item": [shorten(row.item, 40) for row in audit.examples],
                "Request": [shorten(row.input, width) for row in audit.examples],
                "Reference": [shorten(row.reference, width // 2) for row in audit.examples],
            },
        ),
    ]
    filled = (g._replace(columns={k: c for k, c in g.columns.items() if any(c)}) for g in found)
    return [grid for grid in filled if grid.columns]
