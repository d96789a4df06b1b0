"""Grading answers in a spreadsheet."""

from pathlib import Path
from typing import Any

from ownbench.api.grade_desk import as_seen
from ownbench.api.judged import JudgedRun
from ownbench.core.errors import InputError, SealedError
from ownbench.core.text import count, normalise, shorten, squeeze
from ownbench.curation.grading import checked_grade
from ownbench.files.label_sheets import read_entries
from ownbench.files.records import ReadOptions
from ownbench.files.writer import Guide, write_table
from ownbench.store import events, grades, seals
from ownbench.store.database import transaction
from ownbench.store.grades import Grade

_GUIDE = (
    "Read each row and answer its question in the column 'label'. Work from the top and leave no "
    "row out: the rows are in a random order, and only an unbroken run of them is a fair sample."
)


def write_sheet(judged: JudgedRun, path: Path, rater: str | None, include_sealed: bool) -> int:
    """What still needs this person. It names no candidate and holds no verdict."""
    book, sealed, rater = judged.gradebook(), seals.load(judged.db), squeeze(rater or "")
    rater = {normalise(name): name for name in book.given}.get(normalise(rater), rater)
    _keep_filled(path, {grade.question for grade in grades.standing(judged.db, judged.name)})
    cases = [each for each, _, _ in book.waiting(rater)]
    if not cases:
        raise InputError("nothing is left to grade.", "Draw a larger sample with -n.")
    items = list({each.item.id: as_seen(each, sealed) for each in cases}.values())
    if (secret := sum(item.half == "sealed" for item in items)) and not include_sealed:
        raise SealedError(
            f"the sheet would hold {count(secret, 'sealed item')}.",
            "Grade them with `ownbench serve --grade`, or pass --include-sealed.",
        )
    asks = [ask for each in cases for ask in each.asks]
    titles = list(dict.fromkeys(title for ask in asks for title, _ in ask.sitting.material))
    rows = [
        {
            "id": ask.id,
            **{title: dict(ask.sitting.material).get(title, "") for title in titles},
            "question": f"{ask.question.text} ({', '.join(ask.question.options)})",
            "label": "",
            "note": "",
            "rater": rater,
        }
        for ask in asks
    ]
    options = list(dict.fromkeys(option for ask in asks for option in ask.question.options))
    write_table(path, rows, Guide("label", options, _GUIDE))
    events.add(judged.db, judged.name, "shown", f"grading sheet {path.name}", items)
    return len(cases)


def _keep_filled(path: Path, imported: set[str]) -> None:
    try:
        entries = read_entries(path, {"input": "none"}, None)[0] if path.is_file() else []
    except InputError:
        return
    if any(entry.value and entry.item not in imported for entry in entries):
        fix = "Take them in with --import first, or choose another path."
        raise InputError("it holds grades that would be lost.", fix, where=str(path))


def import_sheet(
    judged: JudgedRun, source: Any, rater: str | None, read: ReadOptions | None
) -> int:
    """One bad row refuses the whole file."""
    entries, _ = read_entries(source, {"input": "none"}, read)
    with transaction(judged.db):
        book, new = judged.gradebook(), dict[tuple[str, str], Grade]()
        spelling = {normalise(name): name for name in book.given}
        for entry in (entry for entry in entries if entry.value):
            if entry.item not in book.asks:
                cause = f"'{shorten(entry.item)}' is not in the sample of run {judged.run.id}."
                fix = "Leave the ids as they are. For an earlier run's sheet, pass --run."
                raise InputError(cause, fix, where=entry.where)
            if not (name := squeeze(rater or entry.rater)):
                raise InputError(
                    "it does not say who graded.", "Pass --rater NAME.", where=entry.where
                )
            name = spelling.setdefault(normalise(name), name)
            value = checked_grade(book.asks[entry.item][1].question, entry.value, entry.where)
            grade = Grade(entry.item, name, value, entry.note)
            if new.setdefault((entry.item, name), grade).value != value:
                raise InputError(
                    "an earlier row grades this otherwise.", "Keep one.", where=entry.where
                )
        if not new:
            raise InputError("the sheet holds no grade.", "Fill in its column 'label'.")
        changed = [
            g for g in new.values() if book.given.get(g.rater, {}).get(g.question) != g.value
        ]
        grades.add(judged.db, judged.name, changed, "file")
    return len(changed)
