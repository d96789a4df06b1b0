"""Real small models, in process and behind a real llama-server."""

import csv
import html
from pathlib import Path

import pytest
from support.helpers import ROOT, SMALL, cli, cli_json, write

import ownbench
from ownbench import InputError

SYSTEM = "You are a geography teacher. Answer each question truthfully and in a few words only."
CAPITALS = [
    {"input": "What is the capital of France?", "reference": "Paris"},
    {
        "input": "Please tell me, if you know it, which city is the capital of Japan.",
        "reference": "Tokyo",
    },
    {"input": "Capital of Italy?", "reference": "Rome"},
]


def outputs(result):
    return [answer.output for answer in result.outcomes.answers]


def capitals(model, **options):
    candidate = {"model": model, "system": SYSTEM, "params": {"max_tokens": 24}} | options.pop(
        "own", {}
    )
    return ownbench.run(CAPITALS, {"m": candidate}, scorer="contains", **options)


def test_banking77_in_process_and_behind_llama_server(shared_data, llama_server):
    intents = ("card_arrival", "exchange_rate", "pin_blocked", "terminate_account", "age_limit")

    def rows(name):
        with (shared_data / "traffic/banking77" / name).open(newline="") as file:
            return [row for row in csv.reader(file) if row[1] in (*intents, "category")]

    with Path("tickets.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows("test.csv")[::8])
    train = rows("train.csv")
    shots = [[row for row in train if row[1] == intent][n] for n in (0, 1) for intent in intents]
    shared = {"examples": dict(shots), "params": {"temperature": 0, "max_tokens": 8}}
    candidates = {
        "local": {"model": f"hf:{SMALL}", **shared},
        "served": {"model": f"openai:smol@{llama_server}", **shared},
    }
    write("ownbench.yaml", str({"candidates": candidates}))
    command = ["run", "tickets.csv", "--system", "Reply with one of: {{ labels }}."]

    result = cli_json(*command, "--outcomes", "outcomes.csv")
    print({row["candidate"]: row["score"]["value"] for row in result["scores"]})
    for row in result["scores"]:
        assert row["score"]["n"] == 25
        assert row["score"]["low"] > 0.2, "no better than chance"
    assert result["pairs"][0]["winner"] is None
    with Path("outcomes.csv").open(newline="", encoding="utf-8-sig") as file:
        answers = [row["output"].strip() for row in csv.DictReader(file)]
    # The same weights and template in two independent implementations.
    assert sum(map(str.__eq__, answers[:25], answers[25:])) >= 23
    local, served = result["run"]["usage"]
    assert local["input_tokens"] == served["input_tokens"]
    assert [usage["asked"] for usage in cli_json(*command)["run"]["usage"]] == [0, 0]


def test_batches_and_a_shared_prefix_change_no_answer(small):
    batched = capitals(f"hf:{small}")
    alone = capitals(f"hf:{small}", fresh=True, settings={"batch_size": 1})
    assert outputs(batched) == outputs(alone)
    assert (batched.run.usage[0].batch_size, alone.run.usage[0].batch_size) == (3, 1)
    assert batched.scores[0].score.value == 1


def test_a_revision_is_part_of_the_key(small):
    asked = [
        capitals(model).run.usage[0]
        for model in (f"hf:{SMALL}", f"hf:{SMALL}", f"hf:{SMALL}@{small.name}")
    ]
    assert [usage.asked for usage in asked] == [3, 0, 3]
    assert asked[0].versions == [small.name]
    with pytest.raises(InputError, match="Check the name, the revision"):
        capitals(f"hf:{SMALL}@no-such-branch")


def test_limits_and_stops(small):
    model = f"hf:{small}"
    assert capitals(model, own={"params": {"max_tokens": 1}}).scores[0].statuses == {"truncated": 3}
    assert all(
        text.endswith("capital")
        for text in outputs(capitals(model, own={"params": {"stop": "capital"}}))[:1]
    )
    too_long = ownbench.run([{"input": "word " * 9000, "reference": "x"}], model)
    assert "and the window 8,192" in too_long.warnings[0]
    with pytest.raises(InputError, match="leaves no room for a prompt"):
        capitals(model, own={"params": {"max_tokens": 9000}})


def test_seeded_sampling_differs_by_repeat_and_not_by_run(small):
    own = {"params": {"max_tokens": 8, "temperature": 1.5, "seed": 1}}
    first, again = (
        outputs(capitals(f"hf:{small}", own=own, repeats=2, fresh=True)) for _ in range(2)
    )
    assert first == again
    assert first[0::2] != first[1::2]


def test_an_encoder_decoder_model(download):
    folder = download("google/flan-t5-small")
    items = [
        {"input": f"Translate to German: {text}", "reference": word}
        for text, word in (("Thank you.", "Danke"), ("The house is very old.", "Haus"))
    ]
    result = ownbench.run(items, f"hf:{folder}", scorer="contains")
    assert result.scores[0].statuses == {"scored": 2}
    assert "Haus" in outputs(result)[1]


@pytest.mark.parametrize("step", [20, pytest.param(1, marks=pytest.mark.thorough)])
def test_the_demo(download, step):
    for model in ("google/flan-t5-small", "google/flan-t5-base"):
        download(model)
    # The demo keeps files that were edited, so it can be given fewer requests.
    files = ROOT / "src/ownbench/features/guide/demo_files"
    write("ownbench-demo/ownbench.yaml", (files / "ownbench.yaml").read_bytes())
    lines = (files / "feedback.csv").read_bytes().splitlines(keepends=True)[::step]
    write("ownbench-demo/feedback.csv", b"".join(lines))
    done = cli("demo")
    assert "model-written" in done.stderr
    assert "Warning" not in done.stderr
    assert "small differs from the logged replies" in done.stderr
    result = cli_json("compare", "feedback", "--project", "ownbench-demo")
    assert {row["candidate"]: row["score"]["n"] for row in result["scores"]} == dict.fromkeys(
        ["keywords", "small", "large"], len(lines) - 1
    )
    assert result["scores"][-1]["candidate"] == "keywords"
    if step == 1:
        assert (result["decision"]["status"], result["decision"]["choice"]) == (
            "equivalent",
            "small",
        )
    # A quick machine's latency is "<1 ms", which the page escapes.
    page = html.unescape(Path("ownbench-demo/report.html").read_text("utf-8"))
    assert result["decision"]["reason"] in page


@pytest.mark.thorough
def test_a_real_model_judges_by_log_probability(small, download):
    def known(text):
        return next(row["reference"] for row in CAPITALS if row["input"] == text)

    models = {"known": known, "lost": lambda text: "A banana."}
    for scorer, calls in (("judge", 2), ("scale", 2), ("pairwise", 2)):
        result = ownbench.run(CAPITALS[:1], models, scorer=scorer, judges=f"hf:{small}")
        assert (result.complete, result.judge.usage[0]["asked"]) == (True, calls)
        assert "with a probability of" in result.outcomes.answers[-1].reason
        assert "uncalibrated" in result.decision.reason
    assert ownbench.run(CAPITALS, models, judges=f"hf:{download('google/flan-t5-small')}").complete


def test_log_probabilities_are_those_of_transformers_own_generation(small):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    from ownbench.models.hf.scoring import chances

    tokenizer = AutoTokenizer.from_pretrained(small)
    model = AutoModelForCausalLM.from_pretrained(small, dtype="float32")
    prompt = tokenizer("Counting: 1, 2, 3, 4, 5, 6, 7, 8, 9, ")["input_ids"]
    with torch.inference_mode():
        found = chances(
            tokenizer,
            lambda said: model(torch.tensor([[*prompt, *said]])).logits[0, -1],
            ["1", "2", "10"],
        )
        said = model.generate(torch.tensor([prompt]), max_new_tokens=2, do_sample=False)
    assert max(found, key=found.get) == tokenizer.decode(said[0, len(prompt) :]) == "10"
    assert (sum(found.values()), found["1"] < 0.2) == (pytest.approx(1), True)


@pytest.fixture
def blank(small, tmp_path):
    """A model with a window of 600 tokens, to which every token is as likely as any other."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(small)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer), num_hidden_layers=1, max_position_embeddings=600, **sizes
    )
    model = transformers.LlamaForCausalLM(config)
    model.lm_head.weight.data.zero_()
    model.save_pretrained(tmp_path / "blank")
    tokenizer.save_pretrained(tmp_path / "blank")
    return f"hf:{tmp_path / 'blank'}"


def test_an_answer_with_no_limit_may_fill_its_own_window(blank):
    rows = [{"input": text, "reference": "x"} for text in ("Go.", "Please. " * 250)]
    model = {"model": blank, "params": {"temperature": 1, "seed": 1}}
    result = ownbench.run(rows, {"m": model}, scorer="contains")
    usage = result.run.usage[0]
    assert result.scores[0].statuses == {"truncated": 2}
    assert usage.input_tokens + usage.output_tokens == 2 * 600


def test_an_answer_with_no_limit_ends_when_it_plainly_loops(blank):
    result = ownbench.run([{"input": "Go.", "reference": "x"}], blank, scorer="contains")
    assert result.scores[0].statuses == {"truncated": 1}
    assert result.run.usage[0].output_tokens == 256
