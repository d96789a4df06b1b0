"""Log-probabilities in process: a real small model, and tiny random ones of other architectures."""

import json
import random
import threading

import pytest
from support.tiny_models import LLAMA_LIKE, LONGROPE, WORDS, letters, tiny, tokenizer, watch

from ownbench.core.types import Continuation, Item, Message, Request, Status
from ownbench.models.faults import FatalError

SHOTS = "Answer each question.\n\n" + "".join(
    f"What is {n} plus {n}?\nA. {2 * n}\nB. {n}\nAnswer: A\n\n" for n in (2, 3, 4)
)


def request(prompt, *texts, plain=True):
    continuations = tuple(Continuation(*([t] if isinstance(t, str) else t)) for t in texts)
    return Request(Item("1"), (Message("user", prompt),), continuations=continuations, plain=plain)


def figures(reply):
    return json.loads(reply.text)


def scoring(model, words=None):
    from ownbench.models.hf.scoring import Scoring

    return Scoring(words or tokenizer(), model, {}, threading.Event())


def plainly(model, tokens, start):
    """One pass over the whole text, with no batch and no cache."""
    import torch

    with torch.inference_mode():
        table = model(torch.tensor([tokens[:-1]]), use_cache=False).logits[0].log_softmax(-1)
    return sum(float(table[at - 1, tokens[at]]) for at in range(start, len(tokens)))


def few_shot(subjects, each, texts=("a", "b")):
    draw = random.Random(1)
    shots = [letters(draw, 60) for _ in range(subjects)]
    return [
        request(s + letters(draw, draw.randint(2, 40)), *texts) for s in shots for _ in range(each)
    ]


def test_values_are_those_of_lm_eval(small):
    """Recorded from lm-evaluation-harness 0.4.13 in float32, on these model-written prompts."""
    from ownbench.models.hf.engine import Engine

    fruit = (" A ripe yellow banana.", " A brick", " A")
    cup = ((" was too small.", " cup"), (" was too small.", " box"))
    recorded = [
        (request(SHOTS + "What is 5 plus 1?\nA. 7\nB. 6\nAnswer:", " A", " B"), [-0.6022, -0.8369]),
        (request(SHOTS + "Which is a fruit?\nAnswer:", *fruit), [-23.5537, -17.4339, -0.5424]),
        (request("سؤال: ما عاصمة مصر؟\nالجواب:", " القاهرة", " بغداد"), [-12.8491, -13.6911]),
        (request("The cup did not fit in the box because the", *cup), [-5.3359, -4.2423]),
        (request("The capital of France is ", "Paris", "Rome"), [-0.7565, -9.288]),
        (request("", "Good morning", "Morning good"), [-20.2156, -33.5175]),
        (request("Is snow white?", "Yes", "No, it is not.", plain=False), [-3.4149, -10.7349]),
    ]
    engine = Engine(str(small), None, {"device": "cpu"}, threading.Event())
    replies = engine.answer([asked for asked, _ in recorded])
    for reply, (_, values) in zip(replies, recorded, strict=True):
        assert figures(reply)["logprobs"] == pytest.approx(values, abs=1e-3)
    assert figures(replies[1])["tokens"] == [5, 2, 1]
    for reply, (asked, _) in zip(replies[:2], recorded, strict=False):
        alone = figures(engine.answer([asked])[0])["logprobs"]
        assert alone == pytest.approx(figures(reply)["logprobs"], abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "options", "reuses"),
    [
        ("llama", {}, True),
        ("gpt2", {}, True),
        ("bloom", {}, True),
        ("mistral", {**LLAMA_LIKE, "sliding_window": 16}, False),
        ("gemma2", {**LLAMA_LIKE, "head_dim": 8, "final_logit_softcapping": 2.0}, False),
        ("mamba", {}, False),
        ("rwkv", {}, False),
        (
            "phi3",
            {**LLAMA_LIKE, "original_max_position_embeddings": 80, "rope_parameters": LONGROPE},
            False,
        ),
    ],
)
def test_batch_order_and_architecture_change_no_value(kind, options, reuses):
    model, words = tiny(kind, **options), tokenizer()
    asked = few_shot(2, 3, ["a", "b", "abc", "hgfedcb", ("cd", "e"), ("cd", "ff")])
    expected = []
    for each in asked:
        contexts = [words.encode(each.messages[0].content + c.lead) for c in each.continuations]
        rests = [words.encode(c.text, add_special_tokens=False) for c in each.continuations]
        expected += [plainly(model, c + r, len(c)) for c, r in zip(contexts, rests, strict=True)]
    together, apart = scoring(model), scoring(model)
    one_by_one = {n: apart.score([asked[n]])[0] for n in (4, 0, 3, 2, 5, 1)}
    for replies in (together.score(asked), map(one_by_one.get, range(6))):
        found = [value for reply in replies for value in figures(reply)["logprobs"]]
        assert found == pytest.approx(expected, abs=1e-4)
    assert together.passes.reuses == reuses


def test_shots_are_read_once_and_one_row_serves_all_letters():
    model, asked = tiny(), few_shot(3, 8, "abcd")
    random.Random(2).shuffle(asked)
    scorer = scoring(model)
    passes, logits = watch(model), []
    model.lm_head.register_forward_hook(lambda _, __, made: logits.append(made.shape[:-1].numel()))
    scorer.score(asked[:12])
    for each in asked[12:]:
        scorer.score([each])
    rows = [row for batch in passes for row in batch]
    from_the_start = [row for row in rows if row[0] == 1]
    assert (len(from_the_start), len(rows), sum(logits)) == (3, 3 + 24, 3 + 24)


def test_kept_prefixes_are_bounded_and_losing_one_changes_no_value(monkeypatch):
    model, asked = tiny(), few_shot(6, 2)
    roomy, tight = scoring(model), scoring(model)
    expected = [figures(reply)["logprobs"] for reply in roomy.score(asked)]
    monkeypatch.setattr("ownbench.models.hf.passes.MOST_BYTES", roomy.passes.prefixes.size // 2)
    for _ in range(2):
        for reply, values in zip(tight.score(asked), expected, strict=True):
            assert figures(reply)["logprobs"] == pytest.approx(values, abs=1e-4)
        assert 0 < tight.passes.prefixes.size <= roomy.passes.prefixes.size // 2


@pytest.mark.parametrize("marks", ["<s> $A", "$A"])
def test_a_token_that_spans_the_join_is_scored_and_its_rivals_pay_for_the_same_text(marks):
    model = tiny()
    (reply,) = scoring(model, tokenizer(marks)).score([request("sun", "set", "rise")])
    sun, sunset, rise = map(WORDS.index, ["sun", "sunset", "rise"])
    expected = [plainly(model, [1, sunset], 1), plainly(model, [1, sun, rise], 1)]
    assert figures(reply) == {"logprobs": pytest.approx(expected), "tokens": [1, 2]}


@pytest.mark.parametrize(
    ("marks", "template", "prompt", "plain"),
    [
        ("<s> $A", "<s>{{ messages[0].content }}", "ab", False),
        ("$A", "<s>{{ messages[0].content }}", "ab", False),
        ("<s> $A", "{{ messages[0].content }}", "ab", False),
        ("<s> $A", None, "ab", False),
        ("<s> $A", "<s>hhh", "ab", True),
        ("<s> $A", None, "<s>ab", True),
        ("<s> $A </s>", None, "ab", True),
    ],
)
def test_exactly_one_token_starts_the_text_and_none_ends_it(marks, template, prompt, plain):
    model = tiny()
    scorer = scoring(model, tokenizer(marks, template))
    passes = watch(model)
    (reply,) = scorer.score([request(prompt, "c", "d", plain=plain)])
    assert passes == [[[1, WORDS.index("a"), WORDS.index("b")]]]
    assert figures(reply)["tokens"] == [1, 1]


def test_a_long_prompt_or_an_empty_choice_fails_alone():
    asked = [request("a" * 255, "b", "c"), request("a" * 255, "b", "cc"), request("a", "b", "")]
    fits, long, empty = scoring(tiny()).score(asked)
    assert [r.status for r in (fits, long, empty)] == [Status.SCORED, Status.ERROR, Status.ERROR]
    assert ("257 tokens and the window 256" in long.error, "no token" in empty.error) == (
        True,
        True,
    )


def test_models_whose_figures_would_mean_nothing_are_refused():
    with pytest.raises(FatalError, match="reads ahead"):
        scoring(tiny("bert", intermediate_size=32))
    thinker = scoring(tiny(), tokenizer(template="{{ messages[0].content }}<think>\n"))
    with pytest.raises(FatalError, match="scored as thoughts"):
        thinker.score([request("a", "b", "c", plain=False)])


def test_an_encoder_decoder_model(download):
    import torch

    from ownbench.models.hf.passes import load

    words, model = load(str(download("google/flan-t5-small")), None, None, "cpu")
    texts = [" Das Haus ist alt.", " Danke"]
    asked = [request(f"Translate to German: {t}", *texts) for t in ("The house is old.", "Thanks")]
    for each, reply in zip(asked, scoring(model, words).score(asked), strict=True):
        prompt = words(each.messages[0].content, return_tensors="pt")
        labels = [torch.tensor([words.encode(text, add_special_tokens=False)]) for text in texts]
        with torch.inference_mode():
            expected = [-float(model(**prompt, labels=own).loss) * own.numel() for own in labels]
        assert figures(reply)["logprobs"] == pytest.approx(expected, abs=1e-4)


def test_with_no_chat_template_an_answer_ends_at_the_next_turn(small, tmp_path):
    from ownbench.models.hf.engine import Engine

    for file in small.iterdir():
        if file.name not in ("tokenizer_config.json", "chat_template.jinja"):
            (tmp_path / file.name).symlink_to(file)
    turns = ["2+2", "4", "3+3", "6", "5+5", "10", "1+1"]
    messages = tuple(Message(["user", "assistant"][n % 2], text) for n, text in enumerate(turns))
    engine = Engine(str(tmp_path), None, {"max_tokens": 12}, threading.Event())
    (reply,) = engine.answer([Request(Item("1"), messages)])
    assert (reply.text.strip(), reply.status) == ("2", Status.SCORED)
    assert 3 < reply.output_tokens < 12
