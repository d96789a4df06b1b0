"""A sample keeps what makes a task: its tools, an agent's scene, and what scorers check."""

import json

import pytest
from support.helpers import cli, jsonl, write
from support.traffic import members

import ownbench

FIND = {"name": "find_order", "parameters": {"properties": {"order": {"type": "string"}}}}
TOOLS = [{"type": "function", "function": FIND}]
ASKED = [{"role": "user", "content": "Where is my order?"}]


def fields(**options):
    ownbench.sample("log.jsonl", "s", **options)
    return [dict(member.item.fields) for member in members("s")]


def test_a_state_is_checked_as_it_was_logged(serve):
    rows = [
        {"input": "Cancel it.", "state": {f"A{n}": "paid"}, "expected_calls": ["cancel"]}
        for n in range(4)
    ]
    jsonl("log.jsonl", rows)
    write("tools.py", "def cancel(state):\n    return 'done'\n")
    write("check.py", "def gone(state):\n    return 'paid' not in state.values()\n")
    idle = serve("Cancelled.").spec
    assert "keep state and expected_calls" in cli("sample", "log.jsonl", "--into", "s").stdout
    assert len(members("s")) == 4
    result = ownbench.run("s", idle, scorer="python:check.py:gone", agent={"tools": "tools.py"})
    assert result.scores[0].score.value == 0


@pytest.mark.parametrize(
    "record",
    [
        {"messages": ASKED, "tools": TOOLS},
        {"input": "Where is my order?", "tools": json.dumps(TOOLS)},
        {"custom_id": "a", "body": {"messages": ASKED, "tools": TOOLS}},
        {"type": "GENERATION", "trace_id": "t", "input": {"messages": ASKED, "tools": TOOLS}},
        {"call_type": "completion", "model_group": "m", "messages": ASKED}
        | {"model_parameters": {"tools": TOOLS}},
    ],
)
def test_a_request_keeps_the_tools_that_it_offered(record):
    jsonl("log.jsonl", [record])
    assert fields() == [{"tools": TOOLS}]


def test_tools_are_found_late_in_a_log_and_can_be_left_out():
    plain = [{"messages": ASKED}] * 600
    jsonl("log.jsonl", [*plain, {"messages": ASKED, "tools": TOOLS}])
    assert sorted(fields(), key=len) == [{}, {"tools": TOOLS}]
    ownbench.sample("log.jsonl", "bare", columns={"tools": "none"})
    assert len(members("bare")) == 1


def test_the_same_names_in_an_ordinary_log_are_not_taken_for_a_task():
    row = {"state": "Texas", "instructions": "Be brief.", "tools": "crm", "relevant": "yes"}
    jsonl("log.jsonl", [{"input": "Where is my order?", **row}])
    assert fields() == [{}]


def test_a_value_is_masked_alike_in_the_request_the_state_and_the_calls():
    call = {"name": "log_in", "arguments": {"password": "Tr0ub4dor"}}
    row = {"input": "Try Tr0ub4dor for me.", "state": {"password": "Tr0ub4dor"}}
    jsonl("log.jsonl", [{**row, "expected_calls": [call]}])
    (kept,) = fields()
    placeholder = kept["state"]["password"]
    assert "Tr0ub4dor" not in placeholder
    assert kept["expected_calls"][0]["arguments"]["password"] == placeholder
    assert members("s")[0].item.input == f"Try {placeholder} for me."


@pytest.mark.parametrize(
    "choices",
    [
        {"choices": ["red", "blue"]},
        {"options": "red | blue"},
        {"A": "red", "B": "blue", "C": "tan"},
    ],
)
def test_a_question_never_loses_its_choices_in_silence(choices):
    jsonl("log.jsonl", [{"question": f"Which colour is {thing}?", **choices} for thing in "xyz"])
    assert "would lose their choices" in cli("sample", "log.jsonl", "--into", "s", status=2).stderr
    assert fields(columns={"choices": "none"}) == [{}] * 3


@pytest.mark.parametrize("other", [{"options": {"temperature": 0}}, {"A": "Yes.", "B": "No."}])
def test_settings_and_two_answers_are_no_choices(other):
    jsonl("log.jsonl", [{"prompt": "Is it open?", **other}])
    assert fields() == [{}]


def test_a_task_keeps_its_later_turns_and_their_references():
    row = {"input": "Cancel it.", "reference": ["Sure?", "Done"]}
    jsonl("log.jsonl", [{**row, "follow_up": [later]} for later in ("Yes.", "Do, me@example.com")])
    cli("sample", "log.jsonl", "--into", "s", "--reference", "reference")
    items = [member.item for member in members("s")]
    assert [item.earlier_references for item in items] == [("Sure?",)] * 2
    assert "me@example.com" not in str(items)

    def model(messages):
        return "Done" if messages[-1]["content"] == "Yes." else "Sure?"

    before = ownbench.run("s", model, scorer="exact").outcomes.score.tolist()
    assert sorted(before)[0] < sorted(before)[1] == 1
    cli("export", "s", "-o", "out.jsonl")
    after = ownbench.run("out.jsonl", model, scorer="exact").outcomes.score.tolist()
    assert sorted(after) == sorted(before)


@pytest.mark.parametrize("note", ["yes", "Call back on Monday", ["Call back"]])
def test_a_tickets_follow_up_is_no_later_turn(note):
    jsonl("log.jsonl", [{"input": "Where is my order?", "response": "Here.", "follow_up": note}])
    assert fields() == [{}]


def test_a_sample_with_wanted_calls_needs_no_labels_and_no_scorer():
    wanted = {"Where is A1?": "find_order", "Thanks.": []}
    jsonl(
        "log.jsonl", [{"input": k, "tools": TOOLS, "expected_calls": v} for k, v in wanted.items()]
    )
    assert ownbench.sample("log.jsonl", "s").to_label == 0
    assert "to label" not in cli("status").stdout
    assert ownbench.run("s", lambda text, tools: "Hello.").scores[0].score.value == 0.5
