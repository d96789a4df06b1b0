"""A draw from a log, and the drift of traffic, as documents."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ownbench.comparing import cells
from ownbench.core import figures
from ownbench.core.figures import SHARE
from ownbench.core.text import count, listing, shorten
from ownbench.features.traffic.refresh import Shift
from ownbench.features.traffic.summary import Sampled
from ownbench.render import document as d

_MOST_ROWS = 20
_ROLE_WORDS = {
    "input": "request",
    "reply": "reply",
    "system": "system prompt",
    "cluster": "session",
    "time": "time",
}


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else figures.score(share, SHARE)


def sampled(result: Sampled) -> d.Document:
    parts = [*_learnt(result), _masked(result)]
    return d.Document(
        conclusion=[d.Heading(_drawn(result))],
        sections=[d.part(_read(result), *_shares(result)), *map(d.part, parts)],
    )


def _read(result: Sampled) -> d.Paragraph:
    lines = [
        f"Read {result.requests:,.0f} requests ({result.distinct:,} distinct) from {result.source}"
        + ("." if result.shape == "table" else f", as {result.shape}."),
    ]
    if result.columns:
        taken = [f"the {_ROLE_WORDS[role]} from '{path}'" for role, path in result.columns.items()]
        lines.append(f"Took {listing(taken, len(taken))}.")
    if result.fields:
        lines.append(
            f"The items keep {listing(list(result.fields), 12)}; --keep adds other columns."
        )
    if result.with_tool_calls:
        lines.append(f"Kept the tool calls of {count(result.with_tool_calls, 'item')}.")
    lines += [f"Left out {count(n, 'row')}: {why}." for why, n in result.skipped.items()]
    return d.Paragraph("\n".join(lines))


def _shares(result: Sampled) -> Iterator[d.Block]:
    for by, group in groupby(result.shares, lambda share: share.by):
        rows = list(group)
        if len(rows) > _MOST_ROWS:
            # What was oversampled, or missed, is what the reader is looking for.
            rows.sort(key=lambda share: -abs(share.sample - share.traffic))
        columns = {
            f"By {by}": [shorten(row.value, 50) for row in rows],
            "Traffic": [_percent(row.traffic) for row in rows],
            "Sample": [_percent(row.sample) for row in rows],
            "Items": [f"{row.items:,}" for row in rows],
        }
        yield from d.first_rows(d.table(columns, [f"By {by}"]), _MOST_ROWS)


def _learnt(result: Sampled) -> Iterator[d.Paragraph]:
    for filled in result.filled:
        score, interval = (
            cells.score(filled.accuracy, SHARE),
            cells.interval(filled.accuracy, SHARE),
        )
        each = ", ".join(
            f"{value} {cells.score(own, SHARE)}"
            for value, own in list(filled.recall.items())[:_MOST_ROWS]
        )
        yield d.Paragraph(
            f"'{filled.field}' was learnt from {filled.accuracy.n:,} tagged rows. Held out, "
            f"it is right {score} of the time ({interval}): {each}."
        )


def _masked(result: Sampled) -> d.Paragraph:
    if result.masked is None:
        return d.Paragraph(d.strong("Nothing was masked.", "wait"))
    found = listing([f"{n:,} × {kind}" for kind, n in result.masked.items()])
    none = "Found no e-mail address, personal number or secret to mask."
    return d.Paragraph(
        f"{f'Masked {found}.' if found else none} Names and street addresses are not masked."
    )


def _drawn(result: Sampled) -> str:
    parts = [f"{result.kept:,} kept from the last version"] if result.version > 1 else []
    parts.append(
        f"{result.to_label:,} to label ({result.kind})"
        if result.to_label
        else "all with references"
    )
    if result.published:
        parts.append(f"{result.published:,} sealed items published")
    items = count(result.items, "item")
    return f"{result.name}, version {result.version}: {items}, {listing(parts)}."


def drift(name: str, shifts: Sequence[Shift]) -> d.Document:
    columns = {
        "Stratum": [f"{row.by}: {shorten(row.value, 40)}" for row in shifts],
        "Then": [_percent(row.before) for row in shifts],
        "Now": [_percent(row.now) for row in shifts],
        "Change (95% interval)": [cells.interval(row.change, SHARE, signed=True) for row in shifts],
        " ": ["moved" if row.moved else "" for row in shifts],
    }
    if moved := [shift.value for shift in shifts if shift.moved]:
        verdict = f"Traffic has moved from {name}: {listing(moved)}."
    else:
        verdict = f"No stratum of {name} has moved."
    table = d.first_rows(d.table(columns, ["Stratum"]), _MOST_ROWS)
    return d.Document(conclusion=[d.Heading(verdict)], sections=[d.part(*table)])
