"""The text of a new `ownbench.yaml`. Whatever came from the user goes through `_quoted`."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

import yaml

from ownbench.api.init_items import Fitted
from ownbench.core.text import inert, shorten

_MOST_SHOWN = 8
_PLAIN = re.compile(r"(?!(?:true|false|null|yes|no|on|off)$)[A-Za-z][\w./-]*", re.I | re.A)

_TOP = """\
# `ownbench status` says what to do next. Keys go in the environment or in .env, never here.
"""
_EXAMPLES = """\
  # hosted: {model: "openai:gpt-5-mini", region: us, licence: proprietary}
  # ours: {model: "vllm:llama-3.3-70b", base_url: "http://gpu-1:8000/v1", controlled: true}
  # today: {model: "python:router.py:route", prompt: "{{ input }}", price: 0}"""
_FACTS = """\
  # Each may also have region, licence, price: {input: 0.2, output: 0.6} in dollars per million
  # tokens, and controlled: true if it runs on your own machines and so may see sealed items."""
_GENERAL = """\
benchmarks:
  # support:
  #   data: tickets.csv  # a column of requests and a column of right answers
  #   prompt: "Reply with one of: {{ labels }}. Request: {{ input }}\""""
_SAMPLED = """\
  # Its items are drawn by `ownbench sample`. Once people have labelled them, replace {} with:
  #   prompt: "Reply with one of: {{ labels }}. Request: {{ input }}\""""
_DECISION = """\
decision:
  # require:  # a candidate that cannot be shown to meet these is not eligible
  #   region: [in]
  #   p95_latency: 5  # seconds
  #   cost: 2  # dollars per 1,000 requests
  # prefer: [cost, latency]  # what breaks a tie, in order
  # margin: 0.03  # a loss of up to 3 points does not matter
"""


def _quoted(text: str) -> str:
    """On one line, so that it cannot leave a comment either."""
    if _PLAIN.fullmatch(text):
        return text
    dumped = yaml.dump(text, default_style='"', allow_unicode=True, width=math.inf)
    return inert(dumped.strip())


def _some(texts: Sequence[str]) -> str:
    more = f" and {len(texts) - _MOST_SHOWN:,} more" * (len(texts) > _MOST_SHOWN)
    return ", ".join(_quoted(shorten(text, 40)) for text in texts[:_MOST_SHOWN]) + more


def config(
    candidates: Mapping[str, Mapping[str, str]], name: str | None, fitted: Fitted | None
) -> str:
    """A `name` with nothing `fitted` is of a benchmark that is still to be sampled."""
    if name is None:
        benchmarks = [_GENERAL]
    elif fitted is None:
        benchmarks = ["benchmarks:", f"  {_quoted(name)}: {{}}", _SAMPLED]
    else:
        benchmarks = [
            "benchmarks:",
            f"  {_quoted(name)}:",
            *(f"    {x}".rstrip() for x in _entry(fitted)),
        ]
    bare = bool(fitted and fitted.prompt and not fitted.context)
    return "\n".join([_TOP, *_candidates(candidates, bare), "", *benchmarks, "", _DECISION])


def _candidates(candidates: Mapping[str, Mapping[str, str]], bare: bool) -> Iterator[str]:
    """With `bare`, a team's own system gets the request without the instructions for a model."""
    yield "candidates:"
    for name, entry in candidates.items():
        yield f"  {_quoted(name)}:"
        yield from (f"    {key}: {_quoted(value)}" for key, value in entry.items())
        if bare and entry["model"].startswith(("python:", "http:", "https:")):
            yield '    prompt: "{{ input }}"  # the bare request; remove this to send the prompt'
    if not candidates:
        yield _EXAMPLES
    yield _FACTS


def _entry(fitted: Fitted) -> Iterator[str]:
    yield f"data: {_quoted(fitted.data)}"
    if fitted.read:
        yield "read:"
        for key, value in fitted.read.items():
            yield f"  {key}: {value if isinstance(value, int) else _quoted(value)}"
    yield "columns:"
    yield from (f"  {role}: {_quoted(column)}" for role, column in fitted.columns.items())
    if fitted.separator:
        yield f"separator: {_quoted(fitted.separator)}"
    if fitted.slices:
        yield f"by: [{', '.join(map(_quoted, fitted.slices))}]  # scores are also shown for these"
    # A scorer that is written here counts as the user's own definition of right.
    yield f"# The scorer is inferred as {fitted.scorer}, because {fitted.why}."
    yield "# To define what is right yourself, name one with `scorer:`."
    if fitted.scorer == "f1":
        yield "# For open-ended answers a model judge is better: `ownbench run --judge MODEL`."
    if fitted.labels:
        yield f"# {{{{ labels }}}} lists the file's labels: {_some(fitted.labels)}"
    if fitted.others:
        yield f"# A prompt can also use these columns: {_some(fitted.others)}"
    if fitted.prompt:
        yield "prompt: |-"
        yield from (f"  {line}" for line in fitted.prompt.split("\n"))
    else:
        yield "# With no prompt, each request is sent as it is, and with its choices if it has any."
