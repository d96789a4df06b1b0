"""How each logging tool's export is recognised, and where it keeps what. See docs/sampling.md."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ownbench.features.traffic.logs.paths import opened
from ownbench.features.traffic.logs.records import (
    APP,
    KEYS,
    OTLP_KEYS,
    is_chat,
    requests_in,
    spans_in,
    spans_of_trace,
)
from ownbench.tables import roles
from ownbench.tables.nested import name_key
from ownbench.tables.records import Records

TIMES = (
    "timestamp created_at start_time started_at datetime date_time request_time logged_at sent_at "
    "received_at event_time created created_on creation_date @timestamp ts date day time "
    "التاريخ تاريخ الوقت"
)


@dataclass(frozen=True)
class Shape:
    """One tool's kind of log.

    `paths` gives each slot its paths, best first. A model call has a `kind` that fits `calls`.
    `empty` is the fix for a log with no request in it.
    """

    name: str
    paths: Mapping[str, str]
    empty: str
    calls: re.Pattern[str] = re.compile("")
    # Where a field may stand that the user names without its path.
    metadata: str = "metadata"
    # Where the tools are that a request offered, beside a column of them.
    tools: str = ""


def _threads(*prefixes: str) -> str:
    names = ("conversation_id", "thread_id", "session_id")
    return " ".join(f"{prefix}.{name}" for prefix in prefixes for name in names)


_CHAT_URL = re.compile("(?!.*(?:embed|moderation|/audio/|/images/|rerank|count_?tokens))")

TABLE = Shape(
    "table",
    {
        "time": TIMES,
        "system": " ".join(roles.SYSTEM.names),
        "speaker": "role speaker sender",
        "tool_calls": "tool_calls",
    },
    "Point to the column of requests with --input.",
    metadata="",
)
_OPENAI = Shape(
    "OpenAI messages",
    {
        "input": "messages body request request_body conversations",
        "reply": f"response.body choices {' '.join(roles.OUTPUT.names)}",
        "system": f"system {' '.join(roles.SYSTEM.names)}",
        "id": f"custom_id {' '.join(roles.ID.names)}",
        "cluster": f"{' '.join(roles.CLUSTER.names)} {_threads('metadata', 'body.metadata')}",
        "time": f"{TIMES} metadata.timestamp response.created response.body.created",
        "tool_calls": "tool_calls",
        "kind": "url",
        "status": "response.status_code",
        "model": "model body.model request.model response.model response.body.model",
        "user": "user user_id body.user request.user metadata.user_id",
    },
    "Each row needs a turn of the user. Of a Batch job, pass the input file, not the output.",
    _CHAT_URL,
    "metadata body.metadata",
    "body.tools body.functions request.tools request.functions request_body.tools",
)
_STORED_COMPLETIONS = replace(
    _OPENAI,
    name="OpenAI stored completions",
    empty="A list of stored completions holds only the replies. Fetch each one's request from "
    "GET /v1/chat/completions/ID/messages, and add it to the record as 'messages'.",
)
_CHAT_APPS = {
    app: Shape(
        app,
        {
            "input": "messages",
            "system": "system",
            "id": "id",
            "cluster": "conversation_id",
            "time": "timestamp created_at create_time",
            "model": "model default_model_slug",
            "user": "user_id account.uuid",
        },
        "Export chats in which the user wrote text, with no file attached.",
        metadata="meta",
    )
    for app in ("Open WebUI", "ChatGPT", "Claude")
}
_BEDROCK = Shape(
    "Bedrock",
    {
        "input": "input.inputBodyJson modelInput",
        "reply": "output.outputBodyJson modelOutput",
        "id": "requestId recordId",
        "cluster": _threads("requestMetadata"),
        "time": "timestamp",
        "kind": "modelId",
        "model": "modelId modelOutput.model",
        "user": "requestMetadata.user_id identity.arn",
    },
    "Turn on the delivery of text in Bedrock's invocation logging. A large body is not in the log, "
    "but in the file that its inputBodyS3Path names.",
    re.compile("(?!.*(?:embed|rerank|image|canvas|stability))"),
    "requestMetadata",
    "input.inputBodyJson.tools input.inputBodyJson.toolConfig.tools modelInput.tools",
)
_LANGFUSE = Shape(
    "Langfuse",
    {
        "input": "input prompt",
        "reply": "output completion",
        # Not `system`, which the AI SDK fills with the provider's name.
        "system": "model_parameters.instructions model_parameters.system_instruction",
        "id": "id",
        "cluster": f"session_id {_threads('metadata')}",
        "time": "start_time timestamp created_at",
        "kind": "type",
        "status": "level",
        "trace": "trace_id",
        "parent": "parent_observation_id",
        "model": "provided_model_name model",
        "user": "user_id",
    },
    "Export the observations with their input and output.",
    re.compile("generation$"),
    tools="input.tools input.functions model_parameters.tools",
)
_LANGSMITH = Shape(
    "LangSmith",
    {
        "input": "inputs",
        "reply": "outputs",
        "id": "id",
        # The run's own session_id is the project.
        "cluster": f"thread_id {_threads('extra.metadata', 'metadata')}",
        "time": "start_time",
        "kind": "run_type",
        "status": "status",
        "trace": "trace_id",
        "parent": "parent_run_id",
        "model": "extra.metadata.ls_model_name extra.invocation_params.model "
        "extra.invocation_params.model_name metadata.ls_model_name inputs.model",
        "user": "extra.metadata.user_id metadata.user_id",
    },
    "Export the runs with their inputs and outputs.",
    re.compile("(?:llm|chat_model)$"),
    "extra.metadata metadata",
    "extra.invocation_params.tools inputs.tools",
)
_LITELLM = Shape(
    "LiteLLM",
    {
        "input": "messages proxy_server_request",
        "reply": "response",
        "system": "model_parameters.instructions model_parameters.system "
        "proxy_server_request.instructions proxy_server_request.system",
        "id": "id request_id",
        # The calls of a session share a trace.
        "cluster": f"session_id {_threads('metadata', 'metadata.requester_metadata')} trace_id",
        "time": "startTime",
        "kind": "call_type",
        "status": "status",
        "trace": "trace_id",
        "model": "model model_group",
        "user": "end_user user metadata.user_api_key_user_id",
    },
    "Log with turn_off_message_logging unset, so that the messages are kept.",
    re.compile("$|.*(?:completion|responses|messages|generate_content|pass_?through)"),
    "metadata metadata.requester_metadata",
    "model_parameters.tools proxy_server_request.tools",
)
_HELICONE = Shape(
    "Helicone",
    {
        "input": "request_body",
        "reply": "response_body",
        "id": "request_id id",
        "cluster": "request_properties.Helicone-Session-Id properties.Helicone-Session-Id",
        "time": "request_created_at created_at",
        "kind": "request_path target_url request_model",
        "status": "response_status",
        "model": "request_model response_model model request_body.model",
        "user": "request_user_id user_id",
    },
    "Export it again with --include-body.",
    _CHAT_URL,
    "request_properties properties",
    "request_body.tools request_body.functions",
)
OPENTELEMETRY = Shape(
    "OpenTelemetry",
    {
        "input": "gen_ai.input.messages llm.input_messages gen_ai.prompt llm.prompts input.value "
        "traceloop.entity.input ai.prompt.messages ai.prompt mlflow.spanInputs",
        "reply": "gen_ai.output.messages llm.output_messages gen_ai.completion llm.completions "
        "output.value traceloop.entity.output ai.response mlflow.spanOutputs",
        "system": "gen_ai.system_instructions",
        "id": "span_id context.span_id",
        "cluster": "gen_ai.conversation.id session.id "
        + _threads("traceloop.association.properties", "metadata", "ai.telemetry.metadata"),
        "time": "startTimeUnixNano start_time timestamp",
        "kind": "openinference.span.kind ai.operationId gen_ai.operation.name llm.request.type "
        "mlflow.spanType span_kind",
        "trace": "trace_id context.trace_id",
        "parent": "parent_span_id parent_id",
        "model": "gen_ai.request.model gen_ai.response.model llm.model_name ai.model.id",
        "user": "user.id enduser.id traceloop.association.properties.user_id "
        "ai.telemetry.metadata.userId",
        # Early instrumentations name no operation.
        "call": "gen_ai.input.messages llm.input_messages gen_ai.prompt llm.prompts",
    },
    "Spans hold messages only if the instrumentation is told to capture their content. Turn that "
    "on and export again.",
    re.compile(
        r"(?:llm|chat|chat_model|completion|text_completion|generate_content"
        r"|ai\.\w+\.do(?:generate|stream))$"
    ),
    "metadata traceloop.association.properties ai.telemetry.metadata",
    "gen_ai.tool.definitions",
)
_SHAPES = (
    *_CHAT_APPS.values(),
    _BEDROCK,
    _LANGSMITH,
    _LITELLM,
    _HELICONE,
    _LANGFUSE,
    OPENTELEMETRY,
    _OPENAI,
    _STORED_COMPLETIONS,
)
_OBSERVATIONS = "generation span event agent tool chain retriever evaluator embedding guardrail"
_SPAN_COLUMN = re.compile(r"(?:attributes\.)?(?:gen_ai\.|llm\.input_messages|openinference\.)")
_INPUTS = frozenset(map(name_key, roles.INPUT.names))
_TURN = re.compile(r"""["'](?:role|from)["']\s*:""")
_NESTING_KEYS = frozenset(
    [*OTLP_KEYS, *KEYS, "spans", "data", "runs", "observations", "child_runs"]
)


def recognise(records: Sequence[dict[str, Any]]) -> Shape:
    found = {shape.name for shape in map(_shape_of, records)}
    return next((shape for shape in _SHAPES if shape.name in found), TABLE)


def is_record(value: dict[str, Any]) -> bool:
    """Whether an object is one record of a log, or holds such records in a way of its own."""
    return (
        _is_otlp(value)
        or _shape_of(value) is not TABLE
        or is_chat(value)
        or bool(_children(value, "observations") or spans_of_trace(value))
    )


def _is_otlp(record: dict[str, Any]) -> bool:
    return any(type(record.get(key)) is list for key in OTLP_KEYS)


def _shape_of(record: dict[str, Any]) -> Shape:
    cells = {name_key(key): cell for key, cell in record.items()}

    def has(needed: str, *any_of: str) -> bool:
        return needed in cells and any(key in cells for key in any_of)

    if app := _CHAT_APPS.get(str(record.get(APP))):
        return app
    if cells.get("schematype") == "ModelInvocationLog" or has("modelinput", "recordid"):
        return _BEDROCK
    if has("runtype", "inputs", "dottedorder"):
        return _LANGSMITH
    if has("calltype", "responsecost", "modelgroup", "apibase", "prompttokens"):
        return _LITELLM
    if has("requestcreatedat", "requestid", "requestbody"):
        return _HELICONE
    is_observation = "traceid" in cells and str(cells.get("type")).lower() in _OBSERVATIONS.split()
    if is_observation or has("input", "htmlpath", "bookmarked", "observations"):
        return _LANGFUSE
    is_span = has("spanid", "attributes", "spanattributes", "starttimeunixnano")
    if is_span or any(map(_SPAN_COLUMN.match, record)) or _has_context(cells):
        return OPENTELEMETRY
    if has("customid", "body", "response") or _has_turns(cells):
        return _OPENAI
    is_completion = cells.get("object") == "chat.completion" and "choices" in cells
    return _STORED_COMPLETIONS if is_completion and cells.keys().isdisjoint(_INPUTS) else TABLE


def _has_context(cells: dict[str, Any]) -> bool:
    context = opened(cells.get("context"))
    return "attributes" in cells and type(context) is dict and "span_id" in context


def _has_turns(cells: dict[str, Any]) -> bool:
    bodies = [opened(cells.get(key)) for key in ("request", "requestbody", "body")]
    lists = [body.get("messages") for body in bodies if type(body) is dict]
    lists += [cells.get("messages"), cells.get("conversations")]
    return any(_TURN.search(str(turns)) for turns in lists)


def unnest(records: Records) -> Records:
    """Spans, observations and runs one by one, where an export nests them in a record."""
    for number, record in records:
        if _NESTING_KEYS.isdisjoint(record):
            yield number, record
        else:
            yield from ((number, inner) for inner in _nested(record))


def _nested(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if (_is_otlp(record) and (spans := list(spans_in(record)))) or (
        spans := spans_of_trace(record)
    ):
        yield from spans
    elif is_chat(record):
        yield from requests_in(record)
    elif observations := _children(record, "observations"):
        yield from _of_langfuse_trace(record, observations)
    elif not is_record(record) and (page := _children(record, "data") + _children(record, "runs")):
        for entry in page:
            yield from _nested(entry)
    else:
        yield record
        for child in _children(record, "child_runs"):
            yield from _nested(child)


def _of_langfuse_trace(
    record: dict[str, Any], observations: list[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    """Yield a trace's observations, with the session and the user that only the trace has."""
    # The API nests the observations in the trace. A download has them beside it.
    trace = record["trace"] if type(record.get("trace")) is dict else record
    names = ("sessionId", "session_id", "userId", "user_id", "tags")
    shared = {key: trace[key] for key in names if trace.get(key)}
    yield from ({**observation, **shared} for observation in observations)
    if trace.get("input") and not any(each.get("input") for each in observations):
        # A large trace is downloaded without the text of its observations.
        yield {**trace, "traceId": trace.get("id"), "type": "GENERATION"}


def _children(record: dict[str, Any], key: str) -> list[dict[str, Any]]:
    entries = opened(record.get(key))
    listed = entries if type(entries) is list else []
    return [entry for entry in listed if type(entry) is dict and is_record(entry)]
