"""`logged`: the replies that a log holds of the system that it is from."""

from collections.abc import Mapping, Sequence
from typing import Any

from ownbench.core.errors import Cause
from ownbench.core.types import Item, Reply, Request, Status
from ownbench.models.parts import AUDIO, IMAGES, TOOLS
from ownbench.models.provider import BaseProvider

Replies = Mapping[str, Sequence[Reply]]
"""By item id. A request that the log has many times has several."""


def logged_replies(
    item: Item,
    text: str | None,
    calls: Sequence[Mapping[str, Any]],
    cost: float | None = None,
    latency: float | None = None,
) -> list[Reply]:
    """Return what the log has for an item, if anything.

    A candidate that is offered tools answers with its calls, so it is set against the logged calls,
    and not against what was said once they had been run.
    """
    if calls and (item.tools or not text):
        return [Reply(cost=cost, latency=latency, details={"tool_calls": list(calls)})]
    return [Reply(text, cost=cost, latency=latency)] if text else []


class LoggedProvider(BaseProvider):
    destination = "file:the log"
    remote = False
    concurrency = 1
    batch_size = 500
    takes = IMAGES | AUDIO | {TOOLS}

    def __init__(self, replies: Replies) -> None:
        self._replies = replies

    def identity(self, request: Request) -> object:
        replies = self._replies.get(request.item.id, ())
        said = [[each.text, each.cost, each.details] for each in replies]
        times = [each.latency for each in replies if each.latency is not None]
        return [self.destination, said, *times]

    def text_for(self, item: Item) -> str:
        """Return what was replied to an item, with any calls."""
        replies = self._replies.get(item.id, ())[:1]
        return "".join(f"{each.text}{each.details.get('tool_calls', '')}" for each in replies)

    async def open(self) -> None:
        """The log has been read already."""

    async def close(self) -> None:
        """There is nothing to release."""

    async def generate(self, requests: Sequence[Request]) -> Sequence[Reply]:
        return list(map(self._reply, requests))

    def _reply(self, request: Request) -> Reply:
        if not (replies := self._replies.get(request.item.id)):
            return Reply(status=Status.ERROR, error=Cause("the log has no reply to this request"))
        return replies[request.repeat % len(replies)]
