"""What a reply cost, and what a request will cost before it is made. Unknown is None, never 0."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ownbench.core.errors import Cause, InputError
from ownbench.core.media import Media
from ownbench.core.messages import media_in
from ownbench.core.types import Candidate, Message, Price, Reply, Request
from ownbench.models.provider import BaseProvider
from ownbench.models.registry import split_model
from ownbench.models.trust import is_loopback

if TYPE_CHECKING:
    from ownbench.models.wire.caps import Caps


_MILLION = 1_000_000
# Both vendors that have a batch API charge half for it.
BATCH_SHARE = 0.5
# The fields that choose a service tier, and the tiers that cost more than the standard one.
_DEARER = {"service_tier": ("priority", "fast", "ultrafast", "scale"), "speed": ("fast",)}

Tier = tuple[tuple[str, str], ...]

OUTPUT_LIMITS = (
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "max_new_tokens",
    "num_predict",
)
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
# A chat template adds a few tokens to each turn, and may add a system message of its own.
_PER_TURN, _MOST_PER_TURN, _MOST_PER_PROMPT = 4, 16, 160
# No server's window is smaller, so a smaller count is a mock's or a cache's.
_SMALLEST_WINDOW = 256

# Vendors explain tools to the model in a prompt of their own.
_TOOL_PREAMBLE = 800
# gpt-4o-mini counts up to 48,169 tokens for one image, and other models far fewer.
_PER_FILE, _MOST_PER_FILE = 1000, 50_000


def cost_of(reply: Reply, price: Price | None) -> float | None:
    """Return a reply's cost at the declared price, or else as it was first recorded.

    So correcting a price corrects old runs. A batch's discount is left out, since live traffic
    would not get it.
    """
    if price is None:
        return reply.cost
    calls: int = reply.details.get("steps", 1 + len(reply.details.get("earlier", ())))
    flat = price.request * calls
    if not (price.input or price.output):
        return flat
    if reply.input_tokens is None or reply.output_tokens is None:
        return reply.cost
    cached = min(reply.cached_tokens or 0, reply.input_tokens)
    cached_price = price.input if price.cached_input is None else price.cached_input
    tokens = (reply.input_tokens - cached) * price.input + cached * cached_price
    return (tokens + reply.output_tokens * price.output) / _MILLION + flat


def paid_for(reply: Reply, price: Price | None) -> float | None:
    """Return what a reply was billed, which is its cost less any discount for a batch."""
    cost = cost_of(reply, price)
    return cost * BATCH_SHARE if cost and reply.details.get("batched") else cost


class Listing:
    """The list price bundled with genai-prices, if it knows this model at this address.

    The address matters: a model's name on a team's own server says nothing about its cost. `params`
    may ask for a service tier, which counts unless a reply names the one that served it.
    """

    def __init__(self, url: str, model: str, params: Mapping[str, Any] | None = None) -> None:
        self._url = url
        self._own_server = is_loopback(url)
        self._model = model
        extra = (params or {}).get("extra_body")
        self._asked = {**(extra if isinstance(extra, Mapping) else {}), **(params or {})}

    def cost(self, reply: Reply) -> float | None:
        if self._own_server or reply.input_tokens is None or reply.output_tokens is None:
            return None
        named = {name: reply.details.get(name) or self._asked.get(name) for name in _DEARER}
        tier = tuple((name, str(value)) for name, value in named.items() if value)
        for name, value in tier:
            if value in _DEARER[name] and not self._has_price_for(reply, name, value):
                return None
        return self._at(reply, tier)

    def _has_price_for(self, reply: Reply, name: str, value: str) -> bool:
        """Whether a tier has its own price. Lists give the standard one for an unknown tier."""
        sample = Reply(input_tokens=1000, output_tokens=1000, details=reply.details)
        return self._at(sample, ((name, value),)) != self._at(sample, ())

    def _at(self, reply: Reply, tier: Tier) -> float | None:
        # The model that answered comes first: an Azure deployment's name may be anything.
        names = (str(reply.details.get("model") or self._model), self._model)
        model = next((name for name in names if _is_listed(self._url, name)), None)
        if model is None:
            return None
        prompt, output = reply.input_tokens or 0, reply.output_tokens or 0
        read = min(reply.cached_tokens or 0, prompt)
        written = min(reply.details.get("cache_write_tokens", 0), prompt - read)
        heard = min(reply.details.get("audio_tokens", 0), prompt - read - written)
        return _listed(self._url, model, (prompt, output, read, written, heard), tier)


@lru_cache(maxsize=1024)
def _is_listed(url: str, model: str) -> bool:
    try:
        return _listed(url, model, (1, 1, 0, 0, 0), ()) > 0
    except LookupError:
        return False


@lru_cache(maxsize=4096)
def _listed(url: str, model: str, counts: tuple[int, ...], tier: Tier) -> float:
    from genai_prices import Usage, calc_price

    prompt, output, read, written, heard = counts
    usage = Usage(
        input_tokens=prompt,
        output_tokens=output,
        cache_read_tokens=read,
        cache_write_tokens=written,
        input_audio_tokens=heard,
    )
    price = calc_price(usage, model, provider_api_url=url, price_context=dict(tier))
    return float(price.total_price)


def output_limit(params: Mapping[str, Any]) -> int | None:
    for name in OUTPUT_LIMITS:
        if name in params and isinstance(n := params[name], int | float) and 0 < n < math.inf:
            return int(n)
    return None


def fewest_tokens(messages: Sequence[Message]) -> int:
    """Count the fewest tokens: one to a word, or to three letters in scripts without spaces."""
    words = sum(len(turn.content.split()) for turn in messages)
    return (
        words
        + sum(
            len(_UNSPACED.findall(turn.content)) for turn in messages if not turn.content.isascii()
        )
        // 3
    )


def likely_tokens(messages: Sequence[Message]) -> int:
    """Estimate the tokens at four bytes each: four English letters, or two Arabic ones."""
    text = sum(math.ceil(_size(turn.text) / 4) + _PER_TURN for turn in messages)
    return text + _PER_FILE * len(media_in(messages))


def most_tokens(messages: Sequence[Message]) -> int:
    """Count the most tokens possible. No tokeniser makes more than one of a byte."""
    text = sum(_size(turn.content) + _MOST_PER_TURN for turn in messages)
    parts = (part for turn in messages for part in turn.parts)
    more = (
        _MOST_PER_FILE if isinstance(p, Media) else _size(repr(p)) + _MOST_PER_TURN for p in parts
    )
    return _MOST_PER_PROMPT + text + sum(more)


def cut_prompt(messages: Sequence[Message], read: int | None) -> str | None:
    """Return an error if the server read too few tokens to have read the whole prompt."""
    if read is None or read < _SMALLEST_WINDOW:
        return None
    fewest = fewest_tokens(messages)
    # Windows are powers of two, so a count right beside one needs less proof.
    at_window = abs(read - 2 ** round(math.log2(read))) <= 4
    if read >= (1 if at_window else 0.75) * fewest:
        return None
    return Cause(
        f"the server cut the prompt: it read {read:,} tokens of {fewest:,} words. "
        "Raise its context length."
    )


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-8", "replace"))


def _tools_size(request: Request) -> int:
    return _TOOL_PREAMBLE + len(json.dumps(request.tools)) if request.tools else 0


def max_output(candidate: Candidate, provider: BaseProvider) -> int | None:
    """The most tokens that one reply can hold, if anything limits them."""
    return provider.max_output or output_limit(candidate.params)


def check_window(candidate: Candidate, provider: BaseProvider) -> None:
    """Refuse a max_tokens that fills the window: some servers then drop the prompt for room."""
    limit = output_limit(candidate.params)
    for window in filter(None, [candidate.context_length, provider.window]):
        if limit and limit >= window:
            raise InputError(
                f"{candidate.name}: max_tokens is {limit:,}, which leaves no room for a prompt in "
                f"a window of {window:,} tokens.",
                "Lower max_tokens.",
            )


class Tariff:
    """What one candidate's calls cost, and the most that they can."""

    def __init__(self, candidate: Candidate, provider: BaseProvider) -> None:
        self.max_output = max_output(candidate, provider)
        kind = split_model(candidate)[0]
        # Reading a file or running a model here buys nothing, whatever it would cost in service.
        self._price = Price() if kind in ("file", "hf") else candidate.price
        self._listing = provider.listing
        self._texts_read = provider.texts_read
        # Tools and schemas are read as part of the prompt.
        nested = [v for v in candidate.params.values() if isinstance(v, list | dict)]
        self._extra = len(json.dumps(nested)) if nested else 0
        if "tools" in candidate.params:
            self._extra += _TOOL_PREAMBLE
        self.known = self.of(1000, 1000) is not None
        self.surcharge = self._surcharge()
        """How many times dearer a call is if a cheap tier is asked for and not granted."""
        self.free = self.of(1000, 1000) == 0
        self.charges_for_output = self.of(1, 1) != self.of(1, 1000)
        self.bounded = self.known and bool(self.max_output or not self.charges_for_output)
        """Whether the price and the candidate's own limit bound a call's cost."""
        self.max_cost = candidate.max_cost
        self.caps: Caps | None = None
        """How a budget can cap its answers, if it has to."""
        if self.charges_for_output and self.max_cost is None:
            self.caps = provider.caps
        self.limit_is_declared = bool(
            self.caps and self.caps.own and output_limit(candidate.params)
        )

    def of(self, input_tokens: float, output_tokens: float) -> float | None:
        reply = Reply(input_tokens=round(input_tokens), output_tokens=round(output_tokens))
        if self._price is None and self._listing is not None:
            return self._listing.cost(reply)
        return cost_of(reply, self._price)

    def _surcharge(self) -> float:
        if self._price is not None or self._listing is None or not (asked := self.of(1000, 1000)):
            return 1.0
        standard = Reply(input_tokens=1000, output_tokens=1000, details={"service_tier": "default"})
        return max((self._listing.cost(standard) or 0.0) / asked, 1.0)

    def read(self, request: Request) -> Sequence[Message]:
        """All the text that a request has the model read. A server rereads the prompt."""
        if not request.continuations:
            return request.messages
        if self._texts_read:
            return [Message("user", text) for text in self._texts_read(request)]
        choices = (Message("assistant", each.lead + each.text) for each in request.continuations)
        return [*request.messages, *choices]

    def written_in_scoring(self, request: Request) -> int:
        """The output tokens of a request for log-probabilities."""
        return len(self._texts_read(request)) if self._texts_read else 0

    def most_output(self, request: Request) -> int | None:
        if request.continuations and self._texts_read:
            return self.written_in_scoring(request)
        return self.max_output

    def most_input(self, request: Request) -> int:
        schema = _TOOL_PREAMBLE + len(json.dumps(request.schema)) if request.schema else 0
        return most_tokens(self.read(request)) + self._extra + schema + _tools_size(request)

    def likely_input(self, request: Request) -> int:
        return likely_tokens(self.read(request)) + (self._extra + _tools_size(request)) // 4

    def ceiling(self, request: Request) -> float:
        """The most that a request can cost, or its prompt alone if the answer has no limit."""
        listed = self.of(self.most_input(request), self.max_output or 0) or 0.0
        return self.max_cost or listed * self.surcharge

    def paid(self, reply: Reply) -> float | None:
        return paid_for(reply, self._price)
