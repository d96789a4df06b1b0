import json
import subprocess
import threading
from pathlib import Path

import pytest
from support.agents import call, calling, clerk, tool
from support.guides import blocks
from support.helpers import OWNBENCH, cli, cli_json, jsonl, write
from support.server import asked, failure

import ownbench
from ownbench import InputError

WANTED = ["find_order", "cancel_order"]


def tasks(n=3, **more):
    return [
        {"input": f"Cancel A{k}.", "state": {f"A{k}": {"status": "paid"}}, **more}
        | {"expected_calls": WANTED}
        for k in range(n)
    ]


def run(items, model, agent=None, **options):
    write("shop.py", blocks("agents.md", "python")[0])
    return ownbench.run(items, {"m": model}, agent={"tools": "shop.py", **(agent or {})}, **options)


def test_each_trial_starts_from_fresh_state_and_a_rerun_buys_nothing(serve):
    server = serve(clerk)
    model = {"model": server.spec, "price": {"input": 1000, "output": 0}}
    for _ in range(2):
        (score,) = run(tasks(), model, repeats=2).scores
        assert (score.score.value, server.calls) == (1, 18)
    found = [turn["content"] for body in server.bodies for turn in body["messages"][2:3]]
    assert set(found) == {'{"status": "paid"}'}
    assert score.cost_per_solved.value == pytest.approx(0.03)
    assert score.reliability.pass_all_k["2"].value == 1
    described = server.bodies[0]["tools"][0]["function"]
    assert described["parameters"]["properties"] == {"order": {"type": "string"}}


def test_a_limit_fails_the_task_and_a_higher_one_buys_only_the_rest(serve):
    server = serve(clerk)
    assert run(tasks(), server.spec, {"max_steps": 2}).scores[0].score.value == 0
    assert (run(tasks(), server.spec).scores[0].score.value, server.calls) == (1, 9)
    dear = {"model": server.spec, "price": {"input": 1000, "output": 0}}
    assert run(tasks(), dear, {"max_cost": 0.015}).scores[0].score.value == 0


def test_edited_tools_are_run_again_and_only_new_steps_are_bought(serve):
    server, code = serve(clerk), blocks("agents.md", "python")[0]
    for edited, calls in ((code, 9), (f"{code}# Later.", 9), (code.replace("done", "ok"), 12)):
        write("shop.py", edited)
        ownbench.run(tasks(), server.spec, agent={"tools": "shop.py"})
        assert server.calls == calls


def test_a_state_is_read_as_pandas_writes_it_and_a_broken_one_is_refused(serve):
    server, (task,) = serve(clerk), tasks(1)
    run([task | {"state": str(task["state"])}], server.spec)
    assert "paid" in asked(server.bodies[1])
    for column, cell in (("state", '{"A0": '), ("tool_results", 5)):
        with pytest.raises(InputError, match="cannot be read"):
            run([task | {column: cell}], server.spec)


@pytest.mark.parametrize(
    ("words", "answer"), [("It is A0.", "It is cancelled."), ("Thanks.", "Which order?")]
)
def test_words_beside_the_stop_word_are_heard(serve, words, answer):
    server = serve(lambda body: "Bye." if asked(body) == "Thanks." else clerk(body))
    task = tasks(1)[0] | {"input": "Hi", "instructions": "Cancel."}
    result = run([task], server.spec, {"user": serve(f"{words} ###STOP###").spec})
    assert (asked(server.bodies[1]), result.outcomes.answers[0].output) == (words, answer)


def test_a_tool_that_fails_leaves_the_trial_unmeasured(serve):
    def find_order(order: str):
        raise ConnectionError("down")

    result = run(tasks(), serve(clerk).spec, {"tools": [find_order]})
    assert (result.scores[0].score.value, result.scores[0].statuses) == (None, {"error": 3})


@pytest.mark.parametrize(
    ("made", "told"),
    [
        (call("find_order", order="B"), "no such order"),
        (call("find_order"), "order: Field required"),
        (call("find_order", order="A0", state={}), "state: Extra inputs"),
        (call("ToolError"), "there is no tool"),
    ],
)
def test_a_model_is_told_of_its_own_mistake(serve, made, told):
    server = serve(lambda body: "Sorry." if len(body["messages"]) > 1 else calling(made))
    assert run(tasks(1), server.spec).scores[0].score.value == 0
    assert told in asked(server.bodies[1])


def test_canned_results_need_no_code(serve):
    def model(body):
        return asked(body) if len(body["messages"]) > 1 else calling(call("weather", city="Rome"))

    cities = {"Paris": "rain", "Rome": "sun"}
    results = [call("weather", city=city) | {"result": sky} for city, sky in cities.items()]
    item = {"input": "Rome?", "tools": [tool("weather", city={})], "tool_results": results}
    assert ownbench.run([item | {"reference": "sun"}], serve(model).spec).scores[0].score.value == 1


def customer(body):
    replies = {"Which order?": "It is A0.", "It is cancelled.": "###STOP###"}
    return replies.get(asked(body), "Cancel my order.")


@pytest.mark.parametrize(
    "task", [{"input": "You own zq1zq."}, {"input": "Hi", "instructions": "You own zq1zq."}]
)
def test_a_simulated_user_drives_the_talk_and_keeps_its_instructions(serve, task):
    server, user = serve(clerk), serve(customer)
    result = run([tasks(1)[0] | task], server.spec, {"user": user.spec})
    assert (result.scores[0].score.value, server.calls) == (1, 4)
    assert ("zq1zq" in str(server.bodies), "zq1zq" in str(user.bodies)) == (False, True)
    assert "paid" not in str(user.bodies)


def test_a_simulated_user_that_fails_leaves_the_trial_unmeasured(serve):
    result = run(tasks(), serve(clerk).spec, {"user": serve(failure(400)).spec})
    assert (result.scores[0].score.value, result.scores[0].statuses) == (None, {"error": 3})


def test_a_kill_buys_no_finished_step_and_runs_no_finished_tool_again(serve):
    last_step, killed = threading.Event(), threading.Event()

    def model(body):
        if len(body["messages"]) == 5:
            last_step.set()
            killed.wait()
        return clerk(body)

    server = serve(model)
    counting = "def find_order(order):\n    print(order, file=open('used', 'a'), flush=True)\n"
    write("shop.py", f"{counting}def cancel_order(order):\n    find_order(order)\n")
    words = ["run", jsonl("tasks.jsonl", tasks()), "-m", server.spec, "--tools", "shop.py"]
    with subprocess.Popen([*OWNBENCH, *words], stderr=subprocess.DEVNULL) as process:
        assert last_step.wait(120)
        process.kill()
    killed.set()
    assert cli_json(*words)["scores"][0]["score"]["value"] == 1
    assert sum(len(body["messages"]) < 5 for body in server.bodies) == 6
    with Path("used").open() as used:
        assert len(used.readlines()) == 6


def test_the_budget_holds_over_all_steps(serve):
    server = serve(lambda _: calling(call("find_order", order="A0")))
    write("shop.py", blocks("agents.md", "python")[0])
    write("ownbench.yaml", f"candidates:\n  m: {{model: '{server.spec}', price: {{request: 1}}}}")
    words = ["run", jsonl("tasks.jsonl", tasks()), "-m", "m", "--tools", "shop.py"]
    assert "budget" in cli(*words, "--budget", "10", status=None).stderr
    assert 3 < server.calls <= 10


def test_a_teams_own_agent_returns_what_it_did(serve):
    did = {"trajectory": [call(name, order="A0") for name in WANTED], "state": {"left": 0}}
    service = serve(lambda _: type(failure(0))(200, did | {"answer": "Done."}))
    models = {"function": lambda text: did, "service": service.url}
    models["file"] = (
        f"file:{jsonl('did.jsonl', [did | {'input': 'Cancel A0.', 'answer': 'Done.'}])}"
    )

    def emptied(state, tool_calls):
        return state == {"left": 0} and len(tool_calls) == 2

    for scorer in (None, emptied):
        result = ownbench.run(tasks(1), models, scorer=scorer)
        assert [row.score.value for row in result.scores] == [1, 1, 1]


def test_a_tool_with_no_result_is_refused_before_any_call(serve):
    server = serve(clerk)
    with pytest.raises(InputError, match="has no result"):
        run(tasks(tools=[tool("refund")]), server.spec)
    assert server.calls == 0


def test_tau_bench_gives_its_published_figures(shared_data):
    (score,) = cli_json("compare", shared_data / "tools/tau_bench/gpt-4o-airline.json.gz")["scores"]
    figures = score["reliability"]["pass_all_k"]
    assert [round(figures[k]["value"], 3) for k in "1234"] == [0.42, 0.273, 0.22, 0.2]
    assert all(own["low"] < own["value"] < own["high"] for own in figures.values())
    assert json.dumps(figures["4"]["n"]) == "50"


def test_a_teams_own_agent_gets_the_state_afresh():
    seen = []

    def agent(text, fields):
        seen.append(fields["state"]["A1"])
        fields["state"]["A1"] = "cancelled"
        return {"answer": "Done.", "state": fields["state"]}

    task = {"input": "Cancel A1.", "state": {"A1": "paid"}, "reference": "Done."}
    ownbench.run([task], agent, repeats=3)
    assert seen == ["paid"] * 3
