"""How long the logged system took to reply, where the log says so in a unit that is known."""

import math
import re
import statistics
from collections.abc import Sequence

from ownbench.core.errors import InputError
from ownbench.features.traffic.logs.requests import Logged
from ownbench.tables import roles
from ownbench.tables.records import Reading
from ownbench.tables.table import Table
from ownbench.tables.values import SECONDS, NumberReader, in_milliseconds

# Besides the usual names, those of LiteLLM and Helicone.
_NAMES = (*roles.LATENCY.names, "request_duration_ms", "response_ms", "delay_ms")
_IN_SECONDS = re.compile(r"(?:^|[\W_])(?:s|secs?|seconds)\W*$", re.IGNORECASE)
# If the usual reply seems to take more seconds than this, it was likelier timed in milliseconds.
_LONGEST_USUAL = 60


def latency_columns(named: str | None) -> Sequence[str]:
    """Return the columns that may hold it, given the one that the user `named`, if any."""
    if named is None:
        return _NAMES
    return () if named == "none" else (named,)


class Latencies:
    """The times of some rows. In doubt they are unknown, since a misread one would decide a tie."""

    def __init__(self, rows: Sequence[Logged], named: str | None, reading: Reading) -> None:
        names = latency_columns(named)
        self.column = next((n for n in names if any(row.fields.get(n) for row in rows)), None)
        self.warnings: list[str] = []
        self._seconds: dict[str, float] = {}
        if self.column:
            why = self._read(self.column, [row.fields[self.column] for row in rows], reading)
        else:
            why = f"it has no '{named}'." if rows and named in names else None
        if why:
            self.column, self._seconds = None, {}
            self.warnings.append(f"The log's latency is not read: {why}")

    def _read(self, column: str, cells: list[str], reading: Reading) -> str | None:
        """Read the cells, and say why they cannot be used, if so."""
        table = Table(reading, list(range(len(cells))), {column: cells})
        try:
            times = NumberReader(table, [column]).read(column, SECONDS).tolist()
        except InputError:
            # Its message would quote the cell, which in a shifted row is a request.
            return f"not every cell of '{column}' is clearly a time in seconds or ms."
        known = [pair for pair in zip(cells, times, strict=True) if not math.isnan(pair[1])]
        self._seconds = dict(known)
        bare = [time for cell, time in known if cell.strip()[-1].isdigit()]
        if not bare or in_milliseconds(column) or _IN_SECONDS.search(column):
            return None
        if statistics.median(bare) < _LONGEST_USUAL and not all(map(float.is_integer, bare)):
            return None
        return f"'{column}' may be in seconds or in ms. Name it latency_s or latency_ms."

    def of(self, row: Logged) -> float | None:
        """Return the seconds that one of the rows took, if they are known."""
        return self._seconds.get(row.fields[self.column]) if self.column else None
