"""An item as a programming problem: the start of a function, if it has one, and its tests."""

import ast
import builtins
from dataclasses import dataclass

from ownbench.core.errors import InputError
from ownbench.core.types import Item
from ownbench.scoring.base import field_of
from ownbench.scoring.code import syntax
from ownbench.scoring.code.suites import runnable, statements_in
from ownbench.scoring.fences import fenced


@dataclass(frozen=True)
class Start:
    """Code that ends inside the function `name`, whose body is indented by `indent`."""

    text: str
    name: str
    indent: str

    @property
    def closed(self) -> str:
        return f"{self.text}\n{self.indent}pass\n"


@dataclass(frozen=True)
class Problem:
    """`imports` run before the answer and `tests` after it. They expect it to define `wanted`.

    `shadowed` are the built-in names that the tests use, which an answer may define too.
    """

    start: Start | None
    imports: str
    tests: str
    wanted: frozenset[str]
    shadowed: frozenset[str]
    libraries: tuple[str, ...]


def read_problem(item: Item) -> Problem:
    imports = statements_in(field_of(item.fields, "test_imports"), "test_imports")
    setup = statements_in(field_of(item.fields, "test_setup_code"), "test_setup_code")
    body = statements_in(field_of(item.fields, "test", "tests", "test_list"), "tests")
    if not body:
        raise InputError("it has no tests.", "Put asserts in a column named test or tests.")
    entry = str(field_of(item.fields, "entry_point") or "").strip()
    start = _start(item, entry.partition("(")[0])
    body = runnable(body, entry or (start.name if start else ""))
    tests = "\n".join(map(ast.unparse, [*setup, *body]))
    own = [line for line in (*imports, *setup, *body) if not _imports_answer(line)]
    bound = {name for line in own for name in _names_set(line)}
    used = (syntax.globals_read(tests) | _names_imported(body)) - bound
    built_in = used & set(vars(builtins)) - {entry}
    return Problem(
        start,
        "\n".join(map(ast.unparse, imports)),
        tests,
        frozenset(used - built_in),
        frozenset(built_in),
        tuple(ast.unparse(line) for line in own if isinstance(line, syntax.IMPORTS)),
    )


def _imports_answer(line: ast.stmt) -> bool:
    if isinstance(line, ast.Import):
        return any(alias.name == "solution" for alias in line.names)
    return isinstance(line, ast.ImportFrom) and line.module == "solution"


def _names_imported(body: list[ast.stmt]) -> set[str]:
    """What the tests take from the module `solution`, by either kind of import."""
    names = set()
    for node in (node for line in body for node in ast.walk(line)):
        match node:
            case ast.ImportFrom("solution", aliases):
                names |= {alias.name for alias in aliases}
            case ast.Attribute(ast.Name("solution"), name):
                names.add(name)
    return names


def _names_set(line: ast.stmt) -> set[str]:
    """Not those that it only changes, as `cache.clear()` does."""
    if isinstance(line, (*syntax.DEFINITIONS, *syntax.IMPORTS)):
        return syntax.names_bound(line)
    stored = (node for node in ast.walk(line) if isinstance(node, ast.Name))
    return {node.id for node in stored if isinstance(node.ctx, ast.Store)}


def _start(item: Item, entry: str) -> Start | None:
    texts = [str(field_of(item.fields, "prompt") or ""), item.input]
    for text in [*texts, *(block.text for block in fenced(item.input)[-1:])]:
        text = text.rstrip()
        last = text.rpartition("\n")[2]
        margin = last[: len(last) - len(last.lstrip())]
        for indent in dict.fromkeys([margin, f"{margin}    ", "    ", "  ", "\t"]):
            tree = syntax.parsed(f"{text}\n{indent}pass") if indent and "def " in text else None
            if tree and isinstance(open_ := tree.body[-1], syntax.DEFINITIONS):
                # A function that returns already is there to be changed, not to be continued.
                function = open_.body[-1] if isinstance(open_, ast.ClassDef) else open_
                lines = function.body if isinstance(function, syntax.FUNCTIONS) else None
                returns = any(isinstance(line, ast.Return) for line in lines or ())
                if lines and not returns and entry in ("", open_.name):
                    return Start(text, open_.name, indent)
    return None
