"""A model's weights, fetched ahead of its loading so that the wait can be shown."""

from collections.abc import Callable, Iterable
from typing import Any

_MEGABYTE = 1_000_000

Watch = Callable[[str, int, int], None]
"""Takes a file's name, its size, and how much of it has come, in megabytes."""


def fetch(model: str, commit: str, names: Iterable[str], watch: Watch) -> None:
    """Download those of the files that exist and are not here yet."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError

    for name in names:
        if try_to_load_from_cache(model, name, revision=commit) is None:
            try:
                hf_hub_download(model, name, revision=commit, tqdm_class=_bar(name, watch))
            except EntryNotFoundError:
                # The loader knows the other names that weights go by.
                return


def _bar(name: str, watch: Watch) -> Any:
    """Make a class of progress bar that draws nothing, and tells `watch`."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})

        def update(self, n: int = 1) -> None:
            self.n += n
            watch(name, (self.total or 0) // _MEGABYTE, self.n // _MEGABYTE)

        def update_transfer(self, n: int = 1) -> None:
            """With this method, the library makes no second bar for the compressed bytes."""

    return Bar
