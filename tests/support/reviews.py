"""Reviews played out: in memory, for simulations, and through the sheets."""

import csv
from itertools import islice
from pathlib import Path

import numpy as np

import ownbench
from ownbench.comparing.grader import Grading
from ownbench.comparing.reviewed.compare import Contest
from ownbench.comparing.reviewed.readings import UNMEASURED, Lineup, Marks
from ownbench.core.outcomes import STATUS_CODE, Outcomes
from ownbench.core.rules import Rules
from ownbench.core.types import Candidate, Item, Status


def contest(
    answers, *, weights=None, clusters=None, forecasts=None, has_more=False, unasked=None, census=0
):
    """`answers` holds a small number for each candidate and item, with -1 for an empty answer.

    The items are in the order in which they were drawn. `clusters` are runs of equal numbers.
    The first `census` items were certain to be drawn.
    """
    size, n = answers.shape
    weights = np.ones(n) if weights is None else weights
    items = [
        Item(str(k), frequency=float(w), variance_factor=float(k >= census))
        for k, w in enumerate(weights)
    ]
    groups = [[k] for k in range(census, n)]
    if clusters is not None:
        groups = [g.tolist() for g in np.split(np.arange(n), np.flatnonzero(np.diff(clusters)) + 1)]
    codes = codes_of(answers if unasked is None else np.where(unasked, UNMEASURED, answers))
    lineup = Lineup(items, groups, np.arange(n), codes, forecasts, has_more, unasked)
    rows, unknown = np.arange(size * n), np.full(size * n, np.nan)
    status = np.full(size * n, STATUS_CODE[Status.MISSING])
    candidates = [Candidate("abcdefgh"[c]) for c in range(size)]
    outcomes = Outcomes(items, candidates, rows % n, rows // n, rows * 0, status, *[unknown] * 3)
    return Contest(outcomes, lineup, [{"scored": n}] * size, Rules(), Grading)


def codes_of(answers):
    return np.where(answers < 0, answers, np.arange(answers.shape[1]) * 16 + answers)


def played(game, right, *, at_a_time=1, marks=None):
    """Mark what is asked for, by whether each answer is `right`, and return the last position."""
    truth = dict(zip(game.lineup.codes.ravel().tolist(), right.ravel().tolist(), strict=True))
    marks = {} if marks is None else marks
    while True:
        position = game.given(Marks(dict(marks)))
        if not (wanted := list(islice(position.for_the_verdict(), at_a_time))):
            return position
        marks |= {code: float(truth[code]) for each in wanted for code in each.unread}


def doubled(answers, right, first, *, marks, census=0, judged=None):
    """Play a review that doubles its draw for the contenders, and yield each draw's last position.

    A `census` is 30% of the traffic.
    """
    asked, longest = np.full(len(answers), first), answers.shape[1]
    while True:
        n = asked.max()
        unasked = np.arange(n) >= asked[:, None]
        weights = np.where(np.arange(n) < census, 0.3 / max(census, 1), 0.7 / (n - census))
        game = contest(
            answers[:, :n],
            weights=weights,
            forecasts=None if judged is None else np.where(unasked, np.nan, judged[:, :n]),
            has_more=n < longest,
            unasked=unasked,
            census=census,
        )
        yield (last := played(game, right[:, :n], at_a_time=10, marks=marks))
        if last.settled or not last.has_more:
            return
        assert last.open_pairs
        asked[list(last.contenders)] = n if last.lacks_answers else min(2 * n, longest)


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def fill(path, word_for):
    """Write a word beside each answer of a sheet, and return its rows."""
    rows = [row | {"right": word_for(row)} for row in rows_of(path)]
    write_rows(path, rows)
    return rows


def by_sheets(word_for, n=20, **options):
    """Fill in sheets until none is written, and return all of their rows."""
    rows = []
    while ownbench.review(output="next.csv", n=n, **options).written:
        rows += fill("next.csv", word_for)
        ownbench.review(sheet="next.csv", **options)
    return rows
