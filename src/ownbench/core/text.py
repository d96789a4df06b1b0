"""Text normalisation, for any script and for Arabic in particular."""

import re
import unicodedata
from string import ascii_uppercase

import regex

from ownbench.core.language import Phrase, joined, say

_DIGITS = str.maketrans("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹٫٬٪−", "01234567890123456789.,%-")
_LETTERS = str.maketrans("أإآٱىیک‘’“”–—", "ااااييك''\"\"--")
# Translating looks up every character; searching for one that needs it is far quicker.
_ODD_DIGITS = re.compile(f"[{''.join(map(chr, _DIGITS))}]")
_ODD_LETTERS = re.compile(f"[{''.join(map(chr, _LETTERS))}]")
# Arabic vowel marks, Quranic signs and tatweel; then marks that only steer layout.
_ARABIC_MARKS = re.compile("[\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u0640]")
_INVISIBLE = re.compile("[\x00\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff]")
_PLAIN_ARABIC = re.compile("[ -~ء-ي،؛؟]*")
_HYPHENS = re.compile("[\u2010-\u2012\u2015]")
_SUPERSCRIPTS = re.compile("[⁻⁰¹²³⁴-⁹]+")
_VULGAR_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_SURROGATES = re.compile("[\ud800-\udfff]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

_END_PUNCTUATION = " .,;:!?،؛؟۔。、"
_WRAPPERS = {'"': '"', "'": "'", "*": "*", "_": "_", "`": "`", "«": "»"}
_ENGLISH_ARTICLE = re.compile(r"\b(?:an?|the) (?=\w)")
# Words that merely begin with the letters of the article.
_ARABIC_ARTICLE = re.compile(r"\b(?!(?:الله|اللهم|الذي|التي|الذين|الآن|الان)\b)ال(?=\w{2})")

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = regex.compile(
    rf"(?V1){UNSPACED}|\p{{Sc}}|(?:(?<!\w)-)?\d+(?:[.,:]\d+)*(?![\w--{UNSPACED}])|[\w--{UNSPACED}--_]+"
)


LATIN = tuple(ascii_uppercase)
# In abjad order, as Arabic exams use them.
ARABIC = tuple("أ ب ج د هـ و ز ح ط ي ك ل م ن س ع ف ص ق ر ش ت ث خ ذ ض".split())


def storable(text: str) -> str:
    """Replace halves of surrogate pairs, which JSON can carry and UTF-8 cannot."""
    return text if text.isascii() else _SURROGATES.sub("\ufffd", text)


def tidy(text: str) -> str:
    """Undo what differs between saved copies of one text: line ends, accents, outer space."""
    if text.isprintable():
        return (text if text.isascii() else unicodedata.normalize("NFC", text)).strip()
    text = unicodedata.normalize("NFC", storable(text)).replace("\r\n", "\n").replace("\r", "\n")
    body = text.strip()
    if "\n" not in body:
        return body
    # The first line's indentation may be code.
    start = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, start) + 1 : start] + body


def squeeze(text: str) -> str:
    """Make every run of white space, no-break spaces included, one space."""
    return " ".join(text.split())


def fold_digits(text: str) -> str:
    """Write digits, signs and compatibility forms in their plain shape."""
    if text.isascii() or _PLAIN_ARABIC.fullmatch(text):
        return text
    # NFKC alone would turn 10² into 102 and 3¼ into 31/4.
    text = _SUPERSCRIPTS.sub(lambda found: "^" + found[0], _INVISIBLE.sub("", text))
    text = unicodedata.normalize("NFKC", _VULGAR_FRACTION.sub(" ", text))
    return (text.translate(_DIGITS) if _ODD_DIGITS.search(text) else text).replace("\u2044", "/")


def fold_spelling(text: str) -> str:
    """Drop differences of digits and Arabic spelling, keeping case and line breaks."""
    return fold_hyphens(_ARABIC_MARKS.sub("", fold_digits(text)).translate(_LETTERS))


def fold_hyphens(text: str) -> str:
    """Merge the rarer hyphens. `fold` must not, since stored fingerprints rest on it."""
    return text if text.isascii() else _HYPHENS.sub("-", text)


def fold(text: str, *, strip_articles: bool = False) -> str:
    """Drop differences of case, spacing, digits and Arabic spelling."""
    if text.isascii() and not strip_articles:
        return squeeze(text.replace("\x00", "").lower())
    text = squeeze(_ARABIC_MARKS.sub("", fold_digits(text.replace("\x00", ""))).casefold())
    if strip_articles:
        # Before alef forms merge, so that the أل of ألوان is not taken for an article.
        text = _ARABIC_ARTICLE.sub("", _ENGLISH_ARTICLE.sub("", text))
    return _ODD_LETTERS.sub(lambda found: chr(_LETTERS[ord(found[0])]), text)


def normalise(text: str, *, strip_articles: bool = False) -> str:
    """Apply `fold`, and drop end punctuation and enclosing quotes or Markdown emphasis."""
    folded = fold(text, strip_articles=strip_articles)
    bare = folded.rstrip(_END_PUNCTUATION)
    for _ in range(8):
        if len(bare) < 3 or _WRAPPERS.get(bare[0]) != bare[-1]:
            break
        bare = bare[1:-1].lstrip().rstrip(_END_PUNCTUATION)
    return bare or folded


def words(text: str, *, strip_articles: bool = False) -> list[str]:
    """Split a text into folded words. In scripts written without spaces, each character is one."""
    return _WORD.findall(fold(text, strip_articles=strip_articles))


def name_key(name: str) -> str:
    """Return a column name without its case, spacing and separators."""
    return re.sub(r"[\s_\-.:()\[\]]+", "", fold(name))


def file_name(name: str) -> str:
    """Return a name with nothing that a path would read as a folder. It may come out empty."""
    return re.sub(r"[^\w.-]+", "_", name).strip("._")


def is_arabic(text: str) -> bool:
    """Whether most letters are in Arabic script."""
    letters = [char for char in text[:2000] if char.isalpha()]
    return 2 * sum("\u0600" <= char <= "\u06ff" for char in letters) > len(letters)


def inert(text: str) -> str:
    """Spell out the characters that would steer a terminal or reorder the text around them."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def shorten(text: str, limit: int = 60) -> str:
    """Cut a text to one line of at most `limit` characters, for messages."""
    line = squeeze(text[: limit * 4])
    return line if len(line) <= limit and len(text) <= limit * 4 else line[: limit - 1] + "…"


def count_with_verb(number: int, noun: str, one: str, many: str) -> str:
    """Return a counted noun and the form of the verb that agrees with it: '1 row is'."""
    return f"{count(number, noun)} {one if number == 1 else many}"


def count(number: int, noun: str) -> str:
    """Return a counted noun. The Arabic forms are those that follow a preposition."""
    english = f"{number:,} {noun}{'' if number == 1 else 's'}"
    return Phrase(english, f"{{n:,}} {noun}s", {"n": number})


def listing(names: list[str], most: int = 5, last: str = "and") -> str:
    """Join names into a phrase: 'a, b and c'."""
    if len(names) > most:
        names = [*names[: most - 1], say("{n:,} others", n=len(names) - most + 1)]
    return joined(filter(None, [joined(names[:-1], ", "), *names[-1:]]), f" {last} ")


POSITIONS = {fold(letter): n for each in (LATIN, ARABIC) for n, letter in enumerate(each)}
"""The position of each folded letter in its alphabet."""
