"""The charts of the decision page, and the items on which candidates disagree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ownbench.comparing import cells
from ownbench.comparing.overlap import differing_and_failed
from ownbench.comparing.results import Comparison, Score
from ownbench.core import figures
from ownbench.core.figures import Scale
from ownbench.core.language import joined, say
from ownbench.core.outcomes import STATUSES, Answer
from ownbench.core.text import count, shorten
from ownbench.core.thinking import visible
from ownbench.core.types import Item, Message, Status
from ownbench.features.report import common
from ownbench.features.report.common import featured
from ownbench.features.report.slice_names import slice_name, slice_value
from ownbench.render import document as d
from ownbench.render.charts import scatter
from ownbench.render.page import excerpt
from ownbench.render.translation import shown_text

_MOST = 100
_IN_VIEW = 8
_OPENED = 2
_TURNS_AT_EACH_END = 3
_SPEAKERS = {
    "system": say("System message"),
    "user": say("User"),
    "assistant": say("Assistant"),
    "tool": say("Result of a tool"),
}


def trade_off(result: Comparison, scores: Sequence[Score], measure: str, title: str) -> str:
    """Score against cost or latency."""
    factor = common.factor(result)
    points = [
        {
            "name": row.candidate,
            "role": common.role(result, row.candidate),
            "x": getattr(row, measure).value,
            **{end: factor * (getattr(row.score, end) or 0) for end in ("low", "high")},
            "score": factor * (row.score.value or 0),
        }
        for row in scores
    ]
    xs = [point["x"] for point in points]
    log = min(xs) > 0 and max(xs) > 50 * min(xs)
    score = say("Score (%)") if factor == 100 else say("Score")
    return scatter(points, shown_text(title), shown_text(score), log=log, zero=True)


@dataclass(frozen=True)
class Entry:
    """One candidate on one item. With repeats, `score` is their mean and `answer` the worst."""

    candidate: str
    score: float | None
    status: Status
    answer: Answer | None


@dataclass(frozen=True)
class Example:
    item: Item
    entries: Sequence[Entry]


@dataclass(frozen=True)
class Examples:
    total: int
    shown: Sequence[Example]


def examples(result: Comparison, most: int) -> tuple[Examples, Examples]:
    """Return disagreements, first those that the choice loses, and items that nobody got right."""
    outcomes, names = result.outcomes, featured(result)
    position = {candidate.name: index for index, candidate in enumerate(outcomes.candidates)}
    indexes = [position[name] for name in names]
    every = outcomes.per_item(outcomes.score)
    split, all_wrong = differing_and_failed(outcomes, every, range(len(every)))
    scores = every[indexes]
    best, worst = np.fmax.reduce(scores), np.fmin.reduce(scores)
    focus = scores[names.index(result.decision.choice or names[0])]
    # All candidates count, but an example must show a difference among those that it names.
    differing = np.flatnonzero(differing_and_failed(outcomes, every, indexes)[0])
    order = np.lexsort(((worst - best)[differing], np.nan_to_num(focus - best)[differing]))
    failed = np.flatnonzero(all_wrong)

    def example(item: int) -> Example:
        rows = np.flatnonzero(outcomes.item == item)
        entries = []
        for name, index, mean in zip(names, indexes, scores[:, item].tolist(), strict=True):
            own = rows[outcomes.candidate[rows] == index]
            if not len(own):
                entries.append(
                    Entry(name, None, Status.MISSING, Answer("", None, say("not asked")))
                )
                continue
            row = int(own[np.argsort(outcomes.score[own])[0]])
            answer = outcomes.answers[row] if outcomes.answers else None
            score = None if np.isnan(mean) else mean
            entries.append(Entry(name, score, STATUSES[outcomes.status[row]], answer))
        return Example(outcomes.items[item], entries)

    return (
        Examples(int(split.sum()), [example(item) for item in differing[order][:most].tolist()]),
        Examples(len(failed), [example(item) for item in failed[: most // 4].tolist()]),
    )


def sections(result: Comparison) -> Iterator[d.Section]:
    differing, all_wrong = examples(result, _MOST)
    names = featured(result)
    if len(names) > 1:
        text = say("They score differently on {items}.", items=count(differing.total, "item"))
        if differing.total:
            text += say(
                " Those where {choice} does worse come first.",
                choice=result.decision.choice or names[0],
            )
        blocks = [d.Paragraph(text), *_listed(result, differing, names, _OPENED)]
        yield d.Section("disagreements", say("Where the candidates disagree"), blocks)
    if all_wrong.total and result.run:
        text = say(
            "{items}. Check them for a wrong reference or a scorer that is too strict.",
            items=count(all_wrong.total, "item"),
        )
        title = say("Items that no candidate got right")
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
        columns = [d.Column(say("Item")), *(d.Column(d.name(name), figures=True) for name in names)]
        rows = [d.Row([_title(e.item), *(_mark(x, scale) for x in e.entries)]) for e in shown]
        yield d.Table("", columns, rows, grid=True)
    else:
        yield d.Paragraph(
            say("The marks stand for {names}, in that order.", names=joined(names, ", ")), soft=True
        )
        folds = [_fold(each, scale, place < opened) for place, each in enumerate(shown)]
        yield from folds[:_IN_VIEW]
        if rest := folds[_IN_VIEW:]:
            yield d.Fold(say("{n} more", n=len(rest)), rest, example=True)
    if found.total > len(shown):
        text = say("For all of them, run `ownbench compare --outcomes outcomes.xlsx`.")
        yield d.Paragraph(text, soft=True)


def _title(item: Item) -> d.Line:
    if item.half == "sealed":
        return [say("Sealed item "), d.name(shorten(item.id, 200))]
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
        blocks += _conversation(item.messages)
    about: list[d.Line] = [say("Item "), d.name(excerpt(item.id))]
    for by, value in item.slices.items():
        about.append([" · ", d.name(slice_name(by)), ": ", d.name(slice_value(by, value))])
    for place, reference in enumerate(item.references[:5]):
        about += [say(" or ") if place else say(" · right answer: "), d.name(excerpt(reference))]
    rows = [d.Row([_who(entry, scale), _answer(entry)]) for entry in example.entries]
    blocks.append(d.Paragraph(about, soft=True))
    blocks.append(d.Table("", [d.Column(say("Candidate")), d.Column(say("Answer"))], rows))
    marks: list[d.Line] = [[_mark(entry, scale), " "] for entry in example.entries]
    return d.Fold(_title(item), blocks, marks, opened and item.half == "open", example=True)


def _conversation(turns: Sequence[Message]) -> list[d.Block]:
    """Show each turn after its speaker, and leave out the middle of a long conversation."""
    if len(turns) == 1:
        return [d.Paragraph(d.quote(excerpt(turns[0].text)))]
    blocks: list[d.Block] = [
        d.Paragraph([_SPEAKERS.get(turn.role, turn.role), ": ", d.quote(excerpt(turn.text))])
        for turn in turns
    ]
    if (cut := len(turns) - 2 * _TURNS_AT_EACH_END) > 1:
        note = d.Paragraph(say("Turns left out: {n}", n=cut), soft=True)
        blocks[_TURNS_AT_EACH_END:-_TURNS_AT_EACH_END] = [note]
    return blocks


def _who(entry: Entry, scale: Scale) -> d.Line:
    plain = entry.status == Status.SCORED or (entry.status == Status.MISSING and entry.answer)
    status = "" if plain else d.tag(cells.STATUSES[entry.status], "soft")
    return [_mark(entry, scale), " ", d.name(entry.candidate), status]


def _answer(entry: Entry) -> d.Line:
    if (answer := entry.answer) is None:
        return ""
    why: list[d.Line] = [d.name(excerpt(answer.reason))] if answer.reason else []
    if why and answer.extracted and answer.extracted != answer.output:
        why = [say("Read as "), d.name(excerpt(answer.extracted)), "; ", *why]
    text = excerpt(visible(answer.output).text or answer.output)
    # A scorer that has something to say has read the answer as it is written.
    return [d.quote(text) if answer.extracted and why else d.answer(text), d.note(why)]
