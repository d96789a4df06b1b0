"""A request or an answer as HTML for a page, with one direction for each block.

It follows the rules of the web app's page.js and markdown.js, for pages that run no script.
"""

from collections.abc import Sequence

import regex
from markupsafe import Markup, escape

from ownbench.render.rich_text import Node, rich

_NO_WORDS = regex.compile(r"\[[A-Z]+_\w{4}\]|https?:\S+")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_RIGHT_TO_LEFT = regex.compile(r"[\p{bc=R}\p{bc=AL}]")
# An address, or digits in groups. Beside Arabic, a browser would turn their parts around.
_IN_GROUPS = regex.compile(
    r"(https?://[!-'*-~]*[\w/]|(?<![\p{L}\p{N}.,])(?:\+|\(\+?(?=\d+\)))?\d+"
    r"(?:(?:\)[ -]?|[ \u00a0-]\((?=\d+\))|[ \u00a0-])\d+)+)"
)
_FEWEST_DIGITS = 7
_TAGS = frozenset("p ul ol li blockquote table thead tbody tr th td strong em code".split())


def as_written(text: str) -> Markup:
    """Return a text with its marks of layout left in."""
    side = _direction(text)
    lines = []
    for line in text.split("\n"):
        own = _direction(line, side)
        shown = _inline(line, own)
        lines.append(shown if own == side else Markup('<bdi dir="{}">{}</bdi>').format(own, shown))
    return Markup('<span class="text" dir="{}">{}</span>').format(side, Markup("\n").join(lines))


def laid_out(text: str) -> Markup:
    """Return a text with its Markdown as layout. The tags are ours, and never the text's."""
    if isinstance(tree := rich(text), str):
        return as_written(text)
    whole, blocks = _direction(_prose(tree["blocks"])), []
    for block in tree["blocks"]:
        side = _direction(_prose([block]), whole)
        blocks.append(Markup('<div dir="{}">{}</div>').format(side, _html(block, side)))
    return Markup('<div class="markdown">{}</div>').format(Markup().join(blocks))


def _direction(text: str, around: str = "ltr") -> str:
    if not (words := _WORD.findall(_NO_WORDS.sub("", text))):
        return around
    turned = sum(bool(_RIGHT_TO_LEFT.match(word)) for word in words)
    return "rtl" if 2 * turned >= len(words) or (around == "rtl" and turned) else "ltr"


def _prose(nodes: Sequence[Node]) -> str:
    """Join the texts but for code, which says nothing of the language around it."""
    return " ".join(
        node if isinstance(node, str) else _prose(node["children"])
        for node in nodes
        if isinstance(node, str) or node["tag"] not in ("pre", "code")
    )


def _inline(text: str, side: str) -> Markup:
    if side == "ltr" and not _RIGHT_TO_LEFT.search(text):
        return escape(text)
    parts = []
    for place, part in enumerate(_IN_GROUPS.split(text)):
        is_long = part.startswith(("h", "+")) or sum(map(str.isdecimal, part)) >= _FEWEST_DIGITS
        # Arabic digits need the override: isolating them is not enough.
        form = '<bdo dir="ltr">{}</bdo>' if place % 2 and is_long else "{}"
        parts.append(Markup(form).format(part))
    return Markup().join(parts)


def _html(node: Node, side: str) -> Markup:
    if isinstance(node, str):
        return _inline(node, side)
    tag, label = node["tag"], node.get("label")
    if tag == "hr":
        return Markup("<hr>")
    if tag == "pre":
        return Markup('<pre dir="ltr">{}</pre>').format(node["children"][0])
    inside = Markup().join(_html(child, side) for child in node["children"])
    if tag not in _TAGS:
        # An answer's headings are not the page's.
        return Markup("<p><strong>{}</strong></p>").format(inside)
    if tag == "li" and label:
        return Markup('<li value="{}">{}</li>').format(label, inside)
    return Markup("<{0}>{1}</{0}>").format(tag, inside)
