"""The `math` scorer."""

from typing import ClassVar

from ownbench.scoring.base import BuiltIn
from ownbench.scoring.boxes import last_boxed

__all__ = ["Math", "last_boxed"]


class Math(BuiltIn):
    name: ClassVar[str] = "math"
