"""Requests and replies out of the envelopes that model APIs and frameworks log.

Only known envelopes are opened. Any other raises `UnknownShapeError`, so that it is counted and
never passes for what a user said or was told.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import starmap
from typing import Any, NamedTuple

from ownbench.core.errors import InputError
from ownbench.core.media import Media
from ownbench.core.text import tidy
from ownbench.core.types import Message
from ownbench.features.traffic.logs.flat_chats import spoken_turns, templated_turns
from ownbench.features.traffic.logs.paths import value_at
from ownbench.features.traffic.logs.turns import (
    ROLES,
    ToolCall,
    Turn,
    is_calls,
    is_parts,
    read_content,
    read_turn,
    role_of,
)
from ownbench.tables.attachments import Attachments
from ownbench.tables.formats.json_text import embedded, python_literal
from ownbench.tables.table import as_text

_NO_TEXT = "no request text"
_NOT_TEXT = "a part that is not text"
REDACTED = "request text redacted"
DAMAGED = "damaged JSON"
UNKNOWN = "a request of unknown shape"

_CHAT_KEYS = ("messages", "contents")
_REQUEST_KEYS = (
    "input prompt prompts question query user_input message new_message inputText text".split()
)
_SYSTEM_KEYS = (
    "system system_prompt instructions systemInstruction system_instruction preamble".split()
)
_REPLY_KEYS = (
    "output answer response result text content completion generation outputText output_text"
).split()
# Beside one of these, a key such as `text` is an API's or a chain's, not the model's own JSON.
_ENVELOPE_KEYS = frozenset(
    "stop_reason stopReason finish_reason finishReason completionReason usage usage_metadata "
    "done_reason eval_count chat_history source_documents intermediate_steps".split()
)
_CHOICE_LISTS = ("choices", "generations", "candidates")
# Where the chunks of a stream have their text, the name of a tool, and its arguments.
_CHUNK_TEXT = (
    "delta.text contentBlockDelta.delta.text choices.0.delta.content outputs.0.text "
    "candidates.0.content.parts.0.text"
).split()
_BARE_CHUNK_TEXT = ("completion", "generation", "outputText")
_CHUNK_TOOL = (
    "content_block.name contentBlockStart.start.toolUse.name "
    "choices.0.delta.tool_calls.0.function.name"
).split()
_CHUNK_ARGUMENTS = (
    "delta.partial_json contentBlockDelta.delta.toolUse.input "
    "choices.0.delta.tool_calls.0.function.arguments"
).split()
_REDACTIONS = {"redacted-by-litellm", "__REDACTED__", "[REDACTED]", "<redacted>", "REDACTED"}
_SPELT_TURNS = re.compile(r"""\s*[\[{].{0,200}?(["'])(?:role|messages)\1\s*:""", re.DOTALL)
_SPELT_OBJECT = re.compile(r"""[\s\[]*\{\s*(["'])[^"'\n]{1,80}\1\s*:""")
_PRINTED_OBJECT = re.compile(r"\[*[A-Z]\w+\(\w+=.*\)\]*$|<[\w.]+ object .*>$", re.DOTALL)


class UnusableError(Exception):
    """A record holds no request that can be sent again. The message is the reason."""


class UnknownShapeError(UnusableError):
    def __init__(self) -> None:
        super().__init__(UNKNOWN)


class Cells(NamedTuple):
    """How to read the cells of one column.

    `are_payloads` if a tool logged them as the arguments or the result of a call. `keep_json` if
    text that spells JSON of no known shape is the text itself, and `keep_objects` if a typed object
    or list is too.
    """

    are_payloads: bool
    keep_json: bool = False
    keep_objects: bool = False
    files: Attachments | None = None

    def keeps(self, cell: Any) -> bool:
        return self.keep_json if type(cell) is str else self.keep_objects


class Reply(NamedTuple):
    """A logged reply. `text` is None for a failed call and for one that ends in a tool call."""

    text: str | None = None
    calls: tuple[ToolCall, ...] = ()
    # The Responses API repeats the system prompt in its reply.
    system: str = ""


class Request(NamedTuple):
    messages: tuple[Message, ...]
    # What the conversation holds after the last turn of the user.
    reply: Reply = Reply()
    # How many tool results follow that turn. None for bare text.
    step: int | None = None


def read_request(cell: Any, cells: Cells) -> Request:
    if type(cell) is list and (request := _plain_chat(cell)):
        return request
    value = _decoded(cell, cells.are_payloads)
    if type(value) is not str:
        if (turns := _turns_in(value, cells.are_payloads)) is not None:
            return _request(turns, cells.files)
        if type(value) in (dict, list) and not cells.keeps(cell):
            raise UnknownShapeError
    text = as_text(value if type(value) is str else cell)
    if not text or text in _REDACTIONS:
        raise UnusableError(REDACTED if text else _NO_TEXT)
    if type(value) is str:
        if text[0] in "[{" and _SPELT_TURNS.match(text):
            raise UnusableError(DAMAGED)
        if not cells.keep_json and _is_unread_object(text):
            raise UnknownShapeError
        # A person may paste a dialogue, but nobody types a model's template.
        if turns := templated_turns(text) or (spoken_turns(text) if cells.are_payloads else None):
            return _request(turns, cells.files)
    return Request((Message("user", text),))


def read_reply(cell: Any, cells: Cells) -> Reply:
    value = _decoded(cell, cells.are_payloads)
    if cells.are_payloads and type(value) is str:
        # LlamaIndex prints a chat's reply after its role.
        value = value.removeprefix("assistant: ")
    is_json = type(value) in (dict, list)
    is_plain = not is_json or (cells.keeps(cell) and not holds_object(value))
    reply = None if is_plain else _reply_in(value, cells.are_payloads)
    if reply is None:
        reply = Reply(as_text(value if type(value) is str else cell))
        if not cells.keeps(cell) and (is_json or _is_unread_object(reply.text or "")):
            raise UnknownShapeError
    return reply if reply.text and reply.text not in _REDACTIONS else reply._replace(text=None)


def read_system(cell: Any) -> str:
    value = embedded(cell)
    entries = value if type(value) is list else [value]
    if any(map(role_of, entries)):
        return "\n".join(read_turn(entry).text for entry in entries)
    return read_content(value, "system").text or (as_text(cell) if type(cell) is str else "")


def holds_object(cell: Any) -> bool:
    """Whether a cell is an object or a list of them, typed or spelt out."""
    if type(cell) is str:
        return bool(_SPELT_OBJECT.match(cell))
    return type(cell) is dict or (type(cell) is list and any(map(holds_object, cell)))


def is_envelope(cell: Any, role: str, is_payload: bool) -> bool:
    """Whether a cell holds the text of an input or a reply in a known envelope."""
    value = _decoded(cell, is_payload)
    if not holds_object(value):
        return False
    if role == "input":
        return bool(_turns_in(value, is_payload))
    return bool((_reply_in(value, is_payload) or Reply()).text)


def _is_unread_object(text: str) -> bool:
    """Whether text is JSON that was cut short, or an object as Python prints it."""
    return bool(_SPELT_OBJECT.match(text) or _PRINTED_OBJECT.match(text))


def _decoded(cell: Any, is_payload: bool) -> Any:
    if type(cell) is not str or cell.lstrip()[:1] not in '[{"':
        return cell
    try:
        if is_payload and cell.startswith('"'):
            return _decoded(json.loads(cell), False)
        value = embedded(cell)
        spelt = _SPELT_OBJECT.match(cell) if value is cell else None
        # pandas writes an object to CSV as Python prints it.
        return python_literal(cell, cell) if spelt and spelt[1] == "'" else value
    except (ValueError, RecursionError):
        return cell


def _plain_chat(turns: list[Any]) -> Request | None:
    """Read the commonest shape in one step: turns of plain text, and then at most one reply.

    Returns None for any other, which `_request` reads.
    """
    said: list[tuple[str, str]] = []
    for turn in turns:
        if type(turn) is not dict or len(turn) != 2:
            return None
        role, text = turn.get("role"), turn.get("content")
        if type(text) is not str or not (text := tidy(text)) or text[0] == "[":
            return None
        if role != "user" and role != "assistant" and (role != "system" or said):
            return None
        said.append((role, text))
    reply = said.pop()[1] if said and said[-1][0] == "assistant" else None
    if not said or said[-1][0] != "user" or said[-1][1] in _REDACTIONS:
        return None
    return Request(tuple(starmap(Message, said)), Reply(reply), 0)


def _turns_in(value: Any, is_payload: bool) -> list[Any] | None:
    """Return the turns of a known request, and None for any other value."""
    if type(value) is list:
        return _turns_of_list(value, is_payload)
    if type(value) is not dict:
        return None
    if role_of(value) in ("user", "system"):
        return [value]
    if value.get("object") == "list":
        return _turns_in(value.get("data"), is_payload)
    for key in _CHAT_KEYS:
        if value.get(key) and (turns := _argument(value[key], is_payload)) is not None:
            return [*_instructions(value), *turns]
    if not any(value.values()) and (is_payload or "messages" in value):
        return []
    return _turns_of_arguments(value) if is_payload else None


def _turns_of_arguments(value: dict[str, Any]) -> list[Any] | None:
    """Return the turns in a call's arguments, if just one of them is named as a request."""
    if value.keys() <= {"args", "kwargs"}:
        # What a tracing decorator logs of the function that it wraps.
        return _turns_in(value.get("kwargs"), True) or _turns_in(value.get("args"), True) or None
    named = (_argument(value[key], True) for key in _REQUEST_KEYS if value.get(key))
    asked = [turns for turns in named if turns]
    if not asked or any(turns != asked[0] for turns in asked):
        return None
    history = _turns_in(value.get("chat_history") or value.get("history"), True) or []
    return [*_instructions(value), *history, *asked[0]]


def _argument(cell: Any, is_payload: bool) -> list[Any] | None:
    """Return the turns of the argument that holds a call's request."""
    turns = _turns_in(_decoded(cell, False), is_payload)
    if turns is None and is_payload and type(cell) is str and not _SPELT_TURNS.match(cell):
        return templated_turns(cell) or spoken_turns(cell) or [{"role": "user", "content": cell}]
    return turns


def _turns_of_list(value: list[Any], is_payload: bool) -> list[Any] | None:
    if not value or any(map(role_of, value)):
        return value
    if is_payload and all(map(_is_role_and_text, value)):
        return [{"role": role, "content": text} for role, text in value]
    first = value[0]
    if type(first) is list:
        # LangChain logs a batch of conversations, with one in it for each run.
        return _turns_of_list(first, is_payload)
    if is_payload and is_parts(value):
        return [{"role": "user", "content": value}]
    if len(value) > 1:
        return None
    if type(first) is dict and "parts" in first:
        return [{**first, "role": "user"}]
    if is_payload:
        return _argument(first, True)
    return [{"role": "user", "content": first}] if type(first) is str else None


def _is_role_and_text(turn: Any) -> bool:
    return type(turn) is list and len(turn) == 2 and type(turn[0]) is str and turn[0] in ROLES


def _instructions(body: dict[str, Any]) -> list[dict[str, Any]]:
    # Google's SDK has the system prompt among its settings.
    holders = [body, body["config"]] if type(body.get("config")) is dict else [body]
    return [
        {"role": "system", "content": read_system(holder[key])}
        for holder in holders
        for key in _SYSTEM_KEYS
        if holder.get(key)
    ]


def _request(listed: list[Any], files: Attachments | None) -> Request:
    turns = list(map(read_turn, listed))
    end = len(turns)
    while end and turns[end - 1].role != "user":
        end -= 1
    messages: list[Message] = []
    for turn in turns[:end]:
        if turn.role not in ("user", "assistant", "system"):
            continue
        if turn.is_unknown:
            raise UnknownShapeError
        message = Message(turn.role, turn.text, _media(turn, files))
        is_repeated = turn.role == "system" and messages == [message]
        if (turn.text or message.parts) and not turn.waits and not is_repeated:
            messages.append(message)
    if not end or not (turns[end - 1].text or turns[end - 1].others):
        raise UnusableError(_NO_TEXT)
    if turns[end - 1].text in _REDACTIONS:
        raise UnusableError(REDACTED)
    later = turns[end:]
    if not later:
        return Request(tuple(messages), step=0)
    return Request(tuple(messages), _reply_of(later), sum(turn.role == "tool" for turn in later))


def _media(turn: Turn, files: Attachments | None) -> tuple[Media, ...]:
    """Return a user's images and audio. A turn with any other part cannot be sent again."""
    if not turn.others:
        return ()
    with suppress(InputError):
        found = [files.in_part(part, "") if files else None for part in turn.others]
        if turn.role == "user" and all(found):
            return tuple(filter(None, found))
    raise UnusableError(_NOT_TEXT)


def _reply_of(turns: list[Turn]) -> Reply:
    """Return what follows the last turn of the user: the last text, and every call before it."""
    text: str | None = None
    calls: tuple[ToolCall, ...] = ()
    for turn in turns:
        if turn.role == "user":
            text, calls = None, ()
        elif turn.role == "tool":
            text = None
        elif turn.role == "assistant":
            text = None if turn.waits else turn.text or None
            calls += turn.calls
    return Reply(text, calls)


def _reply_in(value: Any, is_payload: bool) -> Reply | None:
    """Return the reply in a known envelope, and None for any other value."""
    if type(value) is str:
        return Reply(tidy(value))
    if type(value) is list:
        return _reply_of_list(value, is_payload)
    if type(value) is not dict:
        return None
    for key in _CHOICE_LISTS:
        if type(value.get(key)) is list and (reply := _first_choice(value[key])):
            return reply
    if role_of(value) == "assistant":
        return _reply_of([read_turn(value)])
    for key in ("messages", "output", "content"):
        # The Responses API and LangGraph list turns here. Bedrock and Google's ADK have one.
        inner = value[key] if type(value.get(key)) is list else [value.get(key)]
        if any(map(role_of, inner)):
            system = value.get("instructions") if value.get("object") == "response" else None
            reply = _reply_of(list(map(read_turn, inner)))
            return reply._replace(system=read_system(system) if system else "")
    return _named_reply(value, is_payload)


def _named_reply(value: dict[str, Any], is_payload: bool) -> Reply | None:
    filled = {key for key, cell in value.items() if cell not in (None, "", [], {})}
    if is_payload and (not filled or "error" in filled):
        return Reply()
    if "tool_calls" in filled and read_turn(value).calls:
        return _reply_of([read_turn(value)])
    for key in ("results", "outputs"):
        # Bedrock's Titan and Mistral models.
        if type(listed := value.get(key)) is list and listed and _is_choice(listed[0]):
            return _first_choice(listed)
    named = filled.intersection(_REPLY_KEYS)
    # A chain returns its input beside its answer.
    is_wrapped = (
        is_payload and (named == filled or "input" in filled)
    ) or not _ENVELOPE_KEYS.isdisjoint(value)
    if len(named) != 1 or not is_wrapped:
        return None
    inner = value[named.pop()]
    return _reply_in(inner, True) if type(inner) in (dict, list) else Reply(as_text(inner))


def _is_choice(entry: Any) -> bool:
    endings = ("finish_reason", "stop_reason", "completionReason")
    return type(entry) is dict and not entry.keys().isdisjoint(endings)


def _first_choice(choices: list[Any]) -> Reply | None:
    if not choices:
        return Reply()
    choice = choices[0]
    if type(choice) is list:
        return _first_choice(choice)
    if type(choice) is not dict:
        return None
    inner = choice.get("message") or choice.get("delta") or choice.get("content")
    turn = read_turn(inner if type(inner) is dict else choice)
    text = turn.text or as_text(choice.get("text") or choice.get("outputText"))
    if not (text or turn.waits or type(inner) is dict or _is_choice(choice)):
        return None
    return Reply(None if turn.waits else text, turn.calls)


def _reply_of_list(entries: list[Any], is_payload: bool) -> Reply | None:
    if not entries:
        return Reply() if is_payload else None
    if _is_stream(entries):
        return _reply_of_stream(entries)
    if any(map(role_of, entries)) and not is_calls(entries):
        return _reply_of(list(map(read_turn, entries)))
    if is_parts(entries) or is_calls(entries):
        return _reply_of([read_content(entries, "assistant")])
    if _is_choice(entries[0]):
        return _first_choice(entries)
    if len(entries) == 1 and (is_payload or type(entries[0]) is str):
        return _reply_in(entries[0], is_payload)
    return None


def _is_stream(entries: list[Any]) -> bool:
    if type(entries[0]) is not dict or "role" in entries[0]:
        return False
    if all(map(_is_choice, entries)):
        return any(_piece(chunk, _BARE_CHUNK_TEXT) for chunk in entries)
    return any(_piece(chunk, (*_CHUNK_TEXT, *_CHUNK_TOOL)) for chunk in entries)


def _reply_of_stream(chunks: list[Any]) -> Reply:
    text = ""
    calls: list[dict[str, str]] = []
    for chunk in chunks:
        text += _piece(chunk, (*_CHUNK_TEXT, *_BARE_CHUNK_TEXT))
        if name := _piece(chunk, _CHUNK_TOOL):
            calls.append({"name": name, "arguments": ""})
        if calls:
            calls[-1]["arguments"] += _piece(chunk, _CHUNK_ARGUMENTS)
    return _reply_of([read_turn({"role": "assistant", "content": text, "tool_calls": calls})])


def _piece(chunk: Any, paths: Sequence[str]) -> str:
    found = (value_at(chunk, path) for path in paths)
    return next((piece for piece in found if type(piece) is str), "")
