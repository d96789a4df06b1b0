"""Items whose user has several turns, each to be answered."""

from collections.abc import Sequence

from ownbench.files.lists import as_list
from ownbench.files.table import Table, as_text
from ownbench.files.values import SCORES, readable_share


def read_follow_ups(table: Table, found: dict[str, str]) -> list[tuple[str, ...]]:
    """A column `turns` lists the user's turns, as MT-Bench does; its first becomes the input."""

    def listed(column: str) -> list[tuple[str, ...]]:
        entries = (as_list(cell) or [cell] for cell in table.columns[column])
        return [tuple(filter(None, map(as_text, own))) for own in entries]

    if "turns" in found and "input" not in found:
        found["input"], turns = found["turns"], listed(found["turns"])
        # A whole conversation under this name is an ordinary input.
        if all(as_list(cell) is not None for cell in table.columns[found["turns"]]):
            table.columns[found["input"]] = [next(iter(own), "") for own in turns]
            return [own[1:] for own in turns]
    elif "turns" in found:
        del table.taken[found["turns"]]
    if "follow_up" not in found:
        return [()] * len(table.rows)
    if readable_share(table, found["follow_up"], SCORES) == 1:
        # Yes or no here says whether a ticket needs following up.
        del table.taken[found["follow_up"]]
        return [()] * len(table.rows)
    return listed(found["follow_up"])


def read_earlier_references(
    table: Table, column: str | None, follow_ups: Sequence[tuple[str, ...]]
) -> list[tuple[str, ...]]:
    """A list with an entry for each turn is read by place. Its last entry stays in the table."""
    earlier: list[tuple[str, ...]] = [()] * len(table.rows)
    cells = table.columns[column] if column else []
    for row, (cell, later) in enumerate(zip(cells, follow_ups, strict=False)):
        if later and len(own := as_list(cell) or []) == len(later) + 1:
            earlier[row], cells[row] = tuple(map(as_text, own[:-1])), own[-1]
    return earlier
