"""The `patch` scorer."""

from typing import ClassVar

from ownbench.scoring.base import BuiltIn


class Patch(BuiltIn):
    name: ClassVar[str] = "patch"
