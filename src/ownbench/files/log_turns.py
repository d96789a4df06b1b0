"""Requests and replies out of the payloads that model APIs and frameworks log."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ownbench.core.text import tidy
from ownbench.core.types import Message
from ownbench.files.json_text import embedded
from ownbench.files.table import as_text

NO_TEXT = "no request text"
NOT_TEXT = "a part that is not text"
REDACTED = "request text redacted"
DAMAGED = "damaged JSON"

_ROLES = {
    **dict.fromkeys("user human customer humanmessage humanmessagechunk".split(), "user"),
    **dict.fromkeys("assistant gpt ai bot model agent chatbot".split(), "assistant"),
    **dict.fromkeys("aimessage aimessagechunk".split(), "assistant"),
    **dict.fromkeys("system developer systemmessage".split(), "system"),
    **dict.fromkeys("tool function toolmessage functionmessage ipython".split(), "tool"),
    # The Responses API lists these beside its messages.
    "function_call_output": "tool",
    "function_call": "call",
    "reasoning": "other",
}
_CALL_KEYS = ("tool_calls", "function_call", "message.tool_calls")
_CONTENT_KEYS = "content parts contents value text message.content message.contents".split()
_TEXT_PARTS = {"", "text", "input_text", "output_text", "refusal"}
_SIDE_PARTS = re.compile("think|reasoning|cache")
_RESULT_PARTS = re.compile("(?:tool|function).*(?:result|response)")
_CALL_PARTS = re.compile("tool|function")
_REQUEST_KEYS = "messages contents input prompt prompts question query user_input message text"
_REPLY_KEYS = {"output", "answer", "response", "result", "text", "content", "completion"}
_REDACTIONS = {"redacted-by-litellm", "__REDACTED__", "[REDACTED]", "<redacted>", "REDACTED"}
_SPELT_OUT = re.compile(r"""\s*[\[{].{0,200}?(["'])(?:role|messages)\1\s*:""", re.DOTALL)


class UnusableError(Exception):
    """A record holds no request that can be sent again. The message is the reason."""


class Request(NamedTuple):
    messages: tuple[Message, ...]
    reply: str | None
    # How many tool results follow the last user turn. None for bare text.
    step: int | None


def read_request(cell: Any, *, is_payload: bool) -> Request:
    """`is_payload` says that an object is the arguments of a call, not text that a user pasted."""
    value = _decoded(cell, is_payload)
    if type(value) is not str and (turns := _turns_in(value, is_payload)) is not None:
        return _request(turns)
    text = as_text(value if type(value) is str else cell)
    if not text or text in _REDACTIONS:
        raise UnusableError(REDACTED if text else NO_TEXT)
    if text[0] in "[{" and type(value) is str and _SPELT_OUT.match(text):
        raise UnusableError(DAMAGED)
    return Request((Message("user", text),), None, None)


def read_reply(cell: Any, *, is_payload: bool) -> str | None:
    """None for a failed call and for one that ends in a tool call."""
    value = _decoded(cell, is_payload)
    text = _reply_in(value, is_payload) if type(value) in (dict, list) else None
    if text is None:
        text = as_text(value if type(value) is str else cell)
    return text if text and text not in _REDACTIONS else None


def read_system(cell: Any) -> str:
    value = embedded(cell)
    parts = value.get("parts") if type(value) is dict else value
    return _content(parts)[1] if type(parts) is list else as_text(cell)


def _decoded(cell: Any, is_payload: bool) -> Any:
    if type(cell) is not str or cell.lstrip()[:1] not in '[{"':
        return cell
    try:
        if is_payload and cell.startswith('"'):
            return embedded(json.loads(cell))
        value = embedded(cell)
        spelt = _SPELT_OUT.match(cell) if value is cell else None
        # pandas writes a list to CSV as Python prints it.
        return ast.literal_eval(cell) if spelt and spelt[1] == "'" else value
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return cell


def _turns_in(value: Any, is_payload: bool) -> list[Any] | None:
    if type(value) is list:
        return _turns_of_list(value, is_payload)
    if type(value) is not dict:
        return None
    if _role(_unwrapped(value)) in ("user", "system"):
        return [value]
    for key in _REQUEST_KEYS.split() if is_payload else ("messages",):
        if inner := _decoded(value.get(key), False):
            turns = _turns_in(inner, is_payload)
            if turns is not None or is_payload:
                asked = turns or [{"role": "user", "content": as_text(value[key])}]
                return [*_instructions(value), *asked]
    if is_payload and value.keys() == {"args", "kwargs"}:
        # What a tracing decorator logs of the function that it wraps.
        return _turns_in(value["kwargs"] or value["args"], is_payload)
    return [] if "messages" in value or (is_payload and not any(value.values())) else None


def _turns_of_list(value: list[Any], is_payload: bool) -> list[Any] | None:
    if any(type(turn) is dict and _role(_unwrapped(turn)) in _ROLES.values() for turn in value):
        return value
    if is_payload and value and all(map(_is_role_and_text, value)):
        return [{"role": role, "content": text} for role, text in value]
    if value and type(value[0]) is list:
        # LangChain logs a batch of conversations, with one in it for each run.
        return _turns_of_list(value[0], is_payload)
    if len(value) == 1 and type(value[0]) is str:
        return [{"role": "user", "content": value[0]}]
    if is_payload and len(value) == 1 and type(value[0]) is dict and "parts" in value[0]:
        return [{**value[0], "role": "user"}]
    return None if value else []


def _is_role_and_text(turn: Any) -> bool:
    return type(turn) is list and len(turn) == 2 and type(turn[0]) is str and turn[0] in _ROLES


def _instructions(body: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for key in ("system", "instructions", "systemInstruction", "system_instruction"):
        if body.get(key):
            yield {"role": "system", "content": read_system(body[key])}


def _unwrapped(turn: dict[str, Any]) -> dict[str, Any]:
    """A turn without what LangChain, OpenInference or a list of choices puts around it."""
    if turn.get("role"):
        return turn
    for key in ("kwargs", "data", "message"):
        if type(inner := turn.get(key)) is dict:
            classes = turn.get("id")
            kind = classes[-1] if type(classes) is list and classes else turn.get("type")
            return _unwrapped({**inner, "type": inner.get("type") or kind})
    return turn


def _role(turn: dict[str, Any]) -> str | None:
    name = turn.get("role") or turn.get("message.role") or turn.get("from") or turn.get("type")
    return _ROLES.get(name.lower()) if type(name) is str else None


def _read_turn(turn: Any) -> tuple[str | None, str, str]:
    """The role, the text, and what else the turn holds: 'call', 'result', 'media' or ''."""
    if type(turn) is not dict:
        return None, "", ""
    if len(turn) == 2 and type(text := turn.get("content")) is str and "role" in turn:
        return _role(turn), tidy(text), ""
    turn = _unwrapped(turn)
    role = _role(turn)
    content = next((turn[key] for key in _CONTENT_KEYS if turn.get(key) not in (None, "")), "")
    extra, text = _content(content)
    if role == "call" or any(map(turn.get, _CALL_KEYS)):
        return "assistant", text, "call"
    # Anthropic and Gemini send the results of tools as turns of the user.
    return "tool" if extra == "result" and not text else role, text, extra


def _content(content: Any) -> tuple[str, str]:
    if type(content) is str and content.startswith('[{"type"'):
        # Span attributes and Parquet columns have one type, so parts come as JSON.
        parsed = embedded(content)
        if type(parsed) is list and any(
            _part(part)[0] in ("text", "input_text") for part in parsed
        ):
            content = parsed
    if type(content) is not list:
        return "", as_text(content)
    texts, extras = [], set()
    for kind, text in map(_part, content):
        if kind in _TEXT_PARTS:
            texts.append(text)
        elif not _SIDE_PARTS.search(kind):
            is_call = "call" if _CALL_PARTS.search(kind) else "media"
            extras.add("result" if _RESULT_PARTS.search(kind) else is_call)
    extra = next((name for name in ("media", "call", "result") if name in extras), "")
    return extra, tidy("\n".join(filter(None, texts)))


def _part(part: Any) -> tuple[str, str]:
    if type(part) is not dict:
        return "", as_text(part)
    if type(inner := part.get("message_content")) is dict:
        part = inner
    kind = part.get("type") or part.get("message_content.type")
    text = part.get("text", part.get("content")) or part.get("content")
    text = text or part.get("message_content.text")
    if not kind and text is None:
        # Gemini and Bedrock name a part by its only key.
        kind = next((key for key, value in part.items() if value), "")
    return "thinking" if part.get("thought") else str(kind or "").lower(), str(text or "")


def _request(turns: list[Any]) -> Request:
    messages: list[Message] = []
    end, step, reply = 0, 0, ""
    media = asked_with_media = False
    for role, text, extra in map(_read_turn, turns):
        if role == "tool":
            step, reply = step + 1, ""
        elif role in ("user", "assistant", "system"):
            media = media or extra == "media"
            if role == "assistant":
                reply = "" if extra == "call" else text
            if text and extra != "call":
                messages.append(Message(role, text))
            if role == "user":
                end, step, reply, asked_with_media = len(messages) if text else 0, 0, "", media
    if asked_with_media:
        raise UnusableError(NOT_TEXT)
    if not end or messages[end - 1].content in _REDACTIONS:
        raise UnusableError(REDACTED if end else NO_TEXT)
    return Request(tuple(messages[:end]), reply or None, step)


def _reply_in(value: Any, is_payload: bool) -> str | None:
    """None if `value` is no envelope that is known, and so is the reply itself."""
    if type(value) is str:
        return tidy(value)
    if type(value) is list:
        return _reply_of_list(value)
    if type(value) is not dict:
        return None
    for key in ("choices", "generations", "candidates"):
        if type(listed := value.get(key)) is list and (text := _first_choice(listed)) is not None:
            return text
    if _role(_unwrapped(value)) in ("assistant", "call"):
        return _reply_of_list([value])
    for key in ("messages", "output"):
        if type(value.get(key)) is list and (text := _reply_of_list(value[key])) is not None:
            return text
    return _named_reply(value) if is_payload else None


def _named_reply(value: dict[str, Any]) -> str | None:
    filled = [key for key, cell in value.items() if cell not in (None, "", [], {})]
    if not filled or "error" in filled:
        return ""
    if len(filled) > 1 or filled[0] not in _REPLY_KEYS:
        return None
    text = _reply_in(value[filled[0]], True)
    return as_text(value[filled[0]]) if text is None else text


def _first_choice(choices: list[Any]) -> str | None:
    choice = choices[0] if choices else {}
    if type(choice) is list:
        return _first_choice(choice)
    if type(choice) is not dict:
        return None
    turn = choice.get("message") or choice.get("content")
    _, text, extra = _read_turn(turn if type(turn) is dict else choice)
    return "" if extra == "call" else text or as_text(choice.get("text"))


def _reply_of_list(turns: list[Any]) -> str | None:
    known = [turn for turn in map(_read_turn, turns) if turn[0]]
    if not known:
        return None if turns else ""
    role, text, extra = known[-1]
    return text if role == "assistant" and extra != "call" else ""
