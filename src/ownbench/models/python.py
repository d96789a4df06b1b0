"""`python:FILE:FUNCTION`: any system that a function can call, such as a RAG chain or an agent."""

import asyncio
import contextlib
import inspect
import json
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ownbench.core import callables
from ownbench.core.actions import ACTION_KEYS, details_from, last_said
from ownbench.core.calls import as_offered
from ownbench.core.errors import InputError
from ownbench.core.messages import as_openai, media_in
from ownbench.core.passages import ANSWER_KEYS, RETRIEVED_KEYS, as_passages
from ownbench.core.secrets import describe
from ownbench.core.types import Candidate, Reply, Request, Status, split_system, transcript
from ownbench.models.continuations import as_scores
from ownbench.models.faults import FunctionError, TimedOutError
from ownbench.models.parts import AUDIO, IMAGES, TOOLS
from ownbench.models.provider import BaseProvider
from ownbench.project.user_code import load_function

Result = TypeVar("Result")

_BY_NAME = ("messages", "system", "choices", "fields", "repeat", "continuations", "tools")
# Each is the first such file's path, or with an s all of them.
_FOR_FILES = {"image": IMAGES, "images": IMAGES, "audio": AUDIO, "audios": AUDIO}


async def in_thread(work: Callable[[], Result]) -> Result:
    """Like `asyncio.to_thread`, but work that hangs cannot keep the process from exiting."""
    loop = asyncio.get_running_loop()
    future: asyncio.Future[tuple[Any, BaseException | None]] = loop.create_future()

    def deliver(outcome: tuple[Any, BaseException | None]) -> None:
        if not future.done():
            future.set_result(outcome)

    def run() -> None:
        outcome: tuple[Any, BaseException | None]
        try:
            outcome = work(), None
        except BaseException as error:
            outcome = None, error
        # The loop has closed if the run ended without this result.
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(deliver, outcome)

    threading.Thread(target=run, daemon=True).start()
    value, error = await future
    if error is not None:
        raise error
    result: Result = value
    return result


class Source(NamedTuple):
    """Fingerprints of a function's `code`, and of its `state`: that code and the data it holds."""

    state: str
    code: str


class PythonProvider(BaseProvider):
    """Answers are stored under the source that it is `known_as`, by default its present one.

    `file` is None for a function that was handed over.
    """

    remote = False
    batch_size = 1
    how_to_take = "Give the function a parameter `tools`, `image` or `audio`."

    def __init__(self, candidate: Candidate, reference: str, folder: Path) -> None:
        self._function: Callable[..., Any]
        self.file: Path | None = None
        if callable(function := candidate.model):
            self._function, self._name = function, candidate.name
            self.source = Source(
                callables.function_fingerprint(function), callables.code_fingerprint(function)
            )
        else:
            self._function, digest = load_function(reference, folder)
            # Two copies of one file may each read the data that lies beside it.
            self._name = Path(reference).as_posix()
            self.source = Source(digest, digest)
            self.file = (folder / Path(reference.rpartition(":")[0]).expanduser()).resolve()
        self.known_as = self.source
        self.destination = f"python:{reference}"
        self._async = callables.is_async(self._function)
        # A plain function may not be safe to call from several threads.
        self.concurrency = 8 if self._async else 1
        self._timeout = candidate.timeout
        accepted = callables.parameters(self._function)
        self._params = {k: v for k, v in candidate.params.items() if k != "stop" or k in accepted}
        self._named = [name for name in _BY_NAME if name in accepted]
        self.scores_continuations = "continuations" in accepted
        self._for_files = [n for n in _FOR_FILES if n in accepted and n not in self._params]
        first = next((name for name in accepted if name not in self._for_files), None)
        self._text_to = None if first in _BY_NAME or first in self._params else first
        self._in_place = self._text_to is not None and self._text_to == next(iter(accepted))
        takes = [_FOR_FILES[name] for name in self._for_files]
        takes += [IMAGES | AUDIO] if "messages" in accepted else []
        takes += [frozenset([TOOLS])] if accepted.keys() & {"tools", "fields"} else []
        self.takes = frozenset().union(*takes)
        sees_text = self._text_to is not None or {"messages", "system"} & accepted.keys()
        self.files_only = bool(self._for_files) and not sees_text
        self._check_call(accepted, reference)

    def identity(self, request: Request) -> object:
        item = request.item
        extras = {"fields": item.fields, "choices": item.choices}
        given = {name: value for name, value in extras.items() if name in self._named}
        return ["python", self._name, self.known_as.state, given]

    def check(self, requests: Sequence[Request]) -> Sequence[str]:
        if "messages" in self._named or not self._for_files:
            return ()
        for request in requests:
            kinds = [media.kind for media in media_in(request.messages)]
            for kind in (
                k for k in set(kinds) if kinds.count(k) > 1 and f"{k}s" not in self._for_files
            ):
                cause = f"{self._name} takes one {kind}, and '{request.item.id}' has several."
                raise InputError(cause, f"Call its parameter `{kind}s`.")
        with_both = (r for r in requests if media_in(r.messages) and r.messages[-1].content)
        if self._text_to is None and any(with_both):
            return [f"{self._name} has no parameter for the text beside each file."]
        return ()

    async def open(self) -> None:
        """The function was loaded when it was named, so that a fault in it costs no calls."""

    async def close(self) -> None:
        """There is nothing to release."""

    async def generate(self, requests: Sequence[Request]) -> Sequence[Reply]:
        (request,) = requests
        started = time.perf_counter()
        try:
            async with asyncio.timeout(self._timeout) as limit:
                value = await self._call(request)
            reply = _as_reply(value, time.perf_counter() - started)
            return [as_scores(reply, request)]
        except (Exception, SystemExit) as error:
            if limit.expired():
                raise TimedOutError(self._timeout) from None
            # Not retried within the run: the function may have side effects.
            raise FunctionError(describe(error)) from None

    async def _call(self, request: Request) -> Any:
        system, turns = split_system(request.messages)
        files, text = media_in(request.messages), transcript(turns)
        if files and len(turns) == 1:
            text = turns[0].content
        named: dict[str, Any] = {
            "system": system or None,
            "choices": list(request.item.choices),
            # An agent changes its task's state, which the next trial must get afresh.
            "fields": deepcopy(dict(request.item.fields)) if "fields" in self._named else {},
            "repeat": request.repeat,
            "continuations": [each._asdict() for each in request.continuations],
            "tools": as_offered(request.tools),
        }
        if "messages" in self._named:
            named["messages"] = list(map(as_openai, request.messages))
        keywords = {name: named[name] for name in self._named} | self._params
        for name in self._for_files:
            paths = [each.path() for each in files if each.format in _FOR_FILES[name]]
            keywords[name] = paths if name.endswith("s") else next(iter(paths), None)
        if not files and self._for_files and self._text_to is None and "messages" not in named:
            # Its items may name their files in the text.
            keywords[self._for_files[0]] = text
        arguments, keywords = self._with_text(text, keywords)
        if self._async:
            return await self._function(*arguments, **keywords)
        value = await in_thread(lambda: self._function(*arguments, **keywords))
        return await value if inspect.isawaitable(value) else value

    def _with_text(self, text: str, keywords: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
        if self._in_place:
            return [text], keywords
        return [], keywords | ({self._text_to: text} if self._text_to else {})

    def _check_call(self, accepted: Any, reference: str) -> None:
        named = dict.fromkeys([*self._named, *self._for_files]) | self._params
        arguments, keywords = self._with_text("", named)
        try:
            inspect.Signature(list(accepted.values())).bind(*arguments, **keywords)
            if not accepted:
                raise TypeError("it takes no argument")
        except TypeError as error:
            raise InputError(
                f"{reference} cannot be called: {error}.",
                f"It gets the request's text first, and by name any of {', '.join(_BY_NAME)} "
                "and the candidate's params.",
            ) from None


def _as_reply(value: Any, seconds: float) -> Reply:
    if isinstance(value, Reply):
        figures = [value.latency, value.cost, value.input_tokens, value.output_tokens]
        if not isinstance(value.text, str) or not all(n is None or 0 <= n < 1e15 for n in figures):
            raise TypeError("a Reply needs text, and figures that are not negative")
        status = Status(value.status)
        return replace(
            value,
            status=status if status.measured else Status.ERROR,
            latency=seconds if value.latency is None else value.latency,
            details={**value.details, **_retrieved(value.details), **details_from(value.details)},
        )
    if hasattr(value, "model_dump"):
        value = value.model_dump(mode="json")
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, str):
        return Reply(value or "", latency=seconds)
    if isinstance(value, Mapping) and (reply := _with_more(value, seconds)):
        return reply
    return Reply(_as_json(value), latency=seconds)


def _with_more(value: Mapping[str, Any], seconds: float) -> Reply | None:
    """Read a dict of the answer and what came with it. None for one that is itself the answer."""
    answer = next((key for key in ANSWER_KEYS if key in value), None)
    acts = any(key in value for key in ACTION_KEYS)
    used = (answer, *RETRIEVED_KEYS, *ACTION_KEYS, *(["state"] if acts else []))
    extra = {key: own for key, own in value.items() if key not in used}
    if (extra and not (answer or acts)) or not (details := _retrieved(value) | details_from(value)):
        return None
    details |= {"extra": json.loads(_as_json(extra))} if extra else {}
    text = _as_reply(value[answer], seconds).text if answer else last_said(details)
    return Reply(text, latency=seconds, details=details)


def _is_array(value: object) -> bool:
    dimensions: int = getattr(value, "ndim", 0)
    return dimensions > 0


def _retrieved(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return a reply's details for the passages among these fields, if there are any."""
    given = (fields.get(key) for key in RETRIEVED_KEYS)
    lists = [own for own in given if isinstance(own, list | tuple) or _is_array(own)]
    return {"retrieved": as_passages(lists[0])} if lists else {}


def _as_json(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, default=_listed)
    except (TypeError, AttributeError):
        raise TypeError(f"it returned a {type(value).__name__}; return text or JSON data") from None


def _listed(value: Any) -> Any:
    """Turn NumPy's and torch's numbers, inside a list or a mapping, into Python's."""
    return value.tolist()
