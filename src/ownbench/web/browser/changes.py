"""What the results browser shows of the changes between two runs."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple, Self

from ownbench.comparing import cells
from ownbench.comparing.results import Comparison
from ownbench.core import figures
from ownbench.core.keys import fingerprint
from ownbench.core.language import say
from ownbench.core.types import HIDDEN
from ownbench.features.diff import edits, view
from ownbench.features.diff.analysis import Contrast, Differ
from ownbench.features.diff.result import Change, Edit, MetricChange, Side
from ownbench.project.store.runs import StoredRun
from ownbench.web.browser.items import Json
from ownbench.web.browser.sheet import Query


class Chosen(NamedTuple):
    """The items at some `places`, which one candidate fixed or broke by one metric."""

    candidate: str
    contrast: Contrast
    show: str
    places: Sequence[int]

    def describe(self, page: slice) -> Json:
        return {
            "of": self.candidate,
            "metric": self.contrast.metric,
            "show": self.show,
            "items": list(map(self._item, self.places[page])),
        }

    def _item(self, place: int) -> Json:
        example = self.contrast.example(place)
        return {
            "item": self.contrast.position(place) + 1,
            "id": example.item,
            "request": None if example.input == HIDDEN else example.input,
            "references": example.references,
            "sides": [self._side(example.before), self._side(example.after)],
        }

    def _side(self, side: Side) -> Json:
        return {
            "score": figures.score(side.score, self.contrast.outcomes.scale),
            "output": None if side.output == HIDDEN else side.output,
            "reason": side.reason,
        }


class Changes:
    def __init__(self, differ: Differ) -> None:
        self._differ, self._contrast = differ, cache(differ.contrast)
        diff = differ.result()
        verdict = view.verdict(diff)
        self.summary: Json = {
            "benchmark": diff.name,
            "run": diff.new,
            "since": diff.old,
            "shared": diff.items,
            "status": verdict.status,
            "headline": verdict.headline,
            "reason": verdict.reason,
            "warnings": view.caveats(diff),
            "edits": [_edit(title, edit) for title, edit in view.titled_edits(diff).items()],
            "gaps": [_gap(change, each) for change in diff.changes for each in change.measures],
        }

    def chosen(self, query: Query) -> Chosen:
        """Return the items that a query asks for: by default the broken ones, if there are any."""
        candidates, metrics = list(self._differ.pairs), list(self._differ.metrics)
        candidate = query.choice("of", candidates) or candidates[0]
        contrast = self._contrast(candidate, query.choice("metric", metrics) or metrics[0])
        places = {"broken": contrast.places("broken"), "fixed": contrast.places("fixed")}
        show = query.choice("show", list(places)) or ("broken" if places["broken"] else "fixed")
        return Chosen(candidate, contrast, show, places[show])


class Settings(NamedTuple):
    """All that is known to shape a run's scores, by which the history says what was changed."""

    shared: edits.Settings
    candidates: Mapping[str, edits.Settings]
    items: int
    content: str

    @classmethod
    def of(cls, result: Comparison, run: StoredRun) -> Self:
        own = enumerate(result.outcomes.candidates)
        candidates = {c.name: edits.of_candidate(result, run, place) for place, c in own}
        items = result.outcomes.items
        content = fingerprint(sorted((i.id, i.text_fingerprint, i.references) for i in items))
        return cls(edits.of_run(result), candidates, len(items), content)

    def since(self, old: "Settings") -> list[Json]:
        found = {edit.what: edit for edit in edits.between(old.shared, self.shared)}
        for name in (name for name in self.candidates if name in old.candidates):
            for edit in edits.between(old.candidates[name], self.candidates[name]):
                found[say("{what} of {who}", what=edit.what, who=name)] = edit
        shown = [_edit(title, edit) for title, edit in found.items()]
        if old.items != self.items:
            shown.append({"what": say("items"), "values": [f"{s.items:,}" for s in (old, self)]})
        elif old.content != self.content:
            shown.append({"what": say("items"), "note": say("Some requests or references differ.")})
        return shown


def _edit(title: str, edit: Edit) -> Json:
    if edit.what == edits.CODE and edit.before and edit.after:
        return {"what": title, "note": say("It was edited. ownbench keeps no copy to show.")}
    if view.is_short(edit):
        return {"what": title, "values": [edit.before, edit.after]}
    return {"what": title, "lines": view.changed_lines(edit).split("\n")}


def _gap(change: Change, each: MetricChange) -> Json:
    gap, scale = each.difference, each.scale
    return {
        "candidate": change.candidate,
        "metric": each.metric,
        "direction": each.direction,
        "scores": [cells.score(each.before, scale), cells.score(each.after, scale)],
        "gap": cells.change(gap, scale),
        "interval": cells.interval(gap, scale, signed=True),
        "fixed": len(each.fixed),
        "broken": len(each.broken),
    }
