"""The `math` scorer."""

from typing import ClassVar

from ownbench.scoring.base import BuiltIn


class Math(BuiltIn):
    name: ClassVar[str] = "math"
