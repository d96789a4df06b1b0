"""A text's bare words, whatever markup, escapes or wrong encoding it has been through."""

import binascii
import html
import re
import unicodedata
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote

import regex

from ownbench.core.likeness import COURTESIES
from ownbench.core.masking.personal import anonymous
from ownbench.core.text import UNSPACED, fold

_ESCAPE_LAYERS = 3
_MAY_BE_ESCAPED = re.compile(r"&#?\w+;|[%=][0-9A-Fa-f]{2}|=\r?\n|\\")
_BACKSLASHED = re.compile(r"\\+(?:u([0-9A-Fa-f]{4})|[nrt])")
_ESCAPED_BYTES = re.compile(r"(?:\\+x[0-9A-Fa-f]{2})+|(?:=[0-9A-F]{2})+")
_SOFT_BREAK = re.compile(r"=\r?\n")
# A tag or a comment of HTML, where a Markdown link leads, and a forum's tags.
_MARKUP = re.compile(
    r"</?[A-Za-z][\w:-]{0,30}(?:\s+[\w:-]+=[^<>]{0,2000})?\s*/?>|<!--(?:(?!<!--).){0,2000}?-->"
    r"|\]\([^\s()]{0,2000}(?: \"[^\"]{0,200}\")?\)"
    r"|\[/?(?:[biu]|url|quote|color|size)(?:=[^\]]{0,500})?\]",
    re.DOTALL,
)
_URL = re.compile(r"(?:https?://|www\.)[^\s<>|]+")
_BASE64 = re.compile(r"(?<![\w+/])[A-Za-z0-9+/]{12,}(?:\r?\n[A-Za-z0-9+/]{2,})*={0,2}", re.ASCII)
# Digits are a word of their own, since a ticket's number may be glued to one.
_ASCII_WORD = re.compile(r"[a-z]+|[0-9]+")
_WORD = regex.compile(rf"(?V1){UNSPACED}|\d+|[\w--{UNSPACED}--\d--_]+")
_STRETCHED = re.compile(r"(.)\1\1(?<![0-9])\1*")
_ACCENTS = re.compile("[\u0300-\u036f]")

# Windows reads the five bytes that its Western code page lacks as Latin-1 does.
_TO_LATIN_1 = {
    ord(char): byte for byte in range(128, 160) for char in bytes([byte]).decode("cp1252", "ignore")
}
_ONLY_IN_WINDOWS = re.compile(f"[{''.join(map(chr, _TO_LATIN_1))}]")
_READ_WRONGLY_AS = ("latin-1", "cp1256", "cp1251", "mac-roman", "cp437")
_ARABIC_AS_WESTERN = re.compile("[À-í]{4}")


def bare(text: str) -> str:
    """Return the words of a text as it was meant: decoded, without markup, signs or accents."""
    return _words(_MARKUP.sub(" ", _decoded(_unescaped(text))))


def bare_readings(text: str) -> list[str]:
    """Return `bare(text)`, and then the words of each other way in which the text can be read.

    Nothing here decides which reading is right. One that is wrong is noise, and matches nothing.
    """
    plain = _unescaped(text)
    others = [plain, text, _URL.sub(" ", plain), *_recoded(plain), *_from_base64(plain)]
    untagged = [_MARKUP.sub(" ", each) for each in (_decoded(plain), *others)]
    found = dict.fromkeys(map(_words, dict.fromkeys([*untagged, *others])))
    first, *rest = found
    return [first, *filter(None, rest)]


def without_courtesies(form: str) -> str:
    """Return bare words without 'please' and the like, unless too few would be left."""
    words = form.split()
    rest = [word for word in words if word not in COURTESIES]
    return " ".join(rest) if 2 <= len(rest) < len(words) else form


# Sealing reads each of up to 20,000 items several times, with its template and without.
@lru_cache(maxsize=50_000)
def _words(text: str) -> str:
    text = anonymous(text)
    if text.isascii():
        folded = text.lower().replace("'", "")
        found = _ASCII_WORD.findall(folded)
    else:
        folded = unicodedata.normalize("NFD", fold(text).replace("'", "").replace("ة", "ه"))
        folded = unicodedata.normalize("NFC", _ACCENTS.sub("", folded))
        found = _WORD.findall(folded)
    # Text of signs alone, such as '???' or an emoji, stays itself.
    return _STRETCHED.sub(r"\1\1", " ".join(found or folded.split()))


def _unescaped(text: str) -> str:
    """Undo the escapes of HTML, JSON, Python, URLs and e-mail."""
    for _ in range(_ESCAPE_LAYERS):
        if not _MAY_BE_ESCAPED.search(text):
            break
        text = _ESCAPED_BYTES.sub(_from_hex, _SOFT_BREAK.sub("", text))
        text = _BACKSLASHED.sub(lambda found: chr(int(found[1] or "20", 16)), text)
        # JSON writes an emoji as two halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = html.unescape(unquote(text))
    return text


def _from_hex(found: re.Match[str]) -> str:
    return bytes.fromhex(re.sub(r"[\\x=]", "", found[0])).decode("utf-8", "replace")


def _as_latin_1(text: str) -> str:
    return text.translate(_TO_LATIN_1) if _ONLY_IN_WINDOWS.search(text) else text


def _decoded(text: str) -> str:
    """Repair UTF-8 that was read in another encoding, if all of it was."""
    if not text.isascii():
        for source, encoding in ((_as_latin_1(text), "latin-1"), (text, "cp1256")):
            with suppress(UnicodeError):
                return _decoded(source.encode(encoding).decode("utf-8"))
    return text


def _recoded(text: str) -> Iterator[str]:
    """Yield what the text would say if some of it had been read in a wrong encoding."""
    if text.isascii():
        return
    western = _as_latin_1(text)
    for encoding in _READ_WRONGLY_AS:
        data = (western if encoding == "latin-1" else text).encode(encoding, "ignore")
        repaired = data.decode("utf-8", "ignore")
        # Sound text gives next to no valid UTF-8 in this way.
        high = len(data) - len(data.decode("ascii", "ignore"))
        if 2 * (len(data) - len(repaired.encode())) < high:
            yield _decoded(repaired)
    if _ARABIC_AS_WESTERN.search(western):
        yield western.encode("latin-1", "ignore").decode("cp1256")


def _from_base64(text: str) -> Iterator[str]:
    """Yield the text of an e-mail's encoded parts."""
    for found in _BASE64.finditer(text):
        with suppress(binascii.Error, UnicodeError):
            yield b64decode(found[0] + "==").decode("utf-8")
