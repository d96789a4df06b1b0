"""The `fact` scorer: a short answer, which may stand in a sentence."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any, ClassVar, NamedTuple

import regex

from ownbench.core.text import UNSPACED, fold_spelling, is_arabic, shorten
from ownbench.core.types import Grounds, Item, Judgment
from ownbench.scoring.base import BuiltIn, expected, no_answer, verdict
from ownbench.scoring.reading.dates import dates
from ownbench.scoring.reading.envelopes import unwrapped
from ownbench.scoring.reading.mentions import YES_AND_NO, denied
from ownbench.scoring.reading.numerals import in_digits, numerals
from ownbench.scoring.reading.phrases import NOT_JOINED, comparable
from ownbench.scoring.reading.picks import Picker
from ownbench.scoring.reading.reply import Reading, declines, read, sentences
from ownbench.tables.dates import serial_day
from ownbench.tables.formats.json_text import python_literal

_LETTERS = rf"[\w--{UNSPACED}--_]"
_WORD = regex.compile(
    rf"(?V1){UNSPACED}|(?<!\w)(?:\p{{L}}\.){{2,}}"
    rf"|(?<![\w.])(?:(?<![\w)])-)?\d+(?:[.,:/]\d+)*+(?:st|nd|rd|th)?"
    rf"(?: (?:thousand|[mb]illion|trillion|الف|مليون|مليار)\b)?(?!{_LETTERS})"
    rf"|{_LETTERS}+(?:'(?!s\b){_LETTERS}+)*+(?:'s\b|(?:\+\+?|#)(?![\w+#]))?|[&%]"
)
_SAME_WORD = {
    "&": "and",
    "%": "percent",
    "saint": "st",
    "mount": "mt",
    "doctor": "dr",
    "bce": "bc",
    "ce": "ad",
    "metre": "meter",
    "litre": "liter",
    "kilometre": "km",
    "kilometer": "km",
    "kilogram": "kg",
    "ابن": "بن",
}
_ARTICLES = {"a", "an", "the"}
# A reference may open with these, and an answer is right without them.
_TITLES = set(
    """sir dr mr mrs prof professor president general king queen prince princess lord lady senator
    دكتور شيخ سيد رئيس ملك امير""".split()
)
_LEADING = _TITLES | set(
    """in on at by from to of for near about around approximately roughly circa during
    في من عام سنه حوالي نحو""".split()
)
_FILLERS = _LEADING | {"and", "or", "is", "was", "with", "و"}
# These make another thing of what follows them: West Virginia is not Virginia.
_CHANGES_IT = set("new north south east west northern anti vice ex semi pre post شمال جنوب".split())
_ASKS_WHO = re.compile(
    r"\b(?:who|whom|whose|(?:which|what) (?:\w+ )?(?:president|author|writer|poet|actor|actress"
    r"|singer|scientist|artist|painter|composer|player|person|leader))\b|\A\W*من\b",
    re.IGNORECASE,
)
_ASKS_WHERE = re.compile(r"\bwhere\b|\bاين\b", re.IGNORECASE)
_WIDE_REGION = re.compile(
    r"(?:\w+ )?(?:America|Europe|Asia|Africa|Oceania)|U\.?S\.?A?|U\.?K|United (?:States|Kingdom)"
)
_ASKS_YEAR = re.compile(r"\b(?:what|which) year\b|\bاي (?:عام|سن[ةه])", re.IGNORECASE)
_ASKS_SEVERAL = re.compile(
    r"\A\d \w+s\b|\b(?:list|name (?:the|all|some|\d)|(?:what|which|who)(?: \w+){0,3} (?:are|were)"
    r"|(?:what|which) (?:\w+ )?\w+[^s\W]s (?:do|did|have|in|of)|اذكر|عدد)\b",
    re.IGNORECASE,
)
_OR = r"(?:or|او|ام)"
_OR_AFTER = re.compile(
    rf"[\s*\"',،(]*+(?:{_OR} (?!so\b|more\b)|/ ?(?=[^\W\d]{{3}})|(?:maybe|perhaps|possibly|ربما) )",
    re.IGNORECASE,
)
_OR_BEFORE = re.compile(
    rf"\b{_OR}(?: (?:maybe|perhaps|possibly|even|in|the|an?))*[\s*\"']*\Z", re.I
)
_MAY_BE = re.compile(r"\b(?:may|might|could) be \W*\Z")
_OTHER_NAME = re.compile(r"(?:\w+ )?(?:known|called|simply|just|officially|formally)\b")
_CONCEDED = re.compile(
    r"\b(?:although|though|whereas|(?:often|commonly|many people) (?:mistak|thought|think|assum)\w*"
    r"|رغم)\b[^.,;،\n]*\Z",
    re.IGNORECASE,
)
_NAME = r"\p{Lu}[\w'.-]*+(?: \p{Lu}[\w'.-]*+){0,3}"
_NAMES = regex.compile(rf"\b{_NAME}(?:(?:, (?:and |or )?| and | or | ?/ ?)(?:the )?{_NAME}){{2,}}")
_ENTRY_END = re.compile(r"(?:[,،;] |\n)(?:and |or |و)?| and | or | ?/ ?(?=\D)")
_PLACE = re.compile(r"([A-Z][\w.'-]*+(?: [A-Z][\w.'-]*+)*+)(?:,| in)(?: [A-Z][\w.'-]*+)++")
_LONGEST_LITERAL = 10_000
_MOST_TRIED = 50


class Fact(BuiltIn):
    """The answer gives a short reference, alone or in a sentence, without denying or hedging it."""

    name: ClassVar[str] = "fact"
    grounds: ClassVar[Grounds] = "stand-in"

    def judge(self, item: Item, answer: str) -> Judgment:
        reading = read(answer)
        shown, wanted = shorten(reading.stated, 200), expected(item.references)
        texts = [reference for reference in item.references if not is_literal(reference)]
        literals = (reference for reference in item.references if reference not in texts)
        if any(_same_literal(answer, reading, reference) for reference in literals):
            return verdict(True, shown, wanted)
        forms = [answer, reading.stated]
        if reading.refusal and not reading.marked:
            # "Lima. I don't know its size." declines something else.
            forms.append(sentences(reading.text)[0])
        if set(map(comparable, forms)) & set(map(comparable, texts)):
            return verdict(True, shown, wanted)
        if reading.refusal:
            unanswerable = any(map(declines, texts))
            return verdict(True, shown, "") if unanswerable else no_answer(reading.why_no_answer)
        if (right := _as_a_whole(answer, reading, texts)) is not None:
            return verdict(right, shown, wanted)
        reply, question = _Text(_stating(reading)), _Text(fold_spelling(item.input))
        places = (span for text in texts for span in _given(reply, text, question))
        spans = list(islice((s for s in places if not _set_aside(reply.text, s)), _MOST_TRIED))
        if spans and all(_hedged(reply.text, span, spans, question.text) for span in spans):
            return no_answer("it offers several answers", shown)
        return verdict(bool(spans), shown, wanted)


def _as_a_whole(answer: str, reading: Reading, references: Sequence[str]) -> bool | None:
    """Whether the reply is right, where finding the reference's words in it would prove nothing."""
    accepted = list(map(comparable, references))
    for pair in YES_AND_NO:
        if accepted and set(accepted) <= set(pair):
            picked = Picker(pair, lettered=False, sought="label").one(answer).positions
            return len(picked) == 1 and pair[min(picked)] in accepted
    if comparable(reading.text).endswith("!"):
        return False
    value = _value(reading.stated)
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        # A reference that is a list of texts reaches the scorer entry by entry.
        entries = list(dict.fromkeys(map(comparable, value)))
        return entries == accepted or (len(entries) == 1 and entries[0] in accepted)
    return False if isinstance(value, list | tuple | dict) else None


def _stating(reading: Reading) -> str:
    """The part of the reply to search. After 'Answer:', a long text may get there only later."""
    marked = reading.marked
    if marked and not marked.boxed and not marked.before.strip("*# \n"):
        a_sentence = len(marked.line.split()) > 3 and marked.rest.lstrip(" *").startswith("\n")
        goes_on = a_sentence or len(marked.line.split()) > 8 or marked.line.endswith(":")
        return marked.rest if goes_on else marked.line
    return reading.stated


def is_literal(reference: str) -> bool:
    """Whether it is a program's value or a row of signs, where case, order and brackets count."""
    if not any(map(str.isalnum, reference)) or comparable(reference).endswith("!"):
        return True
    return not reference.startswith('"') and isinstance(_value(reference), Collection)


def _value(text: str) -> Any:
    """The Python or JSON value that a text spells out, or else None."""
    if len(text) > _LONGEST_LITERAL or not text.startswith(("[", "(", "{", "'", '"', "b'")):
        return None
    python = {"true": "True", "false": "False", "null": "None"}
    text = re.sub(r"(?<=[\[ ,:(])(true|false|null)(?=[\],})])", lambda word: python[word[0]], text)
    return python_literal(text, None)


def _same_literal(answer: str, reading: Reading, reference: str) -> bool:
    stated = reading.stated.strip("*` ")
    forms = [answer, unwrapped(answer, amid_prose=True), stated, stated.rstrip(".").strip("*` ")]
    forms += re.findall(r"`([^`\n]++)`", reading.stated)[-1:]
    if (wanted := _value(reference)) is None:
        return any("".join(form.split()) == "".join(reference.split()) for form in forms)
    return any(wanted in (form, _value(form.strip())) for form in forms)


class _Word(NamedTuple):
    key: str
    start: int
    end: int


class _Text:
    """A text whose spelling is folded, as words that compare as a person would compare them."""

    def __init__(self, text: str) -> None:
        self.text = in_digits(text)
        words = (_Word(_key(found[0]), *found.span()) for found in _WORD.finditer(self.text))
        self.words = [word for word in words if not self._is_idle(word)]
        self.keys = [word.key for word in self.words]

    def _is_idle(self, word: _Word) -> bool:
        """Whether it is an article (not the A of 'vitamin A'), or the 'to' of '10 to 12'."""
        if word.key == "to":
            return bool(re.match(r"\d to \d", self.text[max(0, word.start - 2) : word.end + 2]))
        follows = re.match(r" [\"'*]*\w", self.text[word.end : word.end + 4])
        letter = self.text[word.start : word.end] == "A" and word.start > 1
        in_a_sentence = letter and self.text[word.start - 2].isalpha()
        return word.key in _ARTICLES and bool(follows) and not in_a_sentence

    def places(self, keys: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Yield the first and the last word of each run that spells `keys`, whatever its spaces."""
        wanted, final = "".join(keys), len(self.keys) - 1
        for first, key in enumerate(self.keys):
            for spelled in _without_joined_letters(key, alone=not final):
                run, last = [spelled], first
                while spelled != wanted and wanted.startswith(spelled) and last < final:
                    last += 1
                    run.append(self.keys[last])
                    spelled += run[-1]
                if spelled == wanted and (run == list(keys) or self._may_be_respaced(run, keys)):
                    yield first, last

    def _may_be_respaced(self, run: Sequence[str], keys: Sequence[str]) -> bool:
        """Whether spaces may differ: 'FedEx Field' is 'FedExField', 'K 1' is 'K1', '1 2' not 12."""
        if any((a[-1] + b[0]).isdigit() for each in (run, keys) for a, b in pairwise(each)):
            return False
        joined = "".join(keys)
        return len(joined) > 7 or not joined.isalpha() or len(run) == len(self.keys)

    def span(self, first: int, last: int) -> range:
        return range(self.words[first].start, self.words[last].end)

    def after(self, place: int) -> str:
        return self.text[self.words[place].end : self.words[place].end + 8]

    def touches(self, first: int, second: int) -> bool:
        """Whether two words are neighbours within a phrase."""
        if first < 0 or second >= len(self.words):
            return False
        return self.text[self.words[first].end : self.words[second].start] in (" ", "-")


@lru_cache(maxsize=65536)
def _key(word: str) -> str:
    if word[0].isdigit() or word[0] == "-":
        number = list(numerals(re.sub(r"(?:st|nd|rd|th)\Z", "", word)))
        whole = len(number) == 1 and number[0].end >= len(word.rstrip("stndrh"))
        if whole and isinstance(number[0].value, Fraction) and not re.match(r"0\d", word):
            return str(number[0].value)
    word = word.casefold().removesuffix("'s").replace("'", "")
    word = word.replace(".", "") if word.endswith(".") else word
    if regex.match(r"[\p{Latin}\p{Greek}]", word):
        word = regex.sub(r"\p{Mn}", "", unicodedata.normalize("NFD", word))
        word = word.translate(str.maketrans("øłđı", "oldi"))
        if len(word) > 3 and word.isalpha():
            word = re.sub(r"(?<=\w\w)ies\Z", "y", word)
            word = re.sub(r"(?<![sui])s\Z", "", word)
    elif regex.match(r"\p{Arabic}", word):
        word = re.sub(r"\A(?:[وف]?[بك]?ال|[وف]?لل)(?=\w{2})", "", word).replace("ة", "ه")
    return _SAME_WORD.get(word, word)


def _without_joined_letters(key: str, *, alone: bool) -> list[str]:
    """The word with and without the 'and', 'in' or 'for' that Arabic joins to its start."""
    if alone or key[0] not in "وفبل" or key in NOT_JOINED:
        return [key]
    joined = (n for n in (1, 2) if re.fullmatch("[وف]?[بل]?", key[:n]) and len(key) > n + 2)
    return [key, *(key[n:] for n in joined)]


def _given(reply: _Text, reference: str, question: _Text) -> Iterator[range]:
    """Yield each place where the reply gives the reference, in full or in a safe shorter form."""
    reference = fold_spelling(reference)
    # 'adenosine diphosphate (ADP)' is given by either part.
    outside = re.sub(r" \([^()]*\)", "", reference)
    forms = dict.fromkeys([reference, outside, *re.findall(r" \(([A-Z]{2,})\)", reference)])
    for form in map(_Text, forms):
        keys = form.keys
        # King Abdullah is not any Abdullah, nor General Motors any motors.
        while len(keys) > 1 and keys[0] in _LEADING and (len(keys) > 2 or keys[0] not in _TITLES):
            keys = keys[1:]
        if not keys:
            continue
        yield from _as_a_date(reply, form, question)
        places = [
            *(place for order in _orders(keys) for place in reply.places(order)),
            *_shortened(reply, form, keys, question),
            *_as_a_name(reply, form, keys, question),
        ]
        for first, last in places:
            changed = reply.touches(first - 1, first) and reply.keys[first - 1] in _CHANGES_IT
            if not changed and not _echoes(reply, first, last, question):
                yield reply.span(first, last)
        yield from _as_parts(reply, form)


def _orders(keys: list[str]) -> list[list[str]]:
    """The word orders to seek: 'season 4' is 'fourth season', and 'X of Y' is "Y's X"."""
    if len(keys) == 2 and sum(key.isdecimal() for key in keys) == 1:
        return [keys, keys[::-1]]
    return [keys, [keys[2], keys[0]]] if len(keys) == 3 and keys[1] == "of" else [keys]


def _as_a_date(reply: _Text, form: _Text, question: _Text) -> Iterator[range]:
    if day := serial_day(form.text):
        form = _Text(day.isoformat())
    if len(own := list(dates(form.text))) != 1:
        return
    wanted = own[0]
    around = _Text(form.text[: wanted.start] + form.text[wanted.end :]).keys
    if all(key in _LEADING or key.endswith("day") for key in around):
        yield from (range(date.start, date.end) for date in dates(reply.text) if date.gives(wanted))
        if wanted.year and _ASKS_YEAR.search(question.text):
            yield from (reply.span(*place) for place in reply.places([str(wanted.year)]))


def _shortened(
    reply: _Text, form: _Text, keys: list[str], question: _Text
) -> Iterator[tuple[int, int]]:
    """Yield the places of forms that leave out only what a person would take as understood."""
    # To 'Which depot?', 'K1' is 'Depot K1'.
    asked = set(question.keys) | _FILLERS
    news = [place for place, key in enumerate(keys) if key not in asked]
    if news and len(core := keys[news[0] : news[-1] + 1]) < len(keys):
        for first, last in reply.places(core):
            # No other word may have taken the place of those that were left out.
            before = reply.touches(first - 1, first) and reply.keys[first - 1] not in _FILLERS
            if not before and (not reply.touches(last, last + 1) or reply.keys[last + 1] in asked):
                yield first, last
    # '25' is '25 years old'.
    quantity = keys[0][-1].isdigit() and not any(key[-1].isdigit() for key in keys[1:])
    if quantity and reply.keys == keys[:1] and not list(dates(form.text)):
        yield 0, 0
    # 'Austin' is 'Austin, Texas', but 'Paris, France' is not 'Paris, Texas'.
    if place := _PLACE.fullmatch(form.text):
        for first, last in reply.places(_Text(place[1]).keys or keys):
            if not re.match(r"(?:,| in)? [A-Z]", reply.after(last)):
                yield first, last


def _as_a_name(
    reply: _Text, form: _Text, keys: list[str], question: _Text
) -> Iterator[tuple[int, int]]:
    """Yield where a person is named with other middle names, by initials or by surname alone."""
    named = regex.fullmatch(r"(?:[\p{Lu}\p{Arabic}][\p{L}'.-]*+ ?){2,5}", form.text)
    if not named or len(keys) < 2 or len(keys[-1]) < 3 or not _ASKS_WHO.search(question.text):
        return
    if form.text.startswith("The ") or regex.search(r" [IVX]+\Z| [JS]r\.?\Z", form.text):
        return
    asked = set(question.keys) | _FILLERS
    # In Arabic the last name is often the father's, and tells little by itself.
    by_surname = keys[-1] not in asked and not is_arabic(form.text)
    for _, last in reply.places(keys[-1:]):
        start = reply.words[last].start
        for first in range(max(0, last - 3), last):
            between = reply.text[reply.words[first].start : start]
            middle = reply.keys[first + 1 : last]
            one_name = re.fullmatch(r"[\w .'-]+", between) and asked.isdisjoint(middle)
            agree = not middle or len(keys) == 2 or all(_fits(m, keys[1:-1]) for m in middle)
            initials = reply.keys[first] == "".join(key[0] for key in keys[:-1])
            if one_name and agree and (initials or _fits(reply.keys[first], keys[:1])):
                yield first, last
        other_initial = re.search(r"\b[A-Z]\. \Z", reply.text[max(0, start - 4) : start])
        other_name = reply.touches(last - 1, last) and reply.keys[last - 1] not in asked
        goes_on = re.match(r"[ -][A-Z]", reply.after(last))
        cased = reply.text[start].isupper() or len(reply.keys) == 1
        if by_surname and cased and not (other_initial or other_name or goes_on):
            yield last, last


def _fits(given: str, names: Sequence[str]) -> bool:
    """Whether a name or its initial is one of these."""
    return any(given == name or given == name[0] or name == given[0] for name in names)


def _as_parts(reply: _Text, form: _Text) -> Iterator[range]:
    """Yield the stretch that gives each part of 'Lennon and McCartney', in either order."""
    parts = re.split(r",? (?:and|&) | و ?(?=\w{3})|[,،] ", form.text)
    if len(parts) < 2 or not re.search(r" (?:and |& |و)", form.text):
        return
    places = [next(reply.places(_Text(part).keys or ["?"]), None) for part in parts]
    found = [reply.span(*place) for place in places if place]
    if len(found) == len(parts) and not any(_set_aside(reply.text, span) for span in found):
        yield range(min(span.start for span in found), max(span.stop for span in found))


def _echoes(reply: _Text, first: int, last: int, question: _Text) -> bool:
    """Whether the words only repeat the question, as the 1905 of 'held in Shillong in 1905'."""
    if len(reply.keys) <= last - first + 3 or re.search(rf"\b{_OR}\b", question.text):
        return False
    runs = [reply.keys[first - 1 : last + 1]] if reply.touches(first - 1, first) else []
    runs += [reply.keys[first : last + 2]] if reply.touches(last, last + 1) else []
    return any(next(question.places(run), None) for run in runs if {"is", "was"}.isdisjoint(run))


def _set_aside(text: str, span: range) -> bool:
    conceded = _CONCEDED.search(text, max(0, span.start - 60), span.start)
    return bool(conceded) or denied(text, span.start, span.stop, reach=2)


def _hedged(text: str, span: range, right: Sequence[range], question: str) -> bool:
    """Whether the reply offers this beside other answers that are not right."""

    def is_right(start: int, end: int) -> bool:
        return any(start < other.stop and other.start < end for other in right)

    after = _OR_AFTER.match(text, span.stop)
    if after and not _OTHER_NAME.match(text, after.end()):
        return not is_right(after.end(), after.end() + 8)
    if before := _OR_BEFORE.search(text, max(0, span.start - 30), span.start):
        return not is_right(before.start() - 4, before.start())
    if _MAY_BE.search(text, max(0, span.start - 12), span.start):
        return len(re.findall(r"\b(?:may|might|could) (?:also )?be\b", text)) > 1
    if _ASKS_SEVERAL.search(question):
        return False
    near = _NAMES.finditer(text, max(0, span.start - 300), span.stop + 300)
    lists = [found.span() for found in near if found.start() <= span.start < found.end()]
    for start, end in [*lists, (0, len(text))]:
        gaps = list(_ENTRY_END.finditer(text, start, end))
        starts, ends = [start, *(gap.end() for gap in gaps)], [*(gap.start() for gap in gaps), end]
        entries = [(a, b) for a, b in zip(starts, ends, strict=True) if re.search(r"\w", text[a:b])]
        later = [text[a:b].strip(" *-•") for a, b in entries[1:]]
        # Commas that set off a name within a sentence make no list of names.
        unlike = text[span.start].isupper() and any(entry[:1].islower() for entry in later)
        if (unlike and (start, end) not in lists) or any(len(each.split()) > 4 for each in later):
            continue
        # A town, its region and its country are three entries and one answer.
        wide = [bool(_WIDE_REGION.fullmatch(text[a:b].strip(" .*"))) for a, b in entries]
        place = len(entries) == 3 and (wide == [False, False, True] or _ASKS_WHERE.search(question))
        in_a_sentence = len(text[slice(*entries[0])].split()) > 4 and len(entries) < 4
        few_right = 2 * sum(is_right(*entry) for entry in entries) < len(entries)
        if len(entries) >= 3 and few_right and not place and not in_a_sentence:
            return not list(dates(text[start:end]))
    return False
