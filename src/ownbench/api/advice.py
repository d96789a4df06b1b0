"""Whether the candidates suit the benchmark. It is said before any call."""

from collections.abc import Sequence

from ownbench.core.errors import InputError
from ownbench.core.text import listing
from ownbench.core.types import Benchmark, Candidate
from ownbench.models.registry import SERVED, split_model
from ownbench.running.plan import Plan
from ownbench.running.progress import Progress
from ownbench.scoring.inference import labels_of


def check_method(benchmark: Benchmark, plan: Plan, log: Progress) -> None:
    name, method = plan.candidate.name, benchmark.method
    if benchmark.delivery.continuations and not getattr(plan.provider, "scores_continuations", 0):
        raise InputError(f"{name} gives no log-probabilities of a prompt.", "Use --mode generate.")
    if not method or split_model(plan.candidate)[0] != "file":
        return
    if not method.get("recorded"):
        log.warn(f"{name} was recorded elsewhere, perhaps under another protocol than this.")
    if method["shuffle"] and method["answer"] == "letter":
        log.warn(
            f"{name} holds recorded letters, and the choices are shuffled here. Its score means "
            "nothing unless it saw them in this very order; --no-shuffle keeps the data's."
        )


def advise(benchmark: Benchmark, candidates: Sequence[Candidate], log: Progress) -> None:
    """Point out, before any call, what would make a good candidate look bad."""
    kinds = {candidate.name: split_model(candidate)[0] for candidate in candidates}
    unprompted = [
        c.name
        for c in candidates
        if kinds[c.name] in (*SERVED, "hf") and not (c.prompt or c.system or c.examples)
    ]
    bare = all(len(item.messages) == 1 and not item.choices for item in benchmark.items)
    instructed = benchmark.prompt or benchmark.system
    if unprompted and bare and not instructed and labels_of(benchmark.items):
        log.note(
            f"{listing(unprompted)} will see each request with no instructions. To ask for a "
            "label, add --prompt 'Reply with one of: {{ labels }}. Request: {{ input }}'."
        )
    functions = [c.name for c in candidates if kinds[c.name] == "python" and not c.prompt]
    if functions and benchmark.prompt and not benchmark.method:
        log.note(
            f"{listing(functions)} will get the whole prompt as its text. For the bare request, "
            'give it `prompt: "{{ input }}"` in ownbench.yaml.'
        )
