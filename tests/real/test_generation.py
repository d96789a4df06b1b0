"""Batches of generation, on tiny random models, against transformers' own answers one by one."""

import random
import sqlite3
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from support.tiny_models import LLAMA_LIKE, LONGROPE, letters, tiny, tokenizer, watch

import ownbench
from ownbench.core.types import Item, Message, Request, Status

NO_MEMORY = "DefaultCPUAllocator: can't allocate memory: you tried to allocate 9 bytes."


def prompts(count=9):
    draw = random.Random(3)
    shots = [letters(draw, 40), letters(draw, 30), ""]
    return [shots[n % 3] + letters(draw, draw.randint(1, 30)) for n in range(count)]


def asked(texts):
    return [Request(Item(text), (Message("user", text),)) for text in texts]


@pytest.fixture
def engine(monkeypatch):
    from ownbench.models.hf.engine import Engine

    def make(model, **params):
        monkeypatch.setattr("ownbench.models.hf.engine.load", lambda *_: (tokenizer(), model))
        return Engine("", None, {"max_tokens": 30, "device": "cpu"} | params, threading.Event())

    return make


def said(replies):
    return [(reply.text, reply.output_tokens) for reply in replies]


def plainly(model, texts, most=30, **options):
    import torch

    words, found = tokenizer(), []
    for ids in map(words.encode, texts):
        given, room = torch.tensor([ids]), min(most, 256 - len(ids))
        made = model.generate(
            given, attention_mask=torch.ones_like(given), max_new_tokens=room, **options
        )[0, 1 if model.config.is_encoder_decoder else len(ids) :]
        found.append((words.decode(made, skip_special_tokens=True), len(made)))
    return found


@pytest.mark.parametrize(
    ("kind", "options", "batches"),
    [
        ("llama", {}, True),
        ("llama", {"use_cache": False}, True),
        ("gpt2", {}, True),
        ("bloom", {}, True),
        ("mistral", {**LLAMA_LIKE, "sliding_window": 16}, True),
        ("gemma2", {**LLAMA_LIKE, "head_dim": 8, "sliding_window": 16}, True),
        ("mamba", {}, True),
        ("rwkv", {}, False),
        (
            "phi3",
            {**LLAMA_LIKE, "original_max_position_embeddings": 60, "rope_parameters": LONGROPE},
            True,
        ),
    ],
)
def test_a_batch_changes_no_greedy_answer(engine, kind, options, batches):
    model, texts = tiny(kind, **options), [*prompts(), prompts()[0], ""]
    expected, passes = plainly(model, texts, repetition_penalty=1.3), watch(model)
    assert said(engine(model, repetition_penalty=1.3).answer(asked(texts))) == expected
    assert (max(map(len, passes)) > 2) == batches


def test_a_batch_changes_no_answer_of_a_model_with_an_encoder(engine):
    import torch
    from transformers import BartConfig, BartForConditionalGeneration

    torch.manual_seed(1)
    layers = {"encoder_layers": 1, "decoder_layers": 1, "max_position_embeddings": 256}
    config = BartConfig(vocab_size=22, d_model=32, init_std=0.5, **layers)
    model = BartForConditionalGeneration(config).eval()
    expected = plainly(model, prompts())
    assert len(set(expected)) > 3
    assert said(engine(model).answer(asked(prompts()))) == expected


def test_a_models_own_least_length_holds_in_any_batch(engine):
    model = tiny()
    model.generation_config.min_new_tokens = 6
    assert said(engine(model).answer(asked(prompts()))) == plainly(model, prompts())


def test_shots_are_read_once_and_an_ended_row_costs_nothing_more(engine):
    model, texts = tiny(), [prompts()[0][:40] + rest for rest in ("ab", "cde", "f", "hgaa", "bbb")]
    ready = engine(model)
    ready.answer(asked(["a", "b"]))
    passes = watch(model)
    lengths = [reply.output_tokens for reply in ready.answer(asked(texts))]
    assert len(set(lengths)) > 2
    assert sum(len(row) >= 40 for rows in passes for row in rows) == 1
    assert sum(len(rows) for rows in passes if len(rows[0]) == 1) == sum(lengths)


def test_answers_that_outgrow_their_batch_or_window_go_on_unchanged(engine, monkeypatch):
    monkeypatch.setattr("ownbench.models.hf.generation._AHEAD", 4)
    monkeypatch.setattr("ownbench.models.hf.memory._SPARE_TOKENS", 3)
    model, texts = tiny("gpt2", n_positions=256), [*prompts(4), "abc" * 80]
    model.lm_head.weight.data[2] = 0
    expected = plainly(model, texts, most=40)
    assert (expected[0][1], expected[-1][1]) == (40, 15)
    assert said(engine(model, max_tokens=40).answer(asked(texts))) == expected


def test_a_seeded_answer_does_not_depend_on_its_batch(engine):
    model, params = tiny(), {"temperature": 1.5, "top_k": 9, "top_p": 0.95}
    together = said(engine(model, seed=1, **params).answer(asked(prompts())))
    alone = engine(model, seed=1, **params)
    assert together == [said(alone.answer(asked([text])))[0] for text in prompts()]
    assert together != said(engine(model, seed=2, **params).answer(asked(prompts())))


def test_draws_follow_the_models_chances(engine):
    import torch
    from scipy.stats import chisquare

    model, words = tiny(), tokenizer()
    requests = [Request(Item("1"), (Message("user", "ab"),), repeat=n) for n in range(400)]
    replies = engine(model, seed=1, temperature=2, top_k=3, max_tokens=1).answer(requests)
    with torch.inference_mode():
        top = model(torch.tensor([words.encode("ab")])).logits[0, -1].double().topk(3)
    texts = [words.decode([token], skip_special_tokens=True) for token in top.indices]
    counts = [sum(reply.text == text for reply in replies) for text in texts]
    assert chisquare(counts, 400 * (top.values / 2).softmax(0).numpy()).pvalue > 0.01


def test_a_stop_of_several_tokens_ends_the_answer_where_it_ends(engine):
    model = tiny()
    text = max((text for text, _ in plainly(model, prompts())), key=len).strip()
    stop = text[8:14]
    replies = engine(model, stop=stop).answer(asked(prompts()))
    (cut,) = {reply.text.strip() for reply in replies if text.startswith(reply.text.strip() or "?")}
    assert stop in cut
    assert len(cut) < text.index(stop) + len(stop) + len("sunset") < len(text)


def test_batches_fit_the_free_memory_and_join_like_lengths(engine, monkeypatch):
    from ownbench.models.hf.memory import bytes_a_token

    model = tiny()
    assert bytes_a_token(model, 0) == 2 * 2 * 8 * 4
    monkeypatch.setattr("ownbench.models.hf.memory.free_bytes", lambda _: 3 * 128 * 250)
    expected, passes, order = plainly(model, prompts()), watch(model), []
    replies = engine(model).answer(asked(prompts()), lambda index, _: order.append(index))
    assert said(replies) == expected
    assert 1 < max(map(len, passes)) <= 4
    lengths = [len(prompts()[index]) for index in order]
    assert max(lengths[:3]) < min(lengths[-3:])


def test_a_containers_limit_counts(monkeypatch, tmp_path):
    from ownbench.models.hf import memory

    monkeypatch.setattr(memory, "CGROUP", tmp_path)
    (tmp_path / "memory.max").write_text("max\n")
    assert memory.free_bytes(SimpleNamespace(type="cpu")) > 1000
    (tmp_path / "memory.max").write_text("1000\n")
    assert memory.free_bytes(SimpleNamespace(type="cpu")) < 1000


def test_batches_back_off_when_memory_runs_out(engine):
    model, failures = tiny(), []
    texts = [*prompts(), "a" * 200]
    expected = plainly(model, texts)

    def allocate(_, __, given):
        rows, width = given.get("attention_mask", given["input_ids"]).shape
        if rows * width > 190:
            failures.append(rows)
            raise RuntimeError(NO_MEMORY)

    model.register_forward_pre_hook(allocate, with_kwargs=True)
    ready = engine(model)
    *fitting, long = ready.answer(asked(texts))
    assert said(fitting) == expected[:-1]
    assert (long.status, "memory ran out at 201 tokens" in long.error) == (Status.ERROR, True)
    assert max(failures) > 1
    failures.clear()
    assert (said(ready.answer(asked(prompts()))), failures) == (expected[:-1], [])


def test_only_a_lack_of_memory_is_taken_for_one():
    import torch

    from ownbench.models.hf.memory import ran_out

    with pytest.raises(RuntimeError) as too_large:
        torch.empty(1 << 58)
    with pytest.raises(RuntimeError) as misshapen:
        torch.ones(2) @ torch.ones(3)
    assert (ran_out(too_large.value), ran_out(misshapen.value)) == (True, False)


def test_an_answer_is_stored_while_its_batch_goes_on(monkeypatch, tmp_path):
    model, rows = tiny(), [{"input": text, "reference": "x"} for text in prompts(40)]
    model.config.save_pretrained(tmp_path / "tiny")
    monkeypatch.setattr("ownbench.models.hf.engine.load", lambda *_: (tokenizer(), model))
    sizes = []

    def stored():
        with closing(sqlite3.connect(".ownbench/store.sqlite")) as db:
            return db.execute("SELECT count(*) FROM responses").fetchone()[0]

    def break_down(_, __, given):
        if "attention_mask" in given:
            sizes.append(len(given["input_ids"]))
        if sizes and max(sizes) == 32 and sizes[-1] < 25:
            deadline = time.monotonic() + 60
            while stored() < 32 - sizes[-1] and time.monotonic() < deadline:
                time.sleep(0.01)
            hook.remove()
            ended.append((32 - sizes[-1], stored()))
            raise ValueError("broken")

    hook, ended = model.register_forward_pre_hook(break_down, with_kwargs=True), []
    own = {"m": {"model": f"hf:{tmp_path / 'tiny'}", "params": {"max_tokens": 30}}}
    first = ownbench.run(rows, own, scorer="contains")
    ((early, saved),) = ended
    assert early == saved
    assert first.scores[0].statuses["error"] == 32 - early
    assert ownbench.run(rows, own, scorer="contains").run.usage[0].asked == 32 - early
