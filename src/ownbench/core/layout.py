"""Where a project keeps what. Shell completion reads this, so it imports nothing slow."""

from pathlib import Path

CONFIG = "ownbench.yaml"
STORE_FOLDER = ".ownbench"
STORE = "store.sqlite"


def nearest_root() -> Path:
    """This folder, unless it lies inside a project."""
    folders = (Path(), *Path.cwd().parents)
    return next(
        (f for f in folders if (f / CONFIG).exists() or (f / STORE_FOLDER).is_dir()), Path()
    )
