"""What a system retrieved: its scores, the judge of groundedness, and the two kinds of failure."""

import random
from types import SimpleNamespace

import pandas as pd
import pytest
import pytrec_eval
from support.helpers import by_name, cli_json, jsonl, values, write
from support.judges import saying
from support.pages import Page
from support.server import Raw

import ownbench
from ownbench import InputError


def measures(result, candidate):
    return {each.name: each.scores[candidate].value for each in result.measures}


def test_every_items_score_is_trec_evals():
    rng, documents = random.Random(0), [f"d{k}" for k in range(30)]
    grades = {
        f"q{k}": {d: rng.randint(not n, 3) for n, d in enumerate(rng.sample(documents, 1 + k % 9))}
        for k in range(200)
    }
    ranked = {query: rng.sample(documents, rng.randint(1, 20)) for query in grades}
    theirs = {"recall@5": "recall_5", "mrr": "recip_rank", "ndcg@10": "ndcg_cut_10", "ndcg": "ndcg"}
    items = [{"id": query, "input": query, "relevant": own} for query, own in grades.items()]
    result = ownbench.run(items, {"bm25": lambda query: ranked[query]}, scorers=list(theirs))
    evaluator = pytrec_eval.RelevanceEvaluator(grades, {"recall", "recip_rank", "ndcg_cut", "ndcg"})
    expected = evaluator.evaluate({q: {d: -n for n, d in enumerate(r)} for q, r in ranked.items()})
    frame = result.to_frame("outcomes")
    for ours, name in theirs.items():
        assert list(frame[ours]) == pytest.approx([expected[q][name] for q in frame["item"]])


def passage(k):
    return f"The depot of town number {k} is called Station{k} by everyone."


def questions(n=40):
    return [
        {"id": k, "input": f"town {k}", "reference": f"Station{k}", "relevant": [f"p{k}"]}
        for k in range(n)
    ]


def bot(question):
    """It misses every fourth passage, and invents the answer for every fifth that it has."""
    k = int(question.split()[1])
    found = k if k % 4 else k + 100
    answer = f"Station{found}" if k % 4 == 0 or k % 5 else "Atlantis"
    return {"answer": answer, "retrieved": [{"id": f"p{found}", "text": passage(found)}], "ms": 3}


def test_failures_to_find_are_told_from_failures_to_answer():
    judge = saying(lambda shown: "pass" if shown["answer"] in shown["passages"] else "fail")
    scorers = {
        "correct": "fact",
        "found": "recall@5",
        "grounded": "grounded",
        "quick": lambda output, retrieved, extra: extra["ms"] < 5 and len(retrieved) == 1,
    }
    result = ownbench.run(questions(), [bot], scorers=scorers, judges=[judge])
    found = measures(result, "bot")
    assert found == pytest.approx(
        {"correct": 0.6, "found": 0.75, "grounded": 0.85, "quick": 1}
        | {"lost_finding": 0.25, "lost_answering": 0.15}
    )
    text = Page(ownbench.report(result, "r.html").read_text()).text["metrics"]
    assert "lost 25 points where it had missed a relevant passage" in text.replace("25.0", "25")


def test_passages_come_from_a_service_from_objects_and_from_a_sheet(serve):
    def reply(body):
        own = bot(body["input"])
        return Raw(body={"answer": own["answer"], "data": {"sources": own["retrieved"]}})

    def objects(question):
        own = bot(question)
        (found,) = own["retrieved"]
        document = SimpleNamespace(page_content=found["text"], metadata={"id": found["id"]})
        return {"answer": own["answer"], "retrieved": [(document, 0.7)]}

    rows = ((k, bot(f"town {k}")) for k in range(40))
    lines = "".join(f'{k},{r["answer"]},"x1; {r["retrieved"][0]["id"]}"\n' for k, r in rows)
    write("o.csv", f"id,output,retrieved_ids\n{lines}")
    http = {"body": {"input": "{{ input }}"}, "retrieved": "data.sources"}
    service = ownbench.Candidate("service", serve(reply).root + "/ask", http=http)
    result = ownbench.run(
        questions(), [service, objects, "sheet=file:o.csv"], scorers=["fact", "recall"]
    )
    for name in ("service", "objects", "sheet"):
        assert (values(result)[name], measures(result, name)["recall"]) == (0.6, 0.75)


def test_a_file_in_ragass_columns_runs_as_it_is():
    rows = [
        {
            "user_input": f"town {k}",
            "retrieved_contexts": ["Nothing of use stands in this text.", f"Intro. {found}"],
            "reference_contexts": [passage(k)],
            "response": own["answer"],
            "reference": f"Station{k}",
        }
        for k in range(40)
        for own in [bot(f"town {k}")]
        for found in [own["retrieved"][0]["text"]]
    ]
    jsonl("ragas.jsonl", rows)

    pd.DataFrame(rows).to_csv("ragas.csv", index=False)
    for name in ("ragas.jsonl", "ragas.csv"):
        flags = "--scorer fact --scorer recall --scorer mrr".split()
        found = cli_json("run", name, "-m", f"bot=file:{name}", *flags)
        own = {each["name"]: each["scores"]["bot"]["value"] for each in found["measures"]}
        assert (own["fact"], own["recall"], own["mrr"]) == (0.6, 0.75, 0.375)


def test_what_cannot_be_matched_is_unmeasured_and_not_missed():
    models = {
        "silent": lambda question: "Station1",
        "texts": lambda question: {"answer": "x", "retrieved": [passage(question.split()[1])]},
        "empty": lambda question: {"answer": "x", "retrieved": []},
    }
    rows = by_name(ownbench.run(questions(), models, scorer="recall"))
    assert [rows[name].score.value for name in models] == [None, None, 0]


def test_an_item_with_nothing_to_find_is_left_out():
    items = [item | {"relevant": []} if item["id"] % 4 == 0 else item for item in questions()]
    result = ownbench.run(items, [bot], scorer="recall")
    assert (result.scores[0].score.value, result.scores[0].score.n, result.complete) == (
        1,
        30,
        True,
    )
    with pytest.raises(InputError, match="needs the ids or the texts"):
        ownbench.run([{"input": "town 1", "reference": "a"}], [bot], scorer="recall")


def test_a_chunk_that_is_shifted_still_finds_its_passage():
    words = [f"word{k}" for k in range(18)]
    item = {"input": "q", "reference_context_ids": ["p"], "reference_contexts": [" ".join(words)]}
    chunks = {
        "early": ["Some earlier text.", *words[:10]],
        "late": [*words[8:], "and what follows"],
        "little": ["Some earlier text.", *words[:6]],
    }
    models = {n: lambda _, *, c=c: {"retrieved": [" ".join(c)]} for n, c in chunks.items()}
    assert values(ownbench.run([item], models, scorer="recall")) == {
        "early": 1,
        "late": 1,
        "little": 0,
    }


@pytest.mark.parametrize(
    ("relevant", "retrieved", "score"),
    [
        (passage(1), "We ship worldwide.", 0),
        (passage(1), {"id": "p9", "text": "Opening hours"}, 0),
        ("Refunds take 5 days.", "Write to us first. Refunds take 5 days, or less by card.", 1),
        ("Refunds take 5 days.", passage(1), 0),
        ("Free shipping", "We ship worldwide.", 0),
        # These may be ids or titles, which no text would ever match.
        (passage(1), "faq-12.md", None),
        (passage(1), "Refund policy", None),
        ("faq-12", "We ship worldwide.", None),
    ],
)
def test_a_short_text_is_not_taken_for_an_id(relevant, retrieved, score):
    models = {"bot": lambda _: {"answer": "x", "retrieved": [retrieved]}}
    result = ownbench.run([{"input": "q", "relevant": [relevant]}], models, scorer="recall")
    assert values(result) == {"bot": score}
