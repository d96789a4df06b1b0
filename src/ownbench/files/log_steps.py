"""Telling a new request from one more record of a request that was already counted."""

from collections import Counter, OrderedDict

from ownbench.core.types import Message

# The stage of a record that ends an agent's work with a reply.
FINISHED = -1
_REMEMBERED = 100_000


class Steps:
    """Remembers the latest requests by their hashes, so memory does not grow with the log."""

    def __init__(self) -> None:
        self._stages: OrderedDict[int, tuple[int, ...] | Counter[int]] = OrderedDict()

    @staticmethod
    def key(messages: tuple[Message, ...], trace: str | None, cluster: str | None) -> int:
        if trace:
            # Wrappers and retries may change the system prompt, but not what the user said.
            return hash((trace, *(turn.content for turn in messages if turn.role == "user")))
        return hash((cluster, messages))

    def is_new(self, key: int, stage: int | None) -> bool:
        """A trace, whose `stage` is None, holds a request once.

        With no trace, each request passes each stage at most once, in whichever order the log
        lists them. So there are as many requests as the commonest stage has records.
        """
        seen = self._stages.get(key)
        if seen is None:
            self._stages[key] = () if stage is None else (stage,)
            if len(self._stages) > _REMEMBERED:
                self._stages.popitem(last=False)
            return True
        if stage is None:
            return False
        if isinstance(seen, tuple):
            # Most requests are seen once, and a tuple is far cheaper.
            seen = self._stages[key] = Counter(seen)
        most = max(seen.values(), default=0)
        seen[stage] += 1
        return seen[stage] > most
