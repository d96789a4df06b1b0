"""A turn of a conversation: its text and its other parts, and the forms that it takes."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ownbench.core.calls import ToolCall, calls_in
from ownbench.core.media import Media


class ResultOf(NamedTuple):
    """Marks a turn as the result of one call."""

    id: str
    name: str = ""


class Thought(NamedTuple):
    """A block of a model's thinking, as JSON, which its vendor wants back with a tool's result."""

    block: str


Part = Media | ToolCall | ResultOf | Thought
_PARTS: dict[str, Any] = {"media": Media, "call": ToolCall, "result": ResultOf, "thought": Thought}
_PART_NAMES = {kind: name for name, kind in _PARTS.items()}


class Message(NamedTuple):
    """`role` is system, user, assistant or tool."""

    role: str
    content: str
    parts: tuple[Part, ...] = ()

    @property
    def media(self) -> list[Media]:
        return [part for part in self.parts if isinstance(part, Media)]

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]

    @property
    def result_of(self) -> ResultOf | None:
        return next((part for part in self.parts if isinstance(part, ResultOf)), None)

    @property
    def text(self) -> str:
        """The content, with its calls written out and a mark for each image or clip."""
        return self.written(lambda media: f"[{media.kind}]")

    def written(self, mark: Callable[[Media], str]) -> str:
        if not self.parts:
            return self.content
        pieces = (piece if isinstance(piece, str) else mark(piece) for piece in self.pieces())
        return "\n".join(filter(None, [*pieces, *map(str, self.calls)]))

    def pieces(self) -> Iterator[str | Media]:
        """Yield the texts and the media in their order."""
        start = 0
        for media in self.media:
            if before := self.content[start : media.at].strip():
                yield before
            yield media
            start = max(start, media.at)
        if rest := self.content[start:].strip():
            yield rest

    def rewritten(self, content: str) -> "Message":
        """Return it with another text. Media keep their places if that holds the old one."""
        if not self.parts:
            return Message(self.role, content)
        shift = content.find(self.content)
        parts = (
            part._replace(at=part.at + shift if shift >= 0 else 0)
            if isinstance(part, Media) and part.at
            else part
            for part in self.parts
        )
        return Message(self.role, content, tuple(parts))


def media_in(messages: Sequence[Message]) -> list[Media]:
    return [media for message in messages if message.parts for media in message.media]


def as_stored(message: Message) -> tuple[Any, ...]:
    """Return a message as JSON data. One of text alone is a pair."""
    if not message.parts:
        return message[:2]
    return (*message[:2], [(_PART_NAMES[type(part)], *part) for part in message.parts])


def from_stored(data: Sequence[Any]) -> Message:
    if len(data) == 2:
        return Message(data[0], data[1])
    return Message(data[0], data[1], tuple(_PARTS[name](*rest) for name, *rest in data[2]))


def openai_part(media: Media) -> dict[str, Any]:
    if media.kind == "image":
        return {"type": "image_url", "image_url": {"url": media.data_url()}}
    return {"type": "input_audio", "input_audio": {"data": media.base64(), "format": media.format}}


def as_openai(message: Message, part_of: Callable[[Media], Any] = openai_part) -> dict[str, Any]:
    """Return a message as OpenAI's chat API has it."""
    turn: dict[str, Any] = {"role": message.role, "content": message.content}
    if not message.parts:
        return turn
    if message.media:
        turn["content"] = [
            {"type": "text", "text": piece} if isinstance(piece, str) else part_of(piece)
            for piece in message.pieces()
        ]
    if calls := message.calls:
        turn |= {"content": turn["content"] or None, "tool_calls": [c.as_openai() for c in calls]}
    if result := message.result_of:
        turn["tool_call_id"] = result.id
    return turn


def shown_media(media: Sequence[Media]) -> dict[str, Any]:
    """Return the field for a page, which asks for each image or clip by its file's name."""
    files = [{"kind": each.kind, "file": each.file_name} for each in media]
    return {"media": files} if files else {}


def as_shown(message: Message) -> dict[str, Any]:
    turn: dict[str, Any] = {"role": message.role, "content": message.content}
    result = message.result_of
    parts = {
        **shown_media(message.media),
        "calls": [{"name": each.name, "arguments": each.arguments} for each in message.calls],
        "result_of": result and result.name,
    }
    return turn | {name: value for name, value in parts.items() if value}


def linked(messages: Sequence[Message]) -> tuple[Message, ...]:
    """Give each call an id, and each result the id and the name of its call."""
    found: list[Message] = []
    waiting: list[ToolCall] = []
    for place, message in enumerate(messages):
        parts: list[Part] = [p for p in message.parts if not isinstance(p, ToolCall | ResultOf)]
        if calls := message.calls:
            # Mistral's templates take only ids of nine letters or digits.
            ids = (f"c{place:05}{number:03}" for number in range(len(calls)))
            waiting = [
                call._replace(id=call.id or id_) for call, id_ in zip(calls, ids, strict=True)
            ]
            parts += waiting
        elif message.role == "tool":
            own = message.result_of or ResultOf("")
            meant = [c for c in waiting if c.id == own.id] or [
                c for c in waiting if c.name == own.name
            ]
            if call := next(iter(meant or waiting), None):
                waiting = [each for each in waiting if each is not call]
            parts.append(ResultOf(call.id, call.name) if call else own)
        found.append(message._replace(parts=tuple(parts)))
    return tuple(found)


def trajectory_in(value: Any) -> tuple[Message, ...]:
    """Read what an agent did: OpenAI's or LangChain's messages, or only its calls.

    Raises TypeError for what is neither.
    """
    if not isinstance(value, list | tuple):
        raise TypeError("a trajectory is a list of messages, or of tool calls")
    return linked([step for entry in value for step in steps_in(entry)])


_SPEAKERS = {"human": "user", "ai": "assistant", "model": "assistant", "function": "tool"}
_SPEAKERS |= {role: role for role in ("system", "user", "assistant", "tool")}


def steps_in(entry: Any) -> Iterator[Message]:
    """Yield the turns of one entry of a trajectory, which may be a call with its result."""
    entry = entry.model_dump() if hasattr(entry, "model_dump") else entry
    own = entry if isinstance(entry, Mapping) else {}
    role = _SPEAKERS.get(str(own.get("role") or ("content" in own and own.get("type"))))
    if role is None:
        if own.get("type") == "function_call_output":
            yield Message("tool", _as_text(own.get("output")), (ResultOf(str(own.get("call_id"))),))
        elif calls := calls_in(entry):
            yield Message("assistant", "", calls)
            yield from (
                Message("tool", _as_text(own[key])) for key in ("result", "output") if key in own
            )
        elif own.get("type") != "reasoning":
            raise TypeError("a step of a trajectory is a message with a role, or a tool call")
    elif role == "tool":
        result = ResultOf(str(own.get("tool_call_id") or ""), str(own.get("name") or ""))
        yield Message("tool", _as_text(own.get("content")), (result,))
    else:
        yield from _said(role, own)


def _said(role: str, turn: Mapping[str, Any]) -> Iterator[Message]:
    content = turn.get("content")
    blocks = [b for b in content if isinstance(b, Mapping)] if isinstance(content, list) else []
    for block in (block for block in blocks if block.get("type") == "tool_result"):
        result = ResultOf(str(block.get("tool_use_id")))
        yield Message("tool", _as_text(block.get("content")), (result,))
    used = [block for block in blocks if block.get("type") == "tool_use"]
    if (calls := calls_in(turn.get("tool_calls") or turn.get("function_call") or used)) is None:
        raise TypeError("a tool call needs a name and arguments")
    text = "\n".join(str(b["text"]) for b in blocks if "text" in b) if blocks else _as_text(content)
    if text or calls or not blocks:
        yield Message(role, text, calls)


def _as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)
