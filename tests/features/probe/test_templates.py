"""Fresh items from templates."""

import random
import re
from fractions import Fraction

import pytest
from support.helpers import ROOT, write

import ownbench
from ownbench.core.errors import InputError
from ownbench.core.types import Item, Message
from ownbench.features.probe.variants import evaluate, generate, parse

ITEMS = {"q": Item("q", (Message("user", "2 by 3"),))}
TEMPLATE = {
    "item": "q",
    "text": "{a} by {b}",
    "variables": {"a": {"from": 1, "to": 99}, "b": [0, 3, 4]},
    "answer": "a / b",
}


def test_items_are_seeded_new_exact_and_within_their_constraints():
    templates = [TEMPLATE | {"where": "a > b"}]
    made = generate(templates, ITEMS, 50, 0)
    assert made == generate(templates, ITEMS, 50, 0) != generate(templates, ITEMS, 50, 1)
    assert len({variant.input for variant in made}) == 50
    for variant in made:
        a, b = map(int, variant.input.split(" by "))
        assert a > b
        assert Fraction(variant.reference) == Fraction(a, b)


def test_arabic_names_and_digits():
    variables = {"عدد": [12], "سعر": {"from": 0.1, "to": 0.1, "step": 0.1}}
    arabic = {"text": "{عدد} قلما {{بسعر}} {سعر}", "variables": variables, "answer": "عدد * سعر"}
    (made,) = generate([TEMPLATE | arabic | {"digits": "arabic"}], ITEMS, 1, 0)
    assert (made.input, made.reference) == ("١٢ قلما {بسعر} ٠٫١", "1.2")


def test_arithmetic_agrees_with_python():
    rng = random.Random(0)
    for _ in range(200):
        signs = rng.choices(["+", "-", "*", "/", "//", "%", "<", "=="], k=2)
        text = f"max(a {signs[0]} b {signs[1]} c, -a ** 2) if a != b else abs(c)"
        values = {name: Fraction(rng.randint(1, 9)) for name in "abc"}
        assert evaluate(parse(text, values), values) == eval(text, dict(values))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer": "a.real"}, "only arithmetic"),
        ({"answer": "len(a)"}, "'len' is unknown"),
        ({"answer": "9 ** 9 ** 9"}, "whole exponent"),
        ({"answer": "(9 ** 99) ** 99"}, "larger than the limit"),
        ({"answer": "'x' * a"}, "arithmetic on text"),
        ({"answer": "abs(a, b)"}, "number of arguments"),
        ({"answer": "a +"}, "not an expression"),
        ({"text": "{c}"}, "'c' is unknown"),
        ({"variables": {"a": [2], "b": [3]}, "answer": "1"}, "no new item"),
        ({"variables": {"a": {"from": 2, "to": 1}}}, "no lower"),
        ({"wher": "a"}, "Did you mean 'where'"),
    ],
)
def test_faults_name_their_template(change, message):
    with pytest.raises(InputError, match=f"template 1: .*{message}"):
        generate([TEMPLATE | change], ITEMS, 1, 0)


def test_the_manuals_template_is_written_out_and_can_be_run():
    manual = (ROOT / "docs/contamination.md").read_text()
    write("t.yaml", re.search(r"```yaml title=templates.yaml\n(.*?)```", manual, re.DOTALL)[1])
    write("items.csv", "id,input,reference\nq17,Sara has 40 and buys 3 pens at 2.5 each.,32.5\n")
    made = ownbench.probe("items.csv", templates="t.yaml", per_item=5, write_variants="new.csv")
    assert made.variants.variants == 5

    def solver(text):
        paid, pens, price = map(Fraction, re.findall(r"\d+(?:\.\d+)?", text))
        return str(float(paid - pens * price))

    assert ownbench.run("new.csv", solver, scorer="number").scores[0].score.value == 1
    with pytest.raises(InputError, match="holds other data"):
        ownbench.probe("items.csv", templates="t.yaml", write_variants="items.csv")
