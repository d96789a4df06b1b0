"""`ownbench ledger`."""

from ownbench.api.project import Folder, Project
from ownbench.store.database import open_store, store_path
from ownbench.store.ledger import Exposure, exposures


def ledger(project: Folder = None) -> list[Exposure]:
    """Which candidates were sent how many items, where and when."""
    root = Project.find(project).root
    if not store_path(root).exists():
        return []
    with open_store(root) as db:
        return exposures(db)
