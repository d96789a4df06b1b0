"""How well `scan --semantic` finds rewrites and translations, and how often it is wrong.

    python benchmarks/paraphrase.py ../shared/data [PART ...]

The parts are speed, mmlu, gsm8k, humaneval, arabic, traffic, buried, passages and sisters.

Everything goes through SemanticIndex with its defaults. Results stand in docs/contamination.md.
"""

import csv
import gzip
import json
import random
import re
import sys
import textwrap
import time
from functools import cache, wraps
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
import yaml

from ownbench.core.types import Item, Message
from ownbench.features.scan.corpus.text import Document
from ownbench.features.scan.semantic import embedding, questions
from ownbench.features.scan.semantic.search import EMBEDDER, SemanticIndex

PASSAGES = Path(__file__).parent / "paraphrase_parts" / "passages.yaml"


def remembered(embed):
    """The same texts are indexed a hundred times over. A text's vector depends on it alone."""
    vectors = {}

    @wraps(embed)
    def lookup(name, texts):
        if new := [text for text in dict.fromkeys(texts) if text not in vectors]:
            vectors.update(zip(new, embed(name, new), strict=True))
        return np.stack([vectors[text] for text in texts])

    return lookup


@cache
def rows(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file) if ".csv" in path.suffixes else map(json.loads, file))


def found(originals, texts):
    """Pairs of an original's position and a text's."""
    items = [Item(str(i), (Message("user", text),)) for i, text in enumerate(originals)]
    documents = (Document("corpus", str(i), text) for i, text in enumerate(texts))
    return {(int(m.item), int(m.place)) for m in SemanticIndex(items).matches(documents)}


def pairwise(name, originals, variants):
    """Each original is sought among the others with itself left out of the index."""
    n = len(originals)
    wrong = sum(len(found(originals[:i] + originals[i + 1 :], [originals[i]])) for i in range(n))
    rate = wrong / (n * (n - 1))
    for label, texts in variants.items():
        hits = sum(i == j for i, j in found(originals, texts))
        recall = hits / (total := sum(map(bool, texts)))
        print(
            f"{name}, {label}: {hits}/{total} found, {rate:.2%} of other pairs, "
            f"F1 {2 * recall / (1 + recall + rate):.3f}"
        )


def question_of(rewrite):
    return re.split(r"\n(?:Answer:|答|A\. )", rewrite)[0]


def mmlu(data):
    for subject in ("abstract_algebra", "sociology"):
        every = rows(data / "contamination/mmlu_rephrased.jsonl")
        own = [row for row in every if row["subject"] == subject]
        for name, part in ((subject, own[:100]), (f"{subject} 101-201", own[100:])):
            if part:
                variants = {
                    "English": [question_of(row["rephrased_english"]) for row in part],
                    "Chinese": [question_of(row["translated_chinese"]) for row in part],
                    "Chinese with its choices": [row["translated_chinese"] for row in part],
                }
                pairwise(name, [row["question"] for row in part], variants)


def gsm8k(data):
    tests = rows(data / "contamination/gsm8k_rephrased.jsonl")
    train = [r["question"] for r in rows(data / "contamination/gsm8k_train_questions.jsonl.gz")]
    for size, steps in ((len(tests), (1, 10)), (100, (1, 10))):
        part = tests[:size]
        pairs = found([row["question"] for row in part], [row["rephrased"] for row in part] + train)
        for step in steps:
            planted = range(0, size, step)
            seen = [(i, j) for i, j in pairs if j >= size or j % step == 0]
            hits = sum(i == j for i, j in seen)
            print(
                f"gsm8k, {size} items, {len(planted)} planted: recall {hits / len(planted):.1%}, "
                f"precision {hits / len(seen):.1%}, {len(seen) - hits} false alarms, "
                f"{(len(seen) - hits) / size:.4f} an item"
            )


def humaneval(data):
    every = rows(data / "contamination/humaneval_rephrased.jsonl")
    for name, own in (("humaneval", every[:100]), ("humaneval 101-164", every[100:])):
        variants = {key: [row[key] for row in own] for key in ("rephrased_python", "translated_c")}
        pairwise(name, [row["original"] for row in own], variants)


def arabic(data):
    for code in ("ara", "arz"):
        every = rows(data / "arabic/tatoeba_egyptian_msa.csv")
        own = [row for row in every if row["code"] == code and len(row["english"]) >= 30][:100]
        english, texts = ([row[key] for row in own] for key in ("english", "text"))
        pairwise(f"tatoeba, English to {code}", english, {"translation": texts})
        pairwise(f"tatoeba, {code} to English", texts, {"translation": english})
    by_code = {}
    for row in rows(data / "arabic/sib200_arabic.csv.gz"):
        by_code.setdefault(row["code"][:3], {})[row["index_id"]] = row["text"]
    ids = sorted(by_code["arb"])[:100]
    dialects = {code: [by_code[code][i] for i in ids] for code in ("arz", "apc", "ary")}
    pairwise("sib200, standard Arabic", [by_code["arb"][i] for i in ids], dialects)


def traffic(data):
    """Short requests have natural paraphrases, which no reader could tell from a leak."""
    rng = random.Random(0)
    for name, tests, train in (
        ("banking77", "test.csv", "train.csv"),
        ("arbanking77", "test.csv.gz", "train_msa_palestinian.csv.gz"),
    ):
        items, corpus = (
            rng.sample([row["text"] for row in rows(data / "traffic" / name / file)], n)
            for file, n in ((tests, 200), (train, 2000))
        )
        flagged = {i for i, _ in found(items, corpus)}
        print(f"{name}: {len(flagged)} of 200 requests match one of 2,000 others")


def buried(data):
    """A rewrite in the middle of 20 other problems; and as a third of a long item."""
    tests = rows(data / "contamination/gsm8k_rephrased.jsonl")[:300]
    train = [r["question"] for r in rows(data / "contamination/gsm8k_train_questions.jsonl.gz")]
    originals = [row["question"] for row in tests]
    rewrites = [question_of(row["rephrased"]).removeprefix("Question: ") for row in tests]
    documents = [" ".join([*train[:10], text, *train[10:20]]) for text in rewrites[:100]]
    hits = sum(i == j for i, j in found(originals, documents))
    print(f"buried in a long paragraph: {hits}/100 found")
    wrapped = [textwrap.fill(text, 72) for text in documents]
    print(f"the same in wrapped lines: {sum(i == j for i, j in found(originals, wrapped))}/100")
    long = [" ".join(originals[start : start + 3]) for start in range(0, 300, 3)]
    pairs = found(long, rewrites[1::3] + train[:2000])
    hits = sum(i == j for i, j in pairs)
    print(f"the middle third of a long item: {hits}/100 found, {len(pairs) - hits} false alarms")


LAYOUTS = (
    "{passage} {question}",
    "{passage}\n\n{question}",
    "Read the text and answer.\n\nPassage: {passage}\nQuestion: {question}\nAnswer:",
    "{question}\n\n{passage}",
    "{wrapped}\n{question}\nA. The first of them\nB. The second of them\nC. Neither of them",
)


def laid_out(passages, questions):
    return [
        layout.format(passage=passage, wrapped=textwrap.fill(passage, 72), question=question)
        for layout, passage, question in zip(cycle(LAYOUTS), passages, questions, strict=False)
    ]


def questions_alone(name, items, rewrites, others, filler, unlike=()):
    """Print what is found of the rewrites and of `others`, with and without the rule for it."""
    rng = random.Random(0)
    amid = [" ".join([*rng.sample(filler, 3), text, *rng.sample(filler, 3)]) for text in rewrites]
    for rule, finder in (
        ("with", questions.questions),
        ("without", lambda _, own: [None] * len(own)),
    ):
        with patch.object(questions, "questions", finder):
            pairs, buried = found(items, rewrites + others), found(items, amid)
            near = found(items, unlike)
        hits = sum(i == j for i, j in pairs)
        print(
            f"{name}, {rule} the rule: {hits}/{len(items)} found, "
            f"{sum(i == j for i, j in buried)} amid other text; false alarms: "
            f"{sum(i != j < len(rewrites) for i, j in pairs)} on other items' rewrites, "
            f"{sum(j >= len(rewrites) for _, j in pairs)} on {len(others)} other texts, "
            f"{len(near)} on {len(unlike)} questions written to be near"
        )


@cache
def articles(data):
    with gzip.open(data / "rag/mtrag/reference_subset_with_human_evaluations.json.gz") as file:
        return [" ".join(each["text"].split()) for each in json.load(file)["documents"]]


def prose(data):
    """Whole sentences of real prose, on subjects that have nothing to do with the questions."""
    starts = (re.match(r"[A-Z].{450,650}[a-z]{4}\.(?= )", text) for text in articles(data))
    return [start[0] for start in starts if start]


def passages(data):
    """An item is a passage and a question, and the corpus has only the question, reworded."""
    tatoeba = rows(data / "arabic/tatoeba_egyptian_msa.csv")
    filler = sorted(
        {row["english"] for row in tatoeba if re.fullmatch(r".{40,}\.", row["english"])}
    )
    train = [r["question"] for r in rows(data / "contamination/gsm8k_train_questions.jsonl.gz")]
    mmlu = rows(data / "contamination/mmlu_rephrased.jsonl")
    sociology = [row for row in mmlu if row["subject"] == "sociology" and row["rephrased_english"]]
    others = train[:2000] + [row["question"] for row in mmlu]
    written = yaml.safe_load(PASSAGES.read_text("utf-8"))
    for part, languages in written.items():
        for language, own in languages.items():
            cases = [(each["passage"], *pair) for each in own for pair in each["questions"]]
            texts, asked, rewrites = map(list, zip(*cases, strict=True))
            items, unlike = laid_out(texts, asked), [t for each in own for t in each["unlike"]]
            questions_alone(f"{language}, {part}", items, rewrites, others, filler, unlike)
    first, second = sociology[: len(sociology) // 2], sociology[len(sociology) // 2 :]
    for part, own, rest in (("first half", first, second), ("second half", second, first)):
        texts = prose(data)[: len(own)]
        items = laid_out(texts, [row["question"] for row in own])
        rewrites = [question_of(row["rephrased_english"]) for row in own]
        others = train[:2000] + [row["question"] for row in rest]
        questions_alone(f"sociology, {part}", items, rewrites, others, filler)


def sisters(data):
    """Questions that follow passages, against other questions on the same subject."""
    for subject in ("anatomy", "astronomy", "international_law", "philosophy", "us_foreign_policy"):
        with (data / f"benchmarks/mmlu/test/{subject}_test.csv").open(encoding="utf-8") as file:
            asked = list(dict.fromkeys(row[0] for row in csv.reader(file)))[:100]
        pairs = found(laid_out(prose(data), asked[:50]), asked[50:])
        print(f"{subject}: {len(pairs)} matches of 50 items in {len(asked) - 50} other questions")


def speed(data):
    """Bytes for each second of CPU on one thread, with and without the screen, in three turns."""
    torch.set_num_threads(1)
    tests = rows(data / "contamination/gsm8k_rephrased.jsonl")[:200]
    train = rows(data / "contamination/gsm8k_train_questions.jsonl.gz")[:300]
    requests = rows(data / "traffic/banking77/train.csv")[:1000]
    corpora = {
        "requests to a bank": ["\n".join(row["text"] for row in requests)],
        "articles": articles(data)[:40],
        "other problems": [row["question"] for row in train],
        "rewrites of the items": [row["rephrased"] for row in tests[:100]],
    }
    items = [Item(str(i), (Message("user", row["question"]),)) for i, row in enumerate(tests)]
    index, usual = SemanticIndex(items).prepare(), embedding.load(EMBEDDER)
    afresh = {name: getattr(embedding, name).__wrapped__ for name in ("embed", "embed_quickly")}
    for name, texts in corpora.items():
        seconds, results = [], []
        for embedder in (usual, usual._replace(quick=None)) * 3:
            with patch.multiple(embedding, load=lambda _, own=embedder: own, **afresh):
                start = time.process_time()
                results.append(list(index.matches(Document("corpus", "", t) for t in texts)))
                seconds.append(time.process_time() - start)
        rates = len("".join(texts).encode()) / 1000 / np.median(np.reshape(seconds, (3, 2)), axis=0)
        print(
            f"{name}: {rates[0]:.1f} kB a second, {rates[1]:.1f} without the screen; "
            f"the same matches: {results[0] == results[1]}"
        )


def main():
    embedding.embed = remembered(embedding.embed)
    embedding.embed_quickly = remembered(embedding.embed_quickly)
    every = (speed, mmlu, gsm8k, humaneval, arabic, traffic, buried, passages, sisters)
    parts = {part.__name__: part for part in every}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))


if __name__ == "__main__":
    main()
