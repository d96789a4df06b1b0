"""What a reply cost. Unknown is None, never 0."""

from functools import cache

from ownbench.core.types import Price, Reply
from ownbench.models.urls import is_loopback

_MILLION = 1_000_000


def cost_of(reply: Reply, price: Price | None) -> float | None:
    """At the declared price, so that correcting it corrects old runs; else as first recorded."""
    if price is None:
        return reply.cost
    if not (price.input or price.output):
        return price.request
    if reply.input_tokens is None or reply.output_tokens is None:
        return reply.cost
    cached = min(reply.cached_tokens or 0, reply.input_tokens)
    cached_price = price.input if price.cached_input is None else price.cached_input
    tokens = (reply.input_tokens - cached) * price.input + cached * cached_price
    return (tokens + reply.output_tokens * price.output) / _MILLION + price.request


def listed_cost(url: str, model: str, reply: Reply) -> float | None:
    """At the list price bundled with genai-prices, if it knows this model at this address.

    The address matters: a model's name on a team's own server says nothing about its cost.
    """
    if reply.input_tokens is None or reply.output_tokens is None or not _is_listed(url, model):
        return None
    cached = min(reply.cached_tokens or 0, reply.input_tokens)
    return _calculate(url, model, reply.input_tokens, reply.output_tokens, cached)


@cache
def _is_listed(url: str, model: str) -> bool:
    try:
        return not is_loopback(url) and _calculate(url, model, 1, 1, 0) > 0
    except LookupError:
        return False


def _calculate(url: str, model: str, tokens_in: int, tokens_out: int, cached: int) -> float:
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=tokens_in, output_tokens=tokens_out, cache_read_tokens=cached)
    return float(calc_price(usage, model, provider_api_url=url).total_price)
