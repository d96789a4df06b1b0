"""Races under a judge, and with several metrics."""

from random import Random

import pytest
from support.helpers import cli_json, questions
from support.judges import saying, strict
from support.server import asked, failure

import ownbench
from ownbench import Candidate, InputError
from ownbench.core.types import Item
from ownbench.running.plan import rounds


def model(name, skill, leaks=lambda number: False):
    def answer(text):
        said = "yes" if Random(f"{name} {text}").random() < skill else "not"
        return f"{said} {name[0]} {'555' if leaks(int(text[1:])) else '---'}"

    return Candidate(name, answer)


def right(output):
    return output.startswith("yes")


def no_pii(output):
    return "555" not in output


def race(items, *models, **options):
    items = questions(items) if isinstance(items, int) else items
    return ownbench.run(items, models, until_decided=True, **options)


GUARDED = {
    "scorers": {"right": right, "no_pii": no_pii},
    "decision": {"require": {"no_pii": ">=0.95"}},
}
THREE = model("good", 0.9), model("fair", 0.6), model("poor", 0.1)


def test_a_judge_grades_only_what_the_race_asked_and_the_choice_stays_provisional(serve):
    judge = saying(strict)
    server = serve(lambda body: judge(asked(body)))
    result = race(1000, *THREE, scorer="judge", judges=server.spec)
    decision = result.decision
    assert (decision.status, decision.by_grades, decision.choice) == (
        "provisional",
        "winner",
        "good",
    )
    assert decision.reason.startswith("This choice is provisional because a model graded")
    assert server.calls == result.stopping.calls == result.judge.usage[0]["asked"] < 400
    assert "valid under stopping; judge: uncalibrated" in result.scores[0].score.method
    assert cli_json("compare")["decision"] == result.to_dict()["decision"]
    assert "Only those answers were judged" in ownbench.report(result).read_text()
    race(1000, *THREE, scorer="judge", judges=server.spec, reuse=True)
    assert server.calls == result.stopping.calls


def test_a_judge_that_cannot_be_used_ends_the_race_at_once(serve):
    result = race(1000, *THREE, scorer="judge", judges=serve(failure(401)).spec)
    assert (result.decision.status, result.complete) == ("none", False)
    assert (result.stopping.calls, result.stopping.saved) == (48, 0)


def test_the_baseline_of_a_pairwise_judge_answers_for_as_long_as_anybody_does():
    def better(shown):
        first, second = (right(text) for title, text in shown.items() if title.startswith("answer"))
        return "tie" if first == second else "A" if first else "B"

    options = {"scorer": "pairwise", "scorer_options": {"baseline": "poor"}}
    result = race(1000, *THREE, judges=saying(better), **options)
    items = result.stopping.items
    assert (result.decision.by_grades, result.decision.choice) == ("winner", "good")
    assert (result.complete, items["poor"] == items["fair"] < 400) == (True, True)


def test_the_named_metric_decides_the_race_and_the_others_are_shown():
    models = model("good", 0.9, lambda k: k % 2), model("poor", 0.1)
    result = race(1000, *models, scorers=GUARDED["scorers"], metric="no_pii")
    assert (result.decision.status, result.decision.choice) == ("winner", "poor")
    assert result.stopping.calls < 200
    figure = next(each for each in result.measures if each.name == "right")
    assert "valid under stopping" in figure.scores["good"].method
    assert ownbench.compare(metric="right").decision.choice == "good"


def test_the_pick_goes_on_alone_until_it_is_shown_to_meet_a_limit():
    result = race(1000, model("good", 0.9), model("poor", 0.1), **GUARDED)
    items = result.stopping.items
    assert (result.decision.status, result.decision.unproven) == ("winner", [])
    assert items["poor"] <= 32 < 100 < items["good"] < 200


def test_those_whom_a_leader_beat_are_back_once_it_proves_ineligible():
    # It leaks on none of the first 80 items, by which time it has beaten both.
    clean = {k for part in rounds([Item(f"i{k}") for k in range(1000)])[:5] for k in part}
    star = model("star", 1, lambda k: k not in clean and k % 3 == 0)
    result = race(1000, star, model("fair", 0.45), model("poor", 0.3), **GUARDED)
    decision, items = result.decision, result.stopping.items
    assert (decision.status, decision.choice) == ("winner", "fair")
    assert (list(decision.ineligible), decision.unproven) == (["star"], [])
    assert 80 < items["star"] < 1000 > items["poor"] > 80


def test_a_better_rival_near_a_limit_is_asked_until_that_is_settled():
    result = race(1000, model("star", 1, lambda k: k % 18 == 0), model("fair", 0.5), **GUARDED)
    assert (result.decision.status, result.decision.unproven) == ("provisional", ["no_pii"])
    assert result.stopping.items["star"] == 1000 > result.stopping.items["fair"]


def test_an_unchecked_judge_of_a_limit_does_not_keep_the_race_going():
    options = {"scorers": {"right": right, "safe": "judge"}, "judges": saying(lambda _: "pass")}
    result = race(1000, *THREE, decision={"require": {"safe": ">=0.9"}}, **options)
    assert (result.decision.status, result.decision.unproven) == ("provisional", ["safe"])
    assert result.stopping.calls < 400


def test_a_metric_that_applies_to_some_items_can_decide():
    def when_even(input, output):
        return {"score": 1, "even": right(output) if int(input[1:]) % 2 == 0 else None}

    result = race(1000, *THREE, scorer=when_even, metric="even")
    assert (result.decision.status, result.decision.choice) == ("winner", "good")
    assert (result.complete, result.stopping.saved > 2000) == (True, True)


def test_a_metric_with_no_bounded_score_for_each_item_is_refused():
    calls = []
    rows = [row | {"reference": "yes" if k % 2 else "no"} for k, row in enumerate(questions(99))]
    models = [Candidate(name, lambda text: calls.append(text) or "yes") for name in "ab"]
    for options in (
        {"metric": "macro_f1"},
        {"decision": {"require": {"macro_f1": ">=0.5"}}},
        {"scorers": {"label": "label", "bleu": "bleu"}},
    ):
        with pytest.raises(InputError, match="bounded score for each item"):
            race(rows, *models, **options)
    assert not calls
    with pytest.raises(InputError, match="and length has none"):
        race(
            rows,
            *models,
            scorer=lambda output: {"score": 1, "length": len(output)},
            decision={"require": {"length": "<=5"}},
        )
