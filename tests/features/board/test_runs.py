"""A board of the project's own results."""

import pytest
from support.foreign import SAMPLES
from support.helpers import by_name, cli, jsonl, questions, values
from support.hub_rows import write_hub_copy
from support.judges import saying, strict
from support.takers import guesses, knows

import ownbench
from ownbench import Candidate, InputError, Price, Reply


def right_on(name, items, **terms):
    def answer(prompt):
        return "yes" if int(prompt.removeprefix("q")) in items else "no"

    return Candidate(name, answer, version=f"{name}{items}", **terms)


def run(name, *candidates, **options):
    return ownbench.run(jsonl(f"{name}.jsonl", questions(60)), candidates, **options)


def test_with_nothing_run_it_says_what_to_do():
    with pytest.raises(InputError, match="ownbench run"):
        ownbench.board()


def test_paired_tests_separate_what_scores_alone_cannot():
    for name, price in (("law", 0.001), ("math", 0.003)):
        run(name, right_on("a", range(36), price=Price(request=price)), right_on("b", range(31)))
    result = ownbench.board()
    assert [row.rank for row in result.scores] == [(1, 1), (2, 2)]
    assert result.scores[0].cost.value == pytest.approx(2)
    assert result.scores[0].latency.n == 120
    # The team's own 'math' is not the catalog's, and on one benchmark alone the two are tied.
    assert [(own.chance, own.items, own.tied) for own in result.benchmarks] == [(None, 60, 2)] * 2
    rows = [{"model": m, "law": k / 60, "sums": k / 60, "n": 60} for m, k in (("a", 36), ("b", 31))]
    plain = ownbench.board(rows)
    assert [row.rank for row in plain.scores] == [(1, 2), (1, 2)]
    assert plain.scores[0].score.low == pytest.approx(result.scores[0].score.low)


def test_only_the_latest_run_counts_and_the_own_set_is_not_its_own_predictor():
    run("law", right_on("a", range(6)), right_on("b", range(60)))
    run("law", right_on("a", range(30)))
    run("code", right_on("a", range(60)), right_on("b", range(30)))
    assert values(ownbench.board()) == {"a": 0.75, "b": None}
    result = ownbench.board(against="law")
    assert [own.name for own in result.benchmarks] == ["code"]
    assert [own.candidate for own in result.against.shared] == ["a"]


def test_a_suite_counts_through_its_members_with_their_chance():
    (card,) = ownbench.available("open-llm-v1").catalog
    for member in card["members"]:
        write_hub_copy(member)
    ownbench.run("open-llm-v1", {"knows": knows, "guesses": guesses}, data="hub", limit=6)
    result = ownbench.board()
    chance = {own.name: own.chance for own in result.benchmarks}
    assert chance.keys() == set(card["members"])
    assert (chance["winogrande"], chance["gsm8k"]) == (0.5, 0)
    assert result.scores[0].candidate == "knows"


def test_judged_scores_are_marked_and_imports_count():
    run("essay", right_on("a", range(30)), right_on("b", range(20)), judges=[saying(strict)])
    result = ownbench.board()
    assert result.benchmarks[0].judge == "uncalibrated"
    assert "uncalibrated" in result.scores[0].score.method
    ownbench.import_results([SAMPLES / "promptfoo/first.json.gz"], into="foreign")
    assert [own.name for own in ownbench.board().benchmarks] == ["essay", "foreign"]


def test_what_was_not_measured_is_no_score():
    def failing(prompt):
        if int(prompt.removeprefix("q")) % 3 == 2:
            raise RuntimeError("too hard")
        return "yes"

    run(
        "law",
        right_on("a", range(40)),
        right_on("b", range(20)),
        Candidate("c", failing, retries=0),
    )
    assert by_name(ownbench.board())["c"].missing == ["law"]
    assert "could not be measured" in cli("board", status=3).stderr


@pytest.mark.parametrize(
    ("seconds", "said"),
    [
        ({"a": (1.1, 1), "b": (1, 1)}, []),
        ({"a": (0.002, 0), "b": (0.001, 0)}, []),
        ({"a": (3, 1), "b": (1, 1)}, ["the fastest of 2 at or near the top"]),
        ({"a": (3, 1), "b": (1, 1), "c": (1.1, 1)}, ["faster than a, and near the top"]),
    ],
)
def test_a_candidate_is_the_fastest_only_beyond_noise(seconds, said):
    def timed(name, least, spread):
        def answer(prompt):
            k = int(prompt.removeprefix("q"))
            right = k < 40 + (name == "a")
            return Reply("yes" if right else "no", latency=least + spread * k / 30)

        return Candidate(name, answer)

    run("law", *(timed(name, *own) for name, own in seconds.items()))
    reasons = "; ".join(pick.reason for pick in ownbench.board().shortlist).split("; ")
    assert [reason for reason in reasons if "fast" in reason] == said
