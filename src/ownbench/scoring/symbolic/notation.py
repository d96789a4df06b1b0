"""One spelling for the many ways in which LaTeX and plain text write the same thing."""

import re
from collections.abc import Callable

import regex

from ownbench.core.text import fold_spelling, squeeze
from ownbench.scoring.symbolic.boxes import group_end

FUNCTIONS = r"(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|ln|log|exp|sqrt|pi"
OR, AND = r"\lor", r"\land"

_SIGNS = {
    "π": r"\pi ",
    "θ": r"\theta ",
    "∞": r"\infty ",
    "√": r"\sqrt ",
    "∛": r"\sqrt[3]",
    "×": r"\cdot ",
    "·": r"\cdot ",
    "⋅": r"\cdot ",
    "÷": "/",
    "±": r"\pm ",
    "∓": r"\mp ",
    "≤": r"\le ",
    "≥": r"\ge ",
    "≠": r"\ne ",
    "≈": r"\approx ",
    "∈": r"\in ",
    "∪": r"\cup ",
    "∅": r"\emptyset ",
    "°": r"^\circ ",
    "⟨": "(",
    "⟩": ")",
    "،": ",",
    "؛": ";",
    "~": " ",
}
_COMMANDS = {
    **dict.fromkeys(["dfrac", "tfrac", "cfrac"], r"\frac"),
    **dict.fromkeys(["dbinom", "tbinom"], r"\binom"),
    **dict.fromkeys(
        "textbf textit textrm textnormal textsf texttt mbox hbox mathrm".split(), r"\text"
    ),
    **dict.fromkeys(
        "left right big Big bigl bigr Bigl Bigr bigg Bigg displaystyle textstyle mathbf mathit "
        "boldsymbol bf rm boxed fbox".split(),
        "",
    ),
    **dict.fromkeys(["quad", "qquad"], " "),
    **dict.fromkeys(["leq", "leqslant"], r"\le"),
    **dict.fromkeys(["geq", "geqslant"], r"\ge"),
    "neq": r"\ne",
    "lt": "<",
    "gt": ">",
    "times": r"\cdot",
    "varnothing": r"\emptyset",
    "langle": "(",
    "rangle": ")",
    "lbrace": r"\{",
    "rbrace": r"\}",
    "degree": r"^\circ",
    "infinity": r"\infty",
    "bar": r"\overline",
    "!": "",
    ",": " ",
    ";": " ",
    ":": " ",
    " ": " ",
    "(": "",
    ")": "",
    "[": "",
    "]": "",
}
_ARABIC_VARIABLES = {"س": "x", "ص": "y", "ع": "z"}
_ARGUMENTS = re.compile(r"\\(frac|binom|sqrt)(?![a-zA-Z])(?: ?\[[^]]*\])?")
_TOKEN = re.compile(r"\\[a-zA-Z]+|\S")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_PARENTHESISED = regex.compile(r"(\((?:[^()]++|(?1))*+\))")

_Rule = tuple[regex.Pattern[str], str | Callable[[regex.Match[str]], str]]


def _rules(*rules: tuple[str, str | Callable[[regex.Match[str]], str]]) -> list[_Rule]:
    return [(regex.compile(pattern), replacement) for pattern, replacement in rules]


_SPELLING = _rules(
    (r"(?<!\d)(\d{1,3})((?:(?:,\\! ?|\{,\}|\\,| )\d{3})+)(?![\d/])",
     lambda found: re.sub(r"\D", "", found[0])),
    (r"(?<=\d)\{,\}(?=\d)", "."),
    (r"\\(\\|[a-zA-Z]+|[!,;: ()\[\]])", lambda found: _COMMANDS.get(found[1], found[0])),
    (r"(?<!\\)\$", ""),
    (r"\\text ?\{ *(,?) *(and|or|او|و) *\}", r"\1 \2 "),
    (r"\\text ?\{ ?(-?\d[\d.,:/]*)( [^{}\d]*)\}", r"\1\\text{\2}"),
    (r"\\text ?\{([^\p{L}{}]*|[eid]|(?:" + FUNCTIONS + r"))\}", r"\1"),
    (r"\\text ?\{[^{}]*\}(*SKIP)(*FAIL)|,? *\b(or|او|and|و)\b",
     lambda found: f" {OR if found[1] in ('or', 'او') else AND} "),
    (rf"\\text ?\{{[^{{}}]*\}}(*SKIP)(*FAIL)|(?<![\\a-zA-Z])({FUNCTIONS})(?![a-zA-Z])", r"\\\1"),
    (r"(?<![\\a-zA-Z{])(?:infinity|inf)\b", r"\\infty"),
    (r"\+ ?(?=\\infty)(?<=(?:^|[(,\[]) ?\+ ?)", ""),
    (r"(?<!\p{L})[سصع](?!\p{L})", lambda found: _ARABIC_VARIABLES[found[0]]),
    (r"\A(?:negative|minus|سالب) (?=[\d\\])", "-"),
    (r"\A\\\{ ?[a-z] ?(?:\\in ?\\mathbb\{R\} ?)?(?:\\mid|[|:])(.+)\\\}\Z", r"\1"),
    (r"(?<=\d)\^\{\\text ?\{(st|nd|rd|th)\}\}", r"\\text{\1}"),
    (r"(?<=[\w)])\*\*(?=[\w(-])", "^"),
    (r"<=", r"\\le "),
    (r">=", r"\\ge "),
    (r"\^ ?\{ ?\\circ ?\}|\^ \\circ", r"^\\circ"),
    (r"\\?%", r"\\%"),
    (r"\^ ?(-?\d+(?:\.\d+)?)", r"^{\1}"),
    (r"\^ ?(\((?:[^()]++|(?1))*+\))", lambda found: f"^{{{found[1][1:-1]}}}"),
    (r"(?<=\d)_(\d+)", r"_{\1}"),
    (r"\{([^{}]+)\\over(?![a-z])([^{}]+)\}", r"\\frac{\1}{\2}"),
    (r"\{([^{}]+)\\choose([^{}]+)\}", r"\\binom{\1}{\2}"),
    (r"(?<![\d.])\.(?=\d|\\overline)", "0."),
)  # fmt: skip
_MIXED_NUMBER = regex.compile(
    r"(?<![\w.^]|\\(?!pm|mp|le|ge|cdot|approx)[a-z]+ )(\d+)"
    r"(?| ?\\frac\{(\d+)\}\{(\d+)\}| (\d+)/(\d+)(?![\d.]))(?!\^\{)"
)


def tidied(latex: str) -> str:
    """The same meaning, without sizes, spacing, delimiters and optional forms."""
    text = squeeze(fold_spelling(latex))
    text = re.sub(r"√ ?(\d+(?:\.\d+)?)", r"\\sqrt{\1}", text).translate(str.maketrans(_SIGNS))
    for pattern, replacement in _SPELLING:
        text = pattern.sub(replacement, text)
    text = _MIXED_NUMBER.sub(_mixed_number, _with_braces(squeeze(text)))
    text = re.sub(r"\^(\\frac\{[^{}]*\}\{[^{}]*\})", r"^{\1}", text)
    return ungrouped(text.strip(" *").rstrip(".,; "))


def _mixed_number(found: regex.Match[str]) -> str:
    whole, top, bottom = map(int, found.groups())
    if top < bottom:
        return rf"\frac{{{whole * bottom + top}}}{{{bottom}}}"
    return found[0]


def _with_braces(text: str) -> str:
    """`\\frac12` and `sqrt(2)` as `\\frac{1}{2}` and `\\sqrt{2}`."""
    place = 0
    while command := _ARGUMENTS.search(text, place):
        place = start = command.end()
        for _ in range(1 if command[1] == "sqrt" else 2):
            text = text[:start] + text[start:].lstrip()
            if text.startswith("{", start):
                start = group_end(text, start) or len(text)
                continue
            if command[1] == "sqrt":
                found = _PARENTHESISED.match(text, start) or _NUMBER.match(text, start)
            else:
                found = None
            if not (token := found or _TOKEN.match(text, start)):
                break
            inner = token[0][1:-1] if token[0].startswith("(") else token[0]
            text = f"{text[:start]}{{{inner}}}{text[token.end() :]}"
            start += len(inner) + 2
    return text


def ungrouped(text: str) -> str:
    """Braces around the whole only group it."""
    while text.startswith("{") and group_end(text, 0) == len(text):
        text = text[1:-1].strip()
    return text


def without_text(text: str) -> str:
    return re.sub(r"\\text ?\{([^{}]*)\}", r" \1 ", text).strip()


def compact(text: str) -> str:
    """Tidied text without the spaces that mean nothing."""
    return re.sub(r"(?<!\d) | (?!\d)", "", squeeze(without_text(text)))
