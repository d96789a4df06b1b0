import json
import re

import numpy as np
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from support.helpers import Notes, write
from support.hub_rows import write_hub_copy
from support.media import clip
from support.server import Raw, asked, failure
from support.traffic import drawn, markers, members, requests

import ownbench
from ownbench.core.errors import InputError, SealedError
from ownbench.core.json_data import plain
from ownbench.core.text import fold
from ownbench.core.types import Candidate, Item, Message, Price
from ownbench.features.audit.asking import Asked, ask
from ownbench.features.audit.brittleness.grid import KINDS, Contrast, noisy
from ownbench.features.audit.brittleness.sensitivity import Analysis, Trial, summarise
from ownbench.features.audit.brittleness.view import brittleness_section
from ownbench.features.audit.options import GRID
from ownbench.render.document import Document
from ownbench.render.page import as_page
from ownbench.running.options import Options


def quiz(n, reference="A"):
    return [
        {
            "id": i,
            "input": f"Please consider carefully case {i}.",
            "choices": [f"good {i}", f"bad {i}", f"poor {i}"],
            "reference": reference,
        }
        for i in range(n)
    ]


def knowing(messages, choices, continuations):
    at = next(i for i, choice in enumerate(choices) if choice.startswith("good"))
    if continuations:
        texts = [each["text"].strip() for each in continuations]
        return [-0.1 if text in (choices[at], "ABC"[at]) else -3.0 for text in texts]
    return choices[at] if "text of the right" in messages[-1]["content"] else "ABC"[at]


def first(text):
    return "A"


def brittleness(target, models, options, grid=(), noise=False):
    wanted = Asked(brittleness=not (grid or noise), grid=dict(grid), noise=noise)
    return ask(target, models, options, wanted).brittleness


def flags(result):
    return {(f.check, f.candidate) for f in result.findings if f.status == "flagged"}


def test_the_key_stays_right_in_every_cell_and_a_liking_for_a_place_shows():
    result = brittleness(quiz(24), [knowing, first], Options(), noise=True)
    assert [cell.name for cell in result.cells][1:] == [f"noise={k}" for k in list(KINDS)[:3]]
    result = brittleness(quiz(24), [knowing, first], Options())
    assert {cell.scores["knowing"].value for cell in result.cells} == {1}
    assert flags(result) == {("brittleness", "first"), ("position_bias", "first")}
    fair, biased = result.candidates
    assert [place.picked.value for place in fair.positions] == pytest.approx([1 / 3] * 3)
    assert [place.picked.value for place in biased.positions] == [1, 0, 0]
    assert "order" in {e.factor for e in biased.effects if e.p_adjusted <= 0.05}
    assert {e.factor for e in fair.effects} == {
        *("wording", "shots", "seed", "cot", "answer", "order", "mode")
    }
    assert "no log-probabilities" in result.cells[-1].skipped["first"]
    assert (
        ownbench.audit(
            quiz(24), [knowing, first], brittleness=True, dry_run=True, reuse=True
        ).preview.calls
        == 0
    )


@pytest.mark.parametrize(
    "protocol", [{}, {"answer": "text"}, {"mode": "logprob", "answer": "text"}]
)
def test_references_and_continuations_follow_their_choices(protocol):
    options = Options(scorer="choice:index1", protocol=protocol)
    result = brittleness(quiz(6, "1"), [knowing], options, {"order": [1, 2, 3]})
    assert [cell.scores["knowing"].value for cell in result.cells] == [1] * 4
    assert result.candidates[0].positions[0].picked.n == 6


def test_a_public_sample_is_the_same_under_another_seed():
    seen = set()

    def model(messages):
        seen.add(messages[-1]["content"])
        return "A"

    options = Options(data=write_hub_copy("mmlu"), limit=3, protocol={"shots": 1})
    result = brittleness("mmlu", [model], options, {"seed": [1, 2]})
    assert len(seen) == 3
    assert result.candidates[0].effects[0].factor == "seed"


def test_a_declared_grid_is_crossed_and_recorded_outputs_are_skipped():
    write("old.csv", "id,output\n" + "".join(f"{i},A\n" for i in range(4)))
    write("ownbench.yaml", "audit:\n  cross: true\n  grid: {cot: true, wording: terse}\n")
    result = brittleness(quiz(4), {"new": knowing, "old": "file:old.csv"}, Options())
    assert "wording=terse, cot=true" in [cell.name for cell in result.cells]
    assert all("recorded" in cell.skipped["old"] for cell in result.cells[1:])
    assert [f.status for f in result.findings] == ["clear", "skipped", "skipped"]


def test_the_preview_comes_first_is_exact_and_one_budget_covers_all(serve):
    notes = Notes()
    server = serve(lambda _: "A" if "This audit makes" in notes else "B")
    model = Candidate("paid", server.spec, price=Price(request=0.01), params={"max_tokens": 5})
    grid = {"wording": ["polite", "terse"]}
    preview = ownbench.audit(quiz(10), [model], grid=grid, dry_run=True).preview
    assert (preview.calls, preview.cost.value, server.calls) == (30, pytest.approx(0.3), 0)
    for budget, made in [(0.15, 15), (0.15, 15), (0.3, 30)]:
        result = brittleness(quiz(10), [model], Options(budget=budget, progress=notes), grid)
        assert (server.calls, result.complete) == (made, made == 30)
        assert {score.value for cell in result.cells for score in cell.scores.values()} == {1}
    brittleness(quiz(10), [model], Options(fresh=True, progress=notes), grid)
    assert server.calls == 60


def test_variants_of_sealed_items_stay_sealed(serve):
    hosted, ours = serve(asked), serve(asked)
    write("ownbench.yaml", f"candidates:\n  ours: {{model: '{ours.spec}', controlled: true}}\n")
    drawn(requests(20))
    ownbench.seal("support")
    wanted = Asked(noise=True, grid={"shots": [1]}, calibration=True)
    with pytest.raises(SealedError):
        ask("support", ["ours", hosted.spec], Options(half="sealed"), wanted)
    assert not hosted.bodies
    assert not ours.bodies
    result = ask("support", ["ours"], Options(half="sealed"), wanted)
    assert result.brittleness.items == len(members(half="sealed"))
    assert not markers(json.dumps(plain(result), ensure_ascii=False))


@pytest.mark.parametrize(
    ("grid", "words"),
    [("shot=1", "Did you mean 'shots'"), ("cot=maybe", "cot"), ("wording=nice", "polite")],
)
def test_a_bad_grid_is_explained(grid, words):
    with pytest.raises(InputError, match=words):
        ask(quiz(2), [first], Options(), Asked(grid=GRID.build([grid])))


KEPT = [
    "12,500.75",
    "٣٤٥",
    "`print value`",
    '"quoted phrase"',
    "$alpha + gamma$",
    "https://example.com/longer",
    "\n```\nsomething important\n```\n",
    "\n    indented statement\n",
    "\nB. another choice\n",
    "seventeen",
    "ثلاثة",
    "oranges",
    "الإسكندرية",
]


@settings(max_examples=60)
@given(st.permutations(KEPT), st.sampled_from(list(KINDS)), st.integers(0, 99))
def test_noise_changes_prose_and_nothing_else(parts, kind, seed):
    text = "Kindly " + "".join(f"consider أسئلة {part} \nwhile " for part in parts) + "reading"
    item = Item("1", (Message("user", text),), ("oranges",), choices=("إسكندرية", "oranges"))
    changed = noisy(item, kind, seed)
    assert changed.input != text
    assert changed == noisy(item, kind, seed)
    assert changed.original == item.messages
    assert all(part in changed.input for part in parts)
    assert re.findall(r"\d+", changed.input) == re.findall(r"\d+", text)
    if kind != "typos":
        assert fold(changed.input).replace("ه", "ة") == fold(text).replace("ه", "ة")


def analysed(cells, picks=()):
    size = len(next(iter(cells[0].values())))
    items = [Item(str(i), choices=("a", "b", "c", "d")) for i in range(size)]
    trials = [Trial(f"cell {at}", scores, picks=dict(picks)) for at, scores in enumerate(cells)]
    trials[1:] = [Trial(trial.name, trial.scores) for trial in trials[1:]]
    contrasts = [Contrast("wording", at, 0) for at in range(1, len(cells))]
    return summarise("x", size, Analysis(list(cells[0]), items, trials, contrasts), [], True)


def right(k):
    return (np.arange(100) < k).astype(float)


def test_a_reversal_is_told_from_a_swap_among_ties():
    def ranking(*cells):
        return analysed([{"<b>a": right(a), "b": right(b)} for a, b in cells])

    assert ranking((70, 50), (70, 69)).ranking == "stable"
    assert ranking((70, 68), (68, 70)).ranking == "swapped"
    assert ranking((70, 50), (68, 70)).findings[-1].status == "clear"
    result = ranking((70, 50), (50, 70))
    assert (result.ranking, result.findings[-1].status) == ("reversed", "flagged")
    assert result.reversals[0].behind.value == pytest.approx(0.2)
    assert result.candidates[0].spread.value == pytest.approx(0.2)
    page = as_page(Document(sections=[brittleness_section(result)]))
    assert "<svg" in page
    assert "<b>a" not in page


def test_a_robust_model_is_seldom_flagged():
    draw, flagged = np.random.default_rng(0), 0
    for _ in range(150):
        cells = [{"m": (draw.random(80) < 0.6).astype(float)} for _ in range(6)]
        flagged += bool(flags(analysed(cells, {"m": np.eye(4)[draw.integers(4, size=80)]})))
    assert flagged <= 0.05 * 150


def test_a_dozen_items_show_a_model_that_always_takes_the_first_choice():
    result = analysed([{"m": np.ones(12)}] * 2, {"m": np.tile([3.0, 0, 0, 0], (12, 1))})
    assert result.findings[1].strength == "strong"


@pytest.mark.parametrize(("status", "complete"), [(404, True), (400, True), (503, False)])
def test_a_server_with_only_a_chat_api_is_skipped_and_one_that_is_down_is_not(
    serve, status, complete
):
    server = serve(lambda body: "A" if "messages" in body else failure(status))
    grid = {"mode": ["generate", "logprob"]}
    result = ownbench.audit(quiz(10), server.spec, grid=grid, confidence=["logprob"])
    assert result.complete == complete
    assert ("--mode generate" in str(result.brittleness.notes)) == complete
    assert ("--confidence stated" in str(result.findings)) == complete


def test_a_transcriber_is_not_asked_again_under_wordings_that_it_never_gets(serve):
    server, sent, heard, prompts = serve(""), [], [], []
    server.other = lambda method, path, raw: sent.append(path) or Raw(body={"text": "good day"})
    items = [{"audio": clip(f"{k}.wav", str(k)), "reference": "good day"} for k in range(4)]
    alone = {
        "served": f"transcribe:m@{server.url}",
        "own": lambda audio: heard.append(audio) or "day",
    }
    notes = Notes()
    ownbench.audit(items, models=alone, brittleness=True, progress=notes)
    assert (len(sent), len(heard)) == (4, 4)
    assert "for served and own: only the audio or image is sent" in notes
    assert "has several" not in notes
    chatty = {"chat": lambda text, audio: prompts.append(text) or "good day"}
    ownbench.audit(items, models=alone | chatty, brittleness=True)
    assert (len(sent), len(set(prompts)) > 2) == (4, True)


def test_an_error_rate_is_pooled_over_the_set_as_in_the_run():
    def hearer(text):
        """Loses every word of a short line, and after a polite opening one of a long line too."""
        said = text.splitlines()[-1].split()
        return "noise" if len(said) == 2 else " ".join(said[("please" in text) :])

    lines = [f"line{k} " + "word " * (1 if k % 4 == 0 else 19) for k in range(40)]
    items = [{"input": line, "reference": line} for line in lines]
    (run,) = ownbench.run(items, [hearer], scorer="wer").scores
    grid = {"wording": ["polite"]}
    found = ownbench.audit(items, models=[hearer], scorer="wer", grid=grid).brittleness
    score = found.cells[0].scores["hearer"]
    assert score.value == pytest.approx(1 - 20 / 620)
    assert (score.low, score.high) == pytest.approx((run.score.low, run.score.high))
    (effect,) = found.candidates[0].effects
    assert effect.difference.value == pytest.approx(-30 / 620)
    assert effect.flipped.value == 0.75


@pytest.mark.parametrize("scorer", ["bleu", "chrf"])
def test_a_translation_metric_is_that_of_the_whole_set_as_in_the_run(scorer):
    def translator(text):
        """Says nothing for a short line, and after a polite opening drops half of a long one."""
        said = text.splitlines()[-1].split()
        return "" if len(said) == 4 else " ".join(said[10 * ("please" in text) :])

    lines = [" ".join(f"w{k}x{n}" for n in range(20 if k % 4 else 4)) for k in range(40)]
    items = [{"input": line, "reference": line} for line in lines]
    corpus_score = getattr(sacrebleu, f"corpus_{scorer}")
    plain_score, polite_score = (
        corpus_score([translator(opening + line) for line in lines], [lines]).score / 100
        for opening in ("", "please\n")
    )
    (run,) = ownbench.run(items, [translator], scorer=scorer, repeats=2).scores
    grid = {"wording": ["polite"]}
    found = ownbench.audit(
        items, models=[translator], scorer=scorer, grid=grid, repeats=2
    ).brittleness
    score = found.cells[0].scores["translator"]
    assert score.value == pytest.approx(plain_score)
    assert (score.low, score.high) == pytest.approx((run.score.low, run.score.high))
    (own,) = found.candidates
    assert own.effects[0].difference.value == pytest.approx(polite_score - plain_score)
    assert own.spread.value == pytest.approx(plain_score - polite_score)
    assert own.effects[0].p_adjusted < 0.001
