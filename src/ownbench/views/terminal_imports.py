"""What `ownbench import` kept."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from ownbench.core.imported import ImportedBenchmark
from ownbench.core.text import count
from ownbench.views import cells
from ownbench.views.terminal import spaced, table, text, with_notes


def imported(benchmarks: Sequence[ImportedBenchmark]) -> RenderableType:
    return spaced(list(map(_benchmark, benchmarks)))


def _benchmark(done: ImportedBenchmark) -> RenderableType:
    change = f"added {count(done.added, 'log')}" if done.added else "nothing new"
    sizes = f"{count(done.items, 'item')} and {count(len(done.scores), 'candidate')}"
    title = text(f": {change}. Run {done.run} has {sizes}.")
    scores = done.scores.values()
    columns = {
        "Candidate": list(done.scores),
        "Score": [cells.score(score, (0, 1)) for score in scores],
        "95% interval": [cells.interval(score, (0, 1)) for score in scores],
        "Items scored": [f"{score.n:,}" for score in scores],
    }
    grid = with_notes(table(columns, left=["Candidate"]), done.notes)
    return Group(Text.assemble(text(done.name, "bold"), title), grid)
