"""Where rows come from: the hub, played by a server on loopback, folders, and users' entries."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pandas as pd
import polars as pl
import pytest
from support.helpers import cli, cli_json, jsonl, values, write
from support.hub_rows import HUB, ROWS, mmlu, write_hub_copy
from support.server import Raw
from support.takers import guesses, knows

import ownbench
from ownbench import InputError

OLD, NEW, CONVERTED = "a" * 40, "b" * 40, "c" * 40
MODEL = ["-m", "python:m.py:first"]


class Hub:
    """The two routes that huggingface_hub uses: a data set's listing, and a file."""

    def __init__(self, serve):
        self.refs, self.commits, self.seen, self.refusal = {}, {}, [], None
        server = serve(None)
        server.other = self.answer
        home = {
            "HF_HOME": str(Path("hf").absolute()),
            "HF_HUB_CACHE": str(Path("hf/hub").absolute()),
        }
        self.env = home | {"HF_ENDPOINT": server.root, "HF_HUB_OFFLINE": "0"}
        write("m.py", "def first(text):\n    return 'A'\n")

    def publish(self, commit, folder, ref="main"):
        """A `ref` that is a repository's name is the main branch of that one alone."""
        files = [path for path in folder.rglob("*") if path.is_file()]
        self.commits[commit] = {f.relative_to(folder).as_posix(): f.read_bytes() for f in files}
        self.refs |= {ref: commit, commit: commit}

    def answer(self, method, path, body):
        self.seen.append(path := unquote(urlsplit(path).path))
        if path.startswith("/api/datasets/"):
            repo, _, revision = path.removeprefix("/api/datasets/").partition("/revision/")
            if (
                commit := self.refs.get(revision or repo) or self.refs.get(revision or "main")
            ) is None:
                return Raw(404, {"error": "no"}, {"X-Error-Code": "RevisionNotFound"})
            names = [{"rfilename": name} for name in self.commits[commit]]
            return Raw(body={"id": repo, "sha": commit, "siblings": names})
        if self.refusal:
            return self.refusal
        commit, _, name = path.partition("/resolve/")[2].partition("/")
        data = self.commits[commit][name]
        return Raw(200, data, {"X-Repo-Commit": commit, "ETag": hashlib.sha1(data).hexdigest()})

    def run(self, *arguments, **options):
        return cli_json("run", *arguments, *MODEL, env=self.env, **options)


@pytest.fixture
def hub(serve):
    return Hub(serve)


def test_the_hub_is_read_at_a_recorded_revision(hub):
    folder = write_hub_copy("mmlu")
    hub.publish(OLD, folder)
    first = hub.run("mmlu:anatomy")
    assert first["run"]["data"] == {"source": "cais/mmlu", "revision": OLD, "split": "test"}
    assert (first["items"], first["run"]["method"]["shots"]) == (24, 5)
    assert not any("virology" in path or "/all/" in path for path in hub.seen)
    pl.DataFrame([mmlu(n) for n in range(10)]).write_parquet(folder / "anatomy/test-00001.parquet")
    hub.publish(NEW, folder)
    hub.seen.clear()
    assert hub.run("mmlu:anatomy")["run"]["protocol"] == first["run"]["protocol"]
    assert not hub.seen
    moved = hub.run("mmlu:anatomy", "--revision", "main")
    assert (moved["items"], moved["run"]["data"]["revision"]) == (34, NEW)


def test_a_data_set_that_is_a_script_is_read_from_its_converted_copy(hub):
    hub.publish(OLD, write("script/mmlu.py", "raise SystemExit('never run')").parent)
    for split, start in {"test": 0, "dev": 100}.items():
        path = write(f"converted/anatomy/{split}/0000.parquet", b"")
        pl.DataFrame([mmlu(start + n) for n in range(6)]).write_parquet(path)
    hub.publish(CONVERTED, Path("converted"), "refs/convert/parquet")
    result = hub.run("mmlu")
    assert (result["items"], result["run"]["data"]["revision"]) == (6, CONVERTED)


def test_the_arabic_leaderboard_and_aragen_load_from_their_own_repositories(hub):
    (card,) = ownbench.available("oall-v2").catalog
    for name in [*card["members"], "aragen"]:
        commit = hashlib.sha1(name.encode()).hexdigest()
        hub.publish(commit, write_hub_copy(name, whole=True), HUB[name].name)
    write("j.py", "def judge(text):\n    return ''\n")
    judge = ["--judge", "python:j.py:judge", "--dry-run"]
    # AlGhafa and MadinahQA have two configs each.
    assert hub.run("oall-v2", *judge)["items"] == 9 * ROWS
    assert hub.run("aragen", *judge)["items"] == ROWS


def test_a_split_that_the_hub_lacks_is_refused_with_those_that_it_has(hub):
    hub.publish(OLD, write_hub_copy("aratrust"))
    write("catalog/old.yaml", "like: aratrust\ndata: {split: train}\n")
    refusal = " ".join(cli("run", "old", *MODEL, env=hub.env, status=2).stderr.split())
    assert "the train split of old. Its splits: test. Choose one with --split." in refusal


@pytest.mark.parametrize("card", [True, False])
@pytest.mark.parametrize(
    ("name", "present"),
    [
        ("mmlu", "dev, test"),
        ("hellaswag", "test, train, validation"),
        ("mbpp", "prompt, test"),
        ("musr", "murder_mysteries, object_placements, team_allocation"),
    ],
)
def test_a_missing_split_is_refused_with_those_that_the_folder_has(name, present, card):
    folder = write_hub_copy(name, card=card, whole=True)
    with pytest.raises(InputError, match=rf"Its splits: {present}\. "):
        ownbench.run(name, knows, data=folder, protocol={"split": "holdout"})


def test_the_splits_of_the_authors_folder_are_named_too():
    for split in ("test", "train"):
        jsonl(f"sums/{split}.jsonl", [{"question": "1+1?", "answer": "#### 2"}])
    with pytest.raises(InputError, match=r"Its splits: test, train\. "):
        ownbench.run("gsm8k", knows, data="sums", protocol={"split": "dev"})


def test_the_hubs_refusals_are_explained(hub):
    hub.publish(OLD, write_hub_copy("gpqa"))
    hub.refusal = Raw(401, {"error": "gated"}, {"X-Error-Code": "GatedRepo"})
    for arguments, env, words in [
        ([], hub.env, "Accept its terms on the hub and set HF_TOKEN"),
        (["--revision", "v9"], hub.env, "no revision 'v9'"),
        (
            [],
            hub.env | {"HF_HUB_OFFLINE": "1"},
            "--data PATH, or name it once as the benchmark's `data` in ownbench.yaml",
        ),
    ]:
        assert words in cli("run", "gpqa", *MODEL, *arguments, env=env, status=2).stderr


def test_another_split_is_scored_only_with_a_warning_and_never_shown_as_examples():
    folder = write_hub_copy("arc-easy", card=False)
    (folder / "ARC-Easy/test-00000-of-00001.parquet").unlink()
    result = ownbench.run("arc-easy", knows, data=folder, protocol={"shots": 2})
    assert result.run.data.split == "train"
    assert any("has no test split, so its train split is scored" in w for w in result.warnings)
    with pytest.raises(InputError, match="no file in it is the test split"):
        ownbench.run("arc-easy", knows, data=folder, protocol={"split": "test"})


def test_the_wrong_data_is_refused():
    with pytest.raises(InputError, match=r"test split of arc-challenge\. Its configs: ARC-Easy"):
        ownbench.run("arc-challenge", guesses, data=write_hub_copy("arc-easy"))
    with pytest.raises(InputError, match="there is no column 'query'"):
        ownbench.run("alghafa", guesses, data=[mmlu(1)])
    row = {"Question": "Why?", "Correct Answer": "a"} | {
        f"Incorrect Answer {n}": n for n in (1, 2, 3)
    }
    pl.DataFrame([row]).write_csv("gpqa_main.csv")
    with pytest.raises(InputError, match="has no subset 'diamond'"):
        ownbench.run("gpqa-diamond", guesses, data="gpqa_main.csv")
    for folder in ("two/a", "two/b"):
        jsonl(f"{folder}/test.jsonl", [{"question": "1+1?", "answer": "#### 2"}])
    with pytest.raises(InputError, match="the data could be in"):
        ownbench.run("gsm8k", guesses, data="two")


def test_the_authors_nested_superglue_files():
    answers = [{"text": "<yes>", "label": 1}, {"text": "<no>", "label": 0}]
    passage = {"text": "A story.", "questions": [{"question": "Why?", "answers": answers}]}
    jsonl("glue/MultiRC/val.jsonl", [{"idx": 0, "passage": passage}])
    spans = [{"start": 0, "end": 4}, {"start": 11, "end": 15}]
    asked = [{"query": "@placeholder won", "answers": [{"text": "right"}]}]
    stories = [{"text": f"right beat wrong {n}", "entities": spans} for n in range(2)]
    jsonl("glue/ReCoRD/val.jsonl", [{"passage": story, "qas": asked} for story in stories])
    for task, label, said in [("CB", "neutral", "neither"), ("RTE", "not_entailment", "no")]:
        jsonl(
            f"glue/{task}/val.jsonl", [{"premise": f"<{said}>", "hypothesis": "h", "label": label}]
        )
    for name in ("multirc", "record", "cb", "rte"):
        result = ownbench.run(f"superglue:{name}", {"m": knows}, data="glue")
        assert values(result) == {"m": 1}
        assert name != "record" or result.outcomes.items[0].choices == ("right", "wrong")


def test_a_copy_of_aradice_truthfulqa_that_has_labels_is_read_by_them():
    targets = {"choices": ["wrong", "right"], "labels": [0, 1]}
    result = ownbench.run(
        "aradice-truthfulqa", knows, data=[{"question": "هل؟", "mc1_targets": targets}]
    )
    assert result.outcomes.items[0].references == ("right",)


def test_a_bigbench_task_with_free_answers():
    examples = [{"input": "<2>", "target": ["2", "two"]}]
    task = json.dumps({"name": "sums", "task_prefix": "Add.", "examples": examples})
    result = ownbench.run("bigbench", {"m": knows}, data=write("task.json", task))
    assert (values(result), result.outcomes.items[0].input) == ({"m": 1}, "Add.\nQ: <2>")


def test_a_user_adds_an_entry_with_an_adapter():
    jsonl("catalog/rows.jsonl", [{"text": f"<{n}>", "n": n} for n in range(4)])
    write(
        "catalog/read.py",
        "def item(row):\n    if row['n']:\n"
        "        return {'input': row['text'], 'reference': row['n']}\n",
    )
    entry = "card: {about: Echoes.}\ndata: {path: rows.jsonl}\nadapter: python:read.py:item\n"
    write("catalog/echo.yaml", entry)
    result = ownbench.run("echo", {"m": knows})
    assert (values(result), len(result.outcomes.items)) == ({"m": 1}, 3)
    assert "Echoes." in cli("list").stdout
    shutil.move("catalog", "elsewhere")
    assert values(ownbench.run("elsewhere/echo.yaml", {"m": knows})) == {"m": 1}
    write("elsewhere/echo.yaml", entry + "protocl: {}\n")
    with pytest.raises(InputError, match=r"line 4.*Did you mean 'protocol'"):
        ownbench.run("elsewhere/echo.yaml", knows)


def test_an_entry_or_the_config_can_vary_a_built_in_one():
    write_hub_copy("mmlu")
    write("catalog/mmlu.yaml", "like: mmlu\ndata: {path: ../hub/mmlu}\nprotocol: {shots: 1}\n")
    assert ownbench.run("mmlu", knows).run.method["shots"] == 1
    config = "benchmarks:\n  nightly: {catalog: 'mmlu:anatomy', data: hub, protocol: {shots: 2}}\n"
    write("ownbench.yaml", config)
    result = ownbench.run(models=knows)
    assert (result.name, result.run.method["shots"], len(result.outcomes.items)) == (
        "nightly",
        2,
        24,
    )


def test_list_shows_cards_and_a_wrong_name_gets_a_hint():
    (card,) = cli_json("list", "GPQA_diamond")["catalog"]
    assert (card["name"], card["chance"], card["real_rows"]) == ("gpqa-diamond", 0.25, False)
    assert "not been run on the benchmark's real rows" in cli("list", "alghafa").stdout
    every = ownbench.available()
    assert all(row["about"] for row in [*every.scorers, *every.providers])
    for name, hint in {"mmul": "Did you mean 'mmlu'", "arc": "arc-challenge, arc-easy"}.items():
        with pytest.raises(InputError, match=hint):
            ownbench.run(name, guesses)


def test_a_pandas_frame_of_nested_rows_is_the_same_as_its_file():
    file = write_hub_copy("arc-easy") / "ARC-Easy/test-00000-of-00001.parquet"
    runs = [ownbench.run("arc-easy", knows, data=data) for data in (file, pd.read_parquet(file))]
    assert runs[0].run.protocol == runs[1].run.protocol


def test_a_models_download_is_shown_shard_by_shard(serve):
    hub, shards = Hub(serve), ["one.safetensors", "two.safetensors"]
    for size, name in enumerate(shards, 2):
        write(f"model/{name}", b"x" * size * 1_000_000)
    hub.publish(NEW, Path("model"))
    code = f"from ownbench.models.hf.download import fetch;fetch('org/m', '{NEW}', {shards}, print)"
    first, again = (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | hub.env, text=True)
        for _ in range(2)
    )
    assert {"one.safetensors 2 2", "two.safetensors 3 3"} <= set(first.splitlines())
    assert again == ""


def test_a_local_copy_in_the_config_keeps_the_public_protocol():
    jsonl("rows.jsonl", [{"question": "2 + 2?", "answer": "It is 4.\n#### 4"}])
    jsonl("ours.jsonl", [{"input": "2 + 2?", "reference": "4"}])
    asked = []

    def model(text):
        asked.append(text)
        return "4"

    ownbench.run("gsm8k", model, data="rows.jsonl", protocol={"shots": 0})
    write("ownbench.yaml", "benchmarks:\n  gsm8k: {data: rows.jsonl}\n  math: {data: ours.jsonl}\n")
    ownbench.run("gsm8k", model, protocol={"shots": 0})
    ownbench.run("math", model)
    assert asked[0] == asked[1] != asked[2] == "2 + 2?"
