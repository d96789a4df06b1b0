"""The `code` scorer."""

from typing import ClassVar

from ownbench.scoring.base import BuiltIn


class Code(BuiltIn):
    name: ClassVar[str] = "code"
