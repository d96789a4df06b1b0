import json

import pytest
from support.agents import call, calling, tool
from support.helpers import cli, jsonl, values
from support.traffic import requests

import ownbench
from ownbench import InputError

TOOLS = [
    tool("weather", city={"type": "string"}, days={"type": "integer", "default": 1}, unit={}),
    tool("maps.find", place={"type": "string"}),
]
PARIS, ROME = call("weather", city="Paris"), call("weather", city="Rome")
FIND = call("maps.find", place="Louvre")


def graded(wanted, made, scorer="tool_calls"):
    item = {
        "input": "q",
        "tools": TOOLS,
        "reference": wanted if isinstance(wanted, str) else json.dumps(wanted),
    }
    reply = made if isinstance(made, str) else {"tool_calls": made}
    result = ownbench.run([item], lambda text, tools: reply, scorer=scorer)
    return result.scores[0].score.value, result.outcomes.answers[0].reason


@pytest.mark.parametrize(
    ("wanted", "made"),
    [
        (PARIS, [call("weather", city="paris", days=1)]),
        (call("weather", city="Paris", days=1), [PARIS]),
        ([PARIS, ROME, FIND], [call("maps_find", place="Louvre"), ROME, PARIS]),
        ([], "Hello."),
        ('weather("Paris", unit=true)', [call("weather", city="Paris", unit=True)]),
        (PARIS, str([PARIS])),
        ([call("طقس"), call("حجز")], [call("حجز"), call("طقس")]),
        (PARIS, '<tool_call>{"name": "weather", "arguments": {"city": "Paris"}}</tool_call>'),
        ([PARIS, FIND], '[maps.find(place="Louvre"), weather(city="Paris")]'),
    ],
)
def test_right_calls(wanted, made):
    assert graded(wanted, made)[0] == 1


@pytest.mark.parametrize(
    ("wanted", "made", "why"),
    [
        (PARIS, [ROME], 'weather: \'city\' should be "Paris", not "Rome"'),
        (PARIS, [call("weather")], "'city' is missing"),
        (PARIS, [call("weather", city="Paris", days=2)], "'days' should be left out"),
        (PARIS, [call("weather", city="Paris", when=2)], "there is no argument 'when'"),
        (call("weather", days=3), [call("weather", days="3")], 'should be 3, not "3"'),
        (call("weather", city="C++"), [call("weather", city="C")], "should be"),
        (call("weather", city="-5"), [call("weather", city="5")], "should be"),
        (PARIS, [{"name": "weather", "arguments": '{"city": '}], "no JSON object"),
        (PARIS, [PARIS, PARIS], "1 call too many"),
        ([PARIS, ROME], [PARIS, PARIS], '"Rome", not "Paris"'),
        (PARIS, "It is sunny.", "weather was not called"),
        ([], [PARIS], "no call was wanted"),
        ('weather("Paris")', [call("weather")], "'city' is missing"),
        (call("weather", city="علي"), [call("weather", city="على")], "should be"),
        (call("طقس"), [call("حجز")], "طقس was not called"),
    ],
)
def test_wrong_calls_are_explained(wanted, made, why):
    score, reason = graded(wanted, made)
    assert (score, why in reason) == (0, True), reason


@pytest.mark.parametrize(
    ("made", "passes"),
    [
        ([PARIS, FIND], {"exact", "in_order", "any_order"}),
        ([PARIS, ROME, FIND], {"in_order", "any_order"}),
        ([FIND, PARIS], {"any_order"}),
        ([FIND, ROME], set()),
    ],
)
def test_trajectories(made, passes):
    kinds = ("exact", "in_order", "any_order")
    scores = {k: graded([PARIS, FIND], made, {"name": "trajectory", "match": k})[0] for k in kinds}
    assert scores == {kind: kind in passes for kind in kinds}


def test_a_trajectory_that_wants_no_call_forbids_any():
    assert [graded([], made, "trajectory")[0] for made in ([], [PARIS])] == [1, 0]


def test_a_call_written_as_text_is_none_where_the_api_has_calls(serve):
    items = [{"input": "q", "tools": TOOLS, "reference": PARIS}]
    models = {"text": serve(json.dumps(PARIS)).spec, "api": serve(calling(PARIS)).spec}
    assert values(ownbench.run(items, models)) == {"text": 0, "api": 1}


def test_recorded_calls():
    items = [{"id": k, "input": f"q{k}", "tools": TOOLS, "reference": PARIS} for k in "ab"]
    made = calling(PARIS).body["choices"][0]["message"]["tool_calls"]
    jsonl("out.jsonl", [{"id": "a", "tool_calls": made}, {"id": "b", "tool_calls": [ROME]}])
    assert ownbench.run(items, "file:out.jsonl").scores[0].score.value == 0.5


def test_a_candidate_that_takes_no_tools_is_refused_before_any_call(serve):
    server, items = serve("x"), [{"input": "q", "tools": TOOLS, "reference": PARIS}]
    with pytest.raises(InputError, match="cannot be offered tools"):
        ownbench.run(items, [server.spec, lambda text: text])
    assert server.calls == 0


def test_other_tools_are_another_request(serve):
    server = serve(calling(PARIS))
    for tools in (TOOLS, TOOLS, TOOLS[:1]):
        ownbench.run([{"id": "a", "input": "q", "tools": tools, "reference": PARIS}], server.spec)
    assert server.calls == 2


def test_a_sample_of_a_log_offers_its_tools_and_wants_its_calls(serve):
    made = calling(PARIS).body["choices"][0]["message"]["tool_calls"]
    jsonl("log.jsonl", ({**row, "tools": TOOLS, "tool_calls": made} for row in requests(8)))
    cli("sample", "log.jsonl", "--into", "s", "--reference", "tool_calls")
    models = {"right": serve(calling(PARIS)).spec, "wrong": serve(calling(ROME)).spec}
    assert values(ownbench.run("s", models)) == {"right": 1, "wrong": 0}


def test_files_as_teams_write_them(shared_data, serve):
    inputs, server = (
        shared_data.parent / "faults/inputs",
        serve(calling(PARIS | {"name": "get_weather"})),
    )
    assert "100.0%" in cli("run", inputs / "tools.jsonl", "-m", server.spec).stdout
    assert server.bodies[0]["tools"][0]["function"]["name"] == "get_weather"
    server = serve("12C")
    assert "100.0%" in cli("run", inputs / "tool-turns.jsonl", "-m", server.spec).stdout
    turns = json.loads((inputs / "tool-turns.jsonl").read_text())["messages"]
    assert server.bodies[0]["messages"] == turns


@pytest.mark.parametrize("column", ["expected_calls", "reference"])
def test_a_tools_name_alone_accepts_any_arguments(column):
    wanted = {"a": "weather", "b": "maps.find", "c": "none"}
    items = [{"input": text, "tools": TOOLS, column: name} for text, name in wanted.items()]
    result = ownbench.run(items, lambda text, tools: {"tool_calls": [ROME]})
    assert result.outcomes.score.tolist() == [1, 0, 0]


@pytest.mark.parametrize("wanted", [{"expected_calls": ["wether"]}, {"reference": "Paris"}])
def test_a_name_that_is_not_offered_is_refused(wanted):
    items = [{"input": "q", "tools": TOOLS, **wanted}]
    with pytest.raises(InputError, match="nor a tool of this item"):
        ownbench.run(items, lambda text, tools: "", scorer="tool_calls")


def test_a_model_that_skips_the_wanted_call_does_not_win_by_its_text(serve):
    item = {"input": "q", "tools": TOOLS, "reference": "Rain", "expected_calls": [PARIS]}
    models = {"calls": serve(lambda body: calling(PARIS)).spec, "guesses": serve("Rain").spec}
    assert values(ownbench.run([item], models)) == {"calls": 1, "guesses": 0}
