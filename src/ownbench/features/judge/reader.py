"""A table of a judge's verdicts, with people's where there are any."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench.core.errors import InputError
from ownbench.core.families import families
from ownbench.core.outcomes import STATUS_CODE, Answer, Outcomes
from ownbench.core.text import count, fold, listing, name_key, shorten
from ownbench.core.types import Candidate, Item, Message, Status
from ownbench.core.verdicts import Floats, Opinions, Verdicts, mean_of
from ownbench.features.judge.values import BLANK, NONE, Meaning, is_verdict, meaning
from ownbench.features.labels.ratings import CRITERIA
from ownbench.tables import roles
from ownbench.tables.design import differing_row, read_clusters, read_item_slices, read_weights
from ownbench.tables.reader import read_table
from ownbench.tables.records import ReadOptions
from ownbench.tables.table import Role, Table, column_role, matching, vocabulary
from ownbench.tables.values import TOTALS, Kind, NumberReader, drop_summary_rows, readable_share
from ownbench.tables.words import NO, YES

HUMAN = re.compile(r"human(?!eval)|annotator|rater|expert|البشر|بشري")
JUDGE = re.compile(
    r"judge|verdict|^llm|^autograde|^winner(?:originalorder)?$|^pmodelwins$|^preference$|الحكم"
)
REASON = re.compile(r"reason|explanation|rationale|critique|comment|feedback|justif|note|السبب")
_GRADE = "(?:label|score|grade|rating|verdict|judge?ment|mean|majority|preference)"
_PLAINLY_HUMAN = re.compile(
    rf"human{_GRADE}?\d*|(?:human|rater|annotator|expert)(?:\d+|[a-c]|{_GRADE}\d*|\d+{_GRADE})"
)
_TRUTH = re.compile(r"gold|goldlabel|truth|groundtruth")
_RATER_NAME = re.compile(r"(?:human)?(?:rater|annotator|expert|reviewer)(?:id|name)?")
_COMBINED = re.compile("human(?:mean|majority)")
_ANSWER = re.compile("(?:llm|model)?(?:answer|output|response|prediction)")
_NO_GRADE = re.compile(
    r"(?:(?<![a-z])id|name|time|minutes|seconds|date|cost|latency|tokens|confidence|version|reviewed"
    r"|answer|output|response|written|agrees?|match(?:es)?)$"
)

ITEM = Role("item", "--item", roles.ITEM.tiers[:-1])
_LENGTHS = Kind("a length", {})

_ROLES = (
    ITEM,
    roles.CANDIDATE,
    roles.CLUSTER,
    roles.WEIGHT,
    column_role("swapped", "swapped judge_swapped verdict_swapped winner_swapped_order"),
    column_role("length", "length model_chars chars answer_length response_length length_a"),
    column_role("rival_length", "rival_length baseline_chars baseline_length length_b"),
    column_role("judge_name", "judge_name judge_model"),
    column_role("rater"),
    column_role("judge_prompt", "judge_prompt"),
    column_role("input", "input question instruction request السؤال"),
    column_role("output", "output response completion الرد"),
)


def cells(table: Table, column: str) -> list[str]:
    return ["" if (text := fold(cell)) in BLANK else text for cell in table.labels(column)]


def human_columns(table: Table, found: dict[str, str], given: Sequence[str]) -> list[str]:
    """Return the columns of people's grades. Beside one, `rater` says who graded the row."""
    names = [table.named(name) for name in given] or _plainly_human(table) or _likely_human(table)
    table.taken.update(dict.fromkeys(names, "human"))
    if len(names) == 1 and "item" in found:
        for name in _named(table, _RATER_NAME)[:1]:
            found.setdefault("rater", name)
            table.taken[name] = "rater"
    return names


def _plainly_human(table: Table) -> list[str]:
    names = _named(table, _PLAINLY_HUMAN)
    # Beside the people themselves, their mean would count as one more who agrees with them.
    single = [name for name in names if not _COMBINED.fullmatch(name_key(name))]
    return single if len(single) > 1 else names


def _likely_human(table: Table) -> list[str]:
    """Return the columns whose names hint at people's grades, or ask if that is in doubt."""
    raters = _named(table, _RATER_NAME)
    names = [name for name in _holding(table, HUMAN) if name not in raters]
    rivals = []
    if not names and (names := _named(table, _TRUTH)):
        # Beside the answers, `gold` may be the right answer and no grade.
        answers = [name for name in table.columns if _ANSWER.fullmatch(name_key(name))]
        if any(set(cells(table, name)) & set(cells(table, names[0])) - {""} for name in answers):
            cause = f"'{names[0]}' could hold people's grades, or the right answers."
            raise table.reading.error(cause, "Name the column of people's grades with --human.")
    elif not names and raters:
        # Beside a column of grades, `rater` says who gave them.
        names, rivals = raters, _named(table, re.compile("label|grade|rating"))
    by_criterion = len({own for n in names for own in re.findall(CRITERIA, name_key(n))}) > 1
    graded = all(_is_graded(table, name, cells(table, names[0])) for name in names)
    if rivals or by_criterion or not graded:
        cause = f"{listing([*names, *rivals])} could each hold people's grades."
        raise table.reading.error(cause, "Say which with --human, and the judge's with --judge.")
    return names


def judge_columns(
    table: Table, found: dict[str, str], given: Sequence[str], humans: Sequence[str]
) -> list[str]:
    theirs = {text for name in humans for text in cells(table, name)}
    plain = _named(table, re.compile("judge"))
    named = [table.named(name) for name in given] or [
        *plain,
        *(name for name in _holding(table, JUDGE) if name not in plain),
    ]
    scores = _named(table, re.compile("score"))
    names = named if given else [name for name in named if _is_graded(table, name, theirs)]
    names = names or [name for name in scores if _is_graded(table, name, theirs)] or named[:1]
    if not names:
        listed = listing(list(table.columns), 15)
        raise table.reading.error(
            f"no column holds a judge's verdicts. The columns are: {listed}.",
            "Name one 'judge', or point to it with --judge COLUMN.",
        )
    table.taken.update(dict.fromkeys(names, "judge"))
    if plain and plain[0] not in names and not _is_graded(table, plain[0], theirs):
        table.taken[found.setdefault("judge_name", plain[0])] = "judge_name"
    for prompt in _named(table, re.compile("prompt")) if "judge_name" in found else ():
        # A few distinct values name a judge's prompts; many are the requests.
        if 2 * len(set(table.labels(prompt))) < len(table.rows) ** 0.5 + 2:
            table.taken[found.setdefault("judge_prompt", prompt)] = "judge_prompt"
    return names


def _named(table: Table, pattern: re.Pattern[str]) -> list[str]:
    return [name for name in table.free() if pattern.fullmatch(name_key(name))]


def _holding(table: Table, pattern: re.Pattern[str]) -> list[str]:
    names = (name for name in table.free() if pattern.search(name_key(name)))
    return [n for n in names if not (REASON.search(name_key(n)) or _NO_GRADE.search(fold(n)))]


def _is_graded(table: Table, column: str, labels: Collection[str]) -> bool:
    """Whether a fair part of its cells are verdicts, or are among these labels."""
    filled, known = list(filter(None, cells(table, column))), set(labels)
    reads = {text: text in known or is_verdict(text) for text in set(filled)}
    return 4 * sum(map(reads.__getitem__, filled)) >= len(filled)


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
        absent = product(dict.fromkeys(self._ids), dict.fromkeys(self._names), [0])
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
        """Gather rows' values by answer. A `check` column must agree for all of its judges."""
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
                title = f"{name} / {column}" if name and len(judges) > 1 else name or column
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
        own = [name for name in free if name_key(name).startswith(stem)]
        if not own and judges == 1:
            own = free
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
        for row, id_ in enumerate(self._ids):
            first.setdefault(id_, row)
        weight = found.get("weight")
        weights = read_weights(table, weight, NumberReader(table, [weight] if weight else []))
        clusters = read_clusters(table, found.get("cluster"))
        spare = [name for name in table.free() if not REASON.search(name_key(name))]
        # A column of counts, such as of words, is no slice.
        usual = set(map(name_key, roles.SLICE_NAMES))
        spare = [
            n for n in spare if name_key(n) in usual or readable_share(table, n, _LENGTHS) != 1
        ]
        slices = read_item_slices(table, self._by, spare, self._ids)
        for name, labels in slices.items():
            if differing_row(self._ids, labels) is not None:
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


@dataclass(frozen=True)
class VerdictOptions:
    """`judges` and `humans` name columns. `where` keeps the rows with these values."""

    columns: Mapping[str, str] = field(default_factory=dict)
    judges: Sequence[str] = ()
    humans: Sequence[str] = ()
    where: Mapping[str, str] = field(default_factory=dict)
    by: Sequence[str] = ()
    kind: str | None = None
    scale: tuple[float, float] | None = None


class VerdictFile(NamedTuple):
    verdicts: Verdicts
    summary: str
    warnings: list[str]


def read_verdicts(source: Any, options: VerdictOptions, read: ReadOptions | None) -> VerdictFile:
    known = [*vocabulary(_ROLES, options.columns), "judge", "human", *options.judges]
    table = read_table(source, known, read)
    table.keep(matching(table, [f"{name}={value}" for name, value in options.where.items()]))
    given = (name for name in (*options.judges, *options.humans, *options.by) if name != "none")
    table.taken.update(dict.fromkeys(map(table.named, given), "named"))
    found = table.assign(_ROLES, options.columns)
    drop_summary_rows(table, TOTALS)
    humans = human_columns(table, found, options.humans)
    judges = judge_columns(table, found, options.judges, humans)
    swapped = found.get("swapped")
    texts = {name: cells(table, name) for name in (*humans, *judges, *filter(None, [swapped]))}
    sense = _meaning(
        table, texts, humans, judges, options, bool(swapped or "rival_length" in found)
    )
    if sense.numbered and not (options.kind or swapped or "rival_length" in found):
        _check_not_ratings(table, found, [*humans, *judges])
    for name in humans:
        _check_readable(table, name, texts[name], sense)
    if swapped:
        _check_swapped(table, swapped, judges, texts, sense)
    verdicts = Builder(table, found, texts, sense, options.by).verdicts(judges, humans)
    taken = {"judge": listing(judges), "people": listing(humans) or "no column", **found}
    columns = "; ".join(f"{role}: {name}" for role, name in taken.items())
    summary = f"Read {count(len(table.rows), 'row')} from {table.reading.name} ({columns})."
    return VerdictFile(verdicts, summary, table.reading.notes)


def _meaning(
    table: Table,
    texts: Mapping[str, list[str]],
    humans: Sequence[str],
    judges: Sequence[str],
    options: VerdictOptions,
    paired: bool,
) -> Meaning:
    human, judge = (
        Counter(text for name in names for text in texts[name] if text)
        for names in (humans, judges)
    )
    if not judge:
        raise table.reading.error("the judge's column is empty.", "Fill it in, or name another.")
    try:
        sense = meaning(human, judge, options.kind, options.scale, paired)
    except InputError as error:
        raise table.reading.error(error.cause, error.fix) from None
    if sense.note:
        table.reading.note(sense.note)
    return sense


def _check_not_ratings(table: Table, found: Mapping[str, str], columns: Sequence[str]) -> None:
    """Ask where 2 may be the best rating, since as a preference it is a loss."""
    scored = any(re.search("score|rating|grade|points|الدرجة", fold(name)) for name in columns)
    if scored or "candidate" in found:
        raise table.reading.error(
            "its verdicts of 0, 1 or 2 could be ratings, or name the better of two answers.",
            "Pass --scale 0:2 for ratings, or --kind pairwise.",
        )


def _check_swapped(
    table: Table, column: str, judges: Sequence[str], texts: Mapping[str, list[str]], sense: Meaning
) -> None:
    if len(judges) > 1:
        fix = "Name the one that it belongs to with --judge COLUMN."
        raise table.reading.error(f"'{column}' fits several columns of verdicts.", fix)
    second, first = set(texts[column]) - {""}, set(texts[judges[0]]) - {""}
    is_flag = second <= YES | NO and not first <= {"0", "1"}
    if sense.kind != "pairwise" or (is_flag and second - {"1"}):
        raise table.reading.error(
            f"'{column}' does not hold a second verdict on each pair.",
            "It should name the answer that won when the order was swapped. To leave it out, pass "
            "--column swapped=none.",
        )
    if lone := sum(bool(a) and not b for a, b in zip(texts[judges[0]], texts[column], strict=True)):
        table.reading.note(f"{count(lone, 'row')} with no swapped verdict count as ungraded.")


def _check_readable(table: Table, name: str, cells: Sequence[str], sense: Meaning) -> None:
    for text in (
        text
        for text in dict.fromkeys(cells)
        if text not in ("", NONE) and np.isnan(sense.read(text))
    ):
        raise table.reading.error(
            f"'{shorten(text)}' is not a {sense.kind} grade.",
            "Correct it, or leave it blank if nobody graded the row. --kind sets the kind.",
            table.rows[cells.index(text)],
            name,
        )
