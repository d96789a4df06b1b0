"""Runs a command line in this process, as it would be pasted."""

import shlex
from contextlib import chdir
from functools import cache

from typer.main import get_command

from ownbench import OwnbenchError
from ownbench.cli.main import app

top = cache(lambda: get_command(app))


def pasted(line):
    """Its exit status."""
    words, folder = shlex.split(line), "."
    if words[0] == "cd":
        _, folder, _, *words = words
    assert words[0] == "ownbench"
    try:
        with chdir(folder):
            return top().main(words[1:], "ownbench", standalone_mode=False) or 0
    except OwnbenchError as error:
        print(error)
        return error.exit_status
