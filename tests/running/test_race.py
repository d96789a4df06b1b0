"""--until-decided, from the calls to the report."""

from random import Random

import pytest
from support.helpers import by_name, cli, cli_json, questions
from support.server import asked, failure

import ownbench
from ownbench import Candidate, InputError, Price, Reply


def model(name, skill, latency=0.1, **terms):
    def answer(text, repeat):
        right = Random(f"{name} {text} {repeat}").random() < skill
        return Reply("yes" if right else "no", latency=latency)

    return Candidate(name, answer, **terms)


def race(items, *models, **options):
    items = questions(items) if isinstance(items, int) else items
    return ownbench.run(items, models, until_decided=True, **options)


def test_the_beaten_are_not_paid_for_and_the_saving_is_reported(serve):
    skills = {"good": 0.9, "fair": 0.7, "poor": 0.2}
    server = serve(lambda b: "yes" if Random(str(b)).random() < skills[b["model"]] else "no")
    result = race(2000, *(f"{name}=openai:{name}@{server.url}" for name in skills))
    stopping = result.stopping
    assert (result.decision.status, result.decision.choice) == ("winner", "good")
    assert stopping.items["poor"] < stopping.items["fair"] == stopping.items["good"] < 500
    assert (stopping.calls, stopping.saved) == (server.calls, 6000 - server.calls)
    assert result.scores[0].rank == (1, 1)
    assert all("valid under stopping" in row.score.method for row in result.scores)
    assert f"saved {stopping.saved:,}" in cli("compare").stdout
    assert f"saved {stopping.saved:,}" in ownbench.report(result).read_text()


def test_compare_honours_the_rule_and_a_second_race_is_free():
    models = model("a", 0.9), model("b", 0.6)
    first = race(1000, *models)
    later = cli_json("compare")
    for key in ("scores", "pairs", "decision", "stopping"):
        assert later[key] == first.to_dict()[key]
    assert [usage.asked for usage in race(1000, *models, reuse=True).run.usage] == [0, 0]
    asked_ids = {first.outcomes.items[position].id for position in first.outcomes.item}
    plain = ownbench.run([row for row in questions(1000) if row["id"] in asked_ids], models)
    assert plain.pairs[0].p < first.pairs[0].p
    assert plain.scores[0].score.low > first.scores[0].score.low
    assert ownbench.run(questions(1000), models).run.protocol != first.run.protocol
    assert "stopping rule" in cli("compare", "--run", 1, "--outcomes", "o.csv").stderr


def test_the_order_of_the_file_does_not_matter():
    def early(text):
        return "yes" if int(text[1:]) < 300 else "no"

    def late(text):
        return "no" if int(text[1:]) < 300 else "yes"

    forward, backward = (race(rows, early, late) for rows in (questions(999), questions(999)[::-1]))
    assert (forward.decision.choice, forward.stopping) == ("late", backward.stopping)


def test_weights_decide_who_is_beaten():
    items = [row | {"weight": 20 if k % 10 == 0 else 1} for k, row in enumerate(questions(3000))]

    def light(text):
        return "yes" if int(text[1:]) % 10 else "no"

    def heavy(text):
        return "no" if int(text[1:]) % 10 else "yes"

    result = race(items, light, heavy)
    assert (result.decision.choice, result.stopping.saved > 0) == ("heavy", True)


def test_a_cluster_is_asked_whole_and_counts_once():
    items = [row | {"cluster": k // 50} for k, row in enumerate(questions(1000))]

    def lucky(text):
        return "yes" if int(text[1:]) < 200 else "no"

    assert race(questions(1000), lucky, model("b", 0)).decision.status == "winner"
    result = race(items, lucky, model("b", 0))
    assert (result.decision.status, result.stopping.saved) == ("provisional", 0)


def test_a_tie_ends_the_race_and_the_cheaper_is_chosen():
    def same(text):
        return Reply("yes" if int(text[1:]) % 5 else "no")

    cheap, dear = (Candidate(n, same, price=Price(request=p)) for n, p in (("c", 1), ("d", 2)))
    result = race(600, dear, cheap)
    assert (result.decision.status, result.decision.choice) == ("equivalent", "c")
    assert result.stopping.calls < 500
    assert 0 < result.decision.loss_bound <= 0.03
    assert "stopped once c was shown to be within the margin" in result.decision.reason
    assert cli_json("compare")["decision"] == result.to_dict()["decision"]
    stricter = ownbench.compare(decision={"margin": 0.01}).decision
    assert (stricter.status, "The race stopped before" in stricter.reason) == ("provisional", True)
    assert race(600, dear, cheap, decision={"margin": 0}).stopping.saved == 0


def worse_on(every):
    return lambda text: "yes" if int(text[1:]) % every else "no"


def test_a_cheaper_rival_that_is_beaten_by_less_than_the_margin_is_still_chosen():
    dear = Candidate("dear", lambda text: "yes", price=Price(request=2))
    cheap = Candidate("cheap", worse_on(25), price=Price(request=1))
    decision = race(2000, dear, cheap, decision={"margin": 0.08}).decision
    assert (decision.status, decision.choice, decision.beaten_by) == ("equivalent", "cheap", "dear")
    assert race(2000, dear, cheap, reuse=True, decision={"margin": 0.01}).decision.choice == "dear"


def test_a_winner_among_many_wins_its_pairs_in_the_table():
    result = race(600, model("best", 0.9), *(model(f"m{k}", 0.55) for k in range(11)))
    own = [pair for pair in result.pairs if pair.a == "best"]
    assert (result.decision.status, result.scores[0].rank) == ("winner", (1, 1))
    assert all(p.winner == "best" and p.p_adjusted <= 0.05 and p.difference.low > 0 for p in own)
    # Correcting for all 66 pairs would have taken more calls.
    assert max(pair.p for pair in own) * 55 > 0.05


def test_a_rival_that_the_race_put_out_is_not_called_tied():
    same = worse_on(10)
    rivals = (model(f"m{k}", 0.55) for k in range(10))
    result = race(600, Candidate("a", same), Candidate("b", same), *rivals)
    assert (result.decision.status, result.decision.tied_with) == ("equivalent", ["b"])
    assert len(result.stopping.beaten) == 10
    shown = cli("compare").stdout
    assert (shown.count("  tie"), "  out of the race" in shown) == (1, True)


def test_the_race_allows_for_the_luck_of_earlier_tries_as_its_verdict_does(serve):
    def shared(body):
        return "yes" if int(asked(body)[1:]) % 50 or "last" in str(body) else "no"

    server = serve(shared)
    ours = f"ours=openai:m@{server.url}"
    ownbench.run(questions(1000), [ours], system="first")
    rival = Candidate("rival", lambda text: "yes")
    result = race(1000, ours, rival, system="last", decision={"prefer": "quality"})
    assert result.outcomes.luck["ours"].elsewhere
    assert (result.decision.status, result.decision.choice) == ("equivalent", "ours")


def test_a_second_race_between_variants_of_one_model_is_free(serve):
    server = serve(lambda b: "yes" if int(asked(b)[1:]) % 50 or "last" in str(b) else "no")
    models = [Candidate(n, "openai:m", base_url=server.url, system=n) for n in ("first", "last")]
    calls = race(1000, *models).stopping.calls
    assert race(1000, *models).stopping.calls == calls == server.calls < 1000


@pytest.mark.parametrize(
    ("terms", "require"),
    [
        ({"region": "us"}, {"region": ["in"]}),
        ({"latency": 9.0}, {"p95_latency": 5}),
        ({"price": Price(request=1)}, {"cost": 10}),
    ],
)
def test_one_that_fails_the_requirements_eliminates_nobody(terms, require):
    fine = {"region": "in", "price": Price(request=0.001)}
    models = model("star", 1, **fine | terms), model("b", 0.55, **fine), model("c", 0.4, **fine)
    result = race(3000, *models, decision={"require": require})
    items = result.stopping.items
    assert (result.decision.status, result.decision.choice) == ("winner", "b")
    assert (items["star"] <= 32, items["b"] == items["c"] > 100) == (True, True)


def test_one_that_may_yet_fail_a_requirement_eliminates_nobody():
    def borderline(text):
        return Reply("yes", latency=9.0 if int(text[1:]) % 14 == 0 else 0.1)

    result = race(2000, borderline, model("b", 0.5), decision={"require": {"p95_latency": 5}})
    assert (result.decision.choice, list(result.decision.ineligible)) == ("b", ["borderline"])


def test_rare_dear_calls_are_seen_before_a_limit_on_cost_counts_as_met():
    def tail(text):
        return Reply("yes", cost=0.1 if int(text[1:]) % 100 == 7 else 0.0005)

    cheap = model("cheap", 0.4, price=Price(request=0.0001))
    assert race(1000, tail, cheap, decision={"require": {"cost": 1}}).decision.choice == "cheap"


def test_a_leader_whose_cost_stays_unknown_leaves_the_others_to_settle_it():
    def gappy(text):
        return Reply("yes", cost=None if int(text[1:]) % 3 else 0.0002)

    rivals = (model(n, s, price=Price(request=0.0001)) for n, s in (("b", 0.5), ("c", 0.3)))
    decision = race(1000, gappy, *rivals, decision={"require": {"cost": 1}}).decision
    assert (decision.status, decision.choice) == ("winner", "b")


def test_a_few_early_answers_with_no_cost_do_not_rule_a_candidate_out():
    calls = []

    def gappy(text):
        calls.append(text)
        return Reply("yes", cost=None if len(calls) < 4 else 0.0002)

    cheap = model("cheap", 0.4, price=Price(request=0.0001))
    assert race(1000, gappy, cheap, decision={"require": {"cost": 1}}).decision.choice == "gappy"


def test_new_requirements_later_do_not_crown_one_that_left_early():
    models = [
        model(n, s, region=r) for n, s, r in (("a", 1, "us"), ("b", 0.3, "in"), ("c", 0.2, "in"))
    ]
    race(2000, *models)
    decision = ownbench.compare(decision={"require": {"region": ["in"]}}).decision
    assert (decision.status, decision.more_items) == ("provisional", None)
    assert "The race stopped before" in decision.reason


def test_failed_calls_eliminate_nobody(serve):
    flaky = serve(lambda body: failure(400, "too long") if int(asked(body)[1:]) % 2 else "yes")
    result = race(300, model("a", 0.8), f"flaky={flaky.spec}")
    assert (result.decision.status, result.complete, result.stopping.saved) == ("none", False, 0)


def test_a_broken_candidate_leaves_the_race_undecided(serve):
    result = race(2000, model("a", 0.9), model("b", 0.3), f"broken={serve(failure(401)).spec}")
    assert (result.decision.status, result.complete, result.stopping.saved) == ("none", False, 0)
    assert (by_name(result)["broken"].statuses, result.stopping.calls < 300) == (
        {"error": 16},
        True,
    )


def test_a_budget_ends_a_race_as_incomplete():
    models = [model(name, 0.5, price=Price(request=0.01)) for name in "ab"]
    result = race(2000, *models, budget=1)
    assert (result.complete, sum(usage.spent for usage in result.run.usage) <= 1 + 1e-9) == (
        False,
        True,
    )
    assert result.decision.status in ("none", "provisional")


def test_repeats_and_slices_are_reported_for_a_race():
    items = [row | {"kind": "rare" if k == 7 else "usual"} for k, row in enumerate(questions(900))]
    result = race(items, model("a", 0.9), model("b", 0.5), model("c", 0), repeats=3, by=["kind"])
    assert (result.stopping.full, result.scores[0].reliability.repeats) == (8100, 3)
    assert sum(part.n for part in result.slices) == result.stopping.items["a"]
    assert "not asked" in ownbench.report(result).read_text()


def test_a_race_needs_two():
    with pytest.raises(InputError, match="two candidates"):
        race(10, model("a", 1))
