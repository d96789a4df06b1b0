"""A diff as a document, and as a comment for a pull request."""

import difflib
import re
from collections.abc import Iterator, Sequence

from ownbench.comparing import cells
from ownbench.core import figures
from ownbench.core.language import joined, say
from ownbench.core.text import count, listing, shorten
from ownbench.core.types import HIDDEN
from ownbench.features.diff.result import Change, Diff, Edit, Example, MetricChange, Side
from ownbench.render import document as d
from ownbench.render.bars import bar_of
from ownbench.render.markdown import as_comment
from ownbench.tables.replacing import Kind, opening

_TONES: dict[str, d.Tone] = {
    "better": "good",
    "worse": "bad",
    "changed": "soft",
    "unclear": "soft",
    "same": "soft",
}
_ROLES = {"better": "choice", "worse": "flagged"}
_MARKS = {"winner": "✅", "none": "❌", "provisional": "➖"}
_HEADLINE = re.compile(f"### ({'|'.join(_MARKS.values())}) Run \\d+ ")
MARKDOWN = Kind(
    "comment",
    "it exists and is not a diff's comment.",
    lambda path: bool(_HEADLINE.match(opening(path))),
)
_ON_ONE_LINE, _MOST_LINES = 70, 40
_IN_SHORT, _IN_VIEW, _MOST_SHOWN = 5, 10, 4
_SHORT_TEXT = 200


def view(diff: Diff) -> d.Document:
    worst_first = sorted(diff.changes, key=lambda change: -len(change.broken))
    return d.Document(
        title=f"{diff.name}: {verdict(diff).headline}",
        subject=[
            d.name(diff.name),
            f": run {diff.old} to run {diff.new}, on {count(diff.items, 'item')} that both have",
        ],
        conclusion=[verdict(diff)],
        caveats=caveats(diff),
        sections=[
            d.Section("edits", "What was changed", list(_edits(diff))),
            d.Section("gaps", "What it did", [_gaps(diff), _chart(diff)]),
            *(
                _items(diff, change, each, kind, in_short=place < _MOST_SHOWN)
                for place, change in enumerate(worst_first)
                for each, kind in [*((m, "broken") for m in change.measures), (change, "fixed")]
            ),
        ],
        names=[diff.name, *(change.candidate for change in diff.changes)],
    )


def verdict(diff: Diff) -> d.Verdict:
    def by(direction: str) -> list[str]:
        moved = (m.metric for c in diff.changes for m in c.measures if m.direction == direction)
        return list(dict.fromkeys(moved))

    better, worse, run = by("better"), by("worse"), say("Run {new}", new=diff.new)
    doubted = any(m.doubt and m.direction == "better" for c in diff.changes for m in c.measures)
    if better and worse:
        headline = say("{run} is better in places and worse in others", run=run)
    elif better or worse:
        word = say("better") if better else say("worse")
        headline = say(
            "{run} is {word} than run {old}, by {names}",
            run=run,
            word=word,
            old=diff.old,
            names=listing(better or worse, 4),
        )
    elif by("unclear") or by("changed"):
        headline = say("{run} cannot be told from run {old}", run=run, old=diff.old)
    else:
        headline = say("{run} scores as run {old} does, on every item", run=run, old=diff.old)
    status = "none" if worse else "winner" if better and not doubted else "provisional"
    sentences = [_sentence(diff, change) + _others(change) for change in diff.changes[:_MOST_SHOWN]]
    return d.Verdict(status, say("What changed"), headline, joined(sentences))


def _sentence(diff: Diff, change: Change) -> str:
    gap, scale = change.difference, change.scale
    if gap.value is None:
        return say("{candidate}: no item was measured in both runs.", candidate=change.candidate)
    if change.direction == "same":
        return say(
            "{candidate}: no item's {metric} changed.",
            candidate=change.candidate,
            metric=diff.metric,
        )
    ends = cells.interval(gap, scale, signed=True)
    moved = say(
        "{moved} by {points}",
        moved=say("rose") if gap.value > 0 else say("fell"),
        points=figures.points(abs(gap.value), scale),
    )
    beyond = "" if change.direction == "unclear" else say(", which is more than chance")
    return say(
        "{who}: {metric} {moved} (95% interval {ends}){beyond}, with {fixed:,} fixed and "
        "{broken:,} broken.",
        who=_who(change),
        metric=diff.metric,
        moved=moved if gap.value else say("is level"),
        ends=ends,
        beyond=beyond,
        fixed=len(change.fixed),
        broken=len(change.broken),
    )


def _others(change: Change) -> str:
    worse = [each.metric for each in change.measures[1:] if each.direction == "worse"]
    return say(" It is worse by {worse}.", worse=listing(worse, 4)) if worse else ""


def _who(change: Change) -> str:
    same = change.before_of == change.candidate
    return (
        change.candidate
        if same
        else say(
            "{candidate} (was {before_of})", candidate=change.candidate, before_of=change.before_of
        )
    )


def titled_edits(diff: Diff) -> dict[str, Edit]:
    """Return each edit once, under a title that says whose it is."""
    whose: dict[Edit, list[str]] = {edit: [] for edit in diff.edits}
    for change in diff.changes:
        for edit in change.edits:
            whose.setdefault(edit, []).append(change.candidate)
    return {
        say("{what} of {who}", what=e.what, who=listing(who, 4)) if who else e.what: e
        for e, who in whose.items()
    }


def caveats(diff: Diff) -> list[str]:
    doubts = (each.doubt for change in diff.changes for each in change.measures)
    return [*dict.fromkeys(filter(None, doubts)), *diff.warnings]


def _edits(diff: Diff) -> Iterator[d.Block]:
    if not (titled := titled_edits(diff)):
        yield d.Paragraph(
            "Nothing that ownbench can see. Any change is in what the system reads or calls, or "
            "is noise from run to run."
        )
    yield d.Facts([(title, _brief(edit)) for title, edit in titled.items() if is_short(edit)])
    for title, edit in titled.items():
        if not is_short(edit):
            yield d.Paragraph(d.strong(f"{title}:"))
            yield d.Listing(changed_lines(edit), "diff", "")


def is_short(edit: Edit) -> bool:
    return all(len(text or "") <= _ON_ONE_LINE and "\n" not in (text or "") for text in _both(edit))


def _both(edit: Edit) -> tuple[str | None, str | None]:
    return edit.before, edit.after


def _brief(edit: Edit) -> d.Line:
    before, after = ("(none)" if text is None else d.name(text) for text in _both(edit))
    return [before, " → ", after]


def changed_lines(edit: Edit) -> str:
    """Return the lines that differ, after - and +, with one on either side."""
    before, after = ([] if text is None else text.split("\n") for text in _both(edit))
    lines = list(difflib.unified_diff(before, after, lineterm="", n=1))[3:]
    shown = ["…" if line.startswith("@@") else f"{line[0]} {line[1:2000]}" for line in lines]
    rest = [f"… and {len(shown) - _MOST_LINES:,} more lines"] if shown[_MOST_LINES:] else []
    return "\n".join([*shown[:_MOST_LINES], *rest])


def _gaps(diff: Diff) -> d.Table:
    rows = [(change, each) for change in diff.changes for each in change.measures]
    several = len(diff.changes) > 1

    def gap(each: MetricChange) -> d.Line:
        ends = cells.interval(each.difference, each.scale, signed=True)
        return [cells.change(each.difference, each.scale), d.note(ends and f"({ends})")]

    columns: dict[str, Sequence[d.Line]] = {
        "Candidate": [_who(change) if several else "" for change, _ in rows],
        "Metric": [each.metric for _, each in rows],
        "Before": [cells.score(each.before, each.scale) for _, each in rows],
        "After": [cells.score(each.after, each.scale) for _, each in rows],
        "Change (95% interval)": [gap(each) for _, each in rows],
        "p (Holm)": [cells.p_value(each.p_adjusted) for _, each in rows],
        "Fixed": [f"{len(each.fixed):,}" for _, each in rows],
        "Broken": [f"{len(each.broken):,}" for _, each in rows],
        "Result": [d.strong(each.direction, _TONES[each.direction]) for _, each in rows],
    }
    return d.table(columns, ["Candidate", "Metric"], id="changes")


def _chart(diff: Diff) -> d.Charts:
    several = len(diff.changes) > 1
    rows = [
        (
            f"{shorten(change.candidate, 24)}: {each.metric}" if several else each.metric,
            bar_of(each.difference, _ROLES.get(each.direction, "other"), 100),
        )
        for change in diff.changes
        for each in change.measures
        if each.scale == (0, 1)
    ]
    return d.bars(rows[:40], "Change in points, with its 95% interval", id="chart", line=0)


def _items(diff: Diff, change: Change, by: MetricChange, kind: str, *, in_short: bool) -> d.Section:
    found = [own for own in change.examples if (own.metric, own.change) == (by.metric, kind)]
    total = len(by.broken if kind == "broken" else by.fixed) if found else 0
    whose = f" for {change.candidate}" if len(diff.changes) > 1 else ""
    title = f"{kind.capitalize()}{whose}: {count(total, 'item')}, by {by.metric}"
    full: list[d.Block] = [_table(diff, by, found[:_IN_VIEW])]
    if rest := found[_IN_VIEW:]:
        full.append(d.Fold(f"{len(rest):,} more", [_table(diff, by, rest)], example=True))
    short = [_table(diff, by, found[:_IN_SHORT], _SHORT_TEXT)]
    return d.Section(
        "",
        title,
        [
            d.Abridged(
                [*full, *_rest(total - len(found), "in --json and in `ownbench serve`")],
                [*short, *_rest(total - _IN_SHORT, "with -o diff.html")] if in_short else [],
            )
        ],
    )


def _rest(more: int, where: str) -> list[d.Paragraph]:
    return d.notes(f"{more:,} more {where}.") if more > 0 else []


def _table(diff: Diff, change: MetricChange, found: Sequence[Example], most: int = 0) -> d.Table:
    def text(whole: str) -> d.Span:
        return d.quote(shorten(whole, most) if most else whole)

    def request(example: Example) -> d.Line:
        about: list[d.Line] = [d.name(shorten(example.item, 60))]
        if example.references:
            about += [
                " · right answer: ",
                d.name(shorten(" | ".join(example.references), most or 400)),
            ]
        asked = "Sealed item" if example.input == HIDDEN else text(example.input)
        return [asked, d.note(about)]

    def answer(side: Side) -> d.Line:
        why: list[d.Line] = (
            [" · ", d.name(shorten(side.reason, most or 400))] if side.reason else []
        )
        said = "" if side.output == HIDDEN else text(side.output or "(no text)")
        return [said, d.note([f"scored {figures.score(side.score, change.scale)}", *why])]

    heads = [d.Column("Request"), d.Column(f"Run {diff.old}"), d.Column(f"Run {diff.new}")]
    rows = [d.Row([request(each), answer(each.before), answer(each.after)]) for each in found]
    return d.Table("", heads, rows, texts=True)


def markdown(diff: Diff) -> str:
    return as_comment(view(diff), _MARKS[verdict(diff).status])
