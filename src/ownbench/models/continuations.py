"""What all providers share in answering a request for log-probabilities."""

from dataclasses import replace

from ownbench.core import logprobs
from ownbench.core.types import Reply, Request, Status


def as_scores(reply: Reply, request: Request) -> Reply:
    """Figures that cannot be a model's make an error, so that they are asked for again."""
    if not request.continuations or reply.status is not Status.SCORED:
        return reply
    try:
        found = logprobs.read(reply.text, len(request.continuations))
    except ValueError as error:
        return replace(reply, text="", status=Status.ERROR, error=str(error))
    return replace(reply, text=logprobs.write(*found))
