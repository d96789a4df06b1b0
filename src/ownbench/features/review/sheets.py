"""The review by spreadsheet: a row for each distinct answer, going out and coming back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from ownbench.comparing.reviewed.readings import Wanted
from ownbench.core.errors import InputError, SealedError
from ownbench.core.keys import fingerprint
from ownbench.core.text import count, name_key, normalise, shorten, squeeze
from ownbench.core.types import transcript
from ownbench.project.store import events, grades, seals
from ownbench.project.store.database import transaction
from ownbench.project.store.grades import Grade
from ownbench.running.stored.reviewed import RIGHT, SAME, SHARED, WRONG, Marksheet, ReviewedRun
from ownbench.tables.reader import read_table
from ownbench.tables.records import ReadOptions
from ownbench.tables.replacing import Kind
from ownbench.tables.table import as_label, as_text
from ownbench.tables.words import GRADES, TIES
from ownbench.tables.writer import Guide, undefused, writing_table

_COLUMNS = ("item", "input", "answer", "right", "note", "rater", "key")
_BETTER, _WORSE, _SKIP = "better", "worse", "skip"
_RANKS = {_BETTER: 2, SAME: 1, _WORSE: 0}
_WORDS = {
    **{word: RIGHT if value else WRONG for word, value in GRADES.items()},
    "1": RIGHT,
    "0": WRONG,
    "right": RIGHT,
    "wrong": WRONG,
    **dict.fromkeys([_BETTER, "best", "افضل", "الافضل"], _BETTER),
    **dict.fromkeys([_WORSE, "اسوا"], _WORSE),
    **dict.fromkeys([SAME, "equal", "=", *TIES], SAME),
    **dict.fromkeys([_SKIP, "?", "؟", "تخطي"], _SKIP),
}
_GUIDE = Guide(
    "right",
    ["yes", "no", _BETTER, SAME, _SKIP],
    "Is each answer right? Write yes or no in the column 'right', working from the top. Where "
    "there is no right and wrong, write 'better' beside an item's best answer, or 'same' beside "
    "each. Write 'skip' if you cannot tell. A row that is left blank comes again.",
)


def write_sheet(
    sheet: Marksheet, wanted: Sequence[Wanted], path: Path, rater: str, *, include_sealed: bool
) -> None:
    """Write these items' unread answers. Their keys are hashes, so their order tells nothing."""
    reviewed = sheet.reviewed
    sealed, items = seals.load(reviewed.db), reviewed.benchmark.items
    shown = [items[each.position] for each in wanted]
    shown = [replace(item, half="sealed" if sealed.touching(item) else "open") for item in shown]
    if (secret := sum(item.half == "sealed" for item in shown)) and not include_sealed:
        raise SealedError(
            f"the sheet would hold {count(secret, 'sealed item')}.",
            "Review them in the browser, or pass --include-sealed.",
        )
    rows = [
        {
            "item": item.id,
            "input": transcript(reviewed.asked(item)),
            **{
                f"{name} (field)" if name_key(name) in _COLUMNS else name: as_text(value)
                for name, value in reviewed.beside(item).items()
            },
            "answer": answer.text,
            "right": "",
            "note": "",
            **({"rater": rater} if rater else {}),
            "key": answer.key,
        }
        for item, each in zip(shown, wanted, strict=True)
        for answer in sorted(reviewed.answers[code] for code in each.unread)
    ]
    guide = _GUIDE._replace(instructions=f"{_GUIDE.instructions}\n\n{reviewed.rubric or ''}")
    detail = {
        "sheet": _sheet_id(path, rater),
        "file": f"{path.name} ({rater})" if rater else path.name,
        "answers": [row["key"] for row in rows],
        "last_grade": max((grade.id for grade in sheet.grades), default=0),
    }
    with writing_table(path, rows, guide, sheet_kind(sheet)):
        who = f"review sheet {path.name}"
        events.add(reviewed.db, reviewed.benchmark.name, "shown", who, shown, **detail)


def _sheet_id(path: Path, rater: str) -> str:
    return fingerprint([str(path.resolve()), normalise(rater)])


def sheets_out(sheet: Marksheet, but: tuple[Path, str] | None = None) -> dict[str, str]:
    """Name the sheet that each answer is out in, by its key, apart from one path and rater's.

    A sheet is out until one of its answers is graded, or it is written again for the same person.
    """
    shown = events.listed(sheet.reviewed.db, sheet.reviewed.benchmark.name, "shown")
    latest = {event.detail["sheet"]: event.detail for event in shown if "sheet" in event.detail}
    if but:
        latest.pop(_sheet_id(*but), None)
    graded = {key: grade.id for grade in sheet.grades for key in grade.question.split()}
    return {
        key: each["file"]
        for each in latest.values()
        if all(graded.get(key, 0) <= each["last_grade"] for key in each["answers"])
        for key in each["answers"]
    }


def sheet_kind(sheet: Marksheet) -> Kind:
    """The rule for replacing a sheet: only once all that people wrote in it has been taken in."""

    def holds_nothing_new(path: Path) -> bool:
        stored = {
            (grade.question, grade.value, note)
            for grade in grades.standing(sheet.reviewed.db, SHARED)
            for note in (grade.note, "")
        }
        try:
            rows = _rows(path, None)
            said = _grades(rows, sheet.reviewed, "", strict=False)
        except InputError:
            return False
        noted = not any(row.note and not row.word for row in rows)
        return noted and all((each.question, each.value, each.note) in stored for each in said)

    refusal = "it exists, and holds grades that would be lost, or other data."
    fix = "Take them in with --import first, or choose another path."
    return Kind("review sheet", refusal, holds_nothing_new, by_content=True, fix=fix)


def import_sheet(sheet: Marksheet, source: Any, rater: str, read: ReadOptions | None) -> int:
    """Store a sheet's grades, and count the new ones. One bad row refuses the whole file.

    `rater` is whose the rows are that name nobody.
    """
    reviewed = sheet.reviewed
    said = _grades(_rows(source, read), reviewed, rater)
    if not said:
        raise InputError("the sheet holds no grade.", "Write yes or no in its column 'right'.")
    with transaction(reviewed.db):
        now = reviewed.marksheet(sheet.contest)
        spelling = {normalise(grade.rater): grade.rater for grade in now.grades}
        notes = {(grade.question, grade.note) for grade in now.grades}
        said = [g._replace(rater=spelling.setdefault(normalise(g.rater), g.rater)) for g in said]
        new = [
            g for g in said if not now.holds(g) or (g.note and (g.question, g.note) not in notes)
        ]
        grades.add(reviewed.db, SHARED, new, "file")
    return len(new)


class _Row(NamedTuple):
    where: str
    item: str
    answer: str
    word: str
    note: str
    rater: str
    key: str


def _rows(source: Any, read: ReadOptions | None) -> list[_Row]:
    table = read_table(source, _COLUMNS, read, as_shown=True)
    named = {name_key(name): name for name in table.columns}
    if "right" not in named or not ("key" in named or {"item", "answer"} <= named.keys()):
        cause = "it is no review sheet, which has the columns 'item', 'answer' and 'right'."
        raise table.reading.error(cause, "Write one with `ownbench review -o FILE`.")

    def column(name: str) -> list[str]:
        texts = table.texts(named[name]) if name in named else [""] * len(table.rows)
        return list(map(undefused, texts))

    wheres = list(map(table.reading.where, table.rows))
    words = list(map(_word, column("right"), wheres))
    cells = (map(as_label, column("item")), column("answer"), words, column("note"))
    people, keys = map(squeeze, column("rater")), map(str.lower, column("key"))
    return list(map(_Row._make, zip(wheres, *cells, people, keys, strict=True)))


def _word(text: str, where: str) -> str:
    said = normalise(as_label(text))
    if said and said not in _WORDS:
        fix = "Write yes or no; or better, same or skip."
        raise InputError(f"'{shorten(text)}' does not say whether it is right.", fix, where=where)
    return _WORDS.get(said, "")


class _Finder:
    """Finds a row's answer. A spreadsheet may have rewritten an id or a number, but not a key."""

    def __init__(self, reviewed: ReviewedRun) -> None:
        self._reviewed = reviewed
        self._texts = [normalise(answer.text) for answer in reviewed.answers]
        self._known = set(self._texts)
        self._by_item = defaultdict(list)
        for code, answer in enumerate(reviewed.answers):
            self._by_item[reviewed.benchmark.items[answer.position].id].append(code)

    def key_of(self, row: _Row) -> str:
        reviewed, text = self._reviewed, normalise(row.answer)
        if (code := reviewed.code_of.get(row.key)) is not None:
            if text != self._texts[code] and text in self._known and not _is_number(text):
                fix = "A column may have been sorted on its own. Write the sheet again."
                raise InputError("its answer is not the one of its key.", fix, where=row.where)
            return row.key
        found = [reviewed.answers[c] for c in self._by_item[row.item] if self._texts[c] == text]
        found = [each for each in found if squeeze(each.text) == squeeze(row.answer)] or found
        if row.key or len(found) != 1:
            raise InputError(
                f"run {reviewed.run.id} has no such answer to item '{shorten(row.item)}'.",
                "Change only 'right' and 'note'. For another run's sheet, pass --run.",
                where=row.where,
            )
        return found[0].key


def _is_number(text: str) -> bool:
    return not any(map(str.isalpha, text))


def _grades(
    rows: Sequence[_Row], reviewed: ReviewedRun, rater: str, *, strict: bool = True
) -> list[Grade]:
    """Return what the rows say. Unless `strict`, a row's key is taken for any run's."""
    finder, compared = _Finder(reviewed), {row.item for row in rows if row.word in _RANKS}
    found: dict[tuple[str, str], _Row] = {}
    for row in (row for row in rows if row.word or row.item in compared):
        key = row.key if row.key and not strict else finder.key_of(row)
        row = row._replace(key=key, rater=row.rater or rater)
        if found.setdefault((key, row.rater), row).word != row.word:
            raise InputError("an earlier row grades this otherwise.", "Keep one.", where=row.where)
    said, ranked = [], defaultdict(list)
    for row in found.values():
        if row.word in (RIGHT, WRONG, _SKIP):
            said.append(Grade(row.key, row.rater, "" if row.word == _SKIP else row.word, row.note))
        else:
            ranked[row.item, row.rater].append(row)
    return [*said, *(grade for own in ranked.values() for grade in _preferences(own))]


def _preferences(rows: Sequence[_Row]) -> Iterator[Grade]:
    """Yield the pairs that one item's rows put in order. A blank row is worse than a better one."""
    blank = _WORSE if any(row.word == _BETTER for row in rows) else ""
    ranks = [(row, _RANKS[word]) for row in rows if (word := row.word or blank)]
    if any(row.word for row in rows) and (len(ranks) < 2 or not any(rank for _, rank in ranks)):
        fix = "Write 'better' beside the best of the item's answers, or 'same' beside each."
        raise InputError("it is compared with no other answer.", fix, where=rows[0].where)
    for (first, high), (second, low) in combinations(sorted(ranks, key=lambda r: -r[1]), 2):
        if high:
            note = "\n".join(filter(None, [first.note, second.note]))
            best = first.key if high > low else SAME
            yield Grade(" ".join(sorted([first.key, second.key])), first.rater, best, note)
