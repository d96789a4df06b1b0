"""When two texts are the same to a person, though they are typed differently."""

import re

import regex

from ownbench.core.text import UNSPACED, fold, fold_hyphens, normalise

# In a bracket, '1,200' may be two entries.
_THOUSANDS = re.compile(r"(?<![\w.,\[({])[1-9]\d{0,2}(?:,\d{3})++(?!\w|,\d)")
# (1, 2) is a pair and [5] a list, but (3.14) and [billing] are only set off.
_BRACKETED = re.compile(r"\(([^(),]*\w[^(),]*)\)|\[([^\W\d]{2}[\w ]*)\]")
_FACTORIAL = re.compile(r"[\d ()*/+-]*\d\)?(!+)[ .]*")
_TERM = regex.compile(
    rf"(?V1){UNSPACED}|\p{{Sc}}|(?:(?<!\w)-)?\d+(?:[.,:]\d+)*(?![\w--{UNSPACED}])"
    rf"|[\w--{UNSPACED}--_]+(?:(?<=(?<!\w)[a-z]{{1,2}})[+#]{{1,2}}(?![\w+#])|\+\+(?!\w))?"
)


def plain(text: str, *, strip_articles: bool = False) -> str:
    """`fold`, with one kind of hyphen and no commas between thousands."""
    return _plain(fold(text, strip_articles=strip_articles))


def comparable(text: str, *, strip_articles: bool = False) -> str:
    """Return a form that is equal for two texts if a person would call them the same answer."""
    bare = normalise(text, strip_articles=strip_articles)
    if bracketed := _BRACKETED.fullmatch(bare):
        bare = normalise(bracketed[1] or bracketed[2])
    if "!" in text and len(text) < 60 and (factorial := _FACTORIAL.fullmatch(fold(text))):
        bare += factorial[1]
    return _plain(bare)


def terms(text: str, *, strip_articles: bool = False) -> list[str]:
    """Return the words, in which 3,000 is 3000 and C++ is not C."""
    return _TERM.findall(plain(text, strip_articles=strip_articles))


def _plain(folded: str) -> str:
    if "," in folded:
        folded = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), folded)
    return fold_hyphens(folded)
