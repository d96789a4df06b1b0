"""The `json` scorer."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar

from pydantic import Field, JsonValue

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.language import say
from ownbench.core.rules import Terms
from ownbench.core.text import shorten
from ownbench.core.types import COUNTS, GUESSED, Item, Judgment, Status
from ownbench.scoring.base import BuiltIn, Context, no_answer, verdict
from ownbench.scoring.extraction.records import Comparer, Tally, fields_of, is_under, shown
from ownbench.scoring.extraction.values import (
    DateOrder,
    DecimalMark,
    Style,
    date_order,
    decimal_mark,
)
from ownbench.scoring.reading.envelopes import Written, inside_answer, json_values
from ownbench.tables.decoding import read_text
from ownbench.tables.formats.json_text import embedded

ONE_OF_A_LIST = "one_of_a_list"
"""The key by which a judgment says that the answer has one value where the reference lists more."""

TWO_READINGS = "two_readings"
"""The key by which it says that a value was right by only one of two readings."""

# With more fields than this, the keys are data, such as names.
_MOST_FIELDS = 300
_ABSENT = object()
# A block of code that uses the answer may hold row["city"].
_SUBSCRIPT = re.compile(r"(?<=[\w)\]])(?<!json)\[")


class Json(BuiltIn):
    """The answer holds JSON that fits `schema` and has the reference's fields.

    Fields that no reference has are allowed unless the schema forbids them.
    """

    name: ClassVar[str] = "json"
    version: ClassVar[int] = 2
    main_option: ClassVar[str] = "schema"

    json_schema: dict[str, JsonValue] | str | None = Field(default=None, alias="schema")
    """A JSON Schema, or the path of one."""
    fields: Terms | None = None
    """Compare only these fields; `a.b` is a field inside another, or in a list of records."""
    partial: bool = False
    """Score the share of fields that are right, rather than all or nothing."""
    weights: dict[str, Annotated[float, Field(ge=0)]] = Field(default={})
    """Score that share, with these fields counting so many times."""
    unordered: Terms | None = None
    """Plain lists whose order does not matter. Here and below, `*` stands for every field."""
    ordered: Terms | None = None
    """Lists of records whose order does."""
    any_of: Terms | None = None
    """Fields whose reference lists the accepted values."""
    as_text: Terms | None = None
    """Fields that are not to be read as numbers or dates, such as the version 3.10."""
    dates: DateOrder = None
    """How to read 03/04/2026. By default as the references show, and else as either date."""
    decimal: DecimalMark = None
    """The decimal mark of amounts in text. By default the one that the references show."""
    known_fields: tuple[str, ...] = ()
    """Those that any reference has. Where one lacks such a field, it must be empty."""

    @property
    def needs_reference(self) -> bool:
        return self.json_schema is None

    def prepare(self, context: Context) -> "Json":
        uses, values = Counter[str](), list[Any]()
        for item in context.items:
            for reference in map(embedded, item.references):
                if isinstance(reference, str):
                    fix = 'Write it as {"field": "value"}, or pass --reference none.'
                    raise context.error(item, "the reference is not a JSON object or list.", fix)
                fields = list(fields_of(reference))
                uses.update({name for name, _ in fields})
                values += (
                    v for _, own in fields for v in (own if isinstance(own, list) else [own])
                )
        if uses:
            self._check_names(list(uses))
        common = sorted(uses, key=lambda name: (-uses[name], name))[:_MOST_FIELDS]
        changes: dict[str, Any] = {"known_fields": tuple(sorted(common))}
        changes["dates"] = self.dates or date_order(values)
        changes["decimal"] = self.decimal or decimal_mark(values)
        if isinstance(schema := self.json_schema, str):
            schema = embedded(read_text(context.folder / schema))
        if schema is not None:
            changes["json_schema"] = checked_schema(schema)
        return self.model_copy(update=changes)

    def _check_names(self, known: list[str]) -> None:
        for option in ("fields", "weights", "unordered", "ordered", "any_of", "as_text"):
            for name in getattr(self, option) or ():
                if not any(is_under(each, [name]) for each in known):
                    cause = (
                        f"no reference has the field '{name}', which is in the scorer's {option}."
                    )
                    raise InputError(cause, did_you_mean(name, sorted(known)))

    @cached_property
    def _comparer(self) -> Comparer:
        lists = (self.unordered, self.ordered, self.any_of, self.as_text)
        unordered, ordered, any_of, as_text = (names or () for names in lists)
        known, style = frozenset(self.known_fields), Style(self.dates, self.decimal)
        return Comparer(self.fields, known, unordered, ordered, any_of, as_text, style)

    @cached_property
    def _validator(self) -> Any:
        assert isinstance(self.json_schema, dict)
        return schema_validator(self.json_schema)

    def judge(self, item: Item, answer: str) -> Judgment:
        value = _last_json(answer)
        if value is _ABSENT:
            return no_answer("the answer holds no valid JSON object or list")
        said = shown(value, 500)
        if self.json_schema is not None and (
            fault := next(self._validator.iter_errors(value), None)
        ):
            why = f"at {fault.json_path}: {shorten(fault.message, 200)}"
            return verdict(False, said, why, fields=0.0, whole=0.0)
        if not item.references:
            return verdict(True, said, "")
        # A prompt that asks for {"reasoning": ..., "answer": ...} wraps the value in question.
        forms = [value] if (inner := inside_answer(value)) is None else [value, inner]
        tally = max(self._tallies(forms, item), key=lambda own: (not own.faults, self._share(own)))
        share, whole = self._share(tally), float(not tally.faults)
        values = {"score": share if self.by_field else whole, "fields": share, "whole": whole}
        marks = {GUESSED: tally.guessed or tally.one_of_a_list, ONE_OF_A_LIST: tally.one_of_a_list}
        marks[TWO_READINGS] = tally.guessed
        return Judgment(
            {**values, COUNTS: _counts(tally), **{key: 1 for key, on in marks.items() if on}},
            Status.SCORED,
            said,
            "; ".join(tally.faults[:5]) or None,
        )

    @property
    def by_field(self) -> bool:
        return self.partial or bool(self.weights)

    def further(self) -> Mapping[str, str]:
        if not self.known_fields:
            return {}
        return (
            {"whole": say("Records wholly right")}
            if self.by_field
            else {"fields": say("Fields right")}
        )

    def blank_counts(self, item: Item) -> Mapping[str, list[int]]:
        return _counts(next(self._tallies([None], item), Tally()))

    def _tallies(self, forms: list[Any], item: Item) -> Iterator[Tally]:
        for reference in item.references:
            wanted = json.loads(reference, parse_float=Written)
            yield from (self._comparer.compare(form, wanted) for form in forms)

    def _share(self, tally: Tally) -> float:
        """Return the weighted share of fields that are right. Many values in one earn their F1."""
        earned = total = 0.0
        for name, (hits, given, wanted) in tally.counts.items():
            weight = self._weight(name)
            earned += weight * (2 * hits / (given + wanted) if given + wanted else 1.0)
            total += weight
        return earned / total if total else 1.0

    def _weight(self, name: str) -> float:
        over = [field for field in self.weights if is_under(name, [field])]
        return (
            self.weights[max(over, key=lambda field: (field != "*", len(field)))] if over else 1.0
        )


def _counts(tally: Tally) -> dict[str, list[int]]:
    return {name: list(map(int, own)) for name, own in tally.counts.items() if any(own)}


def schema_validator(schema: dict[str, Any]) -> Any:
    from jsonschema.validators import validator_for
    from referencing import Registry

    # An empty registry, so that a $ref is never fetched from the network.
    return validator_for(schema)(schema, registry=Registry())


def checked_schema(schema: Any) -> dict[str, Any]:
    from jsonschema.exceptions import SchemaError
    from jsonschema.validators import validator_for

    if not isinstance(schema, dict):
        raise InputError("the schema is not a JSON object.", "Check the file that --scorer names.")
    try:
        validator_for(schema).check_schema(schema)
    except SchemaError as error:
        cause = f"the schema is not valid at {error.json_path}: {shorten(error.message, 200)}."
        raise InputError(cause, "Correct it.") from None
    return schema


def _last_json(answer: str) -> Any:
    """The last JSON value: fenced ones come first, objects before lists, '{}' or '[1]' last."""
    anywhere = list(json_values(answer))
    fenced = [
        value
        for block in _blocks(answer, anywhere)
        for value, span in json_values(block)
        if not _SUBSCRIPT.match(block, span.start)
    ]
    found = fenced or [value for value, _ in anywhere]

    def substance(value: Any) -> int:
        if isinstance(value, dict) or any(isinstance(entry, dict) for entry in value):
            return 2 if value else 0
        return int(len(value) > 1 or any(isinstance(entry, str) for entry in value))

    return max(reversed(found), key=substance, default=_ABSENT)


def _blocks(answer: str, values: list[tuple[Any, range]]) -> list[str]:
    """What stands between fences. One inside a JSON string is only text."""
    marks = (found.start() for found in re.finditer("```", answer))
    fences = [at for at in marks if not any(at in span for _, span in values)]
    ends = [*fences[1::2], len(answer)]
    return [answer[start:end] for start, end in zip(fences[::2], ends, strict=False)]
