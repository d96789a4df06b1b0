"""`openai:MODEL`: Chat Completions, at OpenAI or at any server that speaks it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ownbench.core.errors import InputError
from ownbench.core.text import shorten
from ownbench.core.types import Candidate, Reply, Request, Status
from ownbench.models import prices
from ownbench.models.endpoint import Answer, Endpoint, retry_after
from ownbench.models.faults import CallError, FatalError, TransientError
from ownbench.models.urls import check_url, is_loopback

OPENAI_URL = "https://api.openai.com/v1"
KEY_VARIABLE = "OPENAI_API_KEY"

_PATH = "/chat/completions"
_OURS_TO_SET = ("model", "messages", "stream", "n")
_SPENT = {
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
}
_BAD_SETTING = {"unsupported_parameter", "unsupported_value", "unknown_parameter"}
_FINISHES = {"length": Status.TRUNCATED, "content_filter": Status.REFUSED}


def default_url() -> str:
    return os.environ.get("OPENAI_BASE_URL") or OPENAI_URL


class OpenAIProvider:
    remote = True
    batch_size = 1

    def __init__(self, candidate: Candidate, model: str, folder: Path) -> None:
        parts = urlsplit(check_url(candidate.base_url or default_url()))
        base = parts._replace(path=parts.path.rstrip("/").removesuffix(_PATH))
        self.destination = base.geturl()
        self.concurrency = 8
        self._model = model
        for name in _OURS_TO_SET:
            if name in candidate.params:
                raise InputError(f"ownbench sets '{name}' itself.", "Remove it from params.")
        # Stop sequences are applied after thinking is stripped. A server would fire inside it.
        self._params = {k: v for k, v in candidate.params.items() if k != "stop" and v is not None}
        self._key_variable = candidate.api_key_env or _usual_variable(self.destination)
        url = base._replace(path=base.path + _PATH).geturl()
        key = _key(
            self._key_variable, bool(candidate.api_key_env) or self.destination == OPENAI_URL
        )
        self._endpoint = Endpoint(url, key, candidate.timeout, direct=candidate.controlled)

    def identity(self, request: Request) -> object:
        return ["openai", self.destination, self._model]

    async def open(self) -> None:
        await self._endpoint.open()

    async def close(self) -> None:
        await self._endpoint.close()

    async def generate(self, requests: Sequence[Request]) -> Sequence[Reply]:
        (request,) = requests
        params = self._params
        messages = [message._asdict() for message in request.messages]
        answer = await self._endpoint.post({"model": self._model, "messages": messages, **params})
        error = _error_in(answer)
        if error is None:
            reply = _checked_for_cut_prompt(_reply(answer), request)
            cost = prices.listed_cost(self.destination, self._model, reply)
            return [replace(reply, cost=cost, details={**reply.details, "params": params})]
        if error.get("code") == "content_filter":
            return [Reply(status=Status.REFUSED, latency=answer.seconds)]
        raise self._fault(answer, error, params)

    def _fault(self, answer: Answer, error: Mapping[str, Any], sent: dict[str, Any]) -> CallError:
        code = error.get("code")
        # Some gateways answer 200 and put the real status in the body.
        status = code if answer.status == 200 and isinstance(code, int) else answer.status
        said = shorten(self._endpoint.scrub(str(error.get("message") or answer.text)), 300)
        message = f"HTTP {status}: {said}"
        kinds = {str(code), str(error.get("type"))}
        if kinds & _BAD_SETTING and error.get("param") == "max_tokens" and "max_tokens" in sent:
            renamed = {"max_tokens": "max_completion_tokens"}
            self._params = {renamed.get(name, name): value for name, value in sent.items()}
            return TransientError(message, wait=0)
        if fix := self._lasting(status, kinds):
            return FatalError(f"{message} {fix}" if said.endswith(".") else f"{message}. {fix}")
        if status in (200, 408, 409, 429) or status >= 500:
            return TransientError(message, retry_after(answer.headers))
        return CallError(message)

    def _lasting(self, status: int, kinds: set[str]) -> str | None:
        """The fix for a fault that every other item would meet too."""
        if kinds & _SPENT or status == 402:
            return "Add credit or raise the spending limit."
        if status == 401:
            if self._key_variable:
                return f"Check the key in {self._key_variable}."
            return "Name the variable that holds this server's key with api_key_env."
        if status in (404, 405) or "model_not_found" in kinds:
            return f"Check the model's name and the address {self._endpoint.url}."
        if 300 <= status < 400:
            return "Redirects are not followed; give the final address as the base URL."
        return "Correct the candidate's params." if kinds & _BAD_SETTING else None


def _usual_variable(url: str) -> str | None:
    """OpenAI's key goes only where the user pointed it, never to another host in the config."""
    meant = url in (OPENAI_URL, default_url().rstrip("/")) or is_loopback(url)
    return KEY_VARIABLE if meant else None


def _key(variable: str | None, required: bool) -> str | None:
    key = os.environ.get(variable or "", "").strip()
    if required and not key:
        # The name is not echoed if it looks like a key that was pasted in its place.
        name = variable if variable and variable.isupper() else "the variable in api_key_env"
        raise InputError(
            f"{name} is not set.",
            "Set it in the environment or in .env, or point to your own server with --base-url.",
        )
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds characters that no key has.", "Paste the key again.")
    return key or None


def _mapping(value: Any) -> Mapping[str, Any]:
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else {}


def _error_in(answer: Answer) -> Mapping[str, Any] | None:
    body = _mapping(answer.data)
    choice = _mapping(body.get("choices"))
    if error := body.get("error") or choice.get("error"):
        return _mapping(error) or {"message": error}
    if answer.status != 200:
        return body
    if not isinstance(choice.get("message"), dict) or choice.get("finish_reason") == "error":
        return {"message": f"the reply is not a whole chat completion: {answer.text[:200]}"}
    return None


def _tokens(usage: Mapping[str, Any], name: str) -> int | None:
    value = usage.get(name)
    return value if isinstance(value, int) and 0 <= value < 1 << 40 else None


def _reply(answer: Answer) -> Reply:
    body = _mapping(answer.data)
    choice = _mapping(body["choices"])
    message, usage = choice["message"], _mapping(body.get("usage"))
    content = message.get("content")
    if isinstance(content, list):
        parts = [part for part in map(_mapping, content) if part.get("type", "text") == "text"]
        content = "".join(str(part.get("text") or "") for part in parts)
    status = _FINISHES.get(str(choice.get("finish_reason")), Status.SCORED)
    if message.get("refusal") and not content:
        content, status = message["refusal"], Status.REFUSED
    prompt, output = _tokens(usage, "prompt_tokens"), _tokens(usage, "completion_tokens")
    if prompt is not None and output is not None:
        # Some gateways leave thinking out of completion_tokens, yet bill it.
        output = max(output, (_tokens(usage, "total_tokens") or 0) - prompt)
    details = {
        "model": body.get("model"),
        "system_fingerprint": body.get("system_fingerprint"),
        "finish_reason": choice.get("finish_reason"),
        "reasoning": message.get("reasoning") or message.get("reasoning_content"),
        "tool_calls": message.get("tool_calls"),
        "logprobs": choice.get("logprobs"),
    }
    return Reply(
        "" if content is None else str(content),
        status,
        latency=answer.seconds,
        # No prompt has zero tokens; some servers send zeros where they do not count.
        input_tokens=prompt or None,
        output_tokens=output if prompt else None,
        cached_tokens=_tokens(_mapping(usage.get("prompt_tokens_details")), "cached_tokens"),
        details={name: value for name, value in details.items() if value},
    )


def _checked_for_cut_prompt(reply: Reply, request: Request) -> Reply:
    """A word is at least one token, so far fewer tokens than words means that some were dropped."""
    words = sum(len(message.content.split()) for message in request.messages)
    if reply.input_tokens is None or not 256 <= reply.input_tokens < 0.75 * words:
        return reply
    error = (
        f"the server cut the prompt: it read {reply.input_tokens:,} tokens of {words:,} words. "
        "Raise its context length."
    )
    return replace(reply, status=Status.ERROR, error=error)
