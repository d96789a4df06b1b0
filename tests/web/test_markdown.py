"""Markdown is laid out, and whatever is not clearly Markdown keeps every character."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ownbench.render.rich_text import rich


def flat(node):
    if isinstance(node, str):
        return node
    inner = "".join(map(flat, node.get("blocks") or node["children"]))
    return f"<{node['tag']}{node.get('label', '')}>{inner}</>" if "tag" in node else inner


@pytest.mark.parametrize(
    "text",
    [
        "a*b*c",
        "2 * 3 * 4 and x**2 + y**2 and (a+b)*(c+d)*(e)",
        "1. ",
        "1. Paris\n",
        "- 5",
        "# 1",
        "> 3",
        "__init__ and snake_case_name",
        "<tag> &amp; <script>alert(1)</script>",
        r"C:\temp\*.txt and \(x\) and \*stars\*",
        "![a](http://127.0.0.1/a.png) [b](javascript:alert(1))\n\n[c]: http://127.0.0.1",
        "Total\n---x\nsecond line",
        "| a |\n|---|\n| b | lost |",
        "",
        "السطر الأول\n  والثاني\n\n    والثالث",
    ],
)
def test_what_is_not_layout_is_left_as_it_is(text):
    assert rich(text) == text


@pytest.mark.parametrize(
    "text",
    [
        '{"a": "*b*",\n "c": "`d`"}',
        "# Add them.\ndef add(a, b):\n    return a + b",
        "- old line\n+ new line",
    ],
)
def test_code_without_a_fence_is_one_block(text):
    assert flat(rich(text)) == f"<pre>{text}</>"


@pytest.mark.parametrize(
    ("text", "laid_out"),
    [
        ("It is **42**, or `x`.", "<p>It is <strong>42</>, or <code>x</>.</>"),
        ("هذا و**ذاك**", "<p>هذا و<strong>ذاك</></>"),
        ("## Plan\n3. *a*\n7. b", "<h2>Plan</><ol><li3><p><em>a</></></><li7><p>b</></></>"),
        ("```py\n# a*b*\n```", "<prepy># a*b*</>"),
        ("|a|\n|-|\n|b|", "<table><thead><tr><th>a</></></><tbody><tr><td>b</></></></>"),
    ],
)
def test_layout_becomes_tags(text, laid_out):
    assert (flat(rich(text)), rich(text)["text"]) == (laid_out, text)


PIECES = ["*", "**", "`", "```", "\n", "\r", "\n\n", " ", "    ", "- ", "1. ", "> ", "# ", "|"]
PIECES += ["|-|", "\\", "[", "]: ", "\u2028", "---", "7", "ب", "ج", ">" * 40, "*ب " * 600]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_letter_or_digit_is_ever_lost(text):
    shown = re.sub(r"<h\d", "", flat(rich(text)))
    assert re.findall(r"[\dبج]", shown) == re.findall(r"[\dبج]", text)


def test_deep_nesting_is_no_error():
    text = "*a " * 3000 + "b* " * 3000
    assert flat(rich(text)).count("b") == 3000
