"""The rows of a file of verdicts, turned into one row for each answer."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ownbench.core.families import families
from ownbench.core.outcomes import STATUS_CODE, Answer, Outcomes
from ownbench.core.text import name_key
from ownbench.core.types import Candidate, Item, Message, Status
from ownbench.core.verdicts import Floats, Opinions, Verdicts, mean_of
from ownbench.files import roles
from ownbench.files.design import read_clusters, read_slices, read_weights
from ownbench.files.table import Role, Table
from ownbench.files.values import Kind, NumberReader, readable_share
from ownbench.files.verdict_columns import HUMAN, JUDGE, REASON
from ownbench.files.verdict_values import Meaning

ITEM = Role("item", "--item", roles.ITEM.tiers[:-1])
_LENGTHS = Kind("a length", {})


class Builder:
    """Turns the file's rows into one row for each answer, with a column for each judge."""

    def __init__(
        self,
        table: Table,
        found: Mapping[str, str],
        texts: Mapping[str, list[str]],
        sense: Meaning,
        by: Sequence[str],
    ) -> None:
        self._table, self._found, self._texts, self._sense, self._by = (
            table,
            found,
            texts,
            sense,
            by,
        )
        self._ids = self._filled("item") or list(map(str, table.rows))
        self._names = self._filled("candidate") or ["all"] * len(table.rows)
        parts = filter(None, map(self._filled, ("judge_name", "judge_prompt")))
        self._who = [" / ".join(each) for each in zip(*parts, strict=True)] or [""] * len(
            table.rows
        )
        if len(set(self._who)) > 1:
            table.require(found, ITEM, "the item that each verdict is on")
        self._raters = table.labels(found["rater"]) if "rater" in found else [""] * len(table.rows)
        seen, keys = Counter[tuple[str, ...]](), []
        for key in zip(self._ids, self._names, self._who, self._raters, strict=True):
            keys.append((*key[:2], seen[key]))
            seen[key] += 1
        if again := sum(seen.values()) - len(seen):
            table.reading.note(
                f"{again:,} rows repeat an item and are taken as one cluster with it."
            )
        absent = ((i, c, 0) for i in dict.fromkeys(self._ids) for c in dict.fromkeys(self._names))
        self._keys = {key: row for row, key in enumerate(dict.fromkeys([*keys, *absent]))}
        self._row = np.array([self._keys[key] for key in keys], dtype=np.intp)

    def verdicts(self, judges: Sequence[str], humans: Sequence[str]) -> Verdicts:
        size, names = len(self._keys), list(dict.fromkeys(self._names))
        opinions = dict(self._opinions(judges))
        who = np.array(self._raters)
        raters = {
            f"{name} {rater}".strip(): self._spread(values, name, who == rater)
            for name in humans
            for values in [self._values(name)]
            for rater in dict.fromkeys(self._raters)
        }
        asked = np.isin(np.arange(size), self._row)
        scores = next(iter(opinions.values())).scores
        lengths, rival = (self._lengths(role) for role in ("length", "rival_length"))
        if lengths is None and "output" in self._found:
            written = [float(len(text)) for text in self._table.texts(self._found["output"])]
            lengths = self._spread(np.array(written))
        pairwise = self._sense.kind == "pairwise"
        return Verdicts(
            outcomes=self._outcomes(names, scores),
            kind=self._sense.kind,
            judges=opinions,
            raters=raters,
            asked=asked,
            human=mean_of(list(raters.values()), size),
            labels=self._sense.labels,
            lengths=None if pairwise and rival is None else lengths,
            rival_lengths=rival if pairwise else None,
            families=[frozenset(families(name)) for name in names],
        )

    def _filled(self, role: str) -> list[str]:
        column = self._found.get(role)
        return (
            self._table.filled(column, self._table.labels(column), "Fill it in.") if column else []
        )

    def _values(self, column: str) -> Floats:
        read = {t: self._sense.read(t) if t else np.nan for t in set(self._texts[column])}
        return np.array([read[text] for text in self._texts[column]])

    def _spread(
        self, values: Floats, check: str = "", rows: NDArray[np.bool_] | None = None
    ) -> Floats:
        """`check` names a column that must say the same for every judge of an answer."""
        kept = ~np.isnan(values) & (True if rows is None else rows)
        result = np.full(len(self._keys), np.nan)
        result[self._row[kept]] = values[kept]
        for row in np.flatnonzero(kept & (result[self._row] != values))[: bool(check)].tolist():
            cause = "another row gives this answer another human grade."
            fix = "Give each person a column of their own."
            raise self._table.reading.error(cause, fix, self._table.rows[row], check)
        return result

    def _lengths(self, role: str) -> Floats | None:
        if (column := self._found.get(role)) is None:
            return None
        return self._spread(NumberReader(self._table, [column]).read(column, _LENGTHS))

    def _opinions(self, judges: Sequence[str]) -> Iterator[tuple[str, Opinions]]:
        who, swapped = np.array(self._who), self._found.get("swapped")
        second = self._values(swapped) if swapped else None
        for column in judges:
            first, reasons = self._values(column), self._reasons(column, len(judges))
            for name in dict.fromkeys(self._who):
                rows = who == name
                scores, orders = self._spread(first, rows=rows), None
                if second is not None:
                    orders = scores, self._spread(second, rows=rows)
                    flipped = np.sign(scores - 0.5) != np.sign(orders[1] - 0.5)
                    both = (scores + orders[1]) / 2
                    scores = np.where(flipped & ~np.isnan(both), 0.5, both)
                title = " / ".join(filter(None, [name, column * (len(judges) > 1 or not name)]))
                own = reasons and self._per_answer(reasons, rows)
                asked = np.isin(np.arange(len(self._keys)), self._row[rows])
                yield (
                    title,
                    Opinions(scores, own or None, orders, frozenset(families(title)), asked),
                )

    def _reasons(self, judge: str, judges: int) -> list[str]:
        stem = JUDGE.sub("", name_key(judge)) or name_key(judge)
        free = [name for name in self._table.free() if REASON.search(name_key(name))]
        free = [name for name in free if not HUMAN.search(name_key(name))]
        own = [name for name in free if name_key(name).startswith(stem)] or free * (judges == 1)
        return self._table.texts(own[0]) if own else []

    def _per_answer(self, texts: Sequence[str], rows: NDArray[np.bool_] | None = None) -> list[str]:
        result = [""] * len(self._keys)
        for source in range(len(texts)) if rows is None else np.flatnonzero(rows).tolist():
            result[self._row[source]] = texts[source]
        return result

    def _outcomes(self, names: Sequence[str], scores: Floats) -> Outcomes:
        items = self._items()
        place = {item.id: position for position, item in enumerate(items)}
        code = {name: index for index, name in enumerate(names)}
        item, candidate, repeat = np.array([(place[i], code[c], r) for i, c, r in self._keys]).T
        status = np.where(np.isnan(scores), STATUS_CODE[Status.MISSING], STATUS_CODE[Status.SCORED])
        unknown, output = np.full(len(scores), np.nan), self._found.get("output")
        answers = output and [
            Answer(t, None, None) for t in self._per_answer(self._table.texts(output))
        ]
        candidates = [Candidate(name) for name in names]
        columns = (item, candidate, repeat, status, scores, unknown, unknown)
        return Outcomes(items, candidates, *columns, answers or None, self._sense.scale)

    def _items(self) -> list[Item]:
        table, found, first = self._table, self._found, dict[str, int]()
        at = [first.setdefault(id_, row) for row, id_ in enumerate(self._ids)]
        weight = found.get("weight")
        weights = read_weights(table, weight, NumberReader(table, [weight] if weight else []))
        clusters = read_clusters(table, found.get("cluster"))
        spare = [name for name in table.free() if not REASON.search(name_key(name))]
        # A column of counts, such as of words, is no slice.
        usual = set(map(name_key, roles.SLICE_NAMES))
        spare = [
            n for n in spare if name_key(n) in usual or readable_share(table, n, _LENGTHS) != 1
        ]
        slices = {}
        for name, labels in read_slices(table, self._by, spare, len(first)).items():
            if all(labels[row] == labels[own] for row, own in enumerate(at)):
                slices[name] = labels
            elif self._by:
                fix = "Pick its rows with --where, or leave the rows unnamed with --item none."
                raise table.reading.error(f"one item has several values of '{name}'.", fix)
        inputs = table.texts(found["input"]) if "input" in found else None
        return [
            Item(
                id_,
                (Message("user", inputs[row]),) if inputs else (),
                slices={name: labels[row] for name, labels in slices.items()},
                cluster=clusters[row],
                frequency=weights[row],
            )
            for id_, row in first.items()
        ]
