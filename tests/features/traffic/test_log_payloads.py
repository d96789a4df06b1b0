"""What is taken from the envelopes in logs. The records are model-written, in the layouts of:

- Langfuse's traces of frameworks: langfuse/langfuse, worker/src/__tests__/chatml/framework-traces
- Open WebUI: docs.openwebui.com/reference/chat-export-format
- public samples of Bedrock, Jaeger, MLflow, ChatGPT and Claude exports
"""

import json
from datetime import date
from itertools import product

import pytest

from ownbench.core.errors import InputError
from ownbench.core.types import Message
from ownbench.features.guide.file_kinds import kind_of
from ownbench.features.traffic.logs.payloads import Cells, UnusableError, read_request
from ownbench.features.traffic.logs.reader import Log, LogOptions

ASK, REPLY, BRIEF = "أين بطاقتي؟", "It is on its way.", "Be brief."
USER, ANSWER = {"role": "user", "content": ASK}, {"role": "assistant", "content": REPLY}
SYSTEM = {"role": "system", "content": BRIEF}
ASKED = (Message("system", BRIEF), Message("user", ASK))
TRACK = ("track", '{"n": 1}')
FUNCTION = {"id": "c", "type": "function", "function": {"name": "track", "arguments": '{"n":1}'}}
USE = {"type": "tool_use", "id": "c", "name": "track", "input": {"n": 1}}
TEXT = {"type": "text", "text": REPLY}
ODD = {"ticket": {"said": "my private words", "0501234567": 1}}


def read(source, **options):
    log = Log(source, LogOptions(**options))
    return list(log), log


def generation(asked, told, trace="t", second=0, **more):
    time = f"2026-03-05T10:00:{second:02}Z"
    own = {"traceId": trace, "type": "GENERATION", "startTime": time, "parentObservationId": "p"}
    return {**own, "input": asked, "output": told, **more}


def typed_and_spelt(value):
    return [value, json.dumps(value), json.dumps(json.dumps(value))]


REQUESTS = [
    {
        "config": {"system_instruction": BRIEF},
        "contents": [{"role": "user", "parts": [{"text": ASK}]}],
    },
    {"config": {"system_instruction": {"parts": [{"text": BRIEF}]}}, "contents": ASK},
    {"system": [{"text": BRIEF}], "messages": [{"role": "user", "content": [{"text": ASK}]}]},
    {"system": BRIEF, "prompt": ASK},
    {"system": BRIEF, "messages": [SYSTEM, USER]},
    {"preamble": BRIEF, "message": ASK},
    {"question": ASK, "chat_history": [SYSTEM]},
    {"args": [[SYSTEM, USER]]},
    {"args": [], "kwargs": {"messages": [SYSTEM, USER]}},
    {"args": [f"system: {BRIEF}\nuser: {ASK}"], "kwargs": {"temperature": 0}},
    {"messages": [SYSTEM, {"role": "user", "blocks": [{"block_type": "text", "text": ASK}]}]},
    {"messages": {"object": "list", "data": [SYSTEM, USER]}},
    {"prompt": f"System: {BRIEF}\n\nHuman: {ASK}\n\nAssistant:"},
    f"system: {BRIEF}\nuser: {ASK}",
    f"System: {BRIEF}\nUser: {ASK}",
    {
        "prompt": f"<|begin_of_text|><|start_header_id|>system<|end_header_id|>\n\n{BRIEF}"
        f"<|eot_id|><|start_header_id|>user<|end_header_id|>\n\n{ASK}<|eot_id|>\n"
        "<|start_header_id|>assistant<|end_header_id|>\n\n"
    },
    {
        "prompt": f"<|im_start|>system\n{BRIEF}<|im_end|>\n<|im_start|>user\n{ASK}<|im_end|>\n"
        "<|im_start|>assistant\n"
    },
    str([SYSTEM, USER]),
]
REPLIES = [
    {"content": {"role": "model", "parts": [{"text": REPLY}]}, "finish_reason": "STOP"},
    {"output": {"message": {"role": "assistant", "content": [{"text": REPLY}]}}, "usage": {}},
    {"index": 0, "message": ANSWER, "event.name": "gen_ai.choice"},
    {"generation": REPLY, "stop_reason": "stop"},
    {"results": [{"outputText": REPLY, "completionReason": "FINISH"}]},
    {"outputs": [{"text": REPLY, "stop_reason": "stop"}]},
    {"model": "m", "response": REPLY, "done_reason": "stop"},
    {"input": ASK, "context": ["a passage"], "answer": REPLY},
    {"content": [TEXT]},
    [TEXT],
    f"assistant: {REPLY}",
    [REPLY],
    [
        {"type": "message_start", "message": {"role": "assistant"}},
        *(
            {"type": "content_block_delta", "delta": {"text": text}}
            for text in (REPLY[:3], REPLY[3:])
        ),
    ],
    [{"contentBlockDelta": {"delta": {"text": text}}} for text in (REPLY[:3], REPLY[3:])],
    [{"completion": text, "stop_reason": None} for text in (REPLY[:3], REPLY[3:])],
    [{"generation": REPLY, "stop_reason": "stop"}],
    str({"role": "assistant", "text": REPLY}),
]
CALLS = [
    {
        "choices": [
            {"message": {"role": "assistant", "content": "One moment.", "tool_calls": [FUNCTION]}}
        ]
    },
    {"role": "assistant", "content": [USE]},
    {"role": "assistant", "content": [USE], "tool_calls": [{"name": "track", "args": {"n": 1}}]},
    {"role": "assistant", "content": "", "additional_kwargs": {"tool_calls": [FUNCTION]}},
    {"output": [{"type": "function_call", "name": "track", "arguments": '{"n":1}'}]},
    {
        "output": {
            "message": {
                "role": "assistant",
                "content": [{"toolUse": {"name": "track", "input": {"n": 1}}}],
            }
        }
    },
    {
        "content": {
            "role": "model",
            "parts": [
                {"thought_signature": "x", "function_call": {"name": "track", "args": {"n": 1}}}
            ],
        }
    },
    [{"toolCallId": "c", "toolName": "track", "input": '{"n":1}'}],
    [{"role": "assistant", "content": json.dumps([FUNCTION]), "finish_reason": "tool_calls"}],
    [
        {
            "role": "assistant",
            "parts": [{"type": "tool_call", "name": "track", "arguments": {"n": 1}}],
        }
    ],
    [
        {"content_block": {**USE, "input": {}}},
        *({"delta": {"partial_json": text}} for text in ('{"n"', ":1}")),
    ],
    [FUNCTION],
    {"tool_calls": [FUNCTION]},
]


@pytest.mark.parametrize("asked", REQUESTS)
def test_requests(asked):
    for cell in typed_and_spelt(asked)[: 2 if isinstance(asked, str) else 3]:
        assert read([generation(cell, REPLY)])[0][0].messages == ASKED


@pytest.mark.parametrize("told", REPLIES)
def test_replies(told):
    for cell in typed_and_spelt(told)[: 2 if isinstance(told, str) else 3]:
        assert read([generation(ASK, cell)])[0][0].reply == REPLY


@pytest.mark.parametrize("told", CALLS)
def test_a_tool_call_is_kept_and_is_no_reply(told):
    for cell in typed_and_spelt(told):
        [logged], log = read([generation(ASK, cell)])
        assert (logged.reply, logged.tool_calls, log.warnings) == (None, (TRACK,), [])


def test_a_tool_that_the_provider_ran_leaves_the_reply():
    parts = [{**USE, "type": "server_tool_use"}, {"type": "web_search_tool_result"}, TEXT]
    [logged], _ = read([generation(ASK, {"role": "assistant", "content": parts})])
    assert (logged.reply, logged.tool_calls) == (REPLY, (TRACK,))


def test_the_system_prompt_beside_the_request():
    response = {"object": "response", "instructions": BRIEF, "output": [ANSWER]}
    settings = {"instructions": BRIEF, "system": "openai.responses"}
    for record in generation([USER], response), generation(ASK, REPLY, modelParameters=settings):
        assert read([record])[0][0].messages == ASKED
    [logged], _ = read([generation(ASK, REPLY, modelParameters={"system": "openai.responses"})])
    assert logged.messages == (Message("user", ASK),)


@pytest.mark.parametrize("order", [1, -1])
def test_the_last_step_of_a_trace_has_the_reply(order):
    call, result = {"role": "assistant", "tool_calls": [FUNCTION]}, {"role": "tool", "content": "x"}
    steps = [
        generation([{"role": "system", "content": "Name the queue."}, USER], "cards", second=1),
        generation([SYSTEM, USER], call, second=2),
        generation([SYSTEM, USER, call, result], call, second=3),
        generation([SYSTEM, USER, call, result, call, result], REPLY, second=4),
    ]
    [logged], _ = read(steps[::order])
    assert (logged.messages, logged.reply, logged.tool_calls) == (ASKED, REPLY, (TRACK, TRACK))


@pytest.mark.parametrize("order", [1, -1])
def test_the_root_fills_in_what_the_model_calls_lack(order):
    root = generation({"prompt": ASK, "system": BRIEF}, ANSWER, type="SPAN")
    steps = [
        {**root, "parentObservationId": None},
        generation(USER, "Let me check.", second=1),
        generation({"content": "role"}, {"role": "assistant", "content": [USE]}, second=2),
        generation({"content": "role"}, ANSWER, second=3),
    ]
    [logged], _ = read(steps[::order])
    assert (logged.messages, logged.reply, logged.tool_calls) == (ASKED, REPLY, (TRACK,))


@pytest.mark.parametrize(
    "odd",
    [
        *typed_and_spelt(ODD),
        str(ODD),
        json.dumps(ODD)[:-4],
        [ODD, ODD],
        {"input": ODD, "output": ODD},
        {"args": ["my private words", "more"]},
        {"prompt": "a private template", "question": "b", "answer": "c", "text": "d"},
        "Envelope(said='my private words')",
    ],
)
def test_an_unknown_envelope_is_counted_and_never_stored(odd):
    rows = [generation(ASK, REPLY, "a"), generation(odd, REPLY, "b"), generation(ASK, odd, "c")]
    found, log = read(rows)
    assert [(each.messages[-1].content, each.reply) for each in found] == [
        (ASK, REPLY),
        (ASK, None),
    ]
    assert (log.skipped, log.unknown_replies) == ({"a request of unknown shape": 1}, 1)
    assert "--input PATH" in log.warnings[0]
    assert "--column reply=PATH" in log.warnings[1]
    assert "private" not in str(log.warnings)
    assert "0501234567" not in str(log.warnings)


@pytest.mark.parametrize("spell", [dict, json.dumps])
@pytest.mark.parametrize("row", [generation, lambda asked, told: {"input": asked, "output": told}])
def test_a_log_of_unknown_shape_asks_one_question(row, spell):
    rows = [row(spell({"ticket": {"said": ASK}}), spell({"queue": "cards"}))]
    with pytest.raises(InputError, match=r"--input PATH.*'input\.ticket\.said'"):
        read(rows)
    columns = {"input": "input.ticket.said", "reference": "reply"}
    with pytest.raises(InputError, match=r"'output\.queue'.*--column reply=output if"):
        read(rows, columns=columns)
    for path, expected in ("output.queue", "cards"), ("output", '{"queue": "cards"}'):
        [logged], _ = read(rows, columns={**columns, "reply": path})
        assert (logged.messages, logged.reference) == ((Message("user", ASK),), expected)


def test_a_named_column_of_envelopes_stores_no_unknown_one():
    found, log = read([{"sent": {"messages": [USER]}}, {"sent": ODD}], columns={"input": "sent"})
    assert (len(found), log.skipped) == (1, {"a request of unknown shape": 1})


def test_an_object_among_rows_of_text_is_not_stored():
    plain = {"text": ASK, "output": REPLY}
    found, log = read([plain, plain, {**plain, "text": ODD}, {**plain, "output": ODD}])
    assert [logged.reply for logged in found] == [REPLY, REPLY, None]
    assert (log.skipped, log.unknown_replies) == ({"a request of unknown shape": 1}, 1)


@pytest.mark.parametrize("told", ['{"question": "a", "answer": "b"}', '["cards"]'])
def test_structured_output_is_whole_once_its_column_is_named(told):
    assert read([generation(ASK, told)], columns={"reply": "output"})[0][0].reply == told


def test_what_a_user_or_a_model_wrote_is_not_opened():
    for text in json.dumps(ODD), "system: down\nuser: me":
        asked, told = [{**USER, "content": text}], {**ANSWER, "content": text}
        [logged], _ = read([generation(asked, told)])
        assert (logged.messages, logged.reply) == ((Message("user", text),), text)
    assert read([{"text": "system: down\nuser: me"}])[0][0].messages[0].role == "user"


def pairs(attributes):
    return [{"key": key, "type": "string", "value": value} for key, value in attributes.items()]


def node(parent, role, text):
    return {"parent": parent, "message": {"author": {"role": role}, "content": {"parts": [text]}}}


THINKS = '<details type="reasoning" done="true">\n<summary>Thought</summary>\nHm.\n</details>\n'
EXPORTS = {
    "Bedrock": {
        "schemaType": "ModelInvocationLog",
        "modelId": "m",
        "requestMetadata": {"session_id": "s"},
        "input": {"inputBodyJson": REQUESTS[2]},
        "output": {"outputBodyJson": REPLIES[1]},
    },
    "Langfuse/download": {
        "trace": {"id": "t", "sessionId": "s"},
        "observations": [generation([SYSTEM, USER], REPLY)],
    },
    "Langfuse/without text": {
        "trace": {"id": "t", "sessionId": "s", "input": [SYSTEM, USER], "output": REPLY},
        "observations": [generation(None, None)],
    },
    "OpenTelemetry/jaeger": {
        "data": [
            {
                "traceID": "t",
                "spans": [
                    {
                        "spanID": "a",
                        "tags": pairs(
                            {
                                "gen_ai.conversation.id": "s",
                                "gen_ai.input.messages": json.dumps([SYSTEM, USER]),
                                "gen_ai.output.messages": json.dumps([ANSWER]),
                            }
                        ),
                    }
                ],
            }
        ]
    },
    "OpenTelemetry/vercel": {
        "span_id": "a",
        "attributes": {
            "ai.operationId": "ai.streamText.doStream",
            "ai.telemetry.metadata.sessionId": "s",
            "ai.prompt.messages": json.dumps([SYSTEM, USER]),
            "ai.response.text": REPLY,
        },
    },
    "OpenTelemetry/mlflow": {
        "info": {"trace_metadata": {"mlflow.trace.session": "s"}},
        "data": {
            "spans": [
                {
                    "span_id": "a",
                    "attributes": {
                        "mlflow.spanType": '"CHAT_MODEL"',
                        "mlflow.spanOutputs": json.dumps(REPLY),
                        "mlflow.spanInputs": json.dumps({"messages": [SYSTEM, USER]}),
                    },
                }
            ]
        },
    },
    "Open WebUI": {
        "id": "s",
        "chat": {
            "params": {"system": BRIEF},
            "history": {
                "currentId": "a",
                "messages": {
                    "u": USER,
                    "a": {**ANSWER, "content": THINKS + REPLY, "parentId": "u"},
                    "b": {**ANSWER, "content": "Another try.", "parentId": "u"},
                },
            },
        },
    },
    "ChatGPT": {
        "conversation_id": "s",
        "current_node": "a",
        "mapping": {
            "r": {"message": None},
            "y": node("r", "system", BRIEF),
            "u": node("y", "user", ASK),
            "a": node("u", "assistant", REPLY),
            "b": node("u", "assistant", "Another try."),
        },
    },
    "table/vertex batch": {
        "session_id": "s",
        "response": {"candidates": [REPLIES[0]]},
        "request": {
            "systemInstruction": {"parts": [{"text": BRIEF}]},
            "contents": REQUESTS[0]["contents"],
        },
    },
}


@pytest.mark.parametrize("form", ["object.json", "list.json", "lines.jsonl"])
@pytest.mark.parametrize("name", EXPORTS)
def test_exports(tmp_path, name, form):
    (tmp_path / form).write_text(json.dumps([EXPORTS[name]] if "list" in form else EXPORTS[name]))
    [logged], log = read(tmp_path / form)
    assert (logged.messages, logged.reply, logged.cluster) == (ASKED, REPLY, "s")
    assert log.shape == name.partition("/")[0]


def test_a_chat_export_with_numbers_is_not_taken_for_scores(tmp_path):
    chats = [{**EXPORTS["Open WebUI"], "id": f"c{n}", "pinned": n == 0} for n in range(3)]
    (tmp_path / "chats.json").write_text(json.dumps(chats))
    assert kind_of(tmp_path / "chats.json") == "log"


def test_a_bedrock_batch():
    row = {"recordId": "r", "modelInput": {"messages": [USER]}, "modelOutput": ANSWER}
    assert read([row])[0][0][1:4] == ("r", (Message("user", ASK),), REPLY)


def test_each_turn_of_the_user_in_a_chat_is_a_request():
    said = [("human", "Hello"), ("assistant", "Hi"), ("human", ASK), ("assistant", REPLY)]
    chat = {"uuid": "s", "chat_messages": [{"sender": who, "text": text} for who, text in said]}
    found, _ = read([chat])
    assert [(len(each.messages), each.reply, each.cluster) for each in found] == [
        (1, "Hi", "s"),
        (3, REPLY, "s"),
    ]


def test_stored_completions_are_read_once_they_have_their_messages():
    stored = {"id": "c", "object": "chat.completion", "choices": [{"index": 0, "message": ANSWER}]}
    with pytest.raises(InputError, match="/messages"):
        read([stored])
    [logged], _ = read([{**stored, "messages": {"object": "list", "data": [SYSTEM, USER]}}])
    assert (logged.messages, logged.reply) == (ASKED, REPLY)


@pytest.mark.parametrize(
    "time",
    [
        *(46086, 46086.99, "46086", "46086.5", "46086,5", "٤٦٠٨٦"),
        *("5 March 2026", "05-Mar-26", "5-MAR-2026 23:59", "Mar 5, 2026", "2026-Mar-05"),
        *("Thursday, March 5th, 2026 at 9:00 PM", "Mar 5, 2026 @ 10:00:00.000", "Mar. 5, 2026"),
        *("06/Mar/2026:01:00:00 +0300", "Thu Mar  5 10:00:00 2026", "٥ مارس ٢٠٢٦"),
        *("الخميس، 5 آذار 2026 9:00 م", "Wed, 04 Mar 2026 23:00:00 EST"),
    ],
)
def test_serial_and_month_name_dates(time):
    day = date(2026, 3, 5)
    others = [{"text": "a", "date": other} for other in (46085, "6 March 2026", "March 2026", 7)]
    found, log = read([{"text": ASK, "date": time}, *others], since=day, until=day)
    assert [logged.row for logged in found] == [1]
    assert log.skipped == {"outside the dates": 2, "no date": 2}


# Each file's system prompt, session and tool calls.
SHARED = {
    "bedrock_invocation.jsonl": (True, None, ()),
    "helicone_query.json": (False, "s", ()),
    "jaeger_download.json": (False, None, ()),
    "langfuse_google_adk.jsonl": (True, None, ()),
    "langfuse_llamaindex.jsonl": (False, None, ()),
    "langfuse_openlit.jsonl": (True, None, ()),
    "langfuse_trace_download.json": (False, "s0", ()),
    "langfuse_vercel_ai.jsonl": (False, None, (TRACK,)),
    "litellm_responses_call.jsonl": (True, "t0", ()),
    "litellm_spend_logs.jsonl": (False, "s0", ()),
    "open_webui_export.json": (False, "c0", ()),
    "openai_batch_input.jsonl": (True, None, ()),
    "otel_vercel_ai.jsonl": (False, None, ()),
    "phoenix_nested_attributes.jsonl": (False, None, ()),
    "phoenix_rest_spans.json": (False, None, ()),
}


@pytest.mark.parametrize("name", SHARED)
def test_the_shared_logs(shared_data, name):
    has_system, session, calls = SHARED[name]
    found, log = read(shared_data.parent / "faults" / "logs" / name)
    assert len(found) == (1 if "trace_download" in name else 3)
    assert (found[0].cluster, log.warnings) == (session, [])
    for n, logged in enumerate(found):
        asked = (Message("system", BRIEF), Message("user", f"Where is parcel {n}?"))
        assert logged.messages == (asked if has_system else asked[1:])
        assert logged.reply == (None if "batch" in name else f"Parcel {n} is in the depot.")
        assert logged.tool_calls == calls


def test_the_shared_stored_completions(shared_data):
    with pytest.raises(InputError, match="only the replies"):
        read(shared_data.parent / "faults" / "logs" / "openai_stored_completions.json")


def test_spaces_around_a_kind_do_not_hide_a_model_call():
    rows = [generation(ASK, REPLY, "a"), generation(ASK, REPLY, "b", type=" GENERATION ")]
    assert len(read(rows)[0]) == 2


def test_a_chat_of_plain_turns_reads_as_one_with_further_keys():
    def read(turns):
        try:
            return read_request(turns, Cells(are_payloads=False))
        except UnusableError as reason:
            return str(reason)

    texts = ["a", " b\r\n", "", "REDACTED", '[{"type": "text", "text": "c"}]']
    turns = [{"role": r, "content": t} for r in ("system", "user", "assistant") for t in texts]
    for size in (1, 2, 3):
        for chat in product(turns, repeat=size):
            assert read(list(chat)) == read([turn | {"name": "x"} for turn in chat])


TEMPLATED = [
    f"<s>[INST] <<SYS>>\n{BRIEF}\n<</SYS>>\n\n{ASK} [/INST]",
    f"<s>[SYSTEM_PROMPT]{BRIEF}[/SYSTEM_PROMPT][INST]{ASK}[/INST]",
    f"<|im_start|>system\n{BRIEF}<|im_end|>\n<|im_start|>user\n{ASK}<|im_end|>\n",
    f"<|system|>\n{BRIEF}</s>\n<|user|>\n{ASK}</s>\n<|assistant|>\n",
]


def asked_in(record):
    (found,), _ = read([record])
    return found.messages


@pytest.mark.parametrize("prompt", TEMPLATED)
def test_a_request_is_taken_out_of_a_models_template_in_any_log(prompt):
    assert asked_in({"prompt": prompt, "response": REPLY}) == ASKED
    assert asked_in(generation(prompt, REPLY)) == ASKED
    assert asked_in(generation({"prompt": prompt, "max_tokens": 9}, REPLY)) == ASKED


@pytest.mark.parametrize(
    "prompt",
    [
        f"[INST] Hello [/INST] Hi. </s><s>[INST] {ASK} [/INST]",
        "<bos><start_of_turn>user\nHello<end_of_turn>\n<start_of_turn>model\nHi.<end_of_turn>\n"
        f"<start_of_turn>user\n{ASK}<end_of_turn>\n<start_of_turn>model\n",
    ],
)
def test_earlier_turns_in_a_template_are_kept(prompt):
    turns = Message("user", "Hello"), Message("assistant", "Hi."), Message("user", ASK)
    assert asked_in({"prompt": prompt}) == turns


@pytest.mark.parametrize("text", ["What does [INST] hi [/INST] mean?", "[INST] is a tag, no?"])
def test_a_request_that_speaks_of_a_template_stays_whole(text):
    assert asked_in({"prompt": text}) == (Message("user", text),)
