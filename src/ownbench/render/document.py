"""What a result says, apart from its form. The terminal, HTML and Markdown are written from it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

from ownbench.core.findings import Finding
from ownbench.core.language import joined, say
from ownbench.render.bars import SYMBOLS, Axis, Bar, intervals
from ownbench.render.notebook import Result

Tone = Literal["good", "wait", "bad", "soft", ""]

# Every tone has a sign as well as a colour.
SIGNS = {"good": "✓", "wait": "!", "bad": "✗", "soft": "?", "": "i"}
UNKNOWN = say("unknown")
MARKDOWN = "markdown"


@dataclass(frozen=True)
class Span:
    """A piece of a line that is set apart. The function of each kind's name makes it.

    A writer cuts a translated text into `words` and what stands `apart` from them.
    """

    kind: Literal[
        "name", "quote", "code", "tag", "strong", "link", "key", "meter", "shade", "words", "apart"
    ]
    text: str
    tone: Tone = ""
    value: str = ""
    to: str = ""
    """The id of the fold that it leads to, on a page."""


@dataclass(frozen=True)
class Note:
    """Small print, on a line of its own."""

    line: "Line"


Line = str | Span | Note | Sequence["Line"]


def name(text: str) -> Span:
    """Mark a user's short text, which keeps its own direction."""
    return Span("name", text)


def quote(text: str) -> Span:
    """Mark a user's long text, which keeps its lines too."""
    return Span("quote", text)


def answer(text: str) -> Span:
    """Mark a model's text, whose Markdown a page lays out. It stands in a cell, not a paragraph."""
    return Span("quote", text, value=MARKDOWN)


def code(text: str) -> Span:
    return Span("code", text)


def note(line: Line) -> Line:
    return Note(line) if line else ""


def tag(text: str, tone: Tone) -> Span:
    return Span("tag", text, tone)


def strong(text: str, tone: Tone = "") -> Span:
    return Span("strong", text, tone)


def link(text: str, section: str) -> Span:
    return Span("link", text, value=section)


def key(role: str, symbol: str = "") -> Span:
    """Return the symbol that a chart draws for a role, or other text, in the role's colour."""
    return Span("key", symbol or SYMBOLS[role], value=role)


def meter(share: float) -> Span:
    """Draw a share as a small bar, on a page."""
    return Span("meter", "", value=f"{share:.1%}")


def shade(text: str, lean: float, to: str = "") -> Span:
    """Tint a figure on a page, in one colour up to 1 and in another down to -1."""
    return Span("shade", text, "good" if lean > 0 else "wait", f"{0.35 * abs(lean):.0%}", to)


def spans(line: Line) -> list[str | Span | Note]:
    if isinstance(line, str | Span | Note):
        return [line] if line else []
    return [piece for inner in line for piece in spans(inner)]


def plain(line: Line) -> str:
    """Return a line's text, without its notes."""
    pieces = (piece for piece in spans(line) if not isinstance(piece, Note))
    return joined((piece if isinstance(piece, str) else piece.text for piece in pieces), "")


@dataclass(frozen=True)
class Heading:
    text: Line
    id: str = ""


@dataclass(frozen=True)
class Paragraph:
    """`legend` comes first, where bars and their marks are drawn."""

    line: Line
    soft: bool = False
    legend: str = ""


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[Line]


@dataclass(frozen=True)
class Facts:
    rows: Sequence[tuple[str, Line]]


@dataclass(frozen=True)
class Listing:
    """Text to be copied."""

    text: str
    language: str
    id: str


@dataclass(frozen=True)
class Findings:
    findings: Sequence[Finding]


@dataclass(frozen=True)
class Passages:
    """Two texts side by side, with the words that they share marked."""

    titles: tuple[str, str]
    texts: tuple[str, str]


class Column(NamedTuple):
    title: Line
    figures: bool = False


class Row(NamedTuple):
    """A `bar` only draws figures that the cells give."""

    cells: Sequence[Line]
    bar: Bar | None = None
    chosen: bool = False


@dataclass(frozen=True)
class Table:
    """The column at `head` heads each row. With an `axis`, the rows' bars are drawn after it.

    On a phone each row becomes a card, unless the table is a `grid` that is read down its columns.
    A `matrix` is a grid of small cells. A table of `texts` has columns of one width, which wrap.
    """

    id: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    axis: Axis | None = None
    grid: bool = False
    head: int = 0
    matrix: bool = False
    texts: bool = False


class Figure(NamedTuple):
    """`draw` returns markup in which the names are escaped. Only a page calls it."""

    draw: Callable[[], str]
    caption: Line = ""
    id: str = ""


@dataclass(frozen=True)
class Charts:
    """Figures side by side. They show what a table or a sentence gives too."""

    figures: Sequence[Figure]


@dataclass(frozen=True)
class Fold:
    """Closed on a screen unless it is `open`. On paper it opens, unless it is an `example`.

    One with an `id` is there for links to lead to, so only a page has it.
    """

    summary: Line
    blocks: Sequence["Block"]
    aside: Line = ""
    open: bool = False
    example: bool = False
    id: str = ""


class Tile(NamedTuple):
    label: str
    value: str
    note: str = ""


@dataclass(frozen=True)
class Verdict:
    """A conclusion, in the colour of a decision's `status`. A terminal has no label or tiles."""

    status: str
    label: str
    headline: str
    reason: str = ""
    blocks: Sequence["Block"] = ()
    tiles: Sequence[Tile] = ()


@dataclass(frozen=True)
class Abridged:
    """A page shows `full`. A terminal or a comment, which has less room, shows `short`."""

    full: Sequence["Block"] = ()
    short: Sequence["Block"] = ()


Block = (
    Heading
    | Paragraph
    | Bullets
    | Facts
    | Listing
    | Findings
    | Passages
    | Table
    | Charts
    | Fold
    | Verdict
    | Abridged
)


class Answer(NamedTuple):
    """`word` is the answer at its shortest, such as Yes."""

    tone: Tone
    word: str
    text: str


class Section(NamedTuple):
    """One that has nothing to show is left out, with its title."""

    id: str
    title: str
    blocks: Sequence[Block]
    answer: Answer | None = None


@dataclass(frozen=True)
class Document:
    """The `conclusion` opens a page, and closes a terminal's text, where the eye rests.

    A terminal leaves the `caveats` to standard error. `names` are kept apart from the text around
    them, wherever they stand in a sentence.
    """

    title: str = ""
    subject: Line = ""
    conclusion: Sequence[Block] = ()
    caveats: Sequence[str] = ()
    sections: Sequence[Section] = ()
    names: Sequence[str] = ()


CAVEATS, IN_SHORT = say("Before you rely on this"), say("In short")
TRANSLATED = say("A model wrote this translation. Where the two differ, the English page holds.")


class Viewable(Result):
    """Marks a result whose `view` is a page of its own."""


def view_of(result: Viewable) -> Document:
    return result._document()


def part(*blocks: Block) -> Section:
    """Return a section without a title."""
    return Section("", "", blocks)


def notes(*lines: Line) -> list[Paragraph]:
    return [Paragraph(line, soft=True) for line in lines]


def table(
    columns: Mapping[str, Sequence[Line]],
    words: Sequence[str] = (),
    *,
    id: str = "",
    chosen: Sequence[bool] = (),
) -> Table:
    """Make a table from its columns, leaving out those that say nothing.

    `words` names the columns that hold no figures, and the first of them heads each row. Spaces
    after a title keep it apart from another of the same text.
    """
    kept = {
        title: cells
        for title, cells in columns.items()
        if any(cell and (title in words or cell != UNKNOWN) for cell in cells)
    }
    marked = [map(_as_name, cells) if title in words else cells for title, cells in kept.items()]
    rows = [
        Row(cells, chosen=bool(chosen) and chosen[at])
        for at, cells in enumerate(zip(*marked, strict=True))
    ]
    heads = [Column(title.strip(), figures=title not in words) for title in kept]
    head = next((list(kept).index(title) for title in words if title in kept), 0)
    return Table(id, heads, rows, head=head)


def _as_name(cell: Line) -> Line:
    return name(cell) if cell and isinstance(cell, str) else cell


def first_rows(whole: Table, most: int, rest: str = "more in --json.") -> list[Block]:
    """Cut a table to `most` rows, with a note that counts the `rest`."""
    if len(whole.rows) <= most:
        return [whole]
    return [replace(whole, rows=whole.rows[:most]), *notes(f"{len(whole.rows) - most:,} {rest}")]


def split(wide: Table, most: int) -> list[Block]:
    """Cut a table into tables of `most` columns each, after the first that they all repeat."""
    return [
        replace(
            wide,
            id="" if start > 1 else wide.id,
            columns=[wide.columns[0], *wide.columns[start : start + most]],
            rows=[
                row._replace(cells=[row.cells[0], *row.cells[start : start + most]])
                for row in wide.rows
            ],
        )
        for start in range(1, len(wide.columns), most)
    ]


def bars(
    rows: Sequence[tuple[str, Bar | None]],
    title: str,
    caption: Line = "",
    *,
    id: str = "",
    line: float | None = None,
    dashed: float | None = None,
) -> Charts:
    """Chart named estimates on one axis. A row without a bar is left out."""
    if not (drawn := [(label, bar) for label, bar in rows if bar]):
        return Charts([])
    return Charts([Figure(partial(intervals, drawn, title, line=line, dashed=dashed), caption, id)])


def resolved(document: Document, *, short: bool) -> Document:
    """Return the full or the short form of a document, without whatever is empty."""
    sections = (
        section._replace(blocks=list(_resolved(section.blocks, short)))
        for section in document.sections
    )
    return replace(
        document,
        conclusion=list(_resolved(document.conclusion, short)),
        sections=[section for section in sections if section.blocks or section.answer],
    )


def _resolved(blocks: Iterable[Block], short: bool) -> Iterator[Block]:
    for block in blocks:
        match block:
            case Abridged():
                yield from _resolved(block.short if short else block.full, short)
            case Fold() | Verdict():
                yield replace(block, blocks=list(_resolved(block.blocks, short)))
            case Charts() if short:
                pass
            case Paragraph("") | Bullets([]) | Facts([]) | Findings([]) | Charts([]):
                pass
            case Table(rows=[]):
                pass
            case _:
                yield block
