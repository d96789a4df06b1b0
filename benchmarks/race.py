"""The calls that `--until-decided` makes, replayed on a table of right and wrong answers.

    python benchmarks/race.py correct.csv [--orders 20] [--margin 0.03] [--windows 1 4 9]

The table has a row for each question and a column of 1 and 0 for each model; a blank is wrong.
Each race goes through the product's own rounds, referee and verdict, and only the calls are left
out. One is of all the models, and the others of five neighbours in the ranking. A verdict is false
if its `winner` is not the best on the whole table, or its `equivalent` loses more than the margin.
"""

import argparse
import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ownbench.comparing.compare import compare_outcomes
from ownbench.comparing.results import Comparison
from ownbench.core.outcomes import STATUS_CODE, Outcomes
from ownbench.core.rules import Rules
from ownbench.core.types import Candidate, Item, Status
from ownbench.running.race import Race

NEIGHBOURS = 5


def read_ranked(path: str) -> np.ndarray:
    """Return the scores with a row for each model, from the best to the worst."""
    with Path(path).open(newline="") as file:
        columns = [column[1:] for column in zip(*csv.reader(file), strict=True)]
    kept = [column for column in columns if set(column) <= {"0", "1", ""}]
    scores = (np.array(kept) == "1").astype(float)
    return scores[np.argsort(-scores.mean(axis=1))]


def replay(scores: np.ndarray, order: int, rules: Rules) -> Comparison:
    """Race the rows of `scores`, each named by its number."""
    # A race's order follows from the ids.
    items = [Item(f"{order}/{position}") for position in range(scores.shape[1])]
    candidates = [Candidate(str(row)) for row in range(len(scores))]
    asked, race = np.zeros(scores.shape, bool), Race(items, len(candidates), rules)
    for positions, running in race:
        asked[np.ix_(running, positions)] = True
        candidate, item = np.nonzero(asked)
        status, unknown = np.full_like(item, STATUS_CODE[Status.SCORED]), np.full(len(item), np.nan)
        columns = item, candidate, np.zeros_like(item), status, scores[asked], unknown, unknown
        outcomes = Outcomes(items, candidates, *columns, raced=True)
        race.look(outcomes)
    return compare_outcomes(outcomes, rules, "replay")


def summary(name: str, scores: np.ndarray, orders: Sequence[int], rules: Rules) -> str:
    """Race in each order, and return a row of the table."""
    means, calls, losses, statuses = scores.mean(axis=1), [], [], []
    for order in orders:
        result = replay(scores, order, rules)
        calls.append(result.stopping.calls)
        losses.append(means[0] - means[int(result.decision.choice)])
        statuses.append(result.decision.status)
    allowed = {"winner": 0.0, "equivalent": rules.margin}
    false = sum(loss > allowed.get(s, 1.0) for loss, s in zip(losses, statuses, strict=True))
    cells = [
        name,
        f"{(means[0] - means[1]) * 100:.1f}",
        f"{np.mean(calls):,.0f} ({np.mean(calls) / scores.size:.2%})",
        "{:,.0f} to {:,.0f}".format(*np.quantile(calls, [0.1, 0.9])),
        " / ".join(str(statuses.count(s)) for s in ("winner", "equivalent", "provisional")),
        str(losses.count(0)),
        f"{max(losses) * 100:.1f}",
        str(false),
    ]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--orders", type=int, default=20)
    parser.add_argument("--margin", type=float, default=Rules().margin)
    parser.add_argument("--windows", type=int, nargs="*", default=[1, 4, 9, 14, 19, 24])
    args = parser.parse_args()
    ranked, rules, orders = read_ranked(args.table), Rules(margin=args.margin), range(args.orders)
    print(
        "| Ranks | Lead of the best | Mean calls | Middle 80% | Winner / equivalent / provisional "
        "| Chose the best | Largest loss | False verdicts |\n|---|---|---|---|---|---|---|---|"
    )
    print(summary(f"All {len(ranked)}", ranked, orders, rules), flush=True)
    for first in args.windows:
        window = ranked[first - 1 : first - 1 + NEIGHBOURS]
        print(summary(f"{first} to {first + len(window) - 1}", window, orders, rules), flush=True)
