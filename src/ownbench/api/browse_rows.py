"""Where an item of a run stands in the user's file today."""

from pathlib import Path

from ownbench.core.errors import OwnbenchError
from ownbench.core.types import Item
from ownbench.files.items import ItemFile, ItemOptions, read_items
from ownbench.files.records import ReadOptions
from ownbench.store.runs import StoredRun


class Rows:
    """The file is read when a place is first asked for, and again once it has changed."""

    def __init__(self, root: Path, run: StoredRun) -> None:
        recipe = run.spec.get("recipe") or {"unsaved": True, "benchmark": {}}
        self._entry = recipe["benchmark"]
        own_file = "data" in self._entry and not (recipe["unsaved"] or run.spec.get("data"))
        self._path = root / self._entry["data"] if own_file else None
        self._stamp: object = None
        self._file: ItemFile | None = None

    def place(self, item: Item) -> str | None:
        """Such as 'tickets.xlsx, row 17'. None unless the file still has it, beyond doubt."""
        if not (file := self._read()):
            return None
        same = [each for each in file.items if each.messages == item.messages]
        # An id that was made from the request may rest on other columns too.
        found = [each for each in same if item.id in (each.id, each.id.rpartition("@")[0])]
        found = found or [each for each in same if each.fields == item.fields]
        places = "; ".join(file.places[each.id] for each in found[:5])
        return places.replace(str(self._path), self._entry["data"]) or None

    def _read(self) -> ItemFile | None:
        if not (self._path and self._path.is_file()):
            return None
        if (stamp := self._path.stat().st_mtime_ns) != self._stamp:
            columns = self._entry.get("columns", {})
            options = ItemOptions(columns, needs_reference=False, keep_repeats=True)
            self._stamp = stamp
            try:
                read = ReadOptions(**self._entry.get("read", {}))
                self._file = read_items(self._path, options, read)
            except OwnbenchError:
                self._file = None
        return self._file
