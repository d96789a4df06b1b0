"""What the words around a choice's mention say of it: chosen, stressed, an aside, one of a list."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ownbench.scoring.mentions import Mention, denied

_EMPHASIS_OPENS = re.compile(r"[*\"'`«](?:Option )?\(?\Z")
_EMPHASIS_CLOSES = re.compile(r"[.)]{0,2}[*\"'`»]")
OR = re.compile(
    r"\W*+(?:\w+ ){0,2}?(?:(?:or|او|ام|ou|oder)\b|/)(?:\W++\w+){0,3}?\W*+|\W*/\W*", re.I
)
_AND = re.compile(r"[\s*\"'`()]*+,?[\s*\"'`()]*+(?:(?:and|&|و)\b[\s*\"'`()]*+)?", re.IGNORECASE)
_CHOSEN_BEFORE = re.compile(
    r"(?:\b(?:choose|pick|select|go with|I(?:'d| would) say|belongs (?:in|to|under)|falls under"
    r"|(?:classif|categori|label|tag|rout|fil|assign|sen[dt])\w*(?: \w+){0,3} (?:as|to|under)"
    r"|(?:best|correct|right|most \w+|closest)(?: \w+){0,2} (?:is|would be)"
    r"|اختار|[يت]ندرج (?:تحت|ضمن)|[يتا]صنف\w*(?: \w+){0,3})"
    r"(?: (?:the|an?|option|choice|الخيار|فئة|قسم))*|✅(?![ *]*\n))[\s:(\[*\"'`]*\Z",
    re.IGNORECASE,
)
_CHOSEN_AFTER = re.compile(
    r"[)\]*\"'`]*+(?: (?:is|would be|seems)(?: also)?(?: the)?"
    r" (?:correct|right|best|better|answer|most \w+)\b"
    r"(?! (?:that|in|about|only|if)\b)| fits best"
    r"|(?: -|:) correct\b| (?:هو|هي) (?:\w+ )?(?:الصحيح|الانسب|الاصح)| ?[✓✔✅]"
    r"| (?:es|est|é|è|ist)(?: la| a)? (?:corre[ct]+[aeo]?|richtig|korrekt)\b|是?正确)",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"\b(?:because|since|(?<=, )as|although|though|while|despite|even if|given that|[وف]?لان\w*"
    r"|رغم|بالرغم)\b[^.,;،\n]*",
    re.IGNORECASE,
)
_CLASS_NOUN = re.compile(
    r" (?:issue|problem|matter|request|question|query|inquiry|ticket|queue|team|department"
    r"|category|label|class|intent|sentiment|tone|review)\b"
)


def positions_of(found: Iterable[Mention]) -> frozenset[int]:
    return frozenset(mention.position for mention in found)


def main_clauses(text: str) -> str:
    return _ASIDE.sub("", text)


def is_rejected(line: str, opening: str) -> bool:
    """Whether a line denies the words that it opens with, as 'Spam: no' does."""
    start = line.find(opening)
    return ":" in line and denied(line, start, start + len(opening))


def is_chosen(text: str, mention: Mention) -> bool:
    before = _CHOSEN_BEFORE.search(text, max(0, mention.start - 60), mention.start)
    return bool(before or _CHOSEN_AFTER.match(text, mention.end))


def is_emphasised(text: str, mention: Mention) -> bool:
    before = _EMPHASIS_OPENS.search(text, max(0, mention.start - 10), mention.start)
    return bool(before and _EMPHASIS_CLOSES.match(text, mention.end))


def names_a_class(text: str, mention: Mention) -> bool:
    """As in 'a billing issue' or 'the billing queue'."""
    article = text[max(0, mention.start - 4) : mention.start].lower().split()[-1:]
    return article in (["a"], ["an"], ["the"]) and bool(_CLASS_NOUN.match(text, mention.end))


def ends_a_clause(text: str, mention: Mention) -> bool:
    return not text[mention.end : mention.end + 1].strip(".,;:!،\n")


def are_joined(text: str, first: Mention, second: Mention) -> bool:
    between = text[first.end : second.start]
    return len(between) < 60 and bool(OR.fullmatch(between) or _AND.fullmatch(between))


def is_listed(text: str, found: Sequence[Mention]) -> bool:
    """Whether the first mention is one entry of a list, as in a recital of all the labels."""
    return not any(map(str.isalpha, text[found[0].end : found[1].start])) or bool(
        re.search(r"\b(?:or|also|could|might|maybe|او|ايضا|ربما)\b", text[: found[1].start], re.I)
    )


def with_rivals(text: str, found: Sequence[Mention], own: Sequence[Mention]) -> frozenset[int]:
    """The choices of `own`, and those that 'or' or 'and' joins to them."""
    kept = set(own)
    joined = [
        pair for pair in pairwise(found) if kept.intersection(pair) and are_joined(text, *pair)
    ]
    return positions_of([*own, *(mention for pair in joined for mention in pair)])
