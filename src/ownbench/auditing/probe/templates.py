"""Fresh items from seeded templates. docs/variants.md has the format."""

import ast
import os
import random
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from ownbench.auditing.probe.expressions import Unusable, Value, evaluate, parse, value_of, written
from ownbench.core.errors import InputError
from ownbench.core.text import listing, normalise, shorten
from ownbench.core.types import Item
from ownbench.files.table import as_label
from ownbench.files.validation import validated
from ownbench.files.variant_files import Variant
from ownbench.files.yaml_text import read_yaml

_TRIES, _LONGEST_TEXT, _MOST_WORK = 10_000, 100_000, 1_000_000
_SLOT = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")
_ARABIC_DIGITS = str.maketrans("0123456789.", "٠١٢٣٤٥٦٧٨٩٫")

Values = dict[str, Value]


class Template(BaseModel):
    model_config = ConfigDict(extra="forbid")

    item: Any
    text: str = Field(min_length=1, max_length=_LONGEST_TEXT)
    variables: dict[str, Any] = Field(min_length=1, max_length=100)
    where: Any = ()
    answer: Any
    digits: Literal["western", "arabic"] = "western"


def generate(source: Any, items: Mapping[str, Item], each: int, seed: int) -> list[Variant]:
    """`each` variants of every item that a template names. Other ids get one, to be counted."""
    is_file = isinstance(source, str | os.PathLike)
    name, data = (str(source), read_yaml(Path(source))[0]) if is_file else ("templates", source)
    if not isinstance(data, list | tuple) or not data:
        fix = "Start each with `- item: ID`, followed by text, variables and answer."
        raise InputError("it is not a list of templates.", fix, where=name)
    made: list[Variant] = []
    seen = {normalise(item.input) for item in items.values()}
    for number, entry in enumerate(data, 1):
        place = f"{name}, template {number}"
        template = validated(Template, entry, place)
        maker = _Maker(template, place)
        for id_ in map(as_label, _listed(template.item)):
            rng = random.Random(f"{seed} {id_}")
            for _ in range(each if id_ in items else 1):
                made.append(Variant(id_, *maker.fresh(rng, seen), "template"))
    return made


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


class _Maker:
    def __init__(self, template: Template, place: str) -> None:
        self._template = template
        self._place = place
        self._sources: dict[ast.expr, str] = {}
        self._draws: dict[str, Callable[[random.Random, Values], Value]] = {}
        self._rests_on: dict[str, set[str]] = {}
        for name, spec in template.variables.items():
            with self._blaming(name):
                draw = self._draw(spec)
            # Python reads names in this form.
            key = unicodedata.normalize("NFKC", name)
            self._rests_on[key], self._draws[key] = self._drawn_for(key, spec), draw
        self._conditions = [self._parsed(condition) for condition in _listed(template.where)]
        self._answer = self._parsed(template.answer)
        slots = (found[1] for found in _SLOT.finditer(template.text) if found[1] is not None)
        self._slots = {slot: self._parsed(slot) for slot in slots}
        self._check_answerable()
        # Large templates get fewer tries, so that one that cannot be met fails as quickly.
        size = sum(len(list(ast.walk(tree))) for tree in self._sources) + len(template.text) // 20
        self._tries = max(10, min(_TRIES, _MOST_WORK // (size + len(self._draws))))

    def _drawn_for(self, name: str, spec: Any) -> set[str]:
        """The variables drawn by chance that this one's value rests on."""
        if isinstance(spec, Mapping):
            return {name} if spec["from"] != spec["to"] else set()
        if isinstance(spec, list | tuple):
            return {name} if len(spec) > 1 else set()
        return self._drawn_in(parse(str(spec), self._draws))

    def _drawn_in(self, *trees: ast.expr) -> set[str]:
        names = (n.id for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Name))
        return {drawn for name in names for drawn in self._rests_on.get(name, ())}

    def _check_answerable(self) -> None:
        """Every model would fail such variants, and so look as if it had learnt the originals."""
        told = self._drawn_in(*self._slots.values(), *self._conditions)
        if hidden := sorted(self._drawn_in(self._answer) - told):
            raise InputError(
                f"the answer depends on {listing(hidden)}, which the text does not show.",
                f"Put {{{hidden[0]}}} in the text.",
                where=self._place,
            )

    def fresh(self, rng: random.Random, seen: set[str]) -> tuple[str, str]:
        for _ in range(self._tries):
            try:
                drawn = self._once(rng)
            except ArithmeticError:
                continue
            if drawn and (form := normalise(drawn[0])) not in seen:
                seen.add(form)
                return drawn
        raise InputError(
            f"{self._tries:,} draws gave no new item that meets `where` and has an exact answer.",
            "Widen the variables, loosen `where`, use round(), or lower --per-item.",
            where=self._place,
        )

    def _once(self, rng: random.Random) -> tuple[str, str] | None:
        values: Values = {}
        for name, draw in self._draws.items():
            values[name] = draw(rng, values)
        if not all(self._value(condition, values) for condition in self._conditions):
            return None
        size = 0

        def fill(slot: re.Match[str]) -> str:
            nonlocal size
            if slot[1] is None:
                return slot[0][0]
            text = written(value := self._value(self._slots[slot[1]], values))
            if (size := size + len(text)) > _LONGEST_TEXT:
                cause = f"its text grows beyond the limit of {_LONGEST_TEXT:,} characters."
                raise InputError(cause, "Shorten it.", where=self._place)
            arabic = self._template.digits == "arabic" and isinstance(value, Fraction)
            return text.translate(_ARABIC_DIGITS) if arabic else text

        return _SLOT.sub(fill, self._template.text), written(self._value(self._answer, values))

    def _draw(self, spec: Any) -> Callable[[random.Random, Values], Value]:
        if isinstance(spec, list | tuple) and spec:
            options = list(map(value_of, spec))
            return lambda rng, _: rng.choice(options)
        if not isinstance(spec, Mapping):
            tree = self._parsed(spec)
            return lambda _, values: self._value(tree, values)
        low, high, step = map(
            value_of, (spec.get("from", ""), spec.get("to", ""), spec.get("step", 1))
        )
        if not (
            isinstance(low, Fraction) and isinstance(high, Fraction) and isinstance(step, Fraction)
        ):
            raise Unusable("a range is written as {from: 1, to: 9}, perhaps with a step.")
        if high < low or step <= 0 or spec.keys() - {"from", "to", "step"}:
            raise Unusable(
                "a range has only `from`, a `to` that is no lower, and a `step` above 0."
            )
        return lambda rng, _: low + step * rng.randint(0, (high - low) // step)

    def _parsed(self, source: Any) -> ast.expr:
        with self._blaming(str(source)):
            if not isinstance(source, str | int | float):
                raise Unusable("it is not an expression.")
            tree = parse(str(source), self._draws)
        self._sources[tree] = str(source)
        return tree

    def _value(self, tree: ast.expr, values: Values) -> Value:
        with self._blaming(self._sources[tree]):
            return evaluate(tree, values)

    @contextmanager
    def _blaming(self, source: str) -> Iterator[None]:
        try:
            yield
        except Unusable as fault:
            fix = "Define variables before their use; write {{ and }} for braces in the text."
            cause = f"in '{shorten(source)}', {fault}"
            raise InputError(cause, fix, where=self._place) from None
