"""The items on which candidates disagree, and those that defeat them all."""

from collections.abc import Iterator, Sequence

from ownbench.core import figures
from ownbench.core.figures import Scale
from ownbench.core.text import count, shorten
from ownbench.core.thinking import visible
from ownbench.core.types import Item, Status, transcript
from ownbench.decision.results import Comparison
from ownbench.views import document as d
from ownbench.views.disagreements import Entry, Example, Examples, examples, featured
from ownbench.views.report.common import excerpt

_MOST = 100
_IN_VIEW = 8
_OPENED = 2


def sections(result: Comparison) -> Iterator[d.Section]:
    differing, all_wrong = examples(result, _MOST)
    names = featured(result)
    some = len(names) < len(result.scores)
    if len(names) > 1:
        text = f"{f'These {len(names)} candidates' if some else 'They'} score differently on "
        text += f"{count(differing.total, 'item')}."
        if differing.total:
            text += f" Those where {result.decision.choice or names[0]} does worse come first."
        blocks = [d.Paragraph(text), *_listed(result, differing, names, _OPENED)]
        yield d.Section("disagreements", "Where the candidates disagree", blocks)
    if all_wrong.total and result.run:
        text = (
            f"{count(all_wrong.total, 'item')}. Check them for a wrong reference or a scorer that "
            "is too strict."
        )
        title = f"Items that {'none of these' if some else 'no candidate'} got right"
        blocks = [d.Paragraph(text), *_listed(result, all_wrong, names, 0)]
        yield d.Section("all-wrong", title, blocks)


def _listed(
    result: Comparison, found: Examples, names: Sequence[str], opened: int
) -> Iterator[d.Block]:
    scale, shown = result.outcomes.scale, found.shown
    if not shown:
        return
    if result.outcomes.answers is None or all(e.item.half == "sealed" for e in shown):
        # With no text to read, marks are all there is.
        shown = shown[:_IN_VIEW]
        columns = [d.Column("Item"), *(d.Column(d.name(name), figures=True) for name in names)]
        rows = [d.Row([_title(e.item), *(_mark(x, scale) for x in e.entries)]) for e in shown]
        yield d.Table("", columns, rows, grid=True)
    else:
        yield d.Paragraph(f"The marks stand for {', '.join(names)}, in that order.", soft=True)
        folds = [_fold(each, scale, place < opened) for place, each in enumerate(shown)]
        yield from folds[:_IN_VIEW]
        if rest := folds[_IN_VIEW:]:
            yield d.Fold(f"{len(rest)} more", rest, example=True)
    if found.total > len(shown):
        text = "For all of them, run `ownbench compare --outcomes outcomes.xlsx`."
        yield d.Paragraph(text, soft=True)


def _title(item: Item) -> d.Line:
    if item.half == "sealed":
        return ["Sealed item ", d.name(shorten(item.id, 200))]
    return d.name(shorten(item.input or item.id, 200))


def _mark(entry: Entry, scale: Scale) -> d.Span:
    if entry.score is None:
        return d.strong("–", "soft")
    if entry.score >= scale[1]:
        return d.strong("✓", "good")
    if entry.score <= scale[0]:
        return d.strong("✗", "bad")
    return d.strong(figures.score(entry.score, scale), "wait")


def _fold(example: Example, scale: Scale, opened: bool) -> d.Fold:
    item = example.item
    blocks: list[d.Block] = []
    if len(item.messages) > 1 or shorten(item.input, 200) != item.input:
        blocks.append(d.Paragraph(d.quote(excerpt(transcript(item.messages)))))
    about: list[d.Line] = ["Item ", d.name(excerpt(item.id))]
    about += [[" · ", d.name(by), ": ", d.name(value)] for by, value in item.slices.items()]
    for place, reference in enumerate(item.references[:5]):
        about += [" or " if place else " · right answer: ", d.name(excerpt(reference))]
    rows = [d.Row([_who(entry, scale), _answer(entry)]) for entry in example.entries]
    blocks.append(d.Paragraph(about, soft=True))
    blocks.append(d.Table("", [d.Column("Candidate"), d.Column("Answer")], rows))
    marks: list[d.Line] = [[_mark(entry, scale), " "] for entry in example.entries]
    return d.Fold(_title(item), blocks, marks, opened and item.half == "open", example=True)


def _who(entry: Entry, scale: Scale) -> d.Line:
    plain = entry.status == Status.SCORED or (entry.status == Status.MISSING and entry.answer)
    status = "" if plain else d.tag(entry.status.replace("_", " "), "soft")
    return [_mark(entry, scale), " ", d.name(entry.candidate), status]


def _answer(entry: Entry) -> d.Line:
    if (answer := entry.answer) is None:
        return ""
    why: list[d.Line] = [d.name(excerpt(answer.reason))] if answer.reason else []
    if why and answer.extracted and answer.extracted != answer.output:
        why = ["Read as ", d.name(excerpt(answer.extracted)), "; ", *why]
    return [d.quote(excerpt(visible(answer.output).text or answer.output)), d.note(why)]
