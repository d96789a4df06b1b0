"""A table of requests and right answers, as Items."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ownbench.core.calls import tools_in
from ownbench.core.errors import InputError
from ownbench.core.keys import fingerprint, message_pairs
from ownbench.core.media import Media
from ownbench.core.text import count, listing, name_key, normalise, shorten, squeeze
from ownbench.core.types import Item, Message
from ownbench.tables import roles
from ownbench.tables.attachments import Attachments, are_clips, media_columns
from ownbench.tables.conversations import read_messages, without_reply
from ownbench.tables.design import read_clusters, read_slices, read_variance_factors, read_weights
from ownbench.tables.formats.grid import is_unnamed
from ownbench.tables.formats.json_text import embedded
from ownbench.tables.nested import unpacked
from ownbench.tables.reader import read_table
from ownbench.tables.records import ReadOptions
from ownbench.tables.references import (
    PREFIX,
    SUFFIX,
    assertion_columns,
    join_fields,
    lists_are_whole,
    name_metadata,
    number_rows,
    open_references,
    open_requests,
    read_assertions,
    read_calls,
    read_references,
    record_columns,
    reference_columns,
)
from ownbench.tables.roles import names_an_output
from ownbench.tables.table import Table, as_text, refuse_baseline, unrounded, vocabulary
from ownbench.tables.values import (
    SCORES,
    TOTALS,
    NumberReader,
    as_list,
    drop_summary_rows,
    readable_share,
)

CHOICE_COLUMN = re.compile(r"(?:choice|option|الخيار)([a-zابجدهو]|\d{1,2})|([a-jابجدهو])")
_NO_TEXT = "(no text)"

ROLES = (
    roles.ID,
    roles.INPUT,
    roles.REFERENCE,
    roles.CHOICES,
    roles.TURNS,
    roles.FOLLOW_UP,
    roles.SYSTEM,
    roles.CLUSTER,
    roles.WEIGHT,
    roles.VARIANCE_FACTOR,
)
_SPEECH_ROLES = tuple(roles.SPEECH_CLUSTER if role is roles.CLUSTER else role for role in ROLES)


def read_choices(table: Table, column: str | None) -> list[tuple[str, ...]]:
    if column is None:
        columns = _choice_columns(table)
        lists = [[table.columns[name][row] for name in columns] for row in range(len(table.rows))]
    else:
        lists = [_choice_list(cell) for cell in table.columns[column]]
    result = []
    for row, entries in zip(table.rows, lists, strict=True):
        choices = list(map(as_text, entries))
        while choices and not choices[-1]:
            choices.pop()
        if len(choices) == 1 or len(choices) > 26 or "" in choices:
            raise table.reading.error(
                "it needs from 2 to 26 choices with no gap among them.",
                'Write them as ["first", "second"], as first | second, or one to a column.',
                row,
            )
        result.append(tuple(choices))
    return result


def _choice_list(cell: Any) -> list[Any]:
    value = embedded(cell)
    if isinstance(value, dict):
        texts = value.get("text")
        return texts if isinstance(texts, list) else [value[key] for key in sorted(value)]
    text = as_text(cell)
    return as_list(cell) or list(text.split("\n" if "\n" in text else "|"))


def _choice_columns(table: Table) -> list[str]:
    """Take columns named A, B, C or choice_1, choice_2, in the order of their names."""
    places = {}
    for name in table.free():
        if found := CHOICE_COLUMN.fullmatch(name_key(name)):
            mark = found[1] or found[2]
            places[name] = int(mark) if mark.isdigit() else ord(mark)
    marks = set(places.values())
    if not any(start <= marks for start in ({1, 2}, set(b"ab"), {ord("ا"), ord("ب")})):
        return []
    table.taken.update(dict.fromkeys(places, "choices"))
    return sorted(places, key=places.__getitem__)


def read_follow_ups(table: Table, found: dict[str, str]) -> list[tuple[str, ...]]:
    """Return each row's later turns.

    A column `turns` lists the user's turns, as MT-Bench does; its first becomes the input.
    """

    def listed(column: str) -> list[tuple[str, ...]]:
        entries = (as_list(cell) or [cell] for cell in table.columns[column])
        return [tuple(filter(None, map(as_text, own))) for own in entries]

    if "turns" in found and "input" not in found:
        found["input"], turns = found["turns"], listed(found["turns"])
        # A whole conversation under this name is an ordinary input.
        if all(as_list(cell) is not None for cell in table.columns[found["turns"]]):
            table.columns[found["input"]] = [next(iter(own), "") for own in turns]
            return [own[1:] for own in turns]
    elif "turns" in found:
        del table.taken[found["turns"]]
    if "follow_up" not in found:
        return [()] * len(table.rows)
    if readable_share(table, found["follow_up"], SCORES) == 1:
        # Yes or no here says whether a ticket needs following up.
        del table.taken[found["follow_up"]]
        return [()] * len(table.rows)
    return listed(found["follow_up"])


def read_earlier_references(
    table: Table, column: str | None, follow_ups: Sequence[tuple[str, ...]]
) -> list[tuple[str, ...]]:
    """Split the earlier turns' references off lists with one for each turn. The last stays."""
    earlier: list[tuple[str, ...]] = [()] * len(table.rows)
    cells = table.columns[column] if column else []
    for row, (cell, later) in enumerate(zip(cells, follow_ups, strict=False)):
        if later and len(own := as_list(cell) or []) == len(later) + 1:
            earlier[row], cells[row] = tuple(map(as_text, own[:-1])), own[-1]
    return earlier


@dataclass(frozen=True)
class ItemOptions:
    """`columns` maps a role to a column. `separator` splits a cell into several references.

    `shown` names the other columns that prompts use, which make them a part of the request.
    With `keep_faults`, rows that repeat a request or lack a reference stay, for an audit to find.
    In `transcripts` a blank reference is silence, and a clip's id will do for its request.
    With `as_written`, a reference stays in its wrapper, for the user's own scorer to open.
    `outputs` are columns that hold candidates' answers, and so are no slices.
    With `recorded_only`, nobody is asked anything, so a table may lack the requests.
    With `checks_suffice`, a table that has a column `checks` may lack the right answers.
    In a table of `speech`, a speaker is a cluster. With `calls`, references may be tool calls.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    by: Sequence[str] = ()
    separator: str | None = None
    shown: Collection[str] = ()
    needs_reference: bool = True
    lists_are_answers: bool = False
    keep_faults: bool = False
    transcripts: bool = False
    as_written: bool = False
    outputs: Collection[str] = ()
    recorded_only: bool = False
    checks_suffice: bool = False
    speech: bool = False
    calls: bool = False


@dataclass(frozen=True)
class ItemFile:
    items: tuple[Item, ...]
    # Where each item stands in its file, by id, for messages.
    places: Mapping[str, str]
    summary: str
    warnings: Sequence[str]
    # Whether the references are promptfoo's assertions, all of which must hold.
    assertions: bool = False


def input_id(messages: Sequence[Message], *extra: object) -> str:
    """Make an id for an item that has none. It omits the reference, which may be corrected."""
    return fingerprint([[squeeze(text) for _, text in message_pairs(messages)], *extra])[:12]


def find_columns(table: Table, options: ItemOptions) -> dict[str, str]:
    """Return the column of each role."""
    chosen = dict(options.columns)
    if checks := assertion_columns(table, chosen):
        chosen["reference"] = checks[0]
        table.taken.update(dict.fromkeys(checks, "reference"))
    named = chosen.get("reference", "")
    if "," in named and name_key(named) not in map(name_key, table.columns):
        fields = [table.named(name.strip()) for name in named.split(",") if name.strip()]
        chosen["reference"] = join_fields(table, fields)
    found = table.assign(_SPEECH_ROLES if options.transcripts or options.speech else ROLES, chosen)
    if options.lists_are_answers and options.needs_reference and "reference" not in chosen:
        _fields_as_reference(table, found, options)
    if options.needs_reference and "reference" not in {*chosen, *found}:
        found |= table.assign([roles.CLASS_LABEL], {})
    open_requests(table, found, chosen)
    return found


def _fields_as_reference(table: Table, found: dict[str, str], options: ItemOptions) -> None:
    """Where JSON is wanted and no column holds it, take each spare column for one of its fields."""
    column = found.get("reference")
    if column and not roles.REFERENCE.is_last_resort(column):
        return
    # Such a name as `category` or `weight` is then one field among the others.
    guessed = {r: found[r] for r in ("reference", "weight") if r in found.keys() - options.columns}
    used = set(map(name_key, (*options.outputs, *options.shown, *options.by)))
    fields = [n for n in (*guessed.values(), *record_columns(table)) if name_key(n) not in used]
    answers = [name for name in fields if name == column or names_an_output(name)]
    if len(fields) < 2 or any(type(unpacked(table.columns[n][0])) in (list, dict) for n in answers):
        return
    for role in guessed:
        del table.taken[found.pop(role)]
    found["reference"] = join_fields(table, fields)
    table.taken[found["reference"]] = "reference"
    table.reading.note(
        f"the right answer is taken to have the fields {listing(fields, 12)}. Name others with "
        "--reference A,B."
    )


def read_items(source: Any, options: ItemOptions, read: ReadOptions | None = None) -> ItemFile:
    refuse_baseline(source)
    known = _SPEECH_ROLES if options.transcripts else ROLES
    table = read_table(source, vocabulary(known, options.columns), read, as_shown=True)
    files = Attachments(table.reading)
    attached, options = _take_media(table, files, options)
    _name_tools(table)
    found = find_columns(table, options)
    checks = assertion_columns(table, options.columns)
    if attached and "input" not in found:
        found["input"] = _NO_TEXT
        table.columns[_NO_TEXT], table.taken[_NO_TEXT] = [""] * len(table.rows), ""
    bare = options.recorded_only and "input" not in found and _only_answers(table, found, options)
    if bare:
        number_rows(table, found)
    if (options.transcripts or bare) and "id" in found:
        found.setdefault("input", found["id"])
    if checks:
        _require_variable(table, found, options.shown)
    elif "turns" not in found:
        table.require(found, roles.INPUT, "the requests")
    drop_summary_rows(table, TOTALS)
    follow_ups = read_follow_ups(table, found)
    earlier = read_earlier_references(table, found.get("reference"), follow_ups)
    references = _references(table, found, options, checks)
    if "reference" in found and not checks:
        # Where a sheet shows 1.11 for 1.113, neither is a wrong answer.
        exact = map(unrounded, table.columns[found["reference"]])
        references = [shown + more for shown, more in zip(references, exact, strict=True)]
    choices = read_choices(table, found.get("choices"))
    messages = _messages(table, found, files, _media(table, files, attached, options))
    numbers = NumberReader(table, [found["weight"]] if "weight" in found else [])
    weights = read_weights(table, found.get("weight"), numbers)
    factors = read_variance_factors(table, found)
    clusters = read_clusters(table, found.get("cluster"))
    name_metadata(table)
    spare = [name for name in table.free() if not is_unnamed(name)]
    outputs = set(map(name_key, options.outputs))
    about_items = [
        name
        for name in spare
        if name_key(name) not in outputs and not _is_for_a_scorer(name)
        if not (name == "tools" and any(map(tools_in, table.columns[name][:50])))
    ]
    slices = read_slices(table, options.by, about_items, len(table.rows), references)
    if "reference" not in options.columns:
        _doubt_reference(table, found.get("reference"), about_items)
    fields = {name: list(map(_field, table.columns[name])) for name in spare}
    if checks and name_key(found["input"]) in {*options.shown} - {"input"}:
        # promptfoo's prompts call every column by its own name.
        fields[found["input"]] = table.texts(found["input"])
    affixes = (PREFIX, SUFFIX)
    shown = [fields[n] for n in sorted(fields) if name_key(n) in options.shown or n in affixes]
    shown += [fields["tools"]] if any(map(tools_in, fields.get("tools", ()))) else []
    extras = [
        (*listed, *follow_ups[row], *(cells[row] for cells in shown))
        for row, listed in enumerate(choices)
    ]
    ids = _ids(table, found.get("id"), messages, extras)
    if options.keep_faults:
        first: dict[str, int] = {}
        rows = zip(ids, table.rows, strict=True)
        ids = [id_ if first.setdefault(id_, row) == row else f"{id_}@{row}" for id_, row in rows]
    items = [
        Item(
            id=ids[row],
            messages=messages[row],
            references=references[row],
            choices=choices[row],
            fields={name: cells[row] for name, cells in fields.items()},
            slices={name: labels[row] for name, labels in slices.items()},
            cluster=clusters[row],
            frequency=weights[row],
            variance_factor=factors[row],
            follow_ups=follow_ups[row],
            earlier_references=earlier[row],
        )
        for row in range(len(table.rows))
    ]
    kept = _distinct(items, table, found)
    return ItemFile(
        tuple(item for _, item in kept),
        {item.id: table.reading.where(row) for row, item in kept},
        _summary(table, len(kept), list(slices)),
        table.reading.notes,
        assertions=bool(checks),
    )


def _take_media(
    table: Table, files: Attachments, options: ItemOptions
) -> tuple[list[str], ItemOptions]:
    """Return the columns of images and audio, and the options for the columns that are left."""
    columns = dict(options.columns)
    named = [columns.pop(kind) for kind in ("image", "audio") if kind in columns]
    attached = [table.named(name) for name in named if name != "none"]
    others = set(map(name_key, columns.values()))
    if not named:
        attached = [name for name in media_columns(table, files) if name_key(name) not in others]
    table.taken.update(dict.fromkeys(attached, "media"))
    if are_clips(table, attached):
        before = dict(table.taken)
        # Sent as the request, a clip's transcript would give the answer away.
        known = table.assign(
            [roles.REFERENCE], {k: v for k, v in columns.items() if k == "reference"}
        )
        said = {} if known or "input" in columns else table.assign([roles.TRANSCRIPT], {})
        columns, table.taken = said | columns, before
        options = replace(options, speech=True)
    return attached, replace(options, columns=columns)


def _media(
    table: Table, files: Attachments, columns: Sequence[str], options: ItemOptions
) -> list[list[Media]]:
    if not columns:
        return [[] for _ in table.rows]
    try:
        return [
            [
                m
                for name in columns
                for m in files.in_cell(table.columns[name][n], table.reading.where(row, name))
            ]
            for n, row in enumerate(table.rows)
        ]
    except InputError:
        # Recorded outputs can be graded without the files. Their names then tell the items apart.
        if not options.recorded_only:
            raise
        if _NO_TEXT in table.columns:
            table.columns[_NO_TEXT] = table.texts(columns[0])
        return [[] for _ in table.rows]


def _name_tools(table: Table) -> None:
    """Give the column of tools its one name, by which an item offers them, and check each cell."""
    names = (name for name in table.free() if roles.TOOLS.has(name))
    column = next((n for n in names if any(tools_in(unpacked(c)) for c in table.columns[n])), None)
    if column is None:
        return
    cells = [unpacked(cell) or "" for cell in table.columns.pop(column)]
    for row, cell in zip(table.rows, cells, strict=True):
        if as_text(cell) and not tools_in(cell):
            fix = 'Write a list of {"name": ..., "description": ..., "parameters": {...}}.'
            raise table.reading.error("its tools cannot be read.", fix, row, column)
    table.columns["tools"] = cells


def _is_for_a_scorer(column: str) -> bool:
    known = (*roles.FOR_SCORERS, *roles.OF_THE_SCENE, roles.RETRIEVED, roles.RETRIEVED_IDS)
    # A column that only names tools, and does not offer them, may be a slice.
    return any(role.has(column) for role in known if role is not roles.TOOLS)


def _require_variable(table: Table, found: dict[str, str], shown: Collection[str]) -> None:
    """Where promptfoo's tests have no request, let the prompt's first variable stand for it."""
    used = [name for name in table.free() if name_key(name) in shown]
    if used and "input" not in found:
        found["input"], table.taken[used[0]] = used[0], "input"
    if "turns" not in found:
        otherwise = " If they are a prompt's variables, pass it with --prompt."
        table.require(found, roles.INPUT, "the requests", otherwise)


def _only_answers(table: Table, found: Mapping[str, str], options: ItemOptions) -> bool:
    """Say whether a table has no column that could hold requests."""
    if {"id", "reference"} <= found.keys() and isinstance(
        table.columns[found["reference"]][0], dict
    ):
        # The spare columns beside a record are its other fields.
        return True
    known = {name_key(name) for name in (*options.outputs, *roles.SLICE_NAMES)}
    return not found.keys() & {"turns", "choices"} and all(
        name_key(name) in known
        or names_an_output(name)
        or is_unnamed(name)
        or _is_for_a_scorer(name)
        for name in table.free()
    )


def _summary(table: Table, items: int, slices: list[str]) -> str:
    by_role = defaultdict(list)
    for column, role in table.taken.items():
        by_role[role].append(column)
    by_role["slices"] = slices
    by_role["other columns"] = [c for c in table.free() if c not in slices and not is_unnamed(c)]
    order = [*(role.name for role in ROLES), "media", "slices", "other columns"]
    parts = [f"{role}: {shorten(', '.join(by_role[role]))}" for role in order if by_role[role]]
    return f"Read {count(items, 'item')} from {table.reading.name} ({'; '.join(parts)})."


def _doubt_reference(table: Table, column: str | None, spare: Sequence[str]) -> None:
    """Note that a column such as `category` is taken as the answer, if another might be."""
    # A category is the answer of a routing task, but only a slice of any other.
    if not column or not (roles.REFERENCE.is_last_resort(column) or roles.CLASS_LABEL.has(column)):
        return
    usual = set(map(name_key, roles.SLICE_NAMES))
    if others := [name for name in spare if name_key(name) not in usual]:
        table.reading.note(
            f"'{column}' is taken as the right answer. If that is in {listing(others)}, pass "
            "--reference."
        )


def _field(cell: Any) -> Any:
    """Return a cell as a field: lists and objects keep their shape, and all else is text."""
    return embedded(as_text(cell)) if isinstance(cell, list | dict) else as_text(cell)


def _messages(
    table: Table, found: Mapping[str, str], files: Attachments, media: Sequence[Sequence[Media]]
) -> list[tuple[Message, ...]]:
    column, reading = found["input"], table.reading
    systems = table.texts(found["system"]) if "system" in found else [""] * len(table.rows)
    result, replies = [], 0
    for row, cell, system, own in zip(
        table.rows, table.columns[column], systems, media, strict=True
    ):
        logged = read_messages(cell, reading.where(row, column), files)
        messages = without_reply(logged)
        replies += messages != logged
        last = messages[-1] if messages else Message("user", "")
        if own and last.role == "user":
            messages = (*messages[:-1], last := last._replace(parts=(*own, *last.parts)))
        asks = last.role == "user" and (last.content or last.parts)
        if not (asks or (last.role == "tool" and not own)):
            fix = "Fill it in or remove the row."
            named = None if column == _NO_TEXT else column
            raise reading.error("there is no request to answer.", fix, row, named)
        result.append((Message("system", system), *messages) if system else messages)
    if replies:
        reading.note_layout(
            f"the logged reply that ends {count(replies, 'conversation')} is not sent."
        )
    return result


def _references(
    table: Table, found: Mapping[str, str], options: ItemOptions, checks: Sequence[str]
) -> list[tuple[str, ...]]:
    """Return each row's right answers, or its assertions if it has the columns `checks`."""
    columns = checks or reference_columns(table, found)
    enough = (roles.CHECKS.has(name) or roles.EXPECTED_CALLS.has(name) for name in table.free())
    if not columns and options.checks_suffice and any(enough):
        return [()] * len(table.rows)
    may_be_calls = len(columns) == 1 and (options.calls or "tools" in table.free()) and not checks
    if may_be_calls and (calls := read_calls(table, columns[0])):
        return calls
    if not columns and options.needs_reference:
        otherwise = " With none, --scorer votes has people compare the answers."
        table.require(found, roles.REFERENCE, "the right answers", otherwise)
    required = options.needs_reference and not options.transcripts
    if checks:
        result = read_assertions(table, checks)
    else:
        whole = options.lists_are_answers
        for column in columns:
            if not options.as_written:
                open_references(table, column, json_wanted=options.lists_are_answers)
        if required and len(columns) == 1 and not (whole or "turns" in found):
            whole = lists_are_whole(table, columns[0])
        result = read_references(table, columns, options.separator, whole_lists=whole)
    if required and () in result and not (options.keep_faults and any(result)):
        row, fix = table.rows[result.index(())], "Fill it in or remove the row."
        raise table.reading.error("there is no right answer.", fix, row, columns[0])
    return result


def _ids(
    table: Table,
    column: str | None,
    messages: Sequence[tuple[Message, ...]],
    extras: Sequence[tuple[object, ...]],
) -> list[str]:
    if column is None or table.is_empty(column):
        return [input_id(turns, *extra) for turns, extra in zip(messages, extras, strict=True)]
    fix = "Give every row an id, or pass --id none to go by the request's text."
    ids = table.filled(column, table.labels(column), fix)
    first: dict[str, int] = {}
    for row, id_ in zip(table.rows, ids, strict=True):
        if first.setdefault(id_, row) != row:
            cause = f"the id '{shorten(id_)}' is also on {table.reading.unit} {first[id_]}."
            raise table.reading.error(cause, "Give each row an id of its own.", row, column)
    return ids


def _distinct(items: list[Item], table: Table, found: Mapping[str, str]) -> list[tuple[int, Item]]:
    """Merge rows that are one item. Only rows without an id can be."""
    kept: dict[str, tuple[int, Item]] = {}
    repeated = []
    reading = table.reading
    for row, item in zip(table.rows, items, strict=True):
        first_row, first = kept.setdefault(item.id, (row, item))
        if first_row == row:
            continue
        if set(map(normalise, first.references)) != set(map(normalise, item.references)):
            raise reading.error(
                f"the same request is on {reading.unit} {first_row} with another right answer.",
                "Remove one row, or put both answers in one (see --separator). If another column "
                "tells the rows apart, use it in --prompt.",
                row,
            )
        repeated.append((row, first_row))
        if "weight" in found:
            kept[item.id] = first_row, replace(first, frequency=first.frequency + item.frequency)
    if repeated:
        reading.note_layout(
            f"it repeats {reading.unit} {repeated[0][1]}. Each request counts once "
            f"({count(len(repeated), 'repeated row')} merged); a weight column can make common "
            "requests count for more.",
            repeated[0][0],
        )
    return list(kept.values())
