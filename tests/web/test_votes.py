"""Dealing pairs, and what the votes on them come to."""

from collections import Counter
from contextlib import contextmanager

import pytest
from support.helpers import cli, jsonl, write
from support.judges import saying

import ownbench
from ownbench import Candidate, InputError
from ownbench.features.rank.project_votes import project_votes
from ownbench.web.annotation.voting import voting_page


def prompts(n):
    return [{"id": f"i{k}", "input": f"q{k}", "topic": "ab"[k % 2]} for k in range(n)]


def recorded(n, **answers):
    """Candidates from functions of an item's number."""
    for name, say in answers.items():
        jsonl(f"{name}.jsonl", [{"id": f"i{k}", "output": say(k)} for k in range(n)])
    return {name: f"file:{name}.jsonl" for name in answers}


def run(n, **answers):
    return ownbench.run(prompts(n), recorded(n, **answers), scorer="votes", by=["topic"])


def says(word):
    return lambda k: f"{word} {k}"


def later_in_the_alphabet(a, b):
    return "a" if a > b else "b"


class Voter:
    def __init__(self, desk, person):
        self.desk, self.person, self.seen = desk, person, []

    @property
    def state(self):
        return self.desk.state(self.person)

    def vote(self, most=10_000, pick=later_in_the_alphabet):
        state = self.state
        while (item := state["item"]) and (most := most - 1) >= 0:
            last = (turns[-1] for turns in item["sides"])
            self.seen.append(tuple(own["text"] if isinstance(own, dict) else own for own in last))
            choice = pick(*self.seen[-1])
            state = self.desk.click(
                self.person, 0, item["id"], "label" if choice else "skip", choice, ""
            )
        return self


@contextmanager
def voters(*names, target=None):
    with voting_page(target, None, names or ["one"], new_links=False) as desk:
        people = [Voter(desk, person) for person in desk.people.values()]
        yield people if names else people[0]


def tally(rows=None):
    rows = project_votes(None, None) if rows is None else rows
    return Counter(row.get(row["winner"], row["winner"]) for row in rows)


def test_each_pair_comes_once_on_either_side_and_the_winner_is_the_one_picked():
    run(30, low=says("ant"), mid=says("bee"), top=says("cat"))
    with voters() as voter:
        assert (voter.state["done"], voter.state["left"]) == (0, 90)
        seen = voter.vote().seen
        assert (voter.state["done"], voter.state["left"]) == (90, 0)
    assert len(set(map(frozenset, seen))) == len(seen) == 90
    assert 30 <= sum(a > b for a, b in seen) <= 60
    rows = project_votes("data", None)
    assert tally(rows) == {"top": 60, "mid": 30}
    words = {"low": "ant", "mid": "bee", "top": "cat"}
    for row in rows:
        k = int(row["prompt"][1:])
        assert row["response_a"] == f"{words[row['model_a']]} {k}"
        assert (row["topic"], row["voter"]) == ("ab"[k % 2], "one")


def test_two_voters_spread_evenly_over_pairs_and_items():
    run(30, low=says("ant"), mid=says("bee"), top=says("cat"))
    with voters("one", "two") as people:
        for person in people * 7:
            person.vote(2)
    rows = project_votes(None, None)
    pairs = Counter(frozenset([row["model_a"], row["model_b"]]) for row in rows)
    assert min(pairs.values()) >= 8
    assert len({row["prompt"] for row in rows}) == len(rows) == 28


def test_later_votes_go_where_the_order_is_in_doubt():
    run(150, bad=says("ant"), one=says("cat"), two=says("dog"))

    def pick(a, b):
        if "ant" in a + b:
            return later_in_the_alphabet(a, b)
        return "ab"[(int(a.split()[1]) + (a > b)) % 2]

    with voters() as voter:
        later = voter.vote(180, pick).seen[90:]
    assert 45 < sum("ant" not in a + b for a, b in later) < 90


def test_equal_answers_and_failures_count_as_often_as_they_occur_and_are_never_shown():
    def flaky(k):
        return ["", f"cat {k}", f"cat {k}", f"dog {k}"][k % 4]

    run(400, steady=says("cat"), flaky=flaky)
    with voters() as voter:
        assert {a[:3] + b[:3] for a, b in voter.vote(30).seen} == {"catdog", "dogcat"}
        early = tally()
        assert early["flaky"] == 30
        assert 15 <= early["steady"] <= 50
        assert 35 <= early["tie"] <= 90
        voter.vote()
    rows = project_votes(None, None)
    assert tally(rows) == {"flaky": 100, "steady": 100, "tie": 200}
    assert sum(row["response_a"] == row["response_b"] == "" for row in rows) == 100
    assert "flaky: 100 of 400 answers were empty, cut off or refused." in rows.warnings


def test_a_failed_call_neither_loses_nor_is_shown_and_thinking_stays_hidden():
    def broken(text):
        if text == "q0":
            raise RuntimeError("down")
        return "<think>never ends" if text == "q1" else "<think>secret</think>zebra"

    models = {"broken": broken, "fine": lambda text: "ant"}
    assert not ownbench.run(prompts(4), models, scorer="votes").complete
    with voters() as voter:
        assert [sorted(pair) for pair in voter.vote().seen] == [["ant", "zebra"]] * 2
    assert tally() == {"broken": 2, "fine": 1}


def test_the_same_two_texts_are_read_once_and_count_for_each_candidate_that_gave_them():
    run(6, twin=says("cat"), other_twin=says("cat"), low=says("ant"))
    with voters() as voter:
        assert len(voter.vote().seen) == 6
    assert tally() == {"twin": 6, "other_twin": 6, "tie": 6}


def test_votes_follow_the_answers_through_reruns_renames_and_changes():
    run(6, low=says("ant"), top=says("cat"))
    with voters() as voter:
        voter.vote()
    models = {"best": "file:top.jsonl", "low": "file:low.jsonl"}
    ownbench.run(prompts(6)[::-1], models, scorer="votes")
    assert tally() == {"best": 6}
    run(6, low=lambda k: f"{'ant' if k < 2 else 'zebra'} {k}", top=says("cat"))
    rows = project_votes(None, None)
    assert tally(rows) == {"top": 2}
    assert any("4 votes by people on answers that are not" in text for text in rows.warnings)
    with voters() as voter:
        assert len(voter.vote().seen) == 4
    assert tally() == {"top": 2, "low": 4}


def test_undo_skip_a_repeated_click_and_a_restart():
    run(3, low=says("ant"), top=says("cat"))
    with voters() as voter:
        first = voter.state["item"]
        voter.vote(2, lambda a, b: "bothbad")
        for _ in range(2):
            last = voter.state["last"]
            undone = voter.desk.undo(voter.person, last["item"], last["id"])
        first |= {"revision": 2}
        assert (undone["item"], undone["last"]) == (first, None)
    with voters("one", "two") as (voter, other):
        assert voter.state["item"] == first
        for who, value in ((other, "a"), (voter, "best")):
            with pytest.raises(InputError, match="cannot do that"):
                voter.desk.click(who.person, 0, first["id"], "label", value, "")
        for _ in range(2):
            voter.desk.click(voter.person, 0, first["id"], "label", "tie", "")
        assert len(voter.vote(pick=lambda a, b: "").seen) == 2
        assert (voter.state["done"], voter.state["left"]) == (1, 0)
    assert tally() == {"tie": 1}


def longer(shown):
    return "A" if len(shown["answer-a"]) > len(shown["answer-b"]) else "B"


def test_a_judge_votes_once_for_both_orders_and_is_never_mixed_with_people():
    models = recorded(
        4, base=says("ant"), wordy=says("aardvark"), even=says("bee"), mute=lambda k: ""
    )
    ownbench.run(prompts(4), models, scorer="pairwise", judges={"j": saying(longer)})
    rows = project_votes(None, None)
    assert tally(rows) == {"wordy": 4, "tie": 4, "base": 4}
    assert "a judge, j (uncalibrated)" in rows.warnings[0]
    with pytest.raises(InputError, match="serve data --vote"):
        project_votes(None, None, "people")
    with voters() as voter:
        voter.vote(1)
    assert {row["voter"] for row in project_votes(None, None)} == {"one"}
    assert project_votes(None, None, "judge") == rows


def test_what_cannot_be_voted_on_says_why():
    assert project_votes(None, None) is None
    assert "--scorer votes" in cli("serve", "--vote", status=2).stderr
    run(2, alone=says("ant"))
    assert "one candidate" in cli("serve", "--vote", status=2).stderr
    run(2, one=says("ant"), two=says("ant"))
    assert "answers that differ" in cli("serve", "--vote", status=2).stderr
    assert "does not go with" in cli("serve", "--vote", "--grade", status=2).stderr
    assert project_votes(write("votes.csv", "model_a,model_b,winner\n"), None) is None
    for who in (None, "judge"):
        with pytest.raises(InputError, match="ownbench serve data --vote"):
            project_votes(None, None, who)


def test_a_file_of_prompts_alone_leads_to_a_review_or_to_voting():
    jsonl("prompts.jsonl", prompts(2))
    models = [f"-m{spec}" for spec in recorded(2, one=says("a"), two=lambda k: "").values()]
    assert "ownbench review prompts" in cli("run", "prompts.jsonl", *models).stderr
    done = cli("run", "prompts.jsonl", *models, "--scorer", "votes")
    assert "ownbench serve prompts --vote" in done.stderr
    assert "Warning" not in done.stderr
    assert [row.score.value for row in ownbench.compare().scores] == [None, None]


def test_sealed_items_are_in_the_ledger_and_votes_in_backups():
    log = [{"input": f"please tell me about subject number {k} in detail"} for k in range(20)]
    ownbench.sample(log, into="own", n=20)
    ownbench.define_labels("own", {"rubric": "Be kind."})
    ownbench.seal("own")
    models = [
        Candidate("low", lambda text: f"ant {text}", controlled=True),
        Candidate("top", lambda text: f"cat {text}", controlled=True),
    ]
    ownbench.run("own", models, scorer="votes", half="sealed")
    with voters() as voter:
        assert voter.vote(3).state["rubric"] == "Be kind."
    (viewer,) = ownbench.ledger("own").people
    assert (viewer.who, len(viewer.sealed)) == ("one", 4)
    ownbench.backup("copy.age", passphrase="long enough")
    ownbench.restore("copy.age", passphrase="long enough", project="elsewhere")
    rows = project_votes("own", "elsewhere")
    assert tally(rows) == {"top": 3}
    assert "subject" not in str(rows)
    assert all(row["length_a"] > 40 for row in rows)


@pytest.mark.parametrize("file", ["votes.csv", "votes.xlsx"])
def test_an_export_ranks_as_the_project_does_and_forfeits_stay_in_style_control(file):
    items = [{**item, "votes": "7", "tone": "xy"[k % 2]} for k, item in enumerate(prompts(40))]
    models = recorded(
        40,
        one=lambda k: "" if k % 5 == 0 else f"- {'ad'[k % 2]}{'h' * (k % 7)}",
        two=lambda k: f"- c {'**bold** ' * (k % 3)}",
    )
    ownbench.run(items, models, scorer="votes", by=["votes"])
    with voters() as voter:
        voter.vote()
    assert "Wrote 40 votes" in cli("labels", "export", "--votes", "-o", file).stdout
    own, exported = ownbench.rank(by="tone"), ownbench.rank(file)
    assert (own.ratings, own.style) == (exported.ratings, exported.style)
    assert own.style.ratings[0].rating.n == 40
    assert len(own.categories) == 2
    assert "Name a new file" in cli("labels", "export", "--votes", "-o", file, status=2).stderr
