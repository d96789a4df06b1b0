"""Columns that say how each call went. A failed call must never be read as a wrong answer."""

from ownbench.core.text import listing, name_key, shorten
from ownbench.core.types import Status
from ownbench.files.table import Table

_STATUS_COLUMNS = {"status", "finishreason", "stopreason", "statuscode", "httpstatus"}
_ERROR_COLUMNS = {"error", "errormessage", "exception"}
_WORDS = {
    Status.SCORED: "ok success successful succeeded completed complete done finished stop endturn "
    "stopsequence eos toolcalls 200 pass passed correct incorrect wrong true false",
    Status.TRUNCATED: "length maxtokens maxoutputtokens incomplete",
    Status.REFUSED: "contentfilter refusal safety",
    Status.ERROR: "failed fail failure exception ratelimited ratelimit timedout cancelled canceled",
}
_MEANINGS = {name_key(status): status for status in Status}
_MEANINGS |= {word: status for status, words in _WORDS.items() for word in words.split()}
_NO_ERROR = {"", "0", "false", "no", "none", "null", "nan", "na", "n/a"}


def read_statuses(table: Table, chosen: str | None = None) -> list[Status]:
    """Each row's status: SCORED where nothing says otherwise. The columns are then taken."""
    statuses = [Status.SCORED] * len(table.rows)
    for column in [*filter(None, [chosen]), *table.free()]:
        if column == chosen or name_key(column) in _STATUS_COLUMNS:
            found = _from_words(table, column)
        elif name_key(column) in _ERROR_COLUMNS:
            failed = [name_key(label) not in _NO_ERROR for label in table.labels(column)]
            found = [Status.ERROR if flag else Status.SCORED for flag in failed]
        else:
            continue
        table.taken[column] = "status"
        statuses = [
            old if new is Status.SCORED or not old.measured else new
            for old, new in zip(statuses, found, strict=True)
        ]
    return statuses


def _from_words(table: Table, column: str) -> list[Status]:
    labels = table.labels(column)
    keys = {label: name_key(label) for label in set(labels)}
    meanings = {label: _meaning(key) for label, key in keys.items()}
    # Beside 'passed', 'failed' is a grade and not a failed call.
    if {"pass", "passed"} & set(keys.values()):
        meanings |= {
            label: Status.SCORED for label, key in keys.items() if key in ("fail", "failed")
        }
    if unknown := sorted(label for label, status in meanings.items() if status is None):
        table.reading.note(
            f"the column '{column}' holds {listing([repr(shorten(u, 30)) for u in unknown])}, "
            "which ownbench does not know, so those rows count as measured. Write 'error' where "
            "the call failed."
        )
    return [meanings[label] or Status.SCORED for label in labels]


def _meaning(key: str) -> Status | None:
    if key in _MEANINGS or not key:
        return _MEANINGS.get(key, Status.SCORED)
    failed = "error" in key or (len(key) == 3 and key.isdecimal() and key >= "400")
    return Status.ERROR if failed else None
