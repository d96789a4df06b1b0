"""Telling an answer's code from the examples of its use, which are not run."""

import ast
import re
from typing import NamedTuple

from ownbench.scoring.code import syntax
from ownbench.scoring.code.problems import Problem

_INTERACTIVE = re.compile(
    r"\b(?:sys\.(?:stdin|argv)|(?:unittest|pytest)\.main|doctest\.\w|parse_args\()"
)


class Statement(NamedTuple):
    """At the top of a block. It is `aside` in any block but the one with the final function."""

    node: ast.stmt
    text: str
    binds: set[str]
    reads: set[str]
    aside: bool = False


def split(source: str, tree: ast.Module) -> list[Statement]:
    lines = [line.encode() for line in source.split("\n")]
    statements = []
    for node in tree.body:
        first = min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", []))])
        while first < node.lineno and not lines[first - 1].lstrip().startswith(b"@"):
            first -= 1
        own = lines[first - 1 : node.end_lineno]
        own[-1] = own[-1][: node.end_col_offset]
        own[0] = own[0][node.col_offset :]
        text = b"\n".join(own).decode()
        reads = syntax.globals_read(text) if syntax.parsed(text) else set()
        statements.append(Statement(node, text, syntax.names_bound(node), reads))
    return statements


def without_examples(statements: list[Statement], problem: Problem) -> str:
    """All that the tested names depend on, and whatever else in the main block is no example."""
    defined = {
        name
        for s in statements
        if isinstance(s.node, syntax.DEFINITIONS) and not syntax.is_stub(s.node)
        for name in s.binds
    }
    statements = [s for s in statements if not _replaces_nothing(s, defined)]
    tested = problem.wanted | (problem.shadowed & defined)
    interactive = _reaching(statements, {"input"} - defined, by_text=True)
    examples = _reaching(statements, tested) | interactive
    # 'list = [1, 2]' is an example's data, and would take a built-in name from the tests.
    examples |= {
        n for n, s in enumerate(statements) if s.binds & problem.shadowed and "lambda" not in s.text
    }
    kept = {n for n, s in enumerate(statements) if not s.aside and _is_code(s, n in examples)}
    needed, more = set(tested), True
    while more:
        needed |= {name for n in kept for name in statements[n].reads}
        found = {
            n
            for n, s in enumerate(statements)
            if s.binds & needed and n not in kept and _may_be_needed(s, n in interactive)
        }
        kept, more = kept | found, bool(found)
    # Blocks are joined, and this import must come first.
    order = sorted(
        kept, key=lambda n: (getattr(statements[n].node, "module", 0) != "__future__", n)
    )
    return "\n".join(statements[n].text for n in order)


def _replaces_nothing(statement: Statement, defined: set[str]) -> bool:
    """A quoted signature, or an example's import of the function, must not undo the real one."""
    node = statement.node
    hollow = syntax.is_stub(node) or (statement.aside and isinstance(node, syntax.IMPORTS))
    decorated = bool(getattr(node, "decorator_list", None))
    return syntax.is_main_guard(node) or bool(
        hollow and not decorated and statement.binds & defined
    )


def _is_code(statement: Statement, is_example: bool) -> bool:
    # A lone word above the code, such as 'python' or 'Solution', compiles.
    if isinstance(statement.node, ast.Expr) and isinstance(statement.node.value, ast.Name):
        return False
    return isinstance(statement.node, (*syntax.DEFINITIONS, *syntax.IMPORTS)) or not is_example


def _may_be_needed(statement: Statement, interactive: bool) -> bool:
    return isinstance(statement.node, syntax.DEFINITIONS) or not interactive


def _reaching(
    statements: list[Statement], names: frozenset[str] | set[str], by_text: bool = False
) -> set[int]:
    """The statements that use these names, or use what was made with them."""
    reached = set(names)
    modules = {n for s in statements if isinstance(s.node, syntax.IMPORTS) for n in s.binds}
    found: set[int] = set()
    while more := {
        n
        for n, s in enumerate(statements)
        if n not in found and (s.reads & reached or (by_text and _INTERACTIVE.search(s.text)))
    }:
        found |= more
        reached |= {name for n in more for name in statements[n].binds} - modules
    return found
