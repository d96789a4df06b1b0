"""Exact arithmetic for templates. Python parses it and never runs it; there are no loops."""

import ast
import math
import operator
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from typing import Any

from ownbench.core.errors import did_you_mean

Value = Fraction | str | bool

_LONGEST, _MOST_NODES, _MOST_BITS = 500, 150, 512


class Unusable(ValueError):
    """The expression is at fault, whatever is drawn."""


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator != 1 or abs(exponent) > _MOST_BITS:
        raise Unusable(f"a power needs a whole exponent of at most {_MOST_BITS}.")
    return base ** int(exponent)


def _whole(function: Callable[..., int]) -> Callable[..., int]:
    def call(*values: Fraction) -> int:
        if any(value.denominator != 1 for value in values):
            raise ArithmeticError
        return function(*map(int, values))

    return call


def _round(value: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    """Halves go away from zero, as at school."""
    scale = _power(Fraction(10), places)
    return math.floor(abs(value) * scale + Fraction(1, 2)) / scale * (-1 if value < 0 else 1)


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "round": _round,
    "floor": math.floor,
    "ceil": math.ceil,
    "gcd": _whole(math.gcd),
    "lcm": _whole(math.lcm),
}
_ALLOWED = (
    *_OPERATORS,
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Call, ast.Name, ast.Load),
    *(ast.Constant, ast.And, ast.Or, ast.Not, ast.Eq, ast.NotEq),
)


def parse(text: str, names: Collection[str]) -> ast.expr:
    if len(text) > _LONGEST:
        raise Unusable(f"it is longer than the limit of {_LONGEST} characters.")
    try:
        tree = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise Unusable("it is not an expression.") from None
    nodes = list(ast.walk(tree))
    if len(nodes) > _MOST_NODES:
        raise Unusable("it has too many parts; give some of them a variable.")
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    for node in nodes:
        if not isinstance(node, _ALLOWED) or (node in called and not isinstance(node, ast.Name)):
            raise Unusable(f"only arithmetic, comparisons and {', '.join(_FUNCTIONS)} can be used.")
        known = _FUNCTIONS if node in called else names
        if isinstance(node, ast.Name) and node.id not in known:
            raise Unusable(f"'{node.id}' is unknown here. {did_you_mean(node.id, known)}".strip())
        if isinstance(node, ast.Constant):
            value_of(node.value)
    return tree


def value_of(plain: object) -> Value:
    if isinstance(plain, str | bool):
        return plain
    if not isinstance(plain, int | float | Fraction) or abs(plain) == math.inf:
        raise Unusable("a value is a number or a text.")
    number = Fraction(repr(plain) if isinstance(plain, float) else plain)
    if max(number.numerator.bit_length(), number.denominator.bit_length()) > _MOST_BITS:
        raise Unusable(f"a number is larger than the limit of {_MOST_BITS} bits.")
    return number


def evaluate(node: ast.expr, values: Mapping[str, Value]) -> Value:
    """Raises an ArithmeticError if just these values will not do, as when dividing by zero."""

    def inner(part: ast.expr) -> Value:
        return evaluate(part, values)

    match node:
        case ast.Constant(value):
            return value_of(value)
        case ast.Name(name):
            return values[name]
        case ast.IfExp(test, yes, no):
            return inner(yes if inner(test) else no)
        case ast.BoolOp(op, parts):
            return (all if isinstance(op, ast.And) else any)(map(inner, parts))
        case ast.UnaryOp(ast.Not(), part):
            return not inner(part)
        case ast.UnaryOp(sign, part):
            return _numeric(_OPERATORS[type(sign)], inner(part))
        case ast.BinOp(left, operation, right):
            return _numeric(_OPERATORS[type(operation)], inner(left), inner(right))
        case ast.Compare(left, ops, rest):
            sides = [inner(part) for part in (left, *rest)]
            return all(map(_compared, ops, sides, sides[1:]))
    assert isinstance(node, ast.Call)
    assert isinstance(node.func, ast.Name)
    return _numeric(_FUNCTIONS[node.func.id], *map(inner, node.args))


def _compared(op: ast.cmpop, left: Value, right: Value) -> bool:
    if isinstance(op, ast.Eq | ast.NotEq):
        return (left == right) == isinstance(op, ast.Eq)
    return bool(_numeric(_OPERATORS[type(op)], left, right))


def _numeric(function: Callable[..., Any], *values: Value) -> Value:
    if any(isinstance(value, str) for value in values):
        raise Unusable("it does arithmetic on text.")
    try:
        return value_of(function(*(Fraction(value) for value in values)))
    except TypeError:
        raise Unusable("a function has the wrong number of arguments.") from None


def written(value: Value) -> str:
    """A third has no exact decimal form, so it raises an ArithmeticError and is drawn again."""
    if not isinstance(value, Fraction):
        return value if isinstance(value, str) else ("no", "yes")[value]
    places = next((n for n in range(7) if (value * 10**n).denominator == 1), None)
    if places is None:
        raise ArithmeticError
    whole, rest = divmod(int(abs(value) * 10**places), 10**places)
    return "-" * (value < 0) + str(whole) + f".{rest:0{places}}" * bool(places)
