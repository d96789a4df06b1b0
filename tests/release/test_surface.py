"""A program that was written against a release keeps working."""

from support.surface import breaks, current, pinned


def test_nothing_public_is_lost_or_added_by_accident():
    then, now = pinned(), current()
    assert list(breaks(then, now)) == []
    assert now == then, "To promise what is new, run tests/support/surface.py."


def test_what_counts_as_a_break():
    then = {"call f": {"a@0!", "b@1", "c"}, "call g": set()}
    assert list(breaks(then, then | {"call f": {"a@0", "b@1", "c", "d"}, "call h": {"x!"}})) == []
    assert list(breaks(then, {"call f": {"a@0!", "b@2", "c", "d!"}})) == [
        "call f has lost b@1",
        "call f now needs d!",
        "call g is gone",
    ]
