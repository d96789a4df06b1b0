"""A document in the terminal, and JSON. All text goes through `text`, so none of it is markup."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.measure import measure_renderables
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ownbench.core.text import inert, shorten
from ownbench.render import document as d
from ownbench.render import findings

_TONES = {"good": "green", "wait": "yellow", "bad": "red", "soft": "dim", "": ""}
_VERDICTS = {"winner": "green", "equivalent": "green", "provisional": "yellow", "none": "red"}
_FINDINGS = {"flagged": "bold red", "clear": "green", "skipped": "dim"}
_LONGEST_PASSAGE, _LONGEST_WORD = 320, 16
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def text(content: str, style: str = "") -> Text:
    return Text(inert(content), style)


def print_document(console: Console, document: d.Document) -> None:
    """Print a document's short form, with a blank line around each part."""
    document = d.resolved(document, short=True)
    lines: list[RenderableType] = []
    if subject := d.spans(document.subject):
        lines += [text(""), Text.assemble(_line(subject[0], "bold"), _line(subject[1:]))]
    for section in document.sections:
        title = [d.Heading(section.title)] if section.title else []
        lines += _part([*title, *section.blocks])
    console.print(Group(*lines))
    # In a log, each sentence of the conclusion stays on one line, where a search finds it.
    console.print(Group(*_part(document.conclusion), text("")), soft_wrap=not console.is_terminal)


def _part(blocks: Sequence[d.Block]) -> Iterator[RenderableType]:
    """Sentences stay with what they follow, and a heading with what follows it."""
    before = None
    for block in _unfolded(blocks):
        opens = isinstance(block, d.Heading | d.Verdict | d.Table | d.Facts)
        if before is None or (opens and not isinstance(before, d.Heading)):
            yield text("")
        yield _block(block)
        before = block


def _unfolded(blocks: Sequence[d.Block]) -> Iterator[d.Block]:
    for block in blocks:
        if isinstance(block, d.Fold):
            yield d.Heading([block.summary, [" (", block.aside, ")"] if block.aside else ""])
        else:
            yield block
        if isinstance(block, d.Verdict) and block.reason:
            yield d.Paragraph(block.reason)
        if isinstance(block, d.Fold | d.Verdict):
            yield from _unfolded(block.blocks)


def _block(block: d.Block) -> RenderableType:
    match block:
        case d.Heading():
            return _line(block.text, "bold")
        case d.Verdict():
            return text(block.headline, f"bold {_VERDICTS[block.status]}")
        case d.Paragraph():
            return _line(block.line, "dim" if block.soft else "")
        case d.Listing():
            return text(block.text)
        case d.Bullets():
            return _labelled([("-", line) for line in block.lines], gap=1)
        case d.Facts():
            return _labelled(block.rows, gap=2)
        case d.Findings():
            return Group(*_findings(block))
        case d.Passages():
            return _passages(block)
        case d.Table():
            return _table(block)
    raise AssertionError(f"{type(block).__name__} has no short form")


def _line(line: d.Line, style: str = "", *, cell: bool = False) -> Text:
    whole = Text(style=style)
    for part in d.spans(line):
        match part:
            case str():
                whole.append(inert(part))
            case d.Note() if cell:
                whole.append(" ").append(_line(part.line, cell=True))
            case d.Note():
                whole.append("\n").append(_line(part.line, "dim"))
            case d.Span("code"):
                whole.append(inert(f"`{part.text}`"))
            case d.Span("tag"):
                whole.append(inert(f" ({part.text})"), _TONES[part.tone])
            case d.Span("strong"):
                whole.append(inert(part.text), f"bold {_TONES[part.tone]}")
            case d.Span():
                whole.append(inert(part.text))
    return whole


def _labelled(rows: Sequence[tuple[str, d.Line]], gap: int) -> Table:
    grid = Table.grid(padding=(0, gap))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in rows:
        grid.add_row(text(label, "dim"), _line(value))
    return grid


def _findings(block: d.Findings) -> Iterator[RenderableType]:
    for each in findings.ordered(block.findings):
        label = text(f"{findings.label(each)}: ", _FINDINGS[each.status])
        yield Text.assemble(label, text(findings.subject(each)))
        for line in filter(None, [each.evidence, each.next and f"Next: {each.next}"]):
            yield Padding(text(line), (0, 0, 0, 2), expand=False)


def _passages(block: d.Passages) -> Table:
    from ownbench.render.shared_words import marked

    def side(own: str, other: str) -> Text:
        pieces = marked(shorten(own, _LONGEST_PASSAGE), other)
        return Text().join(text(piece, "yellow" if shared else "") for piece, shared in pieces)

    left, right = block.texts
    grid = Table.grid(expand=True, padding=(0, 3, 0, 0))
    grid.add_column(ratio=1, overflow="fold")
    grid.add_column(ratio=1, overflow="fold")
    grid.add_row(*(text(title, "dim") for title in block.titles))
    grid.add_row(side(left, right), side(right, left))
    return grid


def _table(block: d.Table) -> RenderableType:
    """Words wrap; figures do only where words would otherwise be broken."""
    if block.texts:
        return _texts(block)
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for title, figures in block.columns:
        grid.add_column(
            _line(title), justify="right" if figures else "left", overflow="fold", no_wrap=figures
        )
    for row in block.rows:
        grid.add_row(*(_line(cell, cell=True) for cell in row.cells))
    return _WholeWords(grid)


@dataclass(frozen=True)
class _WholeWords:
    """A table whose figures give up room in a narrow terminal, such as a CI log's 80 columns."""

    grid: Table

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        columns = self.grid.columns
        sizes = [measure_renderables(console, options, [c.header, *c.cells]) for c in columns]
        whole = [size.maximum for size in sizes]
        least = [min(size.minimum, _LONGEST_WORD) for size in sizes]
        # A space of padding and a blank rule stand between two columns.
        gaps = len(columns) - 1
        room = options.max_width - 2 * gaps
        # Rich cuts all columns of words to one width, whatever their words need.
        word = max((own for own, c in zip(least, columns, strict=True) if not c.no_wrap), default=0)
        if (
            sum(n if c.no_wrap else min(n, word) for n, c in zip(whole, columns, strict=True))
            > room
        ):
            spare = room - sum(least)
            if spare < 0:
                self.grid.padding, spare = 0, max(spare + gaps, 0)
            for at in sorted(
                range(len(columns)), key=lambda n: (not columns[n].no_wrap, whole[n] - least[n])
            ):
                column, more = columns[at], whole[at] - least[at]
                given = 0 if column.no_wrap and more > spare else min(more, spare)
                column.no_wrap, column.width, spare = False, least[at] + given, spare - given
        yield self.grid


def _texts(block: d.Table) -> Table:
    grid = Table(box=box.HORIZONTALS, show_edge=False, pad_edge=False, show_lines=True, expand=True)
    for column in block.columns:
        grid.add_column(_line(column.title), overflow="fold", ratio=1)
    for row in block.rows:
        grid.add_row(*map(_line, row.cells))
    return grid


def to_json(data: Any) -> str:
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, indent=2)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
