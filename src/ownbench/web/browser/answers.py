"""The results browser behind `ownbench serve`: one method for each request of its page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ownbench.core.errors import InputError
from ownbench.core.language import say
from ownbench.features.diff.api import before, differ
from ownbench.features.labels.disputes import dispute, settle
from ownbench.project.folder import Project
from ownbench.project.sealing.redaction import redact
from ownbench.project.store import benchmarks, grades, runs, seals
from ownbench.project.store.database import Database
from ownbench.project.store.runs import StoredRun
from ownbench.project.store.tried import stamp
from ownbench.render.rich_text import rich
from ownbench.running.compare import compare
from ownbench.web.browser import items
from ownbench.web.browser.changes import Changes, Settings
from ownbench.web.browser.items import Disputes, Json
from ownbench.web.browser.sheet import Query, Rows, Selection, Sheet

RUNS_A_PAGE, ITEMS_A_PAGE, CHANGES_A_PAGE = 20, 50, 20
_RUNS_IN_MEMORY = 2
_ANSWERS_A_STEP = 50
# The keys of an item under which a text may be Markdown.
_PROSE = ("content", "output", "rubric", "references")


@dataclass(frozen=True)
class _Opened:
    sheet: Sheet
    disputes: Disputes
    rows: Rows

    def sheet_for(self, query: Query) -> Sheet:
        return self.sheet.by(query.text("metric") or self.sheet.result.metric)


class Browser:
    """Answers the page's requests on one thread, caching what it reads until the seals change."""

    def __init__(self, db: Database, root: Path) -> None:
        self._db, self._root = db, root
        self._sealed = seals.load(db)
        self._opened: dict[int, _Opened] = {}
        self._in_view = 0
        self._verdicts: dict[int, tuple[object, Json]] = {}
        self._caveats: dict[int, object] = {}
        self._settings: dict[int, Settings] = {}
        self._changes: tuple[object, Changes] | None = None

    def answer(self, request: str, pairs: Sequence[Sequence[str]] = ()) -> Json:
        methods: Mapping[str, Callable[[Query], Json]] = {
            "history": self._history,
            "run": self._run,
            "items": self._items,
            "item": self._item,
            "diff": self._diff,
            "media": self._media,
            "dispute": self._dispute,
            "settle": self._settle,
        }
        self._follow_seals()
        while True:
            found = methods[request](Query(pairs))
            # Reading a large run takes seconds, in which its items may have been sealed.
            if not self._follow_seals():
                safe = redact(found, self._sealed)
                return _with_markdown(safe) if request == "item" else safe

    def prepare(self) -> bool:
        """Spend a few idle milliseconds on indexing the run in view. False once that is done."""
        if (opened := self._opened.get(self._in_view)) is None:
            return False
        outcomes = opened.sheet.outcomes
        return opened.sheet.index(1 + _ANSWERS_A_STEP * len(outcomes.items) // len(outcomes.item))

    def _follow_seals(self) -> bool:
        sealed = seals.load(self._db)
        if changed := sealed.members.keys() != self._sealed.members.keys():
            self._sealed = sealed
            self._opened.clear()
            self._verdicts.clear()
            self._settings.clear()
            self._changes = None
        return changed

    def _history(self, query: Query) -> Json:
        """List a page of runs. A verdict that has not been worked out yet is left for `run`."""
        every = runs.names_by_id(self._db)
        ids = [id_ for id_, name in every.items() if query.text("benchmark") in ("", name)]
        paging, shown = _paged(len(ids), query, RUNS_A_PAGE)
        home, listed = Project.find(self._root), []
        for id_ in ids[shown]:
            name, run = self._find(id_, every)
            earlier = (other for other in ids if other < id_ and every[other] == name)
            last = next((self._find(other, every)[1] for other in earlier), None)
            entry = items.entry(self._db, name, run)
            if last and not items.are_comparable(self._db, last, run):
                entry["unlike"] = last.id
            if last and last.finished and run.finished:
                old, new = self._settings.get(last.id), self._settings.get(id_)
                entry |= {"before": last.id, "edits": new.since(old) if old and new else None}
            basis, verdict = self._verdicts.get(id_, (None, None))
            fresh = basis == self._basis(run, home) and self._caveats[id_] == stamp(self._db, name)
            listed.append(entry | {"verdict": verdict if fresh else None})
        return paging | {"runs": listed, "benchmarks": sorted(set(every.values()))}

    def _run(self, query: Query) -> Json:
        name, run = self._find(query.number("run"))
        basis = self._basis(run, Project.find(self._root))
        if self._verdicts.get(run.id, (None,))[0] != basis:
            self._read(name, run)
        elif self._caveats[run.id] != (now := stamp(self._db, name)):
            opened = self._opened.get(run.id)
            result = opened.sheet.result if opened else compare(run=run.id, project=self._root)
            self._verdicts[run.id][1]["warnings"] = items.caveats_of(result)
            self._caveats[run.id] = now
        # Neither a race nor a review has a score for each item.
        has_scores = not (run.record.stopping or self._verdicts[run.id][1]["scorer"] == "review")
        earlier = before(self._db, name, run) if has_scores else None
        return items.entry(self._db, name, run) | {
            "verdict": self._verdicts[run.id][1],
            "since": earlier and earlier.id,
        }

    def _diff(self, query: Query) -> Json:
        (name, new), (_, old) = self._find(query.number("run")), self._find(query.number("since"))
        home = Project.find(self._root)
        basis = old.id, new.id, self._basis(new, home)
        if self._changes is None or self._changes[0] != basis:
            self._changes = basis, Changes(differ(self._db, home, old, new))
        changes = self._changes[1]
        chosen = changes.chosen(query)
        paging, shown = _paged(len(chosen.places), query, CHANGES_A_PAGE)
        earlier = [id_ for id_, own in runs.names_by_id(self._db).items() if own == name]
        return changes.summary | paging | chosen.describe(shown) | {"runs": earlier}

    def _items(self, query: Query) -> Json:
        opened = self._open(*self._find(query.number("run")))
        sheet, disputes = opened.sheet_for(query), opened.disputes.now()
        chosen = Selection(sheet, query, disputes)
        paging, shown = _paged(len(chosen.positions), query, ITEMS_A_PAGE)
        return paging | {
            "counts": chosen.counts,
            "candidates": [sheet.names[candidate] for candidate in chosen.candidates],
            "judge": sheet.judge,
            "confusion": items.confusion(sheet, query),
            "items": [
                items.line(sheet, position, chosen.candidates, chosen.terms)
                | {"dispute": disputes.get(position, {}).get("state")}
                for position in chosen.positions[shown].tolist()
            ],
        }

    def _item(self, query: Query) -> Json:
        name, run = self._find(query.number("run"))
        opened = self._open(name, run)
        sheet, disputes = opened.sheet_for(query), opened.disputes.now()
        position, chosen = _position(sheet, query), Selection(sheet, query, disputes)
        by_a_panel = len(run.judges) > 1 and sheet.outcomes.metric == sheet.result.scorers[0]
        values = runs.values_at(self._db, run.id, position) if by_a_panel else {}
        recorded = disputes.get(position, {}).get("state") in ("recorded", "upheld")
        to_correct = recorded and not sheet.sealed[position]
        return items.detail(sheet, position, chosen.candidates, values, self._sealed) | {
            "run": items.entry(self._db, name, run),
            "dispute": disputes.get(position),
            "place": opened.rows.place(sheet.items[position]) if to_correct else None,
            "among": _neighbours(chosen, position),
        }

    def _media(self, query: Query) -> Json:
        if self._sealed.has_file(query.text("file")):
            raise InputError(say("this file is sealed."))
        return {}

    def _dispute(self, query: Query) -> Json:
        name, run = self._find(query.number("run"))
        opened, reason = self._open(name, run), query.text("reason")
        position = _position(opened.sheet, query)
        if opened.disputes.has_arrived(position, query.number("revision", 0), reason):
            return {"queued": True}
        done = dispute(name, [opened.sheet.ids[position]], reason, project=self._root, run=run.id)
        return {"queued": done.queued}

    def _settle(self, query: Query) -> Json:
        name, run = self._find(query.number("run"))
        sheet, uphold = self._open(name, run).sheet, query.text("uphold") == "True"
        id_ = sheet.ids[_position(sheet, query)]
        settle(name, id_, uphold=uphold, run=run.id, project=self._root)
        return {}

    def _find(self, id_: int, names: Mapping[int, str] | None = None) -> tuple[str, StoredRun]:
        name = (names or runs.names_by_id(self._db, id_)).get(id_)
        if name is None or (run := runs.latest(self._db, id_=id_)) is None:
            raise InputError(
                say("there is no run {id}.", id=id_), say("Pick one from the history.")
            )
        return name, run

    def _basis(self, run: StoredRun, home: Project) -> object:
        """What a verdict rests on besides the run: the rules, people's grades, the other half."""
        graded = grades.stamp(self._db)
        return home.config, graded, runs.count_finished(self._db) if run.record.set else None

    def _open(self, name: str, run: StoredRun) -> _Opened:
        if run.record.kind == "suite":
            raise InputError(
                say("a suite has no items of its own."), say("Open one of its benchmarks.")
            )
        if run.id not in self._opened:
            self._read(name, run)
        self._opened[run.id], self._in_view = self._opened.pop(run.id), run.id
        return self._opened[run.id]

    def _read(self, name: str, run: StoredRun) -> None:
        self._opened.pop(run.id, None)
        while len(self._opened) >= _RUNS_IN_MEMORY:
            del self._opened[next(iter(self._opened))]
        basis = self._basis(run, Project.find(self._root))
        self._caveats[run.id] = stamp(self._db, name)
        result = compare(run=run.id, project=self._root)
        verdict, self._settings[run.id] = items.verdict(result), Settings.of(result, run)
        if not result.members:
            db = self._db
            sheet = Sheet(result, lambda: benchmarks.load(db, run.benchmark).items)
            disputes = Disputes(self._db, name, run, sheet, self._sealed)
            self._opened[run.id] = _Opened(sheet, disputes, Rows(self._root, run))
            verdict |= items.facets(sheet)
        self._verdicts[run.id] = basis, verdict


def _with_markdown(value: Any, key: str = "") -> Any:
    """Read the Markdown in an item that has been redacted."""
    if isinstance(value, dict):
        return {name: _with_markdown(inner, name) for name, inner in value.items()}
    if isinstance(value, list) and key in ("passages", "retrieved"):
        return [(id_, rich(text)) for id_, text in value]
    if isinstance(value, list):
        return [_with_markdown(inner, key) for inner in value]
    return rich(value) if isinstance(value, str) and key in _PROSE else value


def _paged(total: int, query: Query, size: int) -> tuple[dict[str, Any], slice]:
    pages = max(1, -(-total // size))
    page = min(query.number("page", 1), pages)
    return {"total": total, "page": page, "pages": pages}, slice((page - 1) * size, page * size)


def _position(sheet: Sheet, query: Query) -> int:
    """The position of the item that an address names by its number: an id may be sealed text."""
    if (number := query.number("item")) > len(sheet.items):
        raise InputError(
            say("the run has no item {number}.", number=number), say("Pick one from its list.")
        )
    return number - 1


def _neighbours(chosen: Selection, position: int) -> Json | None:
    """An item's place among those that pass the filters, and its neighbours. None if it fails."""
    if not len(found := np.flatnonzero(chosen.positions == position)):
        return None
    place, total = int(found[0]), len(chosen.positions)
    return {
        "place": place + 1,
        "total": total,
        "page": place // ITEMS_A_PAGE + 1,
        "previous": int(chosen.positions[place - 1]) + 1 if place else None,
        "next": int(chosen.positions[place + 1]) + 1 if place + 1 < total else None,
    }
