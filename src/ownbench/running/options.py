"""The options of a run, which `ownbench.run` explains. `audit` and `probe` share them."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from ownbench.core.errors import InputError
from ownbench.core.options import Flag, Flags, argument, switch
from ownbench.project.progress import Progress
from ownbench.running import shared_options as o
from ownbench.running.shared_options import MANY

if TYPE_CHECKING:
    from ownbench.core.types import Benchmark
    from ownbench.project.config import ProtocolConfig
    from ownbench.running.kept_labels import KeptLabels
    from ownbench.running.money import Allowance
    from ownbench.running.reuse import Attempt
    from ownbench.running.tasks import Drawn

_PARAMETERS: Sequence[str] = ("max_tokens", "temperature")
_TASK, _ITEMS = "Prompt and scorer", "Which items"


def several(names: str | Iterable[str]) -> list[str]:
    """Return the names as a list. A single name is not taken letter by letter."""
    return [names] if isinstance(names, str) else list(names)


def _scorer_options(options: Sequence[str] = (), **for_judges: Any) -> dict[str, Any]:
    from ownbench.project.config import with_scorer_texts

    given = o.typed_pairs(options, "--scorer-option")
    return with_scorer_texts(o.merged(given, for_judges, "--scorer-option"))


def _settings(param: Sequence[str] = (), **settings: Any) -> dict[str, Any]:
    flagged = {key: settings.pop(key) for key in _PARAMETERS if key in settings}
    if params := o.merged(o.typed_pairs(param, "--param"), flagged, "--param"):
        settings["params"] = params
    return settings


def _of_task(names: str, metavar: str, help_: str, kind: Any = str, **more: Any) -> Flag:
    """Declare a part of the task, which a rerun gives in its config and not as a flag."""
    return Flag(names, metavar, help_, kind, heading=_TASK, replay=False, **more)


_PROMPT = _of_task(
    "--prompt",
    "TEMPLATE",
    "What each model is asked, such as 'Reply with one of {{ labels }}: {{ input }}', "
    "or a file that holds it. Default: the request as it is.",
    parse=o.file_or_text,
)
_SYSTEM = _of_task(
    "--system", "TEMPLATE", "The system message, or a file that holds it.", parse=o.file_or_text
)
_SCORER = _of_task(
    "--scorer",
    "[NAME=]SPEC",
    "One from `ownbench list scorers`, or python:FILE.py:FUNCTION; repeat for several metrics. "
    "Default: a public benchmark's own, or inferred from the references.",
    MANY,
    parse=lambda specs: specs[0] if len(specs) == 1 else list(specs),
)
_JUDGES = _of_task("--judge", "SPEC", "A model that grades the answers; repeat for a jury.", MANY)
_SCORER_OPTIONS = Flags(
    _scorer_options,
    _TASK,
    options=Flag(
        "--scorer-option",
        "KEY=VALUE",
        "An option of the scorer; among several, NAME.KEY=VALUE.",
        MANY,
    ),
    rubric=Flag("--rubric", "FILE", "What a judge should count as good: a file, or text."),
    instructions=Flag("--judge-prompt", "FILE", "Further instructions for it: a file, or text."),
    allow_own_family=switch("--allow-own-family", "Let a judge grade its own vendor's models."),
)
_PROTOCOL = Flags(
    dict,
    "Protocol",
    shots=Flag("--shots", "N", "Worked examples before each item.", int),
    cot=switch("--cot/--no-cot", "Ask for reasoning before the answer."),
    mode=Flag(
        "--mode", "generate|logprob", "Have an answer written, or take the likeliest choice."
    ),
    answer=Flag("--answer", "letter|text", "Name a choice by its letter or its text."),
    shuffle=switch("--shuffle/--no-shuffle", "Put the choices in a seeded random order."),
    normalise=Flag(
        "--normalise", "sum|chars|tokens", "What a text's log-probability is divided by."
    ),
    chat_template=switch(
        "--chat-template/--no-chat-template",
        "Score log-probabilities inside the model's chat template. Default: no.",
    ),
    seed=Flag("--seed", "N", "For --shots, --shuffle and --limit. Default: 0.", int),
    split=Flag("--split", "NAME", "The split of a public benchmark to score."),
    revision=Flag("--revision", "REF", "The branch, tag or commit of its data on the hub."),
)
_AGENT = Flags(
    dict,
    "Agents",
    tools=Flag("--tools", "FILE", "A Python file of tools. Each model is run in a loop with them."),
    user=Flag("--user", "SPEC", "A model that plays the user, by each item's instructions."),
    max_steps=Flag(
        "--max-steps", "N", "The most calls to a candidate in a task. Default: 30.", int
    ),
    max_turns=Flag("--max-turns", "N", "The most messages of the user. Default: 10.", int),
    max_cost=Flag("--task-budget", "USD", "The most that a candidate may spend on a task.", float),
    controlled=switch(
        "--tools-controlled", "The tools stay on your machines, and may get sealed items."
    ),
)
_SETTINGS = Flags(
    _settings,
    "Calling models",
    base_url=o.BASE_URL,
    api_key_env=o.API_KEY_ENV,
    max_tokens=Flag("--max-tokens", "N", "The longest answer.", int, min=1),
    temperature=Flag("--temperature", "T", "The sampling temperature.", float, min=0),
    param=Flag("--param", "KEY=VALUE", "Any other parameter of the models.", MANY),
    concurrency=Flag(
        "--concurrency",
        "N",
        "The most requests in flight for each candidate. Default: 8, rising to 64 at a "
        "vendor; 1 for Ollama and for a plain Python function.",
        int,
    ),
    batch_size=Flag(
        "--batch-size",
        "N",
        "The most requests in a batch of an hf: model. Default: what suits the device.",
        int,
    ),
    retries=Flag("--retries", "N", "Further attempts after a passing fault. Default: 8.", int),
    timeout=Flag("--timeout", "SECONDS", "How long to wait for one answer. Default: 3600.", float),
    rate_limit=Flag("--rate-limit", "N", "The most requests a minute, for each candidate.", float),
    token_limit=Flag("--token-limit", "N", "The most tokens a minute, for each candidate.", float),
)


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """All that a user can say about a run, beyond its target and its models."""

    IN_HELP: ClassVar[tuple[str, ...]] = (
        "--scorer-option --judge",
        "--reference --separator",
        "--scheduler --by",
        "--budget --batch --until-decided",
    )

    prompt: Annotated[str | None, _PROMPT] = None
    system: Annotated[str | None, _SYSTEM] = None
    scorer: Annotated[o.ScorerSpec | Sequence[o.ScorerSpec] | None, _SCORER] = None
    scorers: Mapping[str, o.ScorerSpec] | Sequence[o.ScorerSpec] | None = None
    metric: Annotated[str | None, o.DECIDING.but(heading=_TASK)] = None
    scorer_options: Annotated[Mapping[str, Any] | None, _SCORER_OPTIONS] = None
    judges: Annotated[o.Models, _JUDGES] = ()
    protocol: Annotated[Mapping[str, Any] | None, _PROTOCOL] = None
    agent: Annotated[Mapping[str, Any] | None, _AGENT] = None
    settings: Annotated[Mapping[str, Any] | None, _SETTINGS] = None
    limit: Annotated[
        int | None,
        Flag(
            "--limit", "N", "Use a seeded random sample of the items.", int, min=1, heading=_ITEMS
        ),
    ] = None
    repeats: Annotated[
        int, Flag("--repeats", "N", "Ask each item this many times.", int, min=1, max=10_000)
    ] = 1
    by: o.By = ()
    half: Annotated[
        str | None,
        Flag(
            "--half",
            "open|sealed",
            "The half of your own benchmark. Default: open.",
            heading=_ITEMS,
        ),
    ] = None
    override: Annotated[str | None, o.OVERRIDE.but(heading=_ITEMS)] = None
    data: Annotated[Any, o.DATA.but(heading=_ITEMS)] = None
    fresh: Annotated[
        bool,
        switch(
            "--fresh", "Ask the models again too, rather than reuse their answers.", replay=False
        ),
    ] = False
    reuse: Annotated[
        bool,
        switch(
            "--reuse",
            "Reuse the stored answers of your own code, which is otherwise asked again.",
            replay=False,
        ),
    ] = False
    until_decided: Annotated[
        bool, switch("--until-decided", "Ask only until the choice is firm.")
    ] = False
    batch: Annotated[
        bool, switch("--batch", "Use OpenAI's and Anthropic's batch APIs: half price, up to a day.")
    ] = False
    budget: o.Budget = None
    scheduler: o.Scheduler = None
    decision: o.Decision = None
    columns: Annotated[o.Columns, o.columns(*o.ITEM_ROLES)] = None
    separator: o.Separator = None
    read: o.Read = None
    project: o.ProjectFolder = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.repeats < 1 or (self.limit is not None and self.limit < 1):
            raise InputError("repeats and limit must be at least 1.", "Raise it or leave it out.")
        if self.budget is not None and not 0 <= self.budget < math.inf:
            raise InputError("a budget is an amount of US dollars.", "Write it as --budget 2.50.")
        if self.fresh and self.reuse:
            raise InputError("--fresh asks again, and --reuse does not.", "Leave out one of them.")
        if self.batch and self.until_decided:
            raise InputError(
                "--until-decided needs answers round by round, and each batch may take a day.",
                "Leave out one of --batch and --until-decided.",
            )


@dataclass(frozen=True)
class RunArguments(RunOptions):
    """What `run` and `preview` take."""

    target: Annotated[
        Any,
        argument(
            "target",
            "A file of requests and right answers, a log, - for standard input, "
            "or a benchmark: your own, or a public one such as mmlu or mmlu:anatomy.",
        ),
    ] = None
    models: Annotated[o.Models, o.MODELS] = ()
    _: KW_ONLY
    mask: Annotated[
        bool,
        switch("--mask/--no-mask", "In a log, mask personal numbers and secrets.", heading=_ITEMS),
    ] = True


@dataclass(frozen=True, kw_only=True)
class Options(RunOptions):
    """A user's options, and what a suite, an audit or a probe adds for one of its runs."""

    member: "ProtocolConfig | None" = None
    """A suite's protocol for this benchmark, which takes the place of the standard one."""
    purpose: str | None = None
    """Marks a run for a probe or an audit, which no verdict is to rest on."""
    alter: "Callable[[Benchmark], Benchmark] | None" = None
    """Changes the benchmark once it is built, as by rewording its items."""
    keep_faults: bool = False
    """Rows that repeat a request or lack a reference are not merged or refused. For an audit."""
    attempt: "Attempt | None" = None
    """That of the suite, audit or probe of which this run is a part."""
    allowance: "Allowance | None" = None
    """Its budget, likewise."""
    kept_labels: "KeptLabels | None" = None
    """The earlier list of labels that all runs of an audit or a probe are to show, if any."""
    drawn: "Drawn | None" = None
    """The items, if the target is a log."""
    only_items: Mapping[str, Collection[str]] | None = None
    """For the candidates that a review needs no more of, the ids of the items that they keep."""
