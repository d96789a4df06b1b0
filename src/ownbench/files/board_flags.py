"""The entries that a leaderboard itself marks as flagged or contaminated."""

import numpy as np

from ownbench.core.score_table import Floats
from ownbench.core.text import fold, listing
from ownbench.files.board_layouts import Layout
from ownbench.files.table import Table

_YES = {"true", "yes", "y", "1", "x", "✓", "✔", "🚩", "flagged", "contaminated", "نعم"}
_NO = {"false", "no", "n", "0", "", "-", "none", "n/a", "clean", "ok", "لا"}
# Among fewer rows, most may well be flagged.
_ROWS_FOR_DOUBT = 20


def flagged(table: Table, column: str, layout: Layout, raw: Floats) -> tuple[set[int], list[str]]:
    """The flagged candidates, or why the column cannot be trusted to name them."""
    words = [fold(label) for label in table.labels(column)]
    if odd := sorted(set(words) - _YES - _NO):
        return set(), [f"'{column}' is not used, since '{odd[0][:30]}' is neither yes nor no."]
    yes = np.array([word in _YES for word in words])
    marked = {who for own in layout.series for who in own.who[yes[own.rows]].tolist()}
    if len(yes) < _ROWS_FOR_DOUBT or yes.mean() <= 0.5:
        return marked, []
    totals = np.nansum(raw, 1)
    rest = sorted(set(range(len(raw))) - marked, key=lambda who: -totals[who])
    warning = (
        f"'{column}' is true in {yes.sum():,} of {len(yes):,} rows, so it may be the wrong way "
        "round, and is not used."
    )
    if rest:
        best = listing([layout.candidates[who] for who in rest], 3)
        warning += f" If it is, the flagged are {best}."
    return set(), [warning]
