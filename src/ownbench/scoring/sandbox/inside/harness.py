"""Runs an answer and then its tests, and reports whether the tests came to their end.

The exit status and the output prove nothing, since the answer controls both. The proof is a
random word, which is written to the report only after the last test.
"""

# pathlib is slow to import.
# ruff: noqa: PTH107, PTH109, PTH123

from __future__ import annotations

import marshal
import os
import sys


def describe(error: BaseException, sources: dict[str, str]) -> str:
    """The error, and the line of the tests that led to it."""
    try:
        said = f"{type(error).__name__}: {str(error)[:300]}".rstrip(": ")
    except BaseException:
        said = type(error).__name__
    line, trace = "", error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == "<tests>":
            line = sources["<tests>"].split("\n")[trace.tb_lineno - 1].strip()
        trace = trace.tb_next
    return f"{said}, at `{line[:200]}`" if line else said


def main() -> None:
    with open("../program", "rb") as file:
        proof, parts = marshal.load(file)
    os.remove("../program")
    report = os.open(os.environ.pop("OWNBENCH_REPORT"), os.O_WRONLY)
    write, leave, pid, own_pid = os.write, os._exit, os.getpid, os.getpid()
    # Not named __main__, so that what the answer guards with that name stays unrun.
    module = sys.modules["solution"] = type(sys)("solution")
    sys.argv[:], sys.path[0] = ["solution.py"], os.getcwd()
    write(report, b"started\n")
    try:
        for name, source in parts:
            if name == "<tests>" and "random" in source:
                __import__("random").seed(0)
            exec(compile(source, name, "exec", dont_inherit=True), vars(module))
        said = proof
    except BaseException as error:
        said = describe(error, dict(parts))
    if pid() == own_pid:
        write(report, said.encode("utf-8", "replace"))
    # Threads that the answer left running must not hold up its grade.
    leave(0)


if __name__ == "__main__":
    main()
