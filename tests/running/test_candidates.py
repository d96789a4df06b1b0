"""Functions, recorded outputs, prompts and third-party providers."""

import asyncio
import time

import pytest
from support.helpers import by_name, jsonl, questions, values, write
from support.server import asked, completion

import ownbench
from ownbench import InputError, Reply

CHAT = [
    {"role": "user", "content": "Hi"},
    {"role": "assistant", "content": "Hello"},
    {"role": "user", "content": "2 + 2?"},
]


def test_an_async_function_runs_side_by_side_also_inside_a_notebooks_loop():
    async def notebook():
        barrier = asyncio.Barrier(4)

        async def agent(text):
            await asyncio.wait_for(barrier.wait(), 20)
            return "yes"

        return ownbench.run(questions(8), agent, settings={"concurrency": 4})

    assert values(asyncio.run(notebook())) == {"agent": 1}


def test_what_a_function_is_given():
    seen = []

    def system_under_test(text, messages, system, fields, repeat, depth=0):
        seen.append((text, messages, system, fields, repeat, depth))

    item = {"messages": CHAT, "reference": "4", "topic": "sums"}
    candidate = ownbench.Candidate("m", system_under_test, system="Be brief.", params={"depth": 3})
    ownbench.run([item], candidate)
    text = "user: Hi\n\nassistant: Hello\n\nuser: 2 + 2?"
    chat = [{"role": "system", "content": "Be brief."}, *CHAT]
    assert seen == [(text, chat, "Be brief.", {"topic": "sums"}, 0, 3)]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("return {'a': 1}", "scored"),
        ("return None", "no_answer"),
        ("raise TimeoutError('yes')", "error"),
        ("raise SystemExit(0)", "error"),
        ("return next(iter([]))", "error"),
        ("return object()", "error"),
    ],
)
def test_what_a_function_returns(body, status):
    write("bot.py", f"def answer(text):\n    {body}\n")
    result = ownbench.run(questions(2, '{"a": 1}'), "python:bot.py:answer")
    assert result.scores[0].statuses == {status: 2}
    assert result.scores[0].score.value == {"scored": 1, "no_answer": 0, "error": None}[status]


def test_a_function_can_report_its_cost():
    (row,) = ownbench.run(questions(3), lambda _: Reply("yes", cost=0.004, latency=2)).scores
    assert (row.score.value, row.cost_per_1000.value, row.latency_p50.value) == (1, 4, 2)


def test_a_function_that_hangs_is_an_error():
    result = ownbench.run(
        questions(1), lambda _: time.sleep(30), settings={"timeout": 0.1, "retries": 0}
    )
    assert result.scores[0].statuses == {"error": 1}


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("python:bot.py:anwser", "Did you mean 'answer'"),
        ("python:bot.py:needy", "missing a required argument: 'index'"),
        ("python:bot.py", "names no function"),
        ("python:gone.py:f", "no such file"),
        ("python:broken.py:f", r"broken\.py, line 2: it failed while loading"),
        ("opnai:gpt", "Did you mean 'openai'"),
        ("gpt-5", "Write openai:gpt-5"),
    ],
)
def test_a_bad_candidate_is_refused_before_any_call(serve, model, message):
    write("bot.py", "def answer(text): ...\ndef needy(text, index): ...\n")
    write("broken.py", "\nimport not_installed\n")
    server = serve("yes")
    with pytest.raises(InputError, match=message):
        ownbench.run(questions(1), [server.spec, model])
    assert server.calls == 0


def test_recorded_outputs_join_by_id_or_by_text():
    write("ids.csv", "ID;Response;latency\ni1;no;2\ni0;yes;2\n")
    jsonl("texts.jsonl", [{"question": q, "a": {"text": "yes"}} for q in ("q1 ", "q0", "other")])
    result = ownbench.run(questions(2), {"ids": "file:ids.csv", "texts": "file:texts.jsonl#a.text"})
    assert values(result) == {"ids": 0.5, "texts": 1}
    assert [row.latency_p50.value for row in result.scores] == [None, 2]
    write("ids.csv", "id,output\ni0,yes\ni1,yes\n")
    assert values(ownbench.run(questions(2), {"ids": "file:ids.csv"})) == {"ids": 1}


def test_recorded_gaps_are_unmeasured_and_recorded_failures_are_wrong():
    rows = [{"id": "i0", "output": ""}, {"id": "i1", "output": None}]
    jsonl("o.jsonl", [*rows, {"id": "i2", "output": "yes", "finish_reason": "length"}])
    (row,) = ownbench.run(questions(4), "file:o.jsonl").scores
    assert row.statuses == {"no_answer": 1, "truncated": 1, "error": 2}


@pytest.mark.parametrize(
    ("column", "value", "status"),
    [
        ("status", "timeout", "error"),
        ("error", "HTTP 500", "error"),
        ("Finish Reason", "length", "truncated"),
    ],
)
def test_recorded_statuses(column, value, status):
    write("o.csv", f"id,output,{column}\ni0,,{value}\n")
    assert ownbench.run(questions(1), "file:o.csv").scores[0].statuses == {status: 1}


def test_recorded_chat_logs():
    turns = [("system", "Be brief."), ("user", "q0"), ("assistant", "yes")]
    jsonl("chat.jsonl", [{"messages": [{"role": role, "content": text} for role, text in turns]}])
    jsonl("api.jsonl", [{"id": "i0", "response": completion("yes").body}])
    models = [
        "file:chat.jsonl",
        "file:api.jsonl",
        "file:api.jsonl#response.choices.0.message.content",
    ]
    assert list(values(ownbench.run(questions(1), models)).values()) == [1, 1, 1]


def test_reading_flags_reach_recorded_outputs():
    write("o.csv", 'id,output,latency\ni0,да,"1,234"\n'.encode("cp1251"))
    read = ownbench.ReadOptions(encoding="cp1251", decimal=",")
    (row,) = ownbench.run(jsonl("t.jsonl", questions(1, "да")), "file:o.csv", read=read).scores
    assert (row.score.value, row.latency_p50.value) == (1, 1.234)


@pytest.mark.parametrize(
    "code",
    [
        "def answer(text):\n    import helper\n    return helper.WORD\n",
        "import helper\nasync def answer(text):\n    return helper.WORD\n",
        "def answer(text):\n    return open(__file__ + '.txt').read()\n",
    ],
)
def test_two_versions_of_a_system_keep_to_their_own_folders(code):
    for word in ("yes", "no"):
        write(f"{word}/bot.py", code)
        write(f"{word}/helper.py", f"WORD = '{word}'\n")
        write(f"{word}/bot.py.txt", word)
    models = {word: f"python:{word}/bot.py:answer" for word in ("yes", "no")}
    assert values(ownbench.run(questions(2), models)) == {"yes": 1, "no": 0}


def test_recorded_repeats():
    write("o.csv", "id,repeat,output\ni0,2,no\ni0,1,yes\n")
    assert "Pass --repeats 2" in ownbench.run(questions(1), "file:o.csv").warnings[0]
    assert [
        ownbench.run(questions(1), "file:o.csv", repeats=n).scores[0].score.value for n in (1, 2)
    ] == [1, 0.5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,output\ni0,yes\ni0,no\n", "row 3: the same item has another output on row 2"),
        ("id,input,output\ni0,something else,yes\n", "row 2: the id 'i0' is for 'something else'"),
        ("id,repeat,model,output\ni0,1,a,yes\ni0,1,b,no\n", "has another output"),
        ("id,answer,gpt4\ni0,yes,no\n", "could be in 'answer' or in 'gpt4'"),
        ("id,output\nother,yes\n", "none of its rows"),
        ("output,note\nyes,x\n", "an id or an input"),
    ],
)
def test_recorded_outputs_that_cannot_be_joined(content, message):
    with pytest.raises(InputError, match=message):
        ownbench.run(questions(1), f"file:{write('o.csv', content)}")


def test_two_prompts_on_one_model(serve):
    server = serve(lambda body: "yes" if "please" in asked(body) else "no")
    write(
        "ownbench.yaml",
        f"""
        candidates:
          plain: {server.spec}
          polite: {{model: "{server.spec}", prompt: "{{{{ task }}}}, please", params: {{seed: 1}}}}
        benchmarks:
          tickets: {{prompt: "Route {{{{ input }}}}"}}
        """,
    )
    result = ownbench.run(jsonl("tickets.jsonl", questions(10)))
    assert (result.decision.status, result.decision.choice) == ("winner", "polite")
    assert {"Route q0", "Route q0, please"} <= set(map(asked, server.bodies))
    assert result.differences == ["polite ran with its own prompt and seed=1."]


def test_what_a_template_can_use(serve):
    server = serve("a")
    items = [
        {"input": "{{ 7 * 7 }} <b>", "reference": "b", "Order No": "007"},
        {"input": "x", "reference": "a", "Order No": "8"},
    ]
    ownbench.run(
        items, server.spec, prompt="{{ labels }}|{{ labels | length }}|{{ order_no }}|{{ input }}"
    )
    assert "a, b|2|007|{{ 7 * 7 }} <b>" in map(asked, server.bodies)


def test_conversations_choices_and_examples_are_rendered(serve):
    server = serve("B")
    items = [
        {"input": CHAT, "choices": ["3", "4"], "reference": "B"},
        {"input": "كم؟", "choices": ["3", "4"], "reference": "B"},
    ]
    candidate = {"model": server.spec, "examples": {"2 + 2?": "B"}, "concurrency": 1}
    assert values(ownbench.run(items, {"m": candidate})) == {"m": 1}
    english, arabic = ([turn["content"] for turn in body["messages"]] for body in server.bodies)
    assert english == ["Hi", "Hello", "2 + 2?\n\nA. 3\nB. 4\n\nAnswer with the letter."]
    assert arabic == ["2 + 2?", "B", "كم؟\n\nأ. 3\nب. 4\n\nأجب بحرف الخيار الصحيح."]


@pytest.mark.parametrize(
    ("prompt", "message"),
    [
        ("{input}", "the same for every item"),
        ("{{ inptu }}", "Did you mean 'input'"),
        ("{{ input }} {{ reference }}", "uses 'reference'"),
        ("{{ input", "not valid on line 1"),
        ("{{ input.__class__.__mro__ }}", "unsafe"),
    ],
)
def test_bad_templates(prompt, message):
    with pytest.raises(InputError, match=message):
        ownbench.run(questions(1), lambda _: "x", prompt=prompt)


def test_a_strict_scorer_on_wordy_answers_is_pointed_out():
    result = ownbench.run(questions(10), {"wordy": lambda _: "I say yes to that."}, scorer="exact")
    assert "10 wrong answers hold the reference" in result.warnings[0]


PLUGIN = """
from ownbench import Reply

class Parrot:
    destination, remote, concurrency, batch_size = "the cage", False, 1, 2
    def __init__(self, candidate, word, folder): self.word = word
    def identity(self, request): return self.word
    async def open(self): ...
    async def close(self): ...
    async def generate(self, requests): return [Reply(self.word) for _ in requests]

def loud(output): return output.isupper()
"""


def test_providers_and_scorers_by_entry_point(tmp_path, monkeypatch):
    write("site/parrot.py", PLUGIN)
    write("site/parrot-1.dist-info/METADATA", "Name: parrot\nVersion: 1\n")
    write(
        "site/parrot-1.dist-info/entry_points.txt",
        "[ownbench.providers]\nparrot = parrot:Parrot\n[ownbench.scorers]\nloud = parrot:loud\n",
    )
    monkeypatch.syspath_prepend(tmp_path / "site")
    result = ownbench.run(questions(3), ["parrot:HI", "parrot:hi"], scorer="loud")
    assert [by_name(result)[name].score.value for name in ("parrot:HI", "parrot:hi")] == [1, 0]
