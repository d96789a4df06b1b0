"""What a reply cost. Unknown is None, never 0."""

from functools import lru_cache

from ownbench.core.types import Price, Reply
from ownbench.models.urls import is_loopback

_MILLION = 1_000_000
# Both vendors that have a batch API charge half for it.
BATCH_SHARE = 0.5


def cost_of(reply: Reply, price: Price | None) -> float | None:
    """At the declared price, so that correcting it corrects old runs; else as first recorded.

    A batch's discount is left out, since live traffic would not get it.
    """
    if price is None:
        return reply.cost
    flat = price.request * (1 + len(reply.details.get("earlier", ())))
    if not (price.input or price.output):
        return flat
    if reply.input_tokens is None or reply.output_tokens is None:
        return reply.cost
    cached = min(reply.cached_tokens or 0, reply.input_tokens)
    cached_price = price.input if price.cached_input is None else price.cached_input
    tokens = (reply.input_tokens - cached) * price.input + cached * cached_price
    return (tokens + reply.output_tokens * price.output) / _MILLION + flat


def paid_for(reply: Reply, price: Price | None) -> float | None:
    cost = cost_of(reply, price)
    return cost * BATCH_SHARE if cost and reply.details.get("batched") else cost


class Listing:
    """The list price bundled with genai-prices, if it knows this model at this address.

    The address matters: a model's name on a team's own server says nothing about its cost.
    """

    def __init__(self, url: str, model: str) -> None:
        self._url = None if is_loopback(url) else url
        self._model = model

    def cost(self, reply: Reply) -> float | None:
        if self._url is None or reply.input_tokens is None or reply.output_tokens is None:
            return None
        # The model that answered comes first: an Azure deployment's name may be anything.
        names = (str(reply.details.get("model") or self._model), self._model)
        model = next((name for name in names if _is_listed(self._url, name)), None)
        if model is None:
            return None
        read = min(reply.cached_tokens or 0, reply.input_tokens)
        written = min(reply.details.get("cache_write_tokens", 0), reply.input_tokens - read)
        return _listed(self._url, model, reply.input_tokens, reply.output_tokens, read, written)


@lru_cache(maxsize=1024)
def _is_listed(url: str, model: str) -> bool:
    try:
        return _listed(url, model, 1, 1, 0, 0) > 0
    except LookupError:
        return False


@lru_cache(maxsize=4096)
def _listed(url: str, model: str, prompt: int, output: int, read: int, written: int) -> float:
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=prompt,
        output_tokens=output,
        cache_read_tokens=read,
        cache_write_tokens=written,
    )
    return float(calc_price(usage, model, provider_api_url=url).total_price)
