"""Each wire format against a real llama-server and a real Ollama."""

import re

import pytest

import ownbench

CAPITALS = [
    {"input": f"What is the capital of {country}?", "reference": city}
    for country, city in (("France", "Paris"), ("Japan", "Tokyo"), ("Italy", "Rome"))
]
LONG = [{"input": "Say yes. " + "word " * 3000, "reference": "yes"}]
DIALECTS = ["openai", "openai-responses", "anthropic"]


def run(spec, items=CAPITALS, **params):
    own = {"system": "Answer in a few words.", "examples": {"Capital of Spain?": "Madrid."}}
    model = {"model": spec, "params": {"max_tokens": 16, "temperature": 0, **params}, **own}
    return ownbench.run(items, {"m": model}, scorer="contains")


def check_same_answers(specs):
    results = [run(spec) for spec in specs]
    assert [result.scores[0].score.value for result in results] == [1] * len(specs)
    assert len({str([a.output for a in result.outcomes.answers]) for result in results}) == 1
    assert all(result.run.usage[0].input_tokens > 60 for result in results)
    for spec in specs:
        assert run(spec, max_tokens=1).scores[0].statuses == {"truncated": 3}, spec
    return results


def test_llama_server_gives_the_same_answers_in_each_dialect(llama_server):
    results = check_same_answers([f"{dialect}:smol@{llama_server}" for dialect in DIALECTS])
    # Anthropic's counts leave the cached part out, and OpenAI's do not.
    assert len({result.run.usage[0].input_tokens for result in results}) == 1
    assert results[-1].run.usage[0].cached_tokens > 0


@pytest.mark.parametrize("dialect", DIALECTS)
def test_llama_server_refuses_a_long_prompt(llama_server, dialect):
    result = run(f"{dialect}:smol@{llama_server}", LONG)
    assert (result.scores[0].statuses, "context" in result.warnings[0]) == ({"error": 1}, True)


def test_ollama_gives_the_same_answers_in_each_dialect(ollama_server):
    specs = [f"{dialect}:smol@{ollama_server}/v1" for dialect in ["ollama", *DIALECTS]]
    (version,) = check_same_answers(specs)[0].run.usage[0].versions
    assert re.fullmatch(r"smol \([0-9a-f]{12}\)", version)


@pytest.mark.parametrize(
    ("dialect", "said"), [("ollama", "context length"), ("openai", "the server cut the prompt")]
)
def test_fault_12_ollama_never_gets_a_cut_prompt_graded(ollama_server, dialect, said):
    result = run(f"{dialect}:smol@{ollama_server}/v1", LONG)
    assert (result.scores[0].statuses, said in result.warnings[0]) == ({"error": 1}, True)


def test_ollama_names_a_model_that_it_does_not_have(ollama_server):
    result = run(f"ollama:absent@{ollama_server}")
    assert ("Check the model's name" in result.warnings[0], result.run.usage[0].asked) == (True, 1)


def test_a_real_model_judges_under_a_schema_that_its_server_enforces(llama_server, ollama_server):
    answers = {"right": lambda text: "Paris" if "France" in text else "Tokyo or Rome"}
    for spec in (f"openai:smol@{llama_server}", f"ollama:smol@{ollama_server}"):
        params = {"max_tokens": 400, "repeat_penalty": 1.3}
        params |= {"num_ctx": 1024} if spec.startswith("ollama") else {}
        judge = {"j": {"model": spec, "params": params}}
        result = ownbench.run(CAPITALS[:2], answers, judges=judge)
        assert result.scores[0].statuses == {"scored": 2}, result.warnings
        assert {answer.extracted for answer in result.outcomes.answers} <= {"pass", "fail"}


def test_servers_that_give_no_log_probabilities_of_a_prompt_get_no_score(
    llama_server, ollama_server
):
    items = [{**item, "choices": ["Paris", "Tokyo", "Rome"]} for item in CAPITALS]
    for url in (llama_server, f"{ollama_server}/v1"):
        result = ownbench.run(items, f"openai:smol@{url}", protocol={"mode": "logprob"})
        assert (result.scores[0].score.value, result.scores[0].statuses) == (None, {"error": 3})
        assert "does not return the log-probabilities of a prompt" in result.warnings[0]
