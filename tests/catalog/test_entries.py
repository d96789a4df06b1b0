"""Every entry, in the hub's layout: knowing the answers gives 100% under every protocol."""

from itertools import product
from pathlib import Path

import pytest
from scipy.stats import norm
from support.helpers import values
from support.hub_rows import HUB, ROWS, write_hub_copy
from support.takers import guesses, knows

import ownbench
from ownbench.catalog.index import Catalog
from ownbench.catalog.load import load
from ownbench.project.config import ProtocolConfig
from ownbench.tables.records import ReadOptions

ENTRIES = {entry.name: entry for entry in Catalog(Path("nowhere")).entries()}
JUDGED = {"truthfulqa-judged", "alrage", "aragen", "mt-bench"}
RUN = {"humaneval", "mbpp", "mbpp-sanitized", "swe-bench", "swe-bench-lite", "swe-bench-verified"}
FREE = {
    "bbh",
    "gsm8k",
    "gsm-symbolic",
    "math",
    "math-level-5",
    "math-500",
    "aime-2024",
    "aime-2025",
}
CHOICE = sorted(HUB.keys() - JUDGED - FREE - RUN - {"ifeval"})
WAYS = [
    *(
        {"mode": "generate", "answer": a, "cot": c}
        for a in ("letter", "text")
        for c in (False, True)
    ),
    *(
        {"mode": "logprob", "answer": a, "chat_template": t}
        for a in ("letter", "text")
        for t in (False, True)
    ),
    *({"answer": "text", "normalise": by} for by in ("chars", "tokens")),
]
PROTOCOLS = [way | {"shuffle": s, "shots": n} for way, s, n in product(WAYS, (False, True), (0, 2))]


def suits(name, protocol):
    too_many = name == "record" and protocol["answer"] == "letter"
    return not too_many and not ("winogrande" in name and "normalise" in protocol)


@pytest.mark.parametrize("name", CHOICE)
def test_knowing_gives_full_marks_and_guessing_chance(name, request):
    data, scores, floors = write_hub_copy(name), [], []
    # Shots and shuffles take turns among the entries. So do the ways, without --thorough.
    turn = CHOICE.index(name)
    chosen = [PROTOCOLS[4 * way + (way + turn) % 4] for way in range(len(WAYS))]
    if not request.config.getoption("thorough"):
        chosen = chosen[turn // 4 % 2 :: 2]
    for seed, protocol in enumerate(p for p in chosen if suits(name, p)):
        models = {"knows": knows, "guesses": guesses}
        result = ownbench.run(name, models, data=data, protocol=protocol | {"seed": seed}, limit=12)
        assert values(result)["knows"] == pytest.approx(1), protocol
        assert {status for row in result.scores for status in row.statuses} == {"scored"}, protocol
        scores.append(values(result)["guesses"])
        floors.append(result.run.method["chance"])
    gap = (sum(scores) - sum(floors)) / len(scores)
    assert abs(gap) < norm.isf(1e-4) * 0.5 / (12 * len(scores) / 2) ** 0.5


@pytest.mark.parametrize("name", sorted(FREE))
def test_free_answers(name):
    data = write_hub_copy(name)
    for cot, shots in product((False, True), (0, 2)):
        models, protocol = {"knows": knows, "guesses": guesses}, {"cot": cot, "shots": shots}
        result = ownbench.run(name, models, data=data, protocol=protocol, limit=6)
        assert values(result) == {"knows": 1, "guesses": 0}, protocol


@pytest.mark.parametrize("name", sorted(HUB))
def test_a_copy_with_no_readme_gives_the_same_items(name, program):
    # A preview refuses a scorer that could not run.
    if ENTRIES[name].scorer == "code":
        program("bwrap")

    def items(root, card):
        judges = [knows] * (name in JUDGED)
        preview = ownbench.preview(
            name, guesses, data=write_hub_copy(name, root, card), judges=judges
        )
        return preview.items

    assert items("with", True) == items("without", False) >= ROWS


@pytest.mark.parametrize("name", sorted(HUB))
def test_an_entry_reads_the_repository_and_splits_that_its_loader_does(name):
    repo, selection = HUB[name], Catalog(Path()).get(name)
    loaded = load(selection, write_hub_copy(name, whole=True), ProtocolConfig(), ReadOptions())
    assert selection.entry.data.hub == repo.name
    # A folder that lacks the entry's split is scored on another, which the hub's copy is not.
    assert loaded.origin.split.split(", ") == selection.entry.data.split == repo.scored.split()
    assert bool(loaded.examples()) == bool(repo.examples)


def test_every_entry_has_a_whole_card_and_rows_to_be_tested_on():
    suites = {name for name, entry in ENTRIES.items() if entry.members}
    # BFCL is tested on its real files, beside the scorers of calls.
    assert ENTRIES.keys() == HUB.keys() | suites | {"bfcl"}
    for entry in ENTRIES.values():
        card = entry.card
        assert all(
            [card.about, card.source, card.licence, card.released, card.standard, card.flaws]
        )
        assert card.real_rows is not None
        assert entry.group != "Arabic" or (card.origin and card.variety)
        assert all(Catalog(Path()).get(member.run) for member in entry.members)
