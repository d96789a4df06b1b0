"""A document as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ownbench.core.findings import Finding
from ownbench.core.text import inert, squeeze
from ownbench.render import document as d
from ownbench.render import findings
from ownbench.render.page import directions, has_rtl, with_commands
from ownbench.render.translation import ISOLATE, in_arabic, shown_in, shown_text

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$!]")
_STARTS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))(.)")
# A comment on GitHub may have 65,536 characters.
_MOST_IN_A_COMMENT = 60


def _literal(text: str) -> str:
    """Escape one line. A word joiner keeps it from making a mention or a link."""
    return _escaped(inert(squeeze(text)))


def _escaped(text: str) -> str:
    return re.sub(r"[@#]|:(?=//)|www(?=\.)", "\\g<0>\u2060", _MARKUP.sub(r"\\\g<0>", text))


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def as_markdown(document: d.Document) -> str:
    writer = _Writer(document.names)
    parts = writer.document(d.resolved(document, short=False))
    if in_arabic():
        return _joined(['<div dir="rtl" lang="ar">', writer.line(d.TRANSLATED), *parts, "</div>"])
    return _joined(parts)


def as_comment(document: d.Document, mark: str) -> str:
    """Return a document's short form for a pull request, with `mark` before its headline."""
    return _joined(_Writer(document.names).comment(d.resolved(document, short=True), mark))


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


class _Writer:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def document(self, page: d.Document) -> Iterator[str]:
        for block in page.conclusion:
            if isinstance(block, d.Verdict):
                label = [d.strong(block.label), " · " if page.subject else "", page.subject]
                yield from self.verdict(block, "#", label)
            else:
                yield from self.blocks([block])
        if page.caveats:
            yield f"## {self.line(d.CAVEATS)}"
            yield from self.block(d.Bullets(page.caveats))
        if answers := [(s.title, _answer(s.answer)) for s in page.sections if s.answer]:
            yield f"## {self.line(d.IN_SHORT)}"
            yield self.facts(answers)
        for section in page.sections:
            if section.title:
                yield f"## {self.line(section.title)}"
            if section.answer:
                yield self.line(_answer(section.answer))
            yield from self.blocks(section.blocks)

    def comment(self, page: d.Document, mark: str) -> Iterator[str]:
        titled = ([d.Heading(s.title), *s.blocks] if s.title else s.blocks for s in page.sections)
        for block in [*page.conclusion, *(block for blocks in titled for block in blocks)]:
            if isinstance(block, d.Verdict):
                capped = [part for inner in block.blocks for part in _capped(inner)]
                yield from self.verdict(replace(block, blocks=capped), f"### {mark}")
            else:
                yield from self.blocks(_capped(block))
        yield from self.block(d.Bullets([f"Warning: {text}" for text in page.caveats]))

    def verdict(self, verdict: d.Verdict, opening: str, label: d.Line = "") -> Iterator[str]:
        yield f"{opening} {self.line(verdict.headline)}"
        yield self.line(label)
        yield self.line(verdict.reason)
        yield self.facts([(tile.label, [tile.value, d.note(tile.note)]) for tile in verdict.tiles])
        yield from self.blocks(verdict.blocks)

    def blocks(self, blocks: Iterable[d.Block]) -> Iterator[str]:
        for block in blocks:
            if isinstance(block, d.Fold) and block.id:
                continue
            if isinstance(block, d.Fold):
                yield f"#### {self.line([block.summary, ' ', block.aside])}"
                yield from self.blocks(block.blocks)
            elif isinstance(block, d.Verdict):
                yield from self.verdict(block, "###", d.strong(block.label))
            else:
                yield from self.block(block)

    def block(self, block: d.Block) -> Iterator[str]:
        match block:
            case d.Heading():
                yield f"### {self.line(block.text)}"
            case d.Paragraph():
                yield self.line(block.line)
            case d.Bullets():
                yield "\n".join(f"- {self.line(line)}" for line in block.lines)
            case d.Facts():
                yield self.facts(block.rows)
            case d.Listing():
                fence = _fence(block.text, 3)
                yield f"{fence}{block.language}\n{inert(block.text)}\n{fence}"
            case d.Table():
                yield self.table(block)
            case d.Findings():
                yield self.facts([_finding(each) for each in findings.ordered(block.findings)])
            case d.Passages():
                yield self.facts(list(zip(block.titles, map(d.quote, block.texts), strict=True)))

    def facts(self, rows: Sequence[tuple[str, d.Line]]) -> str:
        return "\n".join(
            f"- {self.line([d.strong(label if label.endswith('?') else label + ':'), ' ', value])}"
            for label, value in rows
        )

    def table(self, table: d.Table) -> str:
        head = [self.line(column.title, cell=True) for column in table.columns]
        rule = ["---:" if column.figures else "---" for column in table.columns]
        rows = [[self.line(cell, cell=True) for cell in row.cells] for row in table.rows]
        return "\n".join(f"| {' | '.join(row)} |" for row in [head, rule, *rows])

    def line(self, line: d.Line, *, cell: bool = False) -> str:
        text = ""
        for part in with_commands(line, self._names):
            if isinstance(part, d.Span) and part.kind == "quote" and text[-1:].strip():
                text += "<br>"
            text += self._text(part) if isinstance(part, str) else self._span(part, cell)
        text = text.strip().removeprefix("<br>")
        return text if cell else _STARTS_A_BLOCK.sub(r"\1\\\2", text)

    def _text(self, text: str) -> str:
        return "".join(
            ISOLATE.format(_escaped(piece)) if apart else _escaped(piece)
            for piece, apart in directions(re.sub(r"\s+", " ", inert(text)), self._names)
        )

    def _span(self, span: d.Span | d.Note, cell: bool) -> str:
        if isinstance(span, d.Note):
            return f"<br>{self.line(span.line, cell=cell)}"
        if span.kind == "apart":
            with shown_in("en"):
                return ISOLATE.format(self.line(span.text, cell=True))
        if span.kind == "words":
            return _escaped(re.sub(r"\s+", " ", inert(span.text)))
        if span.kind == "name" and in_arabic():
            return ISOLATE.format(_escaped(squeeze(shown_text(span.text))))
        if span.kind in ("name", "quote"):
            lines = map(_literal, span.text.split("\n") if span.kind == "quote" else [span.text])
            return "<br>".join(ISOLATE.format(text) if has_rtl(text) else text for text in lines)
        if span.kind == "code":
            text = inert(span.text).replace("\n", " ").replace("|", "\\|" if cell else "|")
            fence, pad = _fence(text, 1), " " if "`" in text else ""
            code = f"{fence}{pad}{text}{pad}{fence}"
            return ISOLATE.format(code) if in_arabic() else code
        text = self.line(span.text, cell=cell)
        return {"tag": f" ({text})", "strong": f"**{text}**"}.get(span.kind, text)


def _capped(block: d.Block) -> list[d.Block]:
    if isinstance(block, d.Table):
        return d.first_rows(block, _MOST_IN_A_COMMENT, "more are in --json.")
    if isinstance(block, d.Bullets):
        return [d.Bullets(block.lines[:_MOST_IN_A_COMMENT])]
    return [block]


def _finding(finding: Finding) -> tuple[str, d.Line]:
    step = d.note(f"Next: {finding.next}" if finding.next else "")
    return findings.label(finding), [findings.subject(finding), d.note(finding.evidence), step]


def _answer(answer: d.Answer) -> d.Line:
    return [d.strong(answer.word + "."), " ", answer.text] if answer.word else answer.text
