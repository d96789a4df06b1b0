"""The checks that put questions of their own to a model, and why any of them cannot."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from ownbench.api.candidates import Entrant
from ownbench.api.probe_settings import Settings
from ownbench.auditing.probe import completion, min_k, order
from ownbench.auditing.probe.results import FEWEST, Trial
from ownbench.core.text import count, shorten
from ownbench.core.types import Item, Provider, Reply, Request
from ownbench.models.budget import RAISE
from ownbench.models.registry import SERVED, make_provider, split_model
from ownbench.running.asker import planned
from ownbench.running.plan import Plan
from ownbench.store.responses import Slot

_MOST_ITEMS = 200
_NO_LOGPROBS = (
    "Use an hf: model, or a server that echoes a prompt's log-probabilities, as vLLM does."
)
_TOO_FEW = {
    "completion": f"It needs {FEWEST} items of at least {completion.SHORTEST} words.",
    "order": f"It needs {order.SIZE * order.FEWEST_SHARDS} items, in several clusters.",
    "min_k": f"It needs {FEWEST} items of at least {min_k.SHORTEST} words.",
}


class Questions:
    """`published` has the items in their file's order, even if `items` are a sample of them."""

    def __init__(
        self,
        items: Sequence[Item],
        published: Sequence[Item],
        variants: Mapping[str, Item],
        settings: Settings,
        references: Sequence[str],
    ) -> None:
        self._settings = settings
        self._references = references
        self._has_variants = bool(variants)
        self._cuts = completion.cuts(items, _MOST_ITEMS)
        self._shards = order.shards(published, min(len(items), _MOST_ITEMS))
        self._texts = min_k.texts(items, variants, _MOST_ITEMS)
        self._skipped: dict[tuple[str, str], Trial] = {}
        self.plans: list[Plan] = []

    def plan(
        self,
        entrants: Sequence[Entrant],
        providers: Mapping[str, Provider],
        name: str,
        sealed: Callable[[Item], object],
    ) -> None:
        asked = {
            "order": order.requests(self._shards, sealed),
            "completion": completion.requests(self._cuts, self._settings.known_as or name),
            "min_k": min_k.requests(self._texts),
        }
        scorers = [n for n, p in providers.items() if getattr(p, "scores_continuations", False)]
        for check in filter(self._settings.wants, asked):
            able = []
            for entrant in entrants:
                if why := self._why_not(check, entrant, scorers):
                    self._skipped[check, why.candidate] = why
                else:
                    able.append(entrant)
            if any(entrant.candidate.name not in self._references for entrant in able):
                self.plans += [self._planned(check, e, asked[check]) for e in able]

    def _why_not(self, check: str, entrant: Entrant, scorers: Sequence[str]) -> Trial | None:
        name = entrant.candidate.name
        if check == "completion" and split_model(entrant.candidate)[0] == "file":
            return Trial(check, name, "Recorded outputs cannot be asked.", "Name the model itself.")
        if check != "completion" and name not in scorers:
            return Trial(check, name, "It gives no log-probabilities.", _NO_LOGPROBS)
        enough = {
            "completion": len(self._cuts) >= FEWEST,
            "order": len(self._shards) >= order.FEWEST_SHARDS,
            "min_k": len(self._texts) >= FEWEST,
        }
        if not enough[check]:
            return Trial(check, name, _TOO_FEW[check], "Give more items, or raise --limit.")
        if check == "min_k" and not (self._has_variants or set(scorers) & set(self._references)):
            return min_k.no_baseline(name)
        return None

    def _planned(self, check: str, entrant: Entrant, requests: Sequence[Request]) -> Plan:
        candidate = entrant.candidate
        if check == "completion":
            # A limit or a stop that suits the task's short answers would cut a completion off.
            kind, needed = split_model(candidate)[0], completion.tokens_needed(self._cuts)
            params = dict(candidate.params)
            if kind == "hf" or kind in SERVED:
                params.pop("stop", None)
                params.setdefault("temperature", 0)
                if kind == "hf" or "max_tokens" in params:
                    params["max_tokens"] = max(needed, params.get("max_tokens", 0))
            candidate = replace(candidate, params=params)
        # A provider is closed when its plan is done, so plans cannot share one.
        return planned(candidate, make_provider(candidate, entrant.folder), check, requests)

    def holds(self) -> dict[Slot, Sequence[Item]]:
        """The items in each request of the order test."""
        jobs = (job for plan in self.plans if plan.role == "order" for job in plan.jobs)
        return {job.slot: self._shards[job.position][0] for job in jobs}

    def faults(self, replies: Mapping[str, list[Reply]]) -> Iterator[tuple[str, bool]]:
        """Warnings about failed calls, each with whether asking again could help."""
        for plan in self.plans:
            errors = Counter(r.error or "" for r in replies[plan.label] if not r.status.measured)
            if errors:
                error = errors.most_common(1)[0][0]
                # Only trying shows whether a server echoes. One that does not is no failure.
                mute = plan.role != "completion" and plan.provider.remote
                mute = mute and errors.total() == len(plan.jobs) and not self._settings.checks
                hopeless = RAISE not in error and (mute or "and the window" in error)
                failed = count(errors.total(), "call")
                yield f"{plan.label}: {failed} failed: {shorten(error, 300)}", not hopeless

    def trials(self, name: str, replies: Mapping[str, list[Reply]]) -> Iterator[Trial]:
        for check in filter(self._settings.wants, ("order", "completion", "min_k")):
            own = {p.candidate.name: replies[p.label] for p in self.plans if p.role == check}
            if (check, name) in self._skipped:
                yield self._skipped[check, name]
            elif check == "order":
                yield order.check(self._shards, name, own, self._references)
            elif check == "completion":
                yield from completion.check(self._cuts, name, own, self._references)
            else:
                yield min_k.check(self._texts, name, own, self._references)
