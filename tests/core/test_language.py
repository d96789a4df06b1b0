"""Every sentence that can be translated has its Arabic, and keeps it wherever it goes."""

import ast
import copy
import json
import pickle
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from string import Formatter

import pytest
import yaml

import ownbench
from ownbench.core.errors import Caveat
from ownbench.core.json_data import plain
from ownbench.core.language import (
    capitalised,
    catalog,
    edited,
    has_words,
    joined,
    packed,
    say,
    translated,
    unpacked,
)
from ownbench.core.text import count, listing
from ownbench.features.traffic import language

SOURCE = Path(ownbench.__file__).parent
SEPARATORS = {", ", "; ", " and ", " or "}


def arabic(text):
    return "".join(f"<{piece}>" if apart else piece for piece, apart in translated(text))


def fields(template):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(template) if name}


def calls(tree, name):
    return [
        n for n in ast.walk(tree) if isinstance(n, ast.Call) and getattr(n.func, "id", "") == name
    ]


@cache
def trees():
    texts = {path: path.read_text("utf-8") for path in SOURCE.rglob("*.py")}
    return {path: ast.parse(text) for path, text in texts.items() if re.search(r"\bsay\(", text)}


def detected_words():
    """The names of the slices that a log is given, and all that they can hold."""
    by_model = (name for own in language._MODEL_LANGUAGES.values() for name in own.values())
    scripts = [*language._SCRIPTS, *filter(None, language._SCRIPTS.values())]
    others = "yes no none mixed other".split()
    return {*language.Detected._fields, *language.OWNER.values(), *by_model, *scripts, *others}


def templates() -> Iterator[tuple[Path, str]]:
    """Yield each template, and each noun that is counted in a module that has templates."""
    yield from ((Path(language.__file__), n) for n in detected_words())
    for path, tree in trees().items():
        if not re.search(r"core\.language import [^\n]*\bsay\b", path.read_text("utf-8")):
            continue
        for call in calls(tree, "say"):
            where = f"{path}:{call.lineno}"
            assert isinstance(call.args[0], ast.Constant), f"{where}: not a literal"
            template = call.args[0].value
            assert {k.arg for k in call.keywords} == {name for name, _ in fields(template)}, where
            yield path, template
        for call in calls(tree, "count"):
            if isinstance(call.args[-1], ast.Constant):
                yield path, f"{{n:,}} {call.args[-1].value}s"


def test_every_template_has_its_arabic():
    missing = {(p.name, t) for p, t in templates() if has_words(t) and t not in catalog()}
    assert not missing, "Add these to core/arabic/*.yaml."


def test_no_entry_is_unused_or_given_twice():
    assert set(catalog()) - {template for _, template in templates()} <= SEPARATORS
    files = (SOURCE / "core/arabic").glob("*.yaml")
    keys = Counter(key.value for f in files for key, _ in yaml.compose(f.read_text("utf-8")).value)
    assert [key for key, times in keys.items() if times > 1] == []


def test_an_entry_has_the_placeholders_of_its_template():
    for template, entry in catalog().items():
        if isinstance(entry, str):
            assert fields(entry) == fields(template), template
        else:
            assert list(entry) == ["one", "two", "few", "many", "other"], template
            assert all(fields(entry[form]) == fields(template) for form in list(entry)[2:])
            assert fields(entry["one"]) | fields(entry["two"]) <= fields(template)


@pytest.mark.parametrize(
    ("number", "words"),
    [
        (1, "عنصر واحد"),
        (2, "عنصرين"),
        (7, "<7> عناصر"),
        (40, "<40> عنصرًا"),
        (100, "<100> عنصر"),
        (1203, "<1,203> عناصر"),
    ],
)
def test_a_count_takes_its_plural_form(number, words):
    assert arabic(count(number, "item")) == words


def test_a_sentence_is_plain_english_until_it_is_translated():
    text = say("Also ruled out: {names}.", names=listing(["a", "{b}", "c"]))
    assert text == "Also ruled out: a, {b} and c."
    assert json.dumps(text) == '"Also ruled out: a, {b} and c."'
    assert type(plain(text)) is str
    assert arabic(text) == "واستُبعد أيضًا: <a>، <{b}> و<c>."


def test_it_survives_joining_copying_and_pickling():
    text = Caveat(
        "2: " + capitalised(joined([say("every rival"), count(2, "item")], "; ")) + ".", "t"
    )
    assert text == "2: Every rival; 2 items."
    for same in (text, copy.deepcopy(text), pickle.loads(pickle.dumps(text))):
        assert (same, same.topic, arabic(same)) == (text, "t", "<2: >كل منافس؛ عنصرين.")


def test_text_without_a_translation_stays_whole_in_its_own_direction():
    assert arabic("Stored as text.") == "<Stored as text.>"
    assert arabic(count(3, "gadget")) == "<3 gadgets>"


def test_it_survives_the_store():
    text = say("Also ruled out: {names}.", names=listing(["a", count(2, "item")]))
    back = unpacked(json.loads(json.dumps(packed(text))))
    assert (back, arabic(back)) == (text, arabic(text))


def test_what_an_edit_takes_out_is_gone_from_the_arguments_too():
    text = say("Also ruled out: {names}.", names=listing(["top secret", "b"]))
    inside = edited(text, lambda own: own.replace("top secret", "X"))
    assert arabic(inside) == "واستُبعد أيضًا: <X> و<b>."
    across = edited(text, lambda own: own.replace("out: top secret", "X"))
    assert arabic(across) == "<Also ruled X and b.>"
    assert b"secret" not in pickle.dumps([inside, across])
