"""The totals and averages that people put below a table."""

import re

from ownbench.core.text import fold, listing
from ownbench.files.table import Table, as_text

_TOTAL = r"(?:grand |sub)?totals?|المجموع|الاجمالي"
TOTALS = re.compile(rf"(?:{_TOTAL}):?")
SUMMARIES = re.compile(
    rf"(?:{_TOTAL}|sum|average|avg|mean|median|overall|accuracy|pass rate|count|min|max|std|"
    r"st ?dev|standard deviation|المتوسط)(?: (?:score|correct|accuracy|dev|all))?[:. %]*"
)


def drop_summary_rows(table: Table, words: re.Pattern[str], per_label: int = 1) -> None:
    """Drop last rows that one of `words` names, if it stands on at most `per_label` rows."""
    columns = list(table.columns.values())[:3]

    def label(row: int) -> str | None:
        texts = (fold(as_text(cells[row])[:40]) for cells in columns)
        return next(filter(words.fullmatch, texts), None)

    labels: list[str] = []
    while len(labels) < len(table.rows) - 1 and (found := label(-1 - len(labels))):
        labels.append(found)
    keep = len(table.rows) - len(labels)
    # A topic that happens to be called 'accuracy' has more rows than a summary does.
    if not labels or max(map(labels.count, labels)) > per_label:
        return
    if any(label(row) in labels for row in range(keep)):
        return
    names = listing([f"'{name}'" for name in dict.fromkeys(reversed(labels))])
    table.reading.note(f"skipped from here on as a summary: {names}.", table.rows[keep])
    for cells in (table.rows, *table.columns.values()):
        del cells[keep:]
