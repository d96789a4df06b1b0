"""The `ifeval` scorer."""

from typing import ClassVar

from ownbench.scoring.base import BuiltIn


class IFEval(BuiltIn):
    name: ClassVar[str] = "ifeval"
