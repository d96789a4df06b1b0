"""Errors weighted by how much each one matters."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from ownbench import stats
from ownbench.auditing.health.scored import Scored
from ownbench.auditing.health.verdicts import clear, skipped
from ownbench.auditing.phrases import share
from ownbench.auditing.results import Severe
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.findings import Finding
from ownbench.core.text import count, fold, name_key, shorten
from ownbench.core.types import Item
from ownbench.files.table import as_label
from ownbench.stats.sample import Floats

COLUMNS = {"severity", "الخطورة", "خطورة"}
_LEVELS = {
    1.0: "low minor منخفض منخفضة",
    3.0: "medium moderate متوسط متوسطة",
    10.0: "high major عالي عالية مرتفع مرتفعة",
    30.0: "critical blocker حرج حرجة",
}
_WORDS = {fold(word): weight for weight, words in _LEVELS.items() for word in words.split()}
# Three digits after it could as well be thousands.
_DECIMAL_COMMA = re.compile(r",(?=\d{1,2}$)")
_HOW = (
    "Add a column 'severity' (numbers, or low, medium, high and critical), or pass "
    "--severity COLUMN=VALUE:WEIGHT."
)

Asked = str | Mapping[str, Mapping[str, float]] | None
"""A column of severities, or weights by column and value."""


def _column(items: Sequence[Item], name: str) -> list[str]:
    known = {name_key(k): k for item in items for k in (*item.fields, *item.slices)}
    if (key := known.get(name_key(name))) is None:
        raise InputError(f"the items have no column '{name}'.", did_you_mean(name, known.values()))
    cells = (fold(item.slices.get(key) or as_label(item.fields.get(key))) for item in items)
    return ["" if cell == "(blank)" else cell for cell in cells]


def _number(text: str, where: str) -> float:
    try:
        weight = _WORDS[text] if text in _WORDS else float(_DECIMAL_COMMA.sub(".", text))
    except ValueError:
        weight = math.nan
    if not 0 <= weight < 1e100:
        fix = "Write a number from 0 up, or low, medium, high or critical."
        raise InputError(f"'{shorten(text)}' is not a severity.", fix, where=where)
    return weight


def _by_value(items: Sequence[Item], name: str, given: Mapping[str, float]) -> Floats:
    cells = _column(items, name)
    weights = {fold(str(k)): _number(fold(str(w)), "--severity") for k, w in given.items()}
    for value in weights.keys() - set(cells):
        raise InputError(f"no item has the {name} '{value}'.", "Check its spelling.")
    return np.array([weights.get(cell, 1.0) for cell in cells])


def _read(items: Sequence[Item], name: str) -> Floats:
    cells = zip(items, _column(items, name), strict=True)
    return np.array([_number(c, f"item '{item.id}'") if c else math.nan for item, c in cells])


def weighted_errors(scored: Scored, asked: Asked) -> tuple[Finding, list[Severe]]:
    items = scored.outcomes.items
    if isinstance(asked, Mapping) and asked:
        weights = np.prod([_by_value(items, *entry) for entry in asked.items()], axis=0)
    elif isinstance(asked, str):
        weights = _read(items, asked)
    else:
        names = dict.fromkeys(name for item in items for name in (*item.fields, *item.slices))
        if (name := next((n for n in names if name_key(n) in COLUMNS), None)) is None:
            return skipped("severity", "Nothing says how much each error matters.", _HOW), []
        try:
            weights = _read(items, name)
        except InputError as error:
            # Nobody asked for it, and S1 to S4 could run either way.
            return skipped("severity", f"The severity of {error.where} is not known.", _HOW), []
    blank = np.isnan(weights)
    if not np.nansum(weights):
        return skipped("severity", "No item has a severity above 0.", _HOW), []
    weights = np.where(blank, np.median(weights[~blank]), weights)
    note = f" The median stands in for {count(int(blank.sum()), 'blank')}." * bool(blank.any())
    return _compared(scored, weights * (1 if scored.weights is None else scored.weights), note)


def _compared(scored: Scored, weights: Floats, note: str) -> tuple[Finding, list[Severe]]:
    errors = 1 - scored.scores
    plain = [scored.share(row) for row in errors]
    heavy = [stats.mean(row, weights=weights, clusters=scored.clusters) for row in errors]
    before, after = (
        np.round([math.inf if e.value is None else e.value for e in each], 12)
        for each in (plain, heavy)
    )
    rows = [
        Severe(name, a, b, int((before < x).sum()) + 1, int((after < y).sum()) + 1)
        for name, a, b, x, y in zip(scored.names, plain, heavy, before, after, strict=True)
    ]
    rows.sort(key=lambda row: row.weighted_place)
    lead = f"Weighted by severity, {rows[0].candidate} errs least, on {share(rows[0].weighted)}."
    pairs = list(combinations(np.argsort(after, kind="stable").tolist(), 2))
    turned = {
        (a, b): stats.paired_test(errors[a], errors[b], weights=weights, clusters=scored.clusters)
        for a, b in pairs
        if after[a] < after[b] < math.inf and before[a] >= before[b]
    }
    if not turned:
        return clear("severity", f"{lead}{note} The order stays.", rows[0].weighted), rows
    a, b = min(turned, key=turned.__getitem__)
    return Finding(
        check="severity",
        status="clear",
        evidence=f"{lead}{note} The order changes: {scored.names[a]} moves ahead of "
        f"{scored.names[b]}, with {share(heavy[a])} against {share(heavy[b])}.",
        next="Decide on the weighted errors: put the severities, as numbers, in a weight column.",
        estimate=heavy[a],
        p=min(turned[a, b] * len(pairs), 1.0),
    ), rows
