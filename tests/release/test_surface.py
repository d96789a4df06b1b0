"""A program that was written against a release keeps working."""

import pytest
from support.surface import announced, breaks, current, pinned, promised, without


def test_nothing_public_is_lost_or_added_by_accident():
    now = current()
    assert list(breaks(promised(), now)) == []
    assert now == pinned(), "To promise what is new, run tests/support/surface.py."


def test_what_counts_as_a_break():
    then = {"call f": {"a@0!", "b@1", "c"}, "call g": set()}
    assert list(breaks(then, then | {"call f": {"a@0", "b@1", "c", "d"}, "call h": {"x!"}})) == []
    assert list(breaks(then, {"call f": {"a@0!", "b@2", "c", "d!"}})) == [
        "call f has lost b@1",
        "call f now needs d!",
        "call g is gone",
    ]


def unannounced(newest, older=""):
    """What is refused when `run` loses two flags and `g` goes, under this changelog."""
    then = {"flags ownbench run": {"--a", "--b", "--c"}, "call g": {"x@0!"}}
    changelog = f"# Changelog\n\n## 0.3.0\n\n{newest}\n## 0.2.0\n\n{older}"
    return list(breaks(without(then, announced(changelog)), {"flags ownbench run": {"--c"}}))


BOTH = "- `flags ownbench run: --a --b`: use `--c`.\n- `call g`:\n  call `h`.\n"


def test_a_removal_that_the_changelog_lists_is_accepted():
    assert unannounced(f"### Removed\n\n{BOTH}") == []


def test_an_entry_excuses_only_what_it_names():
    listed = "### Removed\n\n- `flags ownbench run: --a`: use `--c`.\n- `call g: x@0!`: omit it.\n"
    assert unannounced(listed) == ["flags ownbench run has lost --b", "call g is gone"]


@pytest.mark.parametrize(
    ("newest", "older"),
    [
        ("", ""),
        (f"### Grading\n\n{BOTH}", ""),
        (f"### Removed\n\n### Grading\n\n{BOTH}", ""),
        ("### Removed\n", f"### Removed\n\n{BOTH}"),
        ("### Removed\n\n- `flags ownbench run: --a --b`\n- `call g`.\n", ""),
    ],
    ids=["unlisted", "elsewhere", "in the next section", "in an old release", "no upgrade step"],
)
def test_any_other_removal_is_refused(newest, older):
    assert len(unannounced(newest, older)) == 3
