"""Which columns of a wide table are candidates' scores, costs, latencies and statuses."""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from ownbench.core.text import listing, name_key
from ownbench.core.types import Status
from ownbench.tables import roles
from ownbench.tables.design import read_statuses
from ownbench.tables.formats.grid import is_unnamed
from ownbench.tables.roles import (
    is_only_a_metric,
    metric_in,
    names_a_candidate,
    names_a_model,
    names_a_system,
    names_a_time,
    names_scores,
    quality_in,
    words_of,
)
from ownbench.tables.table import Table
from ownbench.tables.values import SCORES, readable_share

_NO_CANDIDATE = {
    name_key(name)
    for name in (
        *roles.SLICE_NAMES,
        *roles.ITEM.names,
        *roles.INPUT.names,
        *roles.REFERENCE.names,
        *roles.RECORDED_OUTPUT.names,
        *"index row no # notes comment comments remarks length tokens time timestamp".split(),
        *"total sum average avg mean reviewed checked verified done flagged".split(),
    )
}
_ASIDES = "tokens length notes comment output answer response reason".split()


class WideColumns(NamedTuple):
    """Each maps a candidate's name to a column."""

    score: dict[str, str]
    cost: dict[str, str]
    latency: dict[str, str]
    status: dict[str, str]
    error: dict[str, str]


def wide_columns(table: Table) -> WideColumns:
    for column, role in table.taken.items():
        if role in ("cost", "latency", "status"):
            table.reading.note(f"'{column}' names no candidate and was ignored.")
    cost = _affixed(table, roles.COST.names)
    latency = _affixed(table, [*roles.LATENCY.names, "time", "time_ms", "duration"])
    score = _affixed(table, ["score", "correct", "pass"])
    # 'gpt tokens' describes the candidate gpt, but 'short answer' may be a candidate itself.
    among = {name_key(name) for name in (*score, *table.free())}
    # Nor is 'MS Copilot' the milliseconds of Copilot.
    latency = _affixed(table, ["ms"], among) | latency
    status, error = _affixed(table, ["status"], among), _affixed(table, ["error"], among)
    _take(table, _ASIDES, among)
    for name in _plain_scores(table):
        _add(table, score, name, name, "score")
    if not score:
        raise table.reading.error(
            f"no column holds scores. The columns are: {listing(list(table.columns), 15)}.",
            "Use the columns item, candidate and score, or one column of scores per candidate. "
            "To ask models for answers, use `ownbench run`.",
        )
    return WideColumns(
        score, *(_matched(table, own, score) for own in (cost, latency, status, error))
    )


def check_not_metrics(table: Table, scores: Sequence[str]) -> None:
    """Ask before ranking columns that measure one system in several ways."""
    if len(scores) < 2:
        return
    # Beside a known metric, a column that names none may be a metric of the team's own.
    metrics = set(map(metric_in, scores))
    has_reference = sum(map(roles.REFERENCE.has, table.columns)) > 1
    outputs = [
        name
        for name in table.columns
        if roles.RECORDED_OUTPUT.has(name)
        and (has_reference or not roles.RECORDED_OUTPUT.is_last_resort(name))
        and name not in scores
    ]
    named = sum(map(names_a_candidate, scores)) > 1
    known = len(metrics) > 1 or any(map(is_only_a_metric, scores))
    any_system = any(map(names_a_system, scores))
    # alpha_tone and beta_tone are two systems on one metric.
    qualities = not any_system and len(set(map(quality_in, scores))) > 1
    if known or qualities or (outputs and not named):
        raise table.reading.error(
            f"{listing([repr(name) for name in scores], 10)} look like metrics, and no choice can "
            "be made among those. Which one is to decide?",
            "Name it with --metric COLUMN, and pass a file for each system; or drop the others "
            "with --ignore. If each column is a candidate, pass --candidate none.",
        )
    strays = [name for name in scores if quality_in(name) and not names_a_system(name)]
    if strays and sum(map(names_a_system, scores)) > 1:
        raise table.reading.error(
            f"is '{strays[0]}' a candidate like the other columns, or a fact about the items?",
            f"Leave it out with --ignore {shlex.quote(strays[0])}. If each column is a candidate, "
            "pass --candidate none.",
        )
    if not any_system:
        table.reading.note_layout(
            "each column of scores is taken for a candidate. If they are metrics of one system, "
            "the ranking means nothing: name one with --metric, and pass a file for each system."
        )


def check_not_a_label(table: Table, scores: Sequence[str]) -> None:
    """Ask before taking a lone column beside texts, such as `sarcasm`, for a candidate."""
    texts = [n for n in table.columns if roles.INPUT.has(n) and not roles.ITEM.has(n)]
    if texts and len(scores) == 1 and not names_scores(scores[0]):
        raise table.reading.error(
            f"is '{scores[0]}' a label of the texts in '{texts[0]}', or a candidate's score?",
            f"For scores, pass --score {shlex.quote(scores[0])}. To ask models for answers, use "
            "`ownbench run`.",
        )


def check_not_totals(table: Table) -> None:
    """Refuse a leaderboard, whose rows are models and not items."""
    if len(table.rows) < 2 or any(map(roles.ITEM.has, table.columns)):
        return
    named = next(filter(roles.CANDIDATE.has, table.columns), None)
    labels = table.labels(named or next(iter(table.columns)))
    if len(set(labels)) < len(labels):
        return
    models = sum(len(text.split()) < 4 and names_a_model(text) for text in labels[:100])
    if named or 2 * models > len(labels[:100]):
        raise table.reading.error(
            "each row is a model, so it holds totals and no per-item scores.",
            "Read it with `ownbench board`. If the rows are items, name their column with --item.",
        )


def wide_statuses(table: Table, columns: WideColumns, candidate: str) -> list[Status]:
    status, error = columns.status.get(candidate), columns.error.get(candidate)
    own = {name: table.columns[c] for name, c in ((status, status), ("error", error)) if name and c}
    return read_statuses(Table(table.reading, table.rows, own), status)


def _affixed(table: Table, words: Sequence[str], among: set[str] | None = None) -> dict[str, str]:
    """Take each candidate's one column that is named with one of `words`."""
    found: dict[str, str] = {}
    for name, column in _take(table, words, among):
        _add(table, found, name, column, words[0])
    return found


def _add(table: Table, found: dict[str, str], name: str, column: str, what: str) -> None:
    if table.columns[other := found.setdefault(name, column)] != table.columns[column]:
        cause = f"'{other}' and '{column}' could each be the {what} of {name}."
        raise table.reading.error(cause, "Leave one out with --ignore.")


def _take(table: Table, words: Sequence[str], among: set[str] | None) -> list[tuple[str, str]]:
    """Take columns such as 'gpt latency' or 'latency_gpt', each with the candidate it names."""
    spelled = (re.escape(word).replace("_", r"[\W_]*") for word in sorted(words, key=len)[::-1])
    word = rf"(?:{'|'.join(spelled)})[)\]]?"
    pattern = re.compile(rf"(.+?)[ _.:]+{word}|{word}[ _.:]+(.+)", re.IGNORECASE)
    found = []
    for column in table.free():
        match = None if name_key(column) in _NO_CANDIDATE else pattern.fullmatch(column)
        if match and (among is None or name_key(match[1] or match[2]) in among):
            found.append((match[1] or match[2], column))
            table.taken[column] = words[0]
    return found


def _plain_scores(table: Table) -> dict[str, str]:
    columns, skipped = {}, []
    for name in (name for name in table.free() if not is_unnamed(name)):
        share = readable_share(table, name, SCORES)
        other = name_key(name) in _NO_CANDIDATE or _is_bookkeeping(name)
        is_numeric = share is not None and share >= 0.5
        if is_numeric and not other:
            columns[name] = name
        elif is_numeric:
            skipped.append(f"'{name}' (by its name)")
        elif share != 0 and not other:
            skipped.append(f"'{name}' ({'empty' if share is None else 'mostly text'})")
    if skipped and columns:
        table.reading.note(f"not taken as candidates: {listing(skipped, 10)}.")
    table.taken.update(dict.fromkeys(columns, "score"))
    return columns


def _is_bookkeeping(column: str) -> bool:
    """Say whether a heading is such as `created_at`, `prompt_tokens` or `answer_length`."""
    last = words_of(column)[-1:]
    return names_a_time(column) or last in (["tokens"], ["length"])


def _matched(table: Table, columns: dict[str, str], score: dict[str, str]) -> dict[str, str]:
    names = {name_key(name): name for name in score}
    for name, column in columns.items():
        if name_key(name) not in names:
            table.reading.note(f"'{column}' matches no candidate's scores and was ignored.")
    return {names[key]: c for name, c in columns.items() if (key := name_key(name)) in names}
