"""The keys that stores hold never move, or users would buy their answers and grades again.

Change a value here only to raise a scorer's `version` on purpose.
"""

import ast
import inspect
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ownbench
from ownbench import Candidate, Item, Message, Price, Request
from ownbench.catalog.method import Method
from ownbench.core.types import Continuation
from ownbench.project.store.votes import Side
from ownbench.scoring.base import BuiltIn
from ownbench.scoring.judges.base import Question

PINNED = {
    "response, openai": "1040886cbc28b07e4e67bbe3844c97f0",
    "response, openai-responses": "5fc7bc414a3b58c1efba7420b2829acc",
    "response, anthropic": "142ed2d741362d68757d5dfe30c5b259",
    "response, azure": "1040886cbc28b07e4e67bbe3844c97f0",
    "response, gemini": "1040886cbc28b07e4e67bbe3844c97f0",
    "response, openrouter": "68ccf0fc95bcd39f430997da9703806f",
    "response, vllm": "1040886cbc28b07e4e67bbe3844c97f0",
    "response, transcribe": "d66555815918c9e241ba2372152c97af",
    "response, ollama": "38f99409623193667d06c19aadd73b34",
    "response, openai at its maker": "25c155cd3fd79985137672c9b0d36bdd",
    "response, anthropic at its maker": "4d51feeacbe60c11b7fc10f6c0bae6c4",
    "response, gemini at its maker": "da0a8d9cf21d54f22ed6165f0c446bc5",
    "response, openrouter at its maker": "ef3f8480611ba252d034edf5ac9501d6",
    "response, with parameters": "3da767bd9d44d009fad657fc93f9a8ca",
    "response, http": "f7cc068422cbf1770eeae7161678c4c0",
    "response, python": "2524460b6402ef9a7502aa6dc3878cb4",
    "response, file": "615dcaa9b6508c8790c14ade71ca0a14",
    "response, continuations": "e651c5fd6102482a2d0aa9c7ffe91257",
    "response, follow-ups": "62fb498ebbc4822654d0bd47a1a1c99f",
    "item's body": {
        "id": "i1",
        "messages": [["system", "Be brief."], ["user", "أين طلبي؟ Order 7, please!"]],
        "references": ["delivery"],
        "rubric": "Names the team.",
        "choices": ["billing", "delivery"],
        "fields": {"checklist": ["Polite"]},
        "slices": {"desk": "north"},
        "cluster": "c1",
        "half": "sealed",
        "frequency": 2.0,
        "chance": 0.5,
        "follow_ups": ["And then?"],
        "earlier_references": ["wait"],
        "original": [["user", "أين طلبي؟ Order 7, please!"]],
        "variance_factor": 0.25,
    },
    "item": "abd65012c12c59b6297383862a719f20",
    "item's text": "a608821c15aab6029bb2dac6022ac9a8",
    "scorer, exact": {"name": "exact", "version": 2},
    "scorer, label": {"name": "label", "version": 1},
    "scorer, fact": {"name": "fact", "version": 1},
    "scorer, final": {"name": "final", "version": 2},
    "scorer, number": {"name": "number", "version": 3},
    "scorer, choice": {"name": "choice", "version": 2},
    "scorer, contains": {"name": "contains", "version": 2},
    "scorer, assertions": {"name": "assertions", "version": 1},
    "scorer, regex": {"name": "regex", "version": 2},
    "scorer, json": {"name": "json", "version": 2},
    "scorer, f1": {"name": "f1", "version": 2},
    "scorer, rouge": {"name": "rouge", "version": 2},
    "scorer, chrf": {"name": "chrf", "version": 3},
    "scorer, bleu": {"name": "bleu", "version": 1},
    "scorer, checks": {"name": "checks", "version": 1},
    "scorer, recall": {"name": "recall", "version": 1},
    "scorer, mrr": {"name": "mrr", "version": 1},
    "scorer, ndcg": {"name": "ndcg", "version": 1},
    "scorer, wer": {"name": "wer", "version": 3},
    "scorer, cer": {"name": "cer", "version": 3},
    "scorer, tool_calls": {"name": "tool_calls", "version": 1},
    "scorer, trajectory": {"name": "trajectory", "version": 1},
    "scorer, math": {"name": "math", "version": 2},
    "scorer, code": {"name": "code", "version": 1},
    "scorer, patch": {"name": "patch", "version": 1},
    "scorer, ifeval": {"name": "ifeval", "version": 1},
    "scorer, likelihood": {"name": "likelihood", "version": 1},
    "scorer, votes": {"name": "votes", "version": 1},
    "scorer, rouge:2": {"name": "rouge", "version": 2, "variant": "2"},
    "scorer, python:bot.py:same": {
        "name": "python:bot.py:same",
        "version": "618edb79c47e61d9b468ce6a997147e7",
    },
    "scorer, review": {"name": "review", "version": 1},
    "scorer, judge": {"name": "judge", "version": 1},
    "scorer, rubric": {"name": "rubric", "version": 1},
    "scorer, scale": {"name": "scale", "version": 1},
    "scorer, pairwise": {"name": "pairwise", "version": 1},
    "scorer, grounded": {"name": "grounded", "version": 1},
    "scorer, 3c3h": {"name": "3c3h", "version": 1},
    "grade, judge": ["32d9a6c2fbd25898f2cf"],
    "judge's prompt, judge": "21551b74d198b09fbd33c91c0e1b17e5",
    "grade, rubric": ["a04c04af7c78ee4364d1"],
    "judge's prompt, rubric": "93282deb4fd2f7c8cc09e4598f5a9a07",
    "grade, scale": ["2b4b77d3945cb68b5d69"],
    "judge's prompt, scale": "bfd2b5e38da4a9371fe0e5d07888ccb3",
    "grade, pairwise": ["9fe58fec0c4d842b0453"],
    "judge's prompt, pairwise": "200170b851e94af06822aed96b591b65",
    "grade, grounded": ["a93aaf1353274c3e04eb"],
    "judge's prompt, grounded": "8c85f5ef435c0f2d869b254c4cf863c6",
    "grade, 3c3h": [
        "60232ac3cdf6f46154aa",
        "6ee84b4dcdd82ed931da",
        "e1e4a6f58e4c9750a860",
        "afdd31c7b8b956be2aba",
        "63bacf95291deff4c956",
        "85b432a931fab165b2ef",
    ],
    "judge's prompt, 3c3h": "92bd3b27f6edc3a0f0a116510746e352",
    "file, protocol": "ae0a3097286892a7ed77cd0e004af9e3",
    "file, responses": "0f126cd1a879037d64b16e9ae990836f",
    "file, author of grades": "exact@76384444c7b883f41a72e5f18640348b",
    "baseline, scorer": "0679dd5e422d",
    "baseline, task": "0a3258b951d5",
    "baseline, items": "796ce32376ee82db9b241babaacdd756",
    "budget": "de128dbe672487927beca1c3d604d0ba",
    "attempt": "4404c89f4772a0ee7d08919ee7a6880c",
    "later turns": "0400ec8510396bf76eaf67f821518165",
    "choices, protocol": "5318f74de5de6611d51c2e38c99e3b96",
    "choices, responses": "48ac74ffb7907f4dbe6f64fc20e37c7a",
    "choices, author of grades": "choice@b4e5d2ad2816f898d2f8ccc27e9f10f9",
    "judged, protocol": "fc3fb3f40d1ddee1ef54f262dacb94e8",
    "judged, responses": "6d2323602c2c46e439d44aca36bdcd09",
    "judged, author of grades": "judge@8d7b8a5b3d464cc5d47c3384f16b5293",
    "grade, stored": "g6e65844df0661e93ff2c",
    "calibration": "668a7c771ef3c2cebbc39a153a4045ed",
    "ballot": [
        "3d4392b0d2e4",
        "959d9b2757094b465342d7963004a8ea",
        ["careful", "f8ecc289bb90f63f1ceebbec31147ecc"],
        ["hasty", "f8ecc289bb90f63f1ceebbec31147ecc"],
    ],
    "logged, protocol": "ad137c2f70da3489b1b9fd948f96e147",
    "logged, responses": "d5304fd4e2719c57cdd80d247334111b",
    "logged, author of grades": "review@3f402ffd711e6c6a3b71c35e87e7c351",
    "answers to review": "987e37ba39b2116665312ea56f6b49d5",
    "version": "66b1d7fdcbf1887a4ec54a49a8e8a68a",
    "imported log": "imported:ddc2dd1f76c1f3d293c990b149800056",
    "imported items": "bd24a794f1a2913f3372088dfe7ac192",
    "sealed forms": [
        "where is parcel sent to email 0ca85f67ed57",
        "where is parcel éclair the big one 52fd695436b0",
    ],
    "ledger": "025a67dad11e 07398607cedbca563634d2ebee05e8d1",
}
PINNED_SLOW = {
    "response, litellm": "b5da3e82c556e16f7ebf5ba94bfc773e",
    "response, hf": "df923b79ae6343361f5f8137b0cf3dbf",
}
PACKAGE = Path(ownbench.__file__).parent
# What keys are made from. Every built-in scorer is a BuiltIn.
TYPES = (Message, Continuation, Request, Item, Candidate, Price, Question, Side, Method, BuiltIn)


def keys(*flags, source=None):
    env = dict(os.environ)
    if source:
        env["PYTHONPATH"] += os.pathsep + str(source)
    Path("project").mkdir()
    command = [sys.executable, Path(__file__).with_name("keys.py"), *flags]
    done = subprocess.run(command, cwd="project", env=env, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def add_field(package, kind):
    """Give a class one more field, with a default, in a copy of the package."""
    path = package / Path(inspect.getfile(kind)).relative_to(PACKAGE)
    text = path.read_text("utf-8")
    (node,) = (n for n in ast.parse(text).body if getattr(n, "name", "") == kind.__name__)
    lines = text.split("\n")
    lines.insert(node.end_lineno, "    added_later: int = 0")
    path.write_text("\n".join(lines), "utf-8")


@pytest.mark.thorough
def test_the_keys_of_providers_that_load_slowly_are_pinned():
    assert keys("--slow") == PINNED | PINNED_SLOW


def test_every_key_is_pinned():
    assert keys() == PINNED


def test_a_new_field_with_a_default_moves_no_key():
    package = shutil.copytree(PACKAGE, Path("source/ownbench").resolve())
    for kind in TYPES:
        add_field(package, kind)
    # The copy says that it was the one to run.
    with (package / "__init__.py").open("a") as file:
        file.write("\nopen('ran', 'w').close()\n")
    assert keys(source=package.parent) == PINNED
    assert Path("project/ran").exists()
