"""A hasty rater on a bad network: what is stored is exactly what they saw and meant."""

import random
from collections import Counter

import pytest
from playwright.sync_api import expect
from support.helpers import questions
from support.judges import saying
from support.rater import Network

import ownbench
from ownbench.features.judge.api import calibrating
from ownbench.features.rank.project_votes import project_votes
from ownbench.project.own.workbench import workbench

ACTIONS = 60
FATES = ("fine", "doubled", "delayed", "dropped", "reply lost", "overtaken")


class Labels:
    words = ()
    takes_notes = True

    def __init__(self):
        rows = [{"text": f"q{k}"} for k in range(ACTIONS + 1)]
        ownbench.sample(rows, "support", scheme={"options": ["a", "b", "c"]})

    def choices(self, page):
        return {"a": ["1"], "b": ["2"], "c": ["3"]}

    def stored(self):
        with workbench(None, None) as bench:
            texts = {member.item.id: member.item.input for member in bench.version.members}
            return [(texts[k.item], k.value, k.note) for k in bench.labelling.clicks]


class Grades:
    words = ("--grade",)
    takes_notes = True

    def __init__(self):
        judge = saying(lambda _: "5")
        ownbench.run(questions(ACTIONS + 1), lambda text: "yes", scorer="scale", judges=judge)

    def choices(self, page):
        return {"1": ["1", "Enter"], "10": ["1", "0"], "4": ["4"], "7": ["7"]}

    def stored(self):
        with calibrating(None, None) as judged:
            book = judged.gradebook()
            return [(book.asks[g.question][0].item.input, g.value, g.note) for g in book.grades]


class Votes:
    words = ("--vote",)
    takes_notes = False

    def __init__(self):
        models = {"ant": lambda text: "ant", "bee": lambda text: "bee"}
        ownbench.run(questions(ACTIONS + 1), models, scorer="votes")

    def choices(self, page):
        left, right = page.locator(".side .text").all_inner_texts()
        return {left: ["ArrowLeft"], right: ["2"], "tie": ["3"]}

    def stored(self):
        return [
            (row["prompt"].replace("i", "q"), row.get(row["winner"], row["winner"]), "")
            for row in project_votes(None, None)
        ]


class Session:
    """`meant` follows from the rater's own choices alone, never from what the server says."""

    def __init__(self, rater, desk, seed):
        self.rater, self.desk, self.rng = rater, desk, random.Random(seed)
        self.network = Network(rater.page)
        self.meant, self.stragglers, self.counts = [], [], Counter()

    def undo(self):
        self.counts["undos"] += 1
        self.until_saved(lambda: self.rater.keys("u"))
        request, _, note = self.meant.pop()
        assert (self.rater.request, self.rater.page.input_value("#note")) == (request, note)

    def answer(self):
        page, request = self.rater.page, self.rater.request
        if self.desk.takes_notes and self.rng.random() < 0.2:
            self.rater.keys("c")
            page.keyboard.type("sung 12")
            self.rater.keys("Enter")
        note, choices, picked = page.input_value("#note"), self.desk.choices(page), []

        def pick():
            # Told that it was not saved, the rater may think again.
            picked.append(self.rng.choice(sorted(choices)))
            self.rater.keys(*choices[picked[-1]])

        self.counts["answers"] += 1
        self.until_saved(pick)
        self.meant.append((request, picked[-1], note))

    def until_saved(self, act):
        act()
        while not self.carry(self.network.take()):
            # The banner may still be there from the try before.
            self.rater.arrived()
            expect(self.rater.page.locator("#problem")).to_contain_text("Not saved")
            assert self.rater.page.inner_text("#saved") == ""
            self.let_stragglers_in()
            self.rater.wait(1100)
            if self.rng.random() < 0.3:
                self.rater.page.click("#retry")
            else:
                act()
        self.rater.arrived()
        self.slip(self.rng.randrange(4))
        self.let_stragglers_in()
        self.rater.look()
        expect(self.rater.page.locator("#saved")).not_to_be_empty()
        assert not self.network.held

    def carry(self, posted):
        """Give a request its fate, and tell whether the page got a reply."""
        fate = self.rng.choice(FATES)
        self.counts[fate] += 1
        self.slip(self.rng.randrange(2))
        if fate in ("delayed", "overtaken"):
            self.rater.wait(1800)
            assert self.rater.page.is_visible("#problem")
        if fate in ("doubled", "overtaken"):
            self.stragglers.append(posted)
        if fate == "doubled":
            posted.deliver()
        if fate == "dropped":
            posted.drop()
        elif fate == "reply lost":
            posted.lose_reply()
        elif fate != "overtaken":
            posted.reply(posted.deliver())
        return fate in ("fine", "doubled", "delayed")

    def slip(self, keys):
        """Press keys that the rater does not mean, each within 200 ms of the one before."""
        for _ in range(keys):
            self.rater.wait(self.rng.randrange(200))
            self.rater.keys(self.rng.choice("12340sug"))
            assert self.rater.page.inner_text("#notice").startswith("Ignored")
            self.counts["stray keys"] += 1

    def let_stragglers_in(self):
        self.rng.shuffle(self.stragglers)
        while self.stragglers and self.rng.random() < 0.4:
            self.stragglers.pop().deliver()


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.thorough) for seed in range(1, 5))]
)
@pytest.mark.parametrize("kind", [Labels, Grades, Votes])
def test_what_is_stored_is_what_the_rater_saw_and_meant(start, sit, some_of, kind, seed):
    desk = kind()
    rater = sit(start(*desk.words, "--rater", "one")[1]["one"])
    session = Session(rater, desk, f"{kind.__name__} {seed}")
    for _ in range(some_of(ACTIONS)):
        if session.meant and session.rng.random() < 0.25:
            session.undo()
        else:
            session.answer()
    for posted in session.stragglers:
        posted.deliver()
    print(kind.__name__, dict(session.counts, stored=len(session.meant)))
    assert sorted(desk.stored()) == sorted(session.meant)
    assert all(session.counts[what] for what in (*FATES, "undos", "stray keys"))


def test_a_fault_of_the_page_is_not_blamed_on_the_network(start, browser):
    Labels()
    link = start("--rater", "one")[1]["one"]
    with browser.new_page() as page:
        page.route("**/state?*", lambda route: route.fulfill(json={"item": {}}))
        page.goto(link)
        expect(page.locator("#problem")).to_contain_text("a fault in ownbench: TypeError")
        page.route("**/state?*", lambda route: route.abort())
        page.reload()
        expect(page.locator("#problem")).to_contain_text("cannot be reached")
