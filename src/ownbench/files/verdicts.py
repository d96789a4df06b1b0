"""A table of a judge's verdicts, with people's where there are any."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ownbench.core.text import fold, listing, name_key, shorten
from ownbench.core.verdicts import Verdicts
from ownbench.files import roles
from ownbench.files.reader import read_table
from ownbench.files.records import ReadOptions
from ownbench.files.summaries import TOTALS, drop_summary_rows
from ownbench.files.table import Role, Table, vocabulary
from ownbench.files.verdict_rows import HUMAN, ITEM, JUDGE, REASON, Builder
from ownbench.files.verdict_values import BLANK, Meaning, meaning


def _role(name: str, *tiers: str) -> Role:
    return Role(name, f"--column {name}=NAME", tiers)


_ROLES = (
    ITEM,
    roles.CANDIDATE,
    roles.CLUSTER,
    roles.WEIGHT,
    _role("swapped", "swapped judge_swapped verdict_swapped winner_swapped_order"),
    _role("length", "length model_chars chars answer_length response_length length_a"),
    _role("rival_length", "rival_length baseline_chars baseline_length length_b"),
    _role("judge_name", "judge_name judge_model"),
    _role("judge_prompt", "judge_prompt"),
    _role("input", "input question instruction request السؤال"),
    _role("output", "output response completion الرد"),
)
_NOT_A_GRADE = re.compile(r"(?:id|name|time|date|cost|latency|tokens|confidence|version)$")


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


def read_verdicts(
    source: Any, options: VerdictOptions, read: ReadOptions | None
) -> tuple[Verdicts, list[str]]:
    """The verdicts, and notes on how the file was read."""
    known = [*vocabulary(_ROLES, options.columns), "judge", "human", *options.judges]
    table = read_table(source, known, read)
    _keep(table, options.where)
    named = [
        table.named(name)
        for name in (*options.judges, *options.humans, *options.by)
        if name != "none"
    ]
    table.taken.update(dict.fromkeys(named, "named"))
    found = table.assign(_ROLES, options.columns)
    drop_summary_rows(table, TOTALS)
    humans = [table.named(name) for name in options.humans] or _matching(table, HUMAN)
    judges = _judge_columns(table, found, options.judges)
    texts = {
        name: ["" if (text := fold(cell)) in BLANK else text for cell in table.labels(name)]
        for name in (*humans, *judges, *filter(None, [found.get("swapped")]))
    }
    sense = _meaning(
        table, texts, humans, options, bool(found.keys() & {"swapped", "rival_length"})
    )
    for name in humans:
        _check_readable(table, name, texts[name], sense)
    return Builder(table, found, texts, sense, options.by).verdicts(
        judges, humans
    ), table.reading.notes


def _keep(table: Table, where: Mapping[str, str]) -> None:
    for name, wanted in where.items():
        labels = table.labels(column := table.named(name))
        kept = [row for row, label in enumerate(labels) if fold(label) == fold(wanted)]
        if not kept:
            fix = f"It holds {listing(list(dict.fromkeys(labels)), 8)}."
            raise table.reading.error(f"no row has '{wanted}' in '{column}'.", fix)
        table.rows = [table.rows[row] for row in kept]
        table.columns = {k: [cells[row] for row in kept] for k, cells in table.columns.items()}


def _matching(table: Table, pattern: re.Pattern[str]) -> list[str]:
    keys = {name: name_key(name) for name in table.free()}
    names = [n for n, key in keys.items() if pattern.search(key) and not REASON.search(key)]
    names = [name for name in names if not _NOT_A_GRADE.search(keys[name])]
    table.taken.update(dict.fromkeys(names, "grade"))
    return names


def _judge_columns(table: Table, found: dict[str, str], given: Sequence[str]) -> list[str]:
    names = [table.named(name) for name in given] or _matching(table, JUDGE)
    plain = next((name for name in table.columns if name_key(name) == "judge"), None)
    # Beside a column of verdicts, `judge` may hold the judge's name.
    if plain and "judge_name" not in found and set(names) - {plain} and plain not in given:
        others = {fold(v) for name in names if name != plain for v in table.labels(name)}
        if not {fold(value) for value in table.labels(plain)} & others - {""}:
            found["judge_name"], names = plain, [name for name in names if name != plain]
            table.taken[plain] = "judge_name"
    if "judge_name" in found and "judge_prompt" not in found:
        for prompt in (name for name in table.free() if name_key(name) == "prompt"):
            if 2 * len(set(table.labels(prompt))) < len(table.rows) ** 0.5 + 2:
                found["judge_prompt"], table.taken[prompt] = prompt, "judge_prompt"
    if not names and "candidate" in found:
        names = [name for name in table.free() if name_key(name) == "score"]
    if not names:
        listed = listing(list(table.columns), 15)
        raise table.reading.error(
            f"no column holds a judge's verdicts. The columns are: {listed}.",
            "Name one 'judge', or point to it with --judge COLUMN.",
        )
    if "swapped" in found and len(names) > 1:
        fix = "Name the one that it belongs to with --judge COLUMN."
        raise table.reading.error(f"'{found['swapped']}' fits several columns of verdicts.", fix)
    return names


def _meaning(
    table: Table,
    texts: Mapping[str, list[str]],
    humans: Sequence[str],
    options: VerdictOptions,
    paired: bool,
) -> Meaning:
    human, judge = Counter[str](), Counter[str]()
    for name, cells in texts.items():
        (human if name in humans else judge).update(filter(None, cells))
    if not judge:
        raise table.reading.error("the judge's column is empty.", "Fill it in, or name another.")
    sense = meaning(human, judge, options.kind, options.scale, paired)
    if sense.kind == "pairwise" and options.kind is None and not paired and "2" in human + judge:
        table.reading.note(
            "1 and 2 are taken to name the better answer and 0 a tie, so a score is the first "
            "answer's win rate. For ratings, pass --scale."
        )
    elif sense.kind == "scale" and options.scale is None and sense.scale != (0, 1):
        low, high = sense.scale
        table.reading.note(f"the scale is taken as {low:g} to {high:g}; --scale changes that.")
    return sense


def _check_readable(table: Table, name: str, cells: Sequence[str], sense: Meaning) -> None:
    for text in (text for text in dict.fromkeys(cells) if text and np.isnan(sense.read(text))):
        raise table.reading.error(
            f"'{shorten(text)}' is not a {sense.kind} grade.",
            "Correct it, or leave it blank if nobody graded the row. --kind sets the kind.",
            table.rows[cells.index(text)],
            name,
        )
