"""What `review` did, and where the review stands. The field names are the keys of `--json`."""

from dataclasses import dataclass

from ownbench.comparing.results import Decision, Review


@dataclass(frozen=True)
class Reviewed:
    """`decision` is None while there is more to read, so that people stay blind to who leads.

    `imported` counts a sheet's new grades, and `written` the items in the sheet that was written.
    A new `benchmark` has `items`, of which `to_label` have no reference yet.
    """

    name: str
    run: int
    review: Review
    decision: Decision | None
    imported: int | None = None
    written: int | None = None
    benchmark: str | None = None
    items: int = 0
    to_label: int = 0
