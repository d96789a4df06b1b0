"""The `patch` scorer."""

from typing import ClassVar

from ownbench.scoring.base import BuiltIn
from ownbench.scoring.diffs import extract_patch

__all__ = ["Patch", "extract_patch"]


class Patch(BuiltIn):
    name: ClassVar[str] = "patch"
