"""The few immutable types that explain the whole system.

A `Benchmark` holds `Item`s. A `Candidate`'s `Provider` turns each `Request` into a `Reply`, which
is stored as a `Response`. A `Scorer` makes a `Judgment` of it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple, Protocol

from ownbench.core.calls import Tool, tools_in
from ownbench.core.keys import fingerprint, message_pairs
from ownbench.core.likeness import request_form
from ownbench.core.messages import Message as Message


class Status(StrEnum):
    """What became of one request."""

    SCORED = "scored"
    # The candidate's own failures count as wrong.
    NO_ANSWER = "no_answer"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    TIMEOUT = "timeout"
    # These were not measured, and are never a score.
    ERROR = "error"
    JUDGE_ERROR = "judge_error"
    MISSING = "missing"

    @property
    def measured(self) -> bool:
        return self not in _UNMEASURED


_UNMEASURED = frozenset([Status.ERROR, Status.JUDGE_ERROR, Status.MISSING])


def transcript(messages: Sequence[Message]) -> str:
    """Return a lone message as it is, and a conversation as a 'role: content' paragraph a turn."""
    if len(messages) == 1:
        return messages[0].text
    return "\n\n".join(f"{message.role}: {message.text}" for message in messages)


def split_system(messages: Sequence[Message]) -> tuple[str, list[Message]]:
    """Return the text of the system messages, and the other turns."""
    system = "\n\n".join(message.content for message in messages if message.role == "system")
    return system, [message for message in messages if message.role != "system"]


@dataclass(frozen=True, slots=True)
class Item:
    """One request to be answered, with what counts as right."""

    id: str
    messages: tuple[Message, ...] = ()
    references: tuple[str, ...] = ()
    rubric: str | None = None
    choices: tuple[str, ...] = ()
    fields: Mapping[str, Any] = field(default_factory=dict)
    slices: Mapping[str, str] = field(default_factory=dict)
    cluster: str | None = None
    half: Literal["open", "sealed"] = "open"
    frequency: float = 1.0
    chance: float = 1.0
    follow_ups: tuple[str, ...] = ()
    """The user's later turns, each asked after the candidate's answer to the one before."""
    earlier_references: tuple[str, ...] = ()
    """For each turn but the last, which `references` are for. Blank where there is none."""
    original: tuple[Message, ...] = ()
    """The request that this is a variant of. A variant of a sealed item is sealed too."""
    variance_factor: float = 1.0
    """Multiplies the item's part in the sampling variance. 0 if it was certain to be drawn."""

    @property
    def certain(self) -> bool:
        """Whether it stands for its own traffic alone, as a part of the census."""
        return self.variance_factor == 0

    @property
    def input(self) -> str:
        """The turn to be answered."""
        return self.messages[self.asked_at].content if self.messages else ""

    @property
    def asked_at(self) -> int:
        """The place of that turn: the last, unless calls and their results follow the user's."""
        last = len(self.messages) - 1
        if self.messages[last].role != "tool":
            return last
        return max((n for n, turn in enumerate(self.messages) if turn.role == "user"), default=last)

    @property
    def tools(self) -> tuple[Tool, ...]:
        """The tools that it offers."""
        return tools_in(self.fields["tools"]) if "tools" in self.fields else ()

    @property
    def weight(self) -> float:
        """How much traffic the item stands for: its frequency over its chance of being drawn."""
        return self.frequency / self.chance

    @property
    def text_fingerprint(self) -> str:
        """A hash of the text, the same whatever its id, file, case, spelling or masking."""
        return fingerprint(request_form(message_pairs(self.messages)))


def chance_of(items: Sequence[Item]) -> float:
    """Return the score that picking a choice at random is expected to get."""
    right = (sum(map(item.references.__contains__, item.choices)) for item in items)
    return sum(n / len(item.choices) for n, item in zip(right, items, strict=True)) / len(items)


class Continuation(NamedTuple):
    """An ending to score: `text` is scored as what follows the prompt and `lead`, which is not."""

    text: str
    lead: str = ""


class Shot(NamedTuple):
    """A worked example."""

    item: Item
    answer: str


@dataclass(frozen=True, slots=True)
class Delivery:
    """How items are put to a model, beyond the template. Both mappings are by item id.

    `labels` name the choices, each with a `{}` for its text. `plain` prompts are one text, with
    no chat template.
    """

    shots: Mapping[str, tuple[Shot, ...]] = field(default_factory=dict)
    continuations: Mapping[str, tuple[Continuation, ...]] = field(default_factory=dict)
    labels: tuple[str, ...] = ()
    plain: bool = False


@dataclass(frozen=True, slots=True)
class Benchmark:
    """One version of a set of items, with the protocol that its scores belong to.

    `method` records shots, scoring mode and the data's origin as JSON. It is stored, and
    `delivery`, which follows from it, is not.
    """

    name: str
    items: tuple[Item, ...]
    scorer: Mapping[str, Any]
    prompt: str | None = None
    system: str | None = None
    labels: tuple[str, ...] = ()
    method: Mapping[str, Any] = field(default_factory=dict)
    delivery: Delivery = Delivery()
    agent: Mapping[str, Any] = field(default_factory=dict)
    """The tools, the simulated user and the limits, if ownbench ran the candidates in a loop."""


@dataclass(frozen=True, slots=True)
class Price:
    """US dollars per million tokens, and per request."""

    input: float = 0.0
    output: float = 0.0
    cached_input: float | None = None
    request: float = 0.0


@dataclass(frozen=True, slots=True)
class Candidate:
    """A whole system that could be chosen: a model with its prompt, parameters and terms."""

    name: str
    model: str | Callable[..., Any] = ""
    # What it answers depends on these.
    base_url: str | None = None
    prompt: str | None = None
    system: str | None = None
    examples: Mapping[str, str] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)
    revision: str | None = None
    version: str | None = None
    http: Mapping[str, Any] | None = None
    # How it is called.
    api_key_env: str | None = None
    concurrency: int | None = None
    batch_size: int | None = None
    retries: int = 8
    timeout: float = 3600.0
    # What the decision and the gate need to know.
    controlled: bool = False
    price: Price | None = None
    vendor: str | None = None
    region: str | None = None
    licence: str | None = None
    context_length: int | None = None
    rate_limit: float | None = None
    token_limit: float | None = None
    max_cost: float | None = None


@dataclass(frozen=True, slots=True)
class Request:
    """An item as one candidate is shown it.

    A judge's request has the JSON `schema` of its verdict, which a provider may enforce, or the
    `options` to choose among by their probability.

    A request with `continuations` asks for the log-probability of each, and for no text. If it is
    `plain`, its one message is the whole prompt, to be read with no chat template.

    `cap` is ownbench's own limit on the output tokens. It is no part of a response's key.
    """

    item: Item
    messages: tuple[Message, ...]
    repeat: int = 0
    schema: Mapping[str, Any] | None = None
    options: tuple[str, ...] = ()
    continuations: tuple[Continuation, ...] = ()
    plain: bool = False
    repeats: int = 1
    cap: int | None = None
    tools: tuple[Tool, ...] = ()


@dataclass(frozen=True, slots=True)
class Reply:
    """What a candidate sent back.

    `status` is SCORED for a whole reply that is ready to be graded. `cached_tokens` is a part of
    `input_tokens`. `details` holds the rest as JSON: the model version, reasoning, tool calls.
    """

    text: str = ""
    status: Status = Status.SCORED
    error: str | None = None
    latency: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    cost: float | None = None
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def cut_at(self) -> int:
        """ownbench's own cap, if the answer was cut short at it. Otherwise 0."""
        return int(self.details.get("cut_at", 0)) if self.status is Status.ERROR else 0


@dataclass(frozen=True, slots=True)
class Response:
    """A stored reply. `key` covers the candidate and the rendered request."""

    id: int
    key: str
    repeat: int
    created: float
    reply: Reply


@dataclass(frozen=True, slots=True)
class Judgment:
    """A verdict by code, a model or a person. `values["score"]` runs from 0 to 1.

    `responses` names what was judged: none for a label, one for a grade, two for a preference.
    """

    values: Mapping[str, Any] = field(default_factory=dict)
    status: Status = Status.SCORED
    extracted: str | None = None
    reason: str | None = None
    author: str = ""
    author_kind: Literal["code", "model", "person"] = "code"
    responses: tuple[int, ...] = ()

    @property
    def score(self) -> float | None:
        if self.status is Status.SCORED:
            return float(self.values["score"])
        return 0.0 if self.status.measured else None


Grounds = Literal["sure", "stand-in", "shared words"]
"""Code is `sure` of a label, a marked number, a schema or a test. On free text, a scorer is a
`stand-in` for a person. `shared words` cannot tell a true answer from a false one at all."""

GUESSED = "guessed"
"""The key in a judgment's values by which a sure scorer says that it had to guess which part of
this reply is the answer."""

STRAY = "stray"
"""The key by which a judgment says that the reply is a word or two that is no label."""

NOT_APPLICABLE = "not_applicable"
"""The key by which a missing judgment says that its metric does not apply to the item."""

MISSED = "missed"
"""The key by which a judgment of retrieval says that a relevant passage was not retrieved."""

JUDGED = "judged_values"
"""The key under which another tool's judgment lists those of its values that a model gave."""

COUNTS = "counts"
"""The key under which a judgment keeps what it adds to a metric of the whole set."""

LOGGED = "logged"
"""The model of the candidate that stands for a log's own replies."""

HIDDEN = "[sealed]"
"""What is shown in the place of sealed text."""

FROM_ITEMS = ("labels", "known_fields")
"""The options of a scorer that follow from the items. They may quote a sealed one."""


class Provider(Protocol):
    """Reaches one candidate. Only the gate calls `generate`.

    It may also have `check(requests)`, which is called before anything is asked of any candidate
    and returns warnings or raises `InputError`; `max_output` and `window`, in tokens; and
    `scores_continuations`, if it can answer requests that have them; and `takes`, which lists the
    formats of media that it can be sent, such as "png", and "tools".
    """

    destination: str
    """Where the text goes, for the ledger."""
    remote: bool
    """Whether the work is done outside this process."""
    concurrency: int
    batch_size: int

    def identity(self, request: Request) -> object:
        """Return JSON data for all that shapes the reply but messages, parameters and version."""

    async def open(self) -> None:
        """Do slow set-up. Called only when there is something to ask."""

    async def generate(self, requests: Sequence[Request]) -> Sequence[Reply]:
        """Make one attempt at up to `batch_size` requests."""

    async def close(self) -> None: ...


class Scorer(Protocol):
    """Grades the visible part of an answer."""

    @property
    def identity(self) -> Mapping[str, Any]:
        """JSON data: `name`, `version` and every setting that could change a grade."""

    def judge(self, item: Item, answer: str) -> Judgment: ...
