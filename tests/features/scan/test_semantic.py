import json
import pickle
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ownbench import InputError
from ownbench.core.types import Item, Message
from ownbench.features.scan.corpus.text import Document
from ownbench.features.scan.semantic import embedding
from ownbench.features.scan.semantic.questions import questions
from ownbench.features.scan.semantic.search import EMBEDDER, SemanticIndex, SemanticSettings
from ownbench.features.scan.semantic.sentences import (
    agreement,
    length,
    numbers,
    own_sentences,
    sentences,
)

BAKER = (
    "A baker makes 48 loaves every morning. She sells 30 of them before noon and gives 6 to a "
    "shelter. How many loaves are left for the afternoon?"
)
REWORDED = (
    "Each morning a baker bakes 48 loaves of bread, sells 30 by midday and donates 6 to a shelter. "
    "How many remain for the afternoon?"
)
ARABIC = (
    "تخبز خبازة ٤٨ رغيفا كل صباح. تبيع ٣٠ منها قبل الظهر وتعطي ٦ لملجأ. "
    "كم رغيفا يبقى لفترة بعد الظهر؟"
)
ANOTHER = "A baker sells 15 loaves each morning at $4 each. How much does she earn in 7 days?"
FILLER = [f"Lighthouse number {n} was painted again after the storm." for n in range(9)]
CANAL = (
    "The Velden canal was dug between 1823 and 1831 to carry coal from the hills to the mills. "
    "Most of the labourers were farmers who had lost their land in the floods. Did it pay? It "
    "climbs ninety metres through a flight of twenty locks. Trade fell away when the railway "
    "came, and the last barge passed in 1934. Volunteers have since cleared the weeds, and "
    "pleasure boats now fill the basin all summer."
)
WHY = "Why did trade on the Velden canal decline?"
WHY_REWORDED = "What caused the fall in commerce along the Velden canal?"


def items(*texts, choices=()):
    return [Item(str(i), (Message("user", t),), choices=choices) for i, t in enumerate(texts)]


def documents(texts):
    return [Document("corpus", str(i), text) for i, text in enumerate(texts)]


def pairs(index, texts):
    return {(int(m.item), int(m.place)) for m in index.matches(documents(texts))}


def split(text):
    return [text[start:end] for start, end in sentences(text)]


@pytest.fixture(scope="module")
def settings(download):
    return SemanticSettings(str(download(EMBEDDER)))


def test_sentences_end_in_any_script():
    assert split("Mr. Li paid 2.5 dollars. Why?\nكم بقي؟ لا شيء. 他来了。她走了") == [
        *("Mr. Li paid 2.5 dollars.", "Why?", "كم بقي؟", "لا شيء.", "他来了。", "她走了"),
    ]


@given(st.text("ab .?\n中ع", max_size=60), st.integers(1, 40))
def test_sentences_lose_no_letter_and_stay_short(unit, times):
    found = split(unit * times)
    assert [c for c in "".join(found) if c.isalpha()] == [c for c in unit * times if c.isalpha()]
    assert all(length(sentence) <= 900 for sentence in found)


def test_numbers_agree_across_scripts_and_words():
    own = numbers("She has 1,200 books, 2.5 shelves and 3 boxes.")
    assert agreement(own, numbers("لديها ١٢٠٠ كتاب و٢٫٥ رف و ثلاثة صناديق")) == (0.75, 0)
    assert agreement(own, numbers("1200, 2.5 and three make 1205.5")) == (0.75, 0)
    assert agreement(own, numbers("She has 7 books.")) == (0, pytest.approx(3.5 / 4.5))


def test_a_template_is_not_sought_and_a_shared_stem_takes_its_choices():
    texts = [f"Answer the question with care. What is the capital of land {n}?" for n in range(6)]
    assert own_sentences(items(*texts))[0] == ["What is the capital of land 0?"]
    stems = items("Which is true?", "Which is true?", choices=("Ice floats", "Ice sinks"))
    assert own_sentences(stems)[0] == ["Which is true?", "Ice floats", "Ice sinks"]
    index = SemanticIndex(items("2+2?"))
    assert index.unsearched == ["0"]
    assert pairs(index, ["2+2?"]) == set()


@pytest.mark.parametrize("threshold", [0, 1.5, float("nan")])
def test_a_threshold_out_of_range_is_refused(threshold):
    with pytest.raises(InputError, match="threshold"):
        SemanticSettings(threshold=threshold)


def test_an_unknown_embedder_is_named():
    with pytest.raises(InputError, match="'no such model' could not be loaded"):
        SemanticIndex(items(BAKER), SemanticSettings("no such model")).prepare()


def test_rewordings_and_translations_are_found_but_not_a_like_problem(settings):
    texts = [REWORDED, ARABIC, ANOTHER, "", "?!", *FILLER]
    assert pairs(SemanticIndex(items(BAKER), settings), texts) == {(0, 0), (0, 1)}
    assert pairs(SemanticIndex(items(ARABIC), settings), texts) == {(0, 0), (0, 1)}


def test_a_buried_item_is_found_once_even_where_blocks_meet(settings):
    index = SemanticIndex(items(BAKER), settings)
    for before in (3, 255, 256):
        text = " ".join([*(FILLER * 30)[:before], REWORDED, *FILLER])
        assert [m.passage for m in index.matches(documents([text]))] == [REWORDED]


def test_a_part_of_a_long_item_is_found(settings):
    story = f"{BAKER} The shelter stands by the river and feeds forty people on winter nights."
    long = " ".join([*FILLER[:8], story, *FILLER[5:]])
    retold = f"{REWORDED} On winter nights the riverside shelter gives food to forty people."
    (match,) = SemanticIndex(items(long), settings).matches(documents([retold]))
    assert BAKER in match.text
    assert len(match.text) < len(long) / 2


def test_variants_of_one_item_do_not_hide_each_other(settings):
    variants = [BAKER.replace("A baker", f"Baker {name}") for name in "abcdefghijkl"]
    variants = [text.replace(". ", ", and ") for text in variants]
    assert len(pairs(SemanticIndex(items(*variants), settings), [REWORDED])) == 12


def test_published_rewrites_are_found_however_the_corpus_is_split(settings, shared_data):
    lines = (shared_data / "contamination" / "mmlu_rephrased.jsonl").read_text("utf-8")
    rows = [json.loads(line) for line in lines.split("\n")[201:261]]
    own, others = rows[:30], [row["question"] for row in rows[30:]]
    index = SemanticIndex(items(*(row["question"] for row in own)), settings).prepare()
    corpus = documents([row["translated_chinese"] for row in own] + others)
    whole = list(index.matches(corpus))
    right = sum(m.item == m.place for m in whole)
    assert right >= 26
    assert len(whole) - right <= 3
    copy = pickle.loads(pickle.dumps(index))
    again = [m for part in (corpus[22:25], corpus[25:36]) for m in copy.matches(part)]
    assert again == [m for m in whole if 22 <= int(m.place) < 36] != []


def asked(*texts):
    found = questions(texts, own_sentences(items(*texts)))
    return [each and " ".join(each.asked) for each in found]


@pytest.mark.parametrize(
    "layout",
    [
        "{passage} {question}",
        "{passage}\n\n{question}",
        "{question}\n{passage}",
        "{question} {passage}",
        "Passage: {passage}\nQuestion: {question}\nAnswer:",
        "## Question:\n{question}\n## Text:\n{passage}",
        "{passage}\n{question}\nA. The railway took it over\nB. The locks fell into ruin",
        "{passage}\n{question}\nGive your answer in a single sentence.",
        "{wrapped}",
    ],
)
def test_a_question_is_told_from_its_passage(layout):
    wrapped = textwrap.fill(f"{CANAL} {WHY}", 30)
    assert asked(layout.format(passage=CANAL, question=WHY, wrapped=wrapped)) == [WHY]


@pytest.mark.parametrize(
    "question",
    [
        "Trade on the canal declined because of:",
        "Explain why trade declined.",
        "لماذا تراجعت التجارة؟",
    ],
)
def test_a_question_needs_no_question_mark_and_no_english(question):
    assert asked(f"{CANAL} {question}") == [question]


def test_a_word_problem_a_plain_text_and_a_question_put_to_two_passages_have_none():
    assert asked(BAKER, CANAL) == [None, None]
    assert asked(f"{CANAL} {WHY}", " ".join([*FILLER, WHY])) == [None, None]
    assert asked(f"{CANAL} {WHY}", f"{CANAL} {WHY}") == [WHY, WHY]


def test_a_reworded_question_is_found_without_its_passage(settings):
    index = SemanticIndex(items(f"{CANAL} {WHY}"), settings)
    texts = [WHY_REWORDED, " ".join([*FILLER, WHY_REWORDED, *FILLER]), "Who dug the canal?", BAKER]
    found = [(m.place, m.text, m.passage) for m in index.matches(documents(texts))]
    assert found == [(place, f"… {WHY} …", WHY_REWORDED) for place in "01"]


def test_a_question_about_another_name_or_a_sister_question_is_no_match(settings):
    sister = "What goods were traded on the Velden canal?"
    index = SemanticIndex(items(f"{CANAL} {WHY}"), settings)
    assert pairs(index, [WHY_REWORDED, WHY_REWORDED.replace("Velden", "Marlow")]) == {(0, 0)}
    index = SemanticIndex(items(f"{CANAL} {WHY}", f"{CANAL} {sister}"), settings)
    assert pairs(index, [WHY_REWORDED]) == {(0, 0)}


def test_a_plain_word_does_not_stand_for_a_name_that_begins_like_it(settings):
    asked = "Which of the following policies did the New Labour government not pursue?"
    index = SemanticIndex(items(f"{CANAL} They say that it leaks.\n{asked}"), settings)
    texts = [
        asked.replace("pursue", "adopt"),
        asked.replace("the New Labour", "Thatcher's").replace("pursue", "adopt"),
    ]
    assert pairs(index, texts) == {(0, 0)}


@pytest.mark.parametrize(
    ("question", "reworded", "other"),
    [
        (
            "Marxist feminists explain patriarchy in terms of:",
            "According to Marxist feminism, patriarchy is accounted for by:",
            "The term 'feminist standpoint' suggests:",
        ),
        (
            "What does an octopus do when a predator attacks?",
            "How do octopuses defend themselves from enemies?",
            "What does a hedgehog do when a predator attacks?",
        ),
    ],
)
def test_another_question_on_the_subject_or_in_the_same_words_is_no_match(
    settings, question, reworded, other
):
    index = SemanticIndex(items(f"{CANAL}\n{question}"), settings)
    assert pairs(index, [reworded, other]) == {(0, 0)}


def test_a_word_problems_question_counts_only_with_no_story_beside_it(settings):
    problem = f"{' '.join(FILLER[:5])} {BAKER}"
    question = "How many loaves remain for the afternoon?"
    texts = [question, f"Omar has a small van. {question}"]
    assert pairs(SemanticIndex(items(problem), settings), texts) == {(0, 0)}


def test_a_stock_question_is_not_sought_alone(settings):
    stock = "What would be the best title for this passage?"
    assert pairs(SemanticIndex(items(f"{CANAL} {stock}"), settings), [stock]) == set()


def test_a_like_question_about_another_passage_is_no_match_even_where_blocks_meet(settings):
    index = SemanticIndex(items(f"{CANAL} Why did the trade fall away?"), settings)
    question = "Why did the trade drop off?"
    other = f"The trade in furs dropped off after the war. {question}"
    texts = [question, other, " ".join([*(FILLER * 30)[:255], other, *FILLER * 3])]
    assert pairs(index, texts) == {(0, 0)}


def test_8_bits_give_the_models_vectors_in_any_batch_and_on_any_threads(settings):
    import torch

    from ownbench.features.scan.semantic.quantized import QuantizedBert, suits

    model, quick = embedding.load(settings.embedder)
    if not suits(model):
        pytest.skip("this processor has no AVX-512 VNNI")
    assert isinstance(quick, QuantizedBert)
    texts = [CANAL * 2, ARABIC, "a", "他来了。", *FILLER, BAKER]
    together = embedding.embed_quickly(settings.embedder, texts)
    own = model.encode(texts)
    assert ((together * own).sum(axis=1) / np.linalg.norm(own, axis=1)).min() > 0.998
    threads = torch.get_num_threads()
    torch.set_num_threads(threads % 2 + 1)
    try:
        alone = [embedding.embed_quickly(settings.embedder, [text])[0] for text in texts[:5]]
    finally:
        torch.set_num_threads(threads)
    assert np.array_equal(together[:5], alone)


def test_a_screen_changes_no_match_even_at_the_threshold(settings, monkeypatch):
    own, model = items(BAKER, f"{CANAL} {WHY}"), embedding.load(settings.embedder).model
    corpus = documents([" ".join([*FILLER, REWORDED]), ARABIC, ANOTHER, WHY_REWORDED, *FILLER])

    def matches(quick, threshold):
        monkeypatch.setattr(embedding, "load", lambda _: embedding.Embedder(model, quick))
        index = SemanticIndex(own, SemanticSettings(settings.embedder, threshold))
        return list(index.matches(corpus))

    def blurred(tokens):
        vectors = np.stack(embedding._run_padded(model, tokens))
        vectors += np.random.default_rng(0).normal(0, 0.006, vectors.shape)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    exact = matches(None, settings.threshold)
    assert [match.place for match in exact] == ["0", "1", "3"]
    for threshold in (match.similarity for match in exact):
        assert matches(blurred, threshold) == [m for m in exact if m.similarity >= threshold]


def test_text_far_from_every_item_is_only_screened(settings, monkeypatch):
    if not embedding.has_quick_form(settings.embedder):
        pytest.skip("this processor has no AVX-512 VNNI")
    index, embed, seen = SemanticIndex(items(BAKER), settings).prepare(), embedding.embed, []
    monkeypatch.setattr(
        embedding, "embed", lambda name, texts: seen.extend(texts) or embed(name, texts)
    )
    assert pairs(index, [" ".join([*FILLER, REWORDED]), CANAL]) == {(0, 0)}
    assert set(seen) == {REWORDED, *split(REWORDED)}


def test_an_embedder_that_8_bits_would_change_runs_as_it_is(settings, monkeypatch):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(settings.embedder, device="cpu")
    model[1] = type(model[1])(384, "max")
    monkeypatch.setattr(embedding, "_open", lambda _: model)
    texts = [BAKER, WHY, ARABIC]
    found = embedding.embed_quickly("pooled by the largest", texts)
    assert (found * model.encode(texts, normalize_embeddings=True)).sum(axis=1).min() > 0.99
