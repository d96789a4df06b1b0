"""How well a board's order predicts the order on the team's own set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ownbench.core.estimate import Estimate
from ownbench.core.text import count
from ownbench.decision.board.names import match
from ownbench.decision.board.results import Match, Prediction, Row
from ownbench.stats.concordance import spearman

_FEW, _STRONG = 8, 0.5


@dataclass(frozen=True)
class OwnScores:
    """`wins` are the (winner, loser) pairs that the set separates, or None if that is unknown."""

    name: str
    scores: Mapping[str, Estimate]
    specs: Mapping[str, str]
    wins: Sequence[tuple[str, str]] | None
    warnings: Sequence[str] = ()


def predict(own: OwnScores, rows: Sequence[Row], models: Mapping[str, str]) -> Prediction:
    specs = {name: own.specs.get(name, "") for name in own.scores}
    matches, unmatched = match(specs, list(models), list(models.values()))
    listed, shared = {row.candidate: row.score for row in rows}, []
    for name, row in matches.items():
        if own.scores[name].value is None:
            unmatched[name] = f"it has no score on {own.name}"
        elif listed[row].value is None:
            unmatched[name] = f"{row} is not ranked: {listed[row].reason}"
        else:
            shared.append(Match(name, row, own.scores[name], listed[row]))
    board = {m.candidate: m.board.value or 0.0 for m in shared}
    correlation = spearman(np.array(list(board.values())), np.array([m.own.value for m in shared]))
    pairs = [(a, b) for a, b in own.wins or () if a in board and b in board]
    wrong = [(a, b) for a, b in pairs if board[a] <= board[b]]
    reason = _verdict(correlation, own.name)
    if pairs:
        reason += (
            f" Of the {count(len(pairs), 'pair')} that {own.name} separates, the board puts "
            f"{len(pairs) - len(wrong):,} in the right order."
        )
    elif len(shared) > 1:
        reason += (
            f" Without its items, it is not known which pairs {own.name} separates."
            if own.wins is None
            else f" No two of them are separated on {own.name}, so its own order may be noise."
        )
    separated, right = (None, None) if own.wins is None else (len(pairs), len(pairs) - len(wrong))
    return Prediction(own.name, correlation, separated, right, wrong, shared, unmatched, reason)


def _verdict(found: Estimate, name: str) -> str:
    models = count(found.n, "shared model")
    if found.value is None or found.low is None or found.high is None:
        return f"With {models} there is no rank correlation: {found.reason}."
    if found.low > 0:
        how = "well" if found.low >= _STRONG else "better than chance"
        finding = f"The board predicts the order on {name} {how}"
    elif found.high < _STRONG:
        finding = f"The board is a poor guide to the order on {name}"
    else:
        finding = f"It is not shown that the board predicts the order on {name}"
    few = " So few models say little either way." if found.n < _FEW else ""
    ends = f"{found.low:z.2f} to {found.high:z.2f}"
    return f"{finding}: rank correlation {found.value:z.2f} ({ends}) over {models}.{few}"
