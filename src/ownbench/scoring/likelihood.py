"""The `likelihood` scorer."""

from typing import ClassVar

from ownbench.scoring.base import BuiltIn


class Likelihood(BuiltIn):
    name: ClassVar[str] = "likelihood"
