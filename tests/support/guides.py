"""Runs the commands of a guide as they are printed."""

import re
import shlex

from support.helpers import ROOT


def blocks(page, language, replaced=None):
    """`replaced` swaps the guide's addresses and paths for the test's."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    for old, new in (replaced or {}).items():
        assert old in text, old
        text = text.replace(old, str(new))
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


def commands(block):
    lines = (shlex.split(line, comments=True) for line in block.replace("\\\n", "").splitlines())
    for program, *words in filter(None, lines):
        assert program == "ownbench"
        yield words
