"""A text's Markdown as a tree of tags, for user_text.py and the web app's markdown.js.

Only layout is read. HTML, links, images, entities and backslashes stay as they are written, so
nothing is hidden and nothing can be fetched. What is not clearly Markdown is left as it is.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

Node = str | dict[str, Any]
"""A text, or a `tag` with `children`, and perhaps a `label`: an item's number or a language."""
Rich = str | dict[str, Any]
"""A text with no layout, or the `text` as written with its `blocks`."""

_BLOCKS = ["blockquote", "code", "fence", "heading", "hr", "list", "table"]
_PARSER = MarkdownIt("zero").enable([*_BLOCKS, "backticks", "emphasis", "escape"])
# Joining would drop each backslash, which formulas and paths need.
_PARSER.disable("text_join")
# A server that is parsing answers nobody.
_LONGEST = 30_000
_INDENTED = re.compile(r"^(?: {2}|\t)", re.MULTILINE)
_OPERAND = re.compile(r"[A-Za-z\d)\]/.]")
_NO_LETTER = re.compile(r"[\W_]+")


def rich(text: str) -> Rich:
    """Return a text in the form that a page renders. Redact it first: a tree splits its words."""
    if len(text) > _LONGEST:
        return text
    if _is_json(text):
        return {"text": text, "blocks": [_tag("pre", [text])]}
    lines = re.split(r"\r\n?|\n", text)
    # A single line that begins with '1.', '-' or '#' is an answer, and no list or heading.
    parse = _PARSER.parse if len(text.strip().splitlines()) > 1 else _PARSER.parseInline
    tokens = parse(text)
    for token in tokens:
        _note_operators(token.children or ())
    try:
        tree = SyntaxTreeNode(tokens)
        if _is_code(tree) and not _is_arabic(text):
            return {"text": text, "blocks": [_tag("pre", [text])]}
        blocks = [_block(node, lines) for node in tree.children]
    except RecursionError:
        return text
    if all(b["tag"] == "p" and all(isinstance(c, str) for c in b["children"]) for b in blocks):
        return text
    return {"text": text, "blocks": blocks}


def _is_json(text: str) -> bool:
    start = text.lstrip(" \n\r\t[")
    is_list = text.lstrip().startswith("[") and start.startswith('"')
    return (is_list or start.startswith("{")) and text.rstrip().endswith(("}", "]"))


def _is_arabic(text: str) -> bool:
    """Tell whether most of its letters are Arabic. Such a text is no code, however indented."""
    return len(re.findall("[\u0621-\u064a]", text)) > len(re.findall("[A-Za-z]", text))


def _is_code(tree: SyntaxTreeNode) -> bool:
    """Tell whether it is code or a diff without a fence, whose '#' and '-' are not layout."""
    if any(node.type in ("fence", "table") for node in tree.children):
        return False
    if any(node.type == "strong" and _is_emphasis(node) for node in tree.walk()):
        return False
    return any(
        node.type == "code_block"
        or (node.type == "bullet_list" and node.markup == "+")
        or (node.type == "paragraph" and _INDENTED.search(node.children[0].content))
        for node in tree.children
    )


def _block(node: SyntaxTreeNode, lines: Sequence[str]) -> dict[str, Any]:
    """Convert a block, or keep its lines if a word would be lost, as a table's extra cell is."""
    written = "\n".join(lines if node.type == "inline" else lines[slice(*node.map or (0, 0))])
    made = _tag("p", _children(node)) if node.type == "inline" else next(_nodes(node))
    assert isinstance(made, dict)
    if _NO_LETTER.sub("", "".join(_texts(made))) != _NO_LETTER.sub("", written):
        return _tag("p", [written])
    return made


def _nodes(node: SyntaxTreeNode) -> Iterator[Node]:
    if node.type == "text":
        yield node.content
    elif node.type == "text_special":
        yield node.markup
    elif node.type == "inline":
        yield from _children(node)
    elif node.type == "code_inline":
        yield _tag("code", [node.content])
    elif node.type == "code_block" and _is_arabic(node.content):
        yield _tag("p", [node.content.removesuffix("\n")])
    elif node.type in ("fence", "code_block"):
        yield _tag("pre", [node.content.removesuffix("\n")], node.info.strip())
    elif node.type in ("em", "strong") and not _is_emphasis(node):
        yield from (node.markup, *_children(node), node.markup)
    else:
        yield _tag(node.tag, _children(node), node.info)


def _children(node: SyntaxTreeNode) -> list[Node]:
    joined: list[Node] = []
    for child in (made for inner in node.children for made in _nodes(inner)):
        if isinstance(child, str) and joined and isinstance(joined[-1], str):
            joined[-1] += child
        elif child:
            joined.append(child)
    return joined


def _note_operators(tokens: Sequence[Token]) -> None:
    """Note each mark that follows an operand. An Arabic prefix is none, as in و**هذا**."""
    for before, own in pairwise(tokens):
        own.meta["operator"] = before.type == "text" and bool(_OPERAND.match(before.content[-1:]))


def _is_emphasis(node: SyntaxTreeNode) -> bool:
    """Tell emphasis from `a*b*c` and `__init__`."""
    return "*" in node.markup and not node.meta.get("operator")


def _tag(tag: str, children: Sequence[Node], label: str = "") -> dict[str, Any]:
    return {"tag": tag, "children": children} | ({"label": label} if label else {})


def _texts(node: Node) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    else:
        yield node.get("label", "")
        for child in node["children"]:
            yield from _texts(child)
