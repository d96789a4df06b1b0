"""What the results browser shows of a run, its items and their disputes."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ownbench.comparing import cells
from ownbench.comparing.requirements import limit_in_signs
from ownbench.comparing.results import Comparison, Figure, Score
from ownbench.comparing.view import expenses
from ownbench.core import figures
from ownbench.core.errors import topic_of
from ownbench.core.figures import iso
from ownbench.core.keys import fingerprint
from ownbench.core.language import Phrase
from ownbench.core.messages import Message, as_shown
from ownbench.core.text import normalise, shorten, tidy
from ownbench.core.types import Item, Status, transcript
from ownbench.features.labels.disputes import on_record
from ownbench.features.report.background import background_of
from ownbench.features.report.page import caveats
from ownbench.features.report.slice_names import slice_name, slice_value
from ownbench.project.own.labelling import Labelling
from ownbench.project.sealing.redaction import redact_text
from ownbench.project.sealing.sealed import Sealed
from ownbench.project.store import benchmarks, labels, runs, sets
from ownbench.project.store.database import Database
from ownbench.project.store.runs import StoredRun
from ownbench.web.browser.sheet import SHOWN_STATUSES, Query, Sheet, searchable
from ownbench.web.conversation import passages_column, passages_of

Json = dict[str, Any]

_LONGEST = 20_000
_MOST_VALUES = 300
_MOST_PASSAGES = 100


def protocol_of(db: Database, run: StoredRun) -> str:
    protocol, stopping = benchmarks.protocol_of(db, run.benchmark), run.record.stopping
    return (fingerprint([protocol, stopping]) if stopping else protocol)[:12]


def are_comparable(db: Database, first: StoredRun, second: StoredRun) -> bool:
    """Whether two runs have one protocol, or one only drew more of the same log."""
    draw = runs.draw_of(db, first.id)
    if draw and draw == runs.draw_of(db, second.id):
        return first.record.stopping == second.record.stopping
    return protocol_of(db, first) == protocol_of(db, second)


def entry(db: Database, name: str, run: StoredRun) -> Json:
    """Describe a run by what is known without reading its outcomes."""
    return {
        "run": run.id,
        "benchmark": name,
        "started": iso(run.started),
        "finished": run.finished is not None,
        "kind": run.record.kind,
        "tool": run.record.tool,
        "half": run.record.half,
        "version": run.record.version,
        "protocol": protocol_of(db, run),
        "candidates": [candidate.name for candidate in run.candidates],
    }


def verdict(result: Comparison) -> Json:
    decision, outcomes = result.decision, result.outcomes
    assert result.run is not None
    own = [cells.own_facts(result.benchmark)] if result.benchmark else []
    if result.benchmark and result.benchmark.half != "unsealed":
        own.insert(0, result.benchmark.standing)
    layout = [text for text in result.warnings if topic_of(text) == "layout"]
    judged = [result.judge.summary] if result.judge else []
    return {
        "status": decision.status,
        "choice": decision.choice,
        "tied_with": decision.tied_with,
        "reason": decision.reason,
        "items": len(outcomes.items),
        "repeats": result.run.repeats,
        "scorer": result.run.scorer["name"],
        "judge": result.grader_label,
        "grader": str(result.grader.role),
        "protocol": result.run.protocol[:12],
        "metric": result.metric if result.has_several_metrics else None,
        "measures": [_measure(figure, result) for figure in result.measures],
        "scores": [_score(row, result) for row in result.scores],
        "expenses": [each.title for each in expenses(result)],
        "warnings": caveats_of(result),
        "notes": [
            *own,
            *judged,
            *filter(None, [cells.stopping(result)]),
            *result.differences,
            *layout,
        ],
        "members": [{"run": each.id, "benchmark": each.benchmark} for each in result.members],
    }


def caveats_of(result: Comparison) -> list[str]:
    """Return the decision page's caveats. As a phrase, an untranslated one is isolated too."""
    return list(map(Phrase, caveats(result, background_of(result))))


def _measure(figure: Figure, result: Comparison) -> Json:
    def cell(name: str) -> Json:
        score = figure.scores[name]
        ends = [
            figures.number(end, figure.scale) for end in (score.low, score.high) if end is not None
        ]
        return {
            "score": None if score.value is None else cells.score(score, figure.scale),
            "interval": ends if len(ends) == 2 else None,
            "meets": figure.meets.get(name),
        }

    measure, limit = result.outcomes.measures.get(figure.name), figure.limit
    return {
        "name": figure.name,
        "label": figure.label,
        "limit": limit and limit_in_signs(limit, figure.scale),
        "falling": figure.falling,
        "grader": figure.grader_label if measure and measure.main else None,
        "scores": [cell(row.candidate) for row in result.scores],
    }


def confusion(sheet: Sheet, query: Query) -> Json | None:
    """Describe a confusion matrix. Each cell has the `key` by which an address names its items."""
    if (found := sheet.matrix(query)) is None:
        return None
    name, matrix = found

    def cell(own: int, said: int) -> Json:
        n, share = matrix.counts[own, said], matrix.share(own, said)
        return {"key": f"{own}_{said}", "n": n, "share": share, "right": own == said}

    return {
        "candidate": name,
        "classes": matrix.classes,
        "rows": [
            {"name": matrix.name(own), "cells": [cell(own, said) for said in matrix.columns]}
            for own in matrix.shown
        ],
    }


def _score(row: Score, result: Comparison) -> Json:
    """Describe a score. `span` is the interval's ends and the value, as shares of the scale."""
    scale = low, high = result.outcomes.scale
    ends = [x for x in (row.score.low, row.score.value, row.score.high) if x is not None]
    bounded = len(ends) == 3
    return {
        "candidate": row.candidate,
        "score": None if row.score.value is None else cells.score(row.score, scale),
        "interval": [figures.number(end, scale) for end in ends[::2]] if bounded else None,
        "span": [min(max((x - low) / (high - low), 0), 1) for x in ends] if bounded else None,
        "n": row.score.n,
        "rank": cells.rank(row),
        "statuses": row.statuses,
        "expenses": [
            [cells.measure(own, each.words), cells.measure_range(own, each.words)]
            for each in expenses(result)
            for own in [each.of(row)]
        ],
        "extremes": [figures.number(end, scale) for end in (row.worst_case, row.best_case)]
        if row.unmeasured and row.score.value is not None
        else None,
        "ineligible": result.decision.ineligible.get(row.candidate, ()),
    }


def excerpt(text: str) -> str:
    """Shorten a long text in its middle, since an answer's conclusion stands at the end."""
    if (cut := len(text) - _LONGEST) <= 0:
        return text
    return f"{text[: _LONGEST // 2]}\n[… {cut:,} characters …]\n{text[-_LONGEST // 2 :]}"


def facets(sheet: Sheet) -> Json:
    """What can be filtered by. A slice with very many values offers its commonest."""
    return {
        "slices": [_facet(by, counts) for by, counts in sheet.slices.items()],
        "statuses": [status for status in SHOWN_STATUSES if status in sheet.statuses],
        "sealed": int(sheet.sealed.sum()),
        "metrics": sheet.metrics,
    }


def _facet(by: str, counts: Counter[str]) -> Json:
    values = sorted(value for value, _ in counts.most_common(_MOST_VALUES))
    labels = [slice_value(by, value) for value in values]
    return {"by": by, "name": slice_name(by), "values": values, "labels": labels}


def line(sheet: Sheet, position: int, candidates: Sequence[int], terms: Sequence[str]) -> Json:
    item, rows = sheet.items[position], _by_candidate(sheet, position)
    request = "" if item.half == "sealed" else item.input or transcript(item.messages)
    elsewhere = [term for term in terms if term not in searchable(request)]

    def says_it(row: int) -> bool:
        answer = sheet.answer(row)
        return answer is not None and any(map(searchable(answer.output).__contains__, elsewhere))

    return {
        **_about(item, position),
        "request": shorten(request, 220),
        "reference": shorten(" | ".join(item.references), 80),
        "marks": [_mark(sheet, c, position, rows[c]) for c in candidates],
        "found_in": [
            sheet.names[c] for c in candidates if elsewhere and any(map(says_it, rows[c]))
        ],
    }


def detail(
    sheet: Sheet,
    position: int,
    candidates: Sequence[int],
    values: Mapping[tuple[int, int], Mapping[str, Any]],
    sealed: Sealed,
) -> Json:
    """Describe an item and its answers. `values` are its judgments', by candidate and repeat."""
    item, rows = sheet.items[position], _by_candidate(sheet, position)
    return {
        **_about(item, position),
        **({} if item.half == "sealed" else _texts(item)),
        "judge": sheet.judge,
        "metric": sheet.outcomes.metric if len(sheet.result.scorers) > 1 else None,
        "candidates": [
            {
                "candidate": sheet.names[c],
                **_mark(sheet, c, position, rows[c]),
                "tries": [_try(sheet, row, values, sealed) for row in rows[c]],
            }
            for c in candidates
        ],
    }


def _about(item: Item, position: int) -> Json:
    return {
        "item": position + 1,
        "id": shorten(item.id, 200),
        "sealed": item.half == "sealed",
        "slices": [(slice_name(by), slice_value(by, value)) for by, value in item.slices.items()],
    }


def _turn(message: Message) -> Json:
    return as_shown(message._replace(content=excerpt(message.content)))


def _texts(item: Item) -> Json:
    def written(value: Any) -> str:
        return (
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        )

    turns = [*item.messages, *(Message("follow_up", text) for text in item.follow_ups)]
    fields = {name: v for name, v in item.fields.items() if name not in item.slices}
    fields.pop(passages_column(item) or "", None)
    return {
        "messages": list(map(_turn, turns)),
        "passages": [[own.id, excerpt(own.text)] for own in passages_of(item)],
        "choices": [[excerpt(choice), choice in item.references] for choice in item.choices],
        "references": list(map(excerpt, item.references)),
        "rubric": item.rubric and excerpt(item.rubric),
        "fields": [[k, excerpt(written(v))] for k, v in fields.items() if v not in (None, "")],
    }


def _by_candidate(sheet: Sheet, position: int) -> list[list[int]]:
    rows: list[list[int]] = [[] for _ in sheet.names]
    for row in sheet.rows(position):
        rows[sheet.outcomes.candidate[row]].append(row)
    return rows


def _grade(sheet: Sheet, score: float) -> Json:
    scale = sheet.outcomes.scale
    if math.isnan(score):
        return {"mark": "unmeasured", "score": None}
    worth = sheet.turned(score)
    mark = "right" if worth >= scale[1] - 1e-9 else "wrong" if worth <= scale[0] + 1e-9 else "part"
    return {"mark": mark, "score": figures.score(score, scale)}


def _mark(sheet: Sheet, candidate: int, position: int, rows: Sequence[int]) -> Json:
    """Grade a candidate over all repeats. One that a race had stopped has no rows or status."""
    statuses = [str(sheet.statuses[row]) for row in rows]
    status = min(statuses, key=lambda own: own == Status.SCORED, default=None)
    score = sheet.turned(float(sheet.scores[candidate, position]))
    applies = sheet.outcomes.parts is None or bool(sheet.outcomes.parts[position])
    return {**_grade(sheet, score), "status": status} | ({} if applies else {"applies": False})


def _try(
    sheet: Sheet, row: int, values: Mapping[tuple[int, int], Mapping[str, Any]], sealed: Sealed
) -> Json:
    outcomes, answer = sheet.outcomes, sheet.answer(row)
    repeat, latency = int(outcomes.repeat[row]), float(outcomes.latency[row])
    shown = {
        **_grade(sheet, float(outcomes.score[row])),
        "repeat": repeat + 1,
        "status": str(sheet.statuses[row]),
        "hidden": answer is None,
        "others": list(_other_grades(sheet, row)),
    }
    if answer is None:
        return shown
    jurors = values.get((int(outcomes.candidate[row]), repeat), {}).get("jurors")
    return shown | {
        "output": excerpt(answer.output),
        "extracted": answer.extracted and excerpt(answer.extracted),
        "reason": answer.reason and excerpt(answer.reason),
        "retrieved": [
            [own.id, excerpt(own.text)] for own in (answer.retrieved or ())[:_MOST_PASSAGES]
        ],
        "steps": list(map(_turn, answer.trajectory or ())),
        "latency": None if math.isnan(latency) else figures.seconds(latency),
        "jurors": list(_jurors(jurors, sealed)) if sheet.judge and len(jurors or ()) > 1 else [],
    }


def _other_grades(sheet: Sheet, row: int) -> Iterator[Json]:
    """Yield what the other scorers made of an answer, and each metric that has a limit."""
    result, measures = sheet.result, sheet.outcomes.measures
    limited = {figure.name for figure in result.measures if figure.limit}
    own = measures.get(sheet.outcomes.metric)
    for name in (name for name in sheet.metrics if name in limited or name in result.scorers):
        other = sheet.by(name)
        if other is sheet or (own and own.counts and own.scorer == name):
            continue
        if other.outcomes.parts is None or other.outcomes.parts[other.outcomes.item[row]]:
            answer = other.answer(row)
            reason = answer and answer.reason and excerpt(answer.reason)
            yield _grade(other, float(other.outcomes.score[row])) | {
                "metric": name,
                "reason": reason,
            }


def _jurors(opinions: Any, sealed: Sealed) -> Iterator[Json]:
    for name, opinion in opinions.items():
        said = "; ".join(", ".join(verdict.values()) for verdict in opinion["verdicts"])
        reason = excerpt(redact_text(opinion["reason"], sealed))
        yield {"judge": name, "said": said, "reason": reason}


class Disputes:
    """A run's disputes by position. A sealed item's has no texts, which may hold its answer."""

    def __init__(
        self, db: Database, name: str, run: StoredRun, sheet: Sheet, sealed: Sealed
    ) -> None:
        self._db, self._name, self._run, self._sheet, self._sealed = db, name, run, sheet, sealed
        self._stamp: object = None
        self._found: dict[int, Json] = {}

    def now(self) -> dict[int, Json]:
        own = self._run.record.kind == "own"
        stamp = self._db.execute("PRAGMA data_version").fetchone()
        if stamp != self._stamp:
            self._found, self._stamp = {}, stamp
            for id_, found, texts in self._queued() if own else self._recorded():
                if (position := self._sheet.positions.get(id_)) is not None:
                    shown = {} if self._sheet.sealed[position] else texts
                    self._found[position] = found | {k: self._safe(t) for k, t in shown.items()}
        return self._found

    def has_arrived(self, position: int, revision: int, reason: str) -> bool:
        """Tell whether this reason was filed after the page showed this revision of the dispute.

        A late copy of that request must not reopen a dispute that has been ruled on since.
        """
        if not self._run.record.set or not (latest := sets.load(self._db, self._name)):
            return False
        filed = ("dispute", self._sheet.ids[position], tidy(reason))
        clicks = labels.standing(self._db, latest)
        return any((k.action, k.item, k.note) == filed and k.id > revision for k in clicks)

    def _safe(self, text: str) -> str:
        return excerpt(redact_text(text, self._sealed))

    def _queued(self) -> Iterator[tuple[str, Json, dict[str, str]]]:
        latest = sets.load(self._db, self._name)
        assert latest is not None
        labelling = Labelling(latest, labels.standing(self._db, latest))
        for member in latest.members:
            id_, sheet = member.item.id, labelling.sheets[member.item.id]
            if sheet.dispute is None or id_ not in self._sheet.positions:
                continue
            found: Json = {"state": "waiting", "who": sheet.dispute.rater}
            found["revision"] = sheet.dispute.id
            shown = sheet.open_disputes or [sheet.dispute]
            texts = {"reason": "\n".join(each.note for each in reversed(shown))}
            if sheet.ruling and not sheet.contested:
                ruled = labelling.references(member, trust_single=False)
                used = self._sheet.keys[self._sheet.positions[id_]]
                found |= {
                    "state": "settled" if _same(ruled, used) else "outdated",
                    "adjudicator": sheet.ruling.rater,
                    "to_seal": bool(latest.sealed) and ruled != member.item.references,
                }
                texts |= {"ruling": sheet.ruling.value, "note": sheet.ruling.note}
            yield id_, found, texts

    def _recorded(self) -> Iterator[tuple[str, Json, dict[str, str]]]:
        for id_, own in on_record(self._db, self._name, self._run).items():
            state = "corrected" if own.corrected else "upheld" if own.upheld else "recorded"
            yield id_, {"state": state, "who": own.who}, {"reason": own.reason}


def _same(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    return set(map(normalise, a)) == set(map(normalise, b))
