"""From bytes to lines of text, in whichever encoding the file was saved."""

import codecs
import io
import re
from collections.abc import Generator
from pathlib import Path
from typing import IO

from ownbench.files import limits
from ownbench.files.records import Reading, ReadOptions
from ownbench.files.source import open_bytes, peek

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_RESAVE = "Save it as UTF-8, or name its encoding with --encoding."
_ARABIC = "\u0621-\u0652\u0679-\u06d2"


def find_encoding(stream: IO[bytes], reading: Reading) -> str:
    """The file's encoding, checked against every byte of it."""
    named = _named(reading)
    encoding = _marked(peek(stream, 4)) or (named if named and named.startswith("utf") else None)
    encoding = encoding or _wide(peek(stream, 4096))
    if encoding is None:
        # Text in another encoding is as good as never valid UTF-8, so one flag can serve all the
        # files of a run.
        if _first_fault(stream, "utf-8") is None:
            return "utf-8"
        encoding = named or _legacy(stream, reading)
    if (line := _first_fault(stream, encoding)) is not None:
        raise reading.error(f"line {line} is not valid {encoding.removesuffix('-sig')}.", _RESAVE)
    return encoding


def lines(stream: IO[bytes], encoding: str, reading: Reading) -> Generator[str, None, None]:
    """Lines from the start of the file. Only CR, LF and CRLF end one; U+2028 is text."""
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, newline=None)
    try:
        for number, line in enumerate(iter(lambda: text.readline(limits.LINE_CHARACTERS), ""), 1):
            if len(line) == limits.LINE_CHARACTERS:
                raise reading.error(
                    f"line {number} is longer than the limit of {len(line):,} characters.",
                    "Put each record on a line of its own.",
                )
            # Files joined end to end keep a byte-order mark at each seam.
            yield line.removeprefix("\ufeff")
    finally:
        if not stream.closed:
            text.detach()


def read_text(path: Path) -> str:
    """A whole text file that is no table: a config, a prompt, a schema."""
    reading = Reading(str(path), ReadOptions(), lambda _: False)
    with open_bytes(str(path), reading) as stream:
        return "".join(lines(stream, find_encoding(stream, reading), reading))


def wide_encoding(start: bytes) -> str | None:
    """UTF-16 or UTF-32, if a file's first bytes show it."""
    found = _marked(start) or _wide(start[:4096])
    return None if found == "utf-8-sig" else found


def _marked(start: bytes) -> str | None:
    return next((name for mark, name in _MARKS if start.startswith(mark)), None)


def _named(reading: Reading) -> str | None:
    name = reading.options.encoding
    try:
        "a".encode(name or "ascii")
    except (LookupError, UnicodeError):
        raise reading.error(
            f"'{name}' is not an encoding.", "Use a name such as utf-8, cp1252 or cp1256."
        ) from None
    return name and codecs.lookup(name).name


def _wide(start: bytes) -> str | None:
    """UTF-16 with no mark: the zero halves of its separators all fall on one side."""
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) < max(2, len(start) / 25) or min(even, odd) * 10 > max(even, odd):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _first_fault(stream: IO[bytes], encoding: str) -> int | None:
    """The number of the first line that cannot be decoded."""
    decoder = codecs.getincrementaldecoder(encoding)()
    stream.seek(0)
    line = 1
    try:
        while chunk := stream.read(limits.MIB):
            line += decoder.decode(chunk).count("\n")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return line + error.object[: error.start].count(b"\n")
    except UnicodeError:
        return line
    return None


def _legacy(stream: IO[bytes], reading: Reading) -> str:
    sample = _beyond_ascii(stream)
    if b"\x00\x00" in peek(stream, 4096):
        raise reading.error(
            "this is not a kind of file that ownbench reads.",
            "Save it as CSV, TSV, JSON, JSONL, xlsx, Parquet or Arrow.",
        )
    as_utf8 = sample.decode("utf-8", "replace")
    broken = as_utf8.count("\ufffd")
    if len(re.findall("[^\x00-\x7f\ufffd]", as_utf8)) >= broken:
        # UTF-8 with stray bytes. Reading it as anything else would garble the good lines.
        return "utf-8"
    encoding = _windows_code_page(sample)
    if encoding is None:
        import charset_normalizer

        guess = charset_normalizer.from_bytes(sample).best()
        hint = f" It may be {guess.encoding}." if guess else ""
        raise reading.error(f"it is not UTF-8, Windows-1252 or Windows-1256.{hint}", _RESAVE)
    reading.note(f"read as Windows-{encoding[2:]}. If its text looks wrong, pass --encoding.")
    return encoding


def _beyond_ascii(stream: IO[bytes]) -> bytes:
    """A sample of the parts of the file that are not plain ASCII."""
    stream.seek(0)
    kept = bytearray()
    while len(kept) < limits.MIB and (piece := stream.readline(limits.MIB)):
        if not piece.isascii():
            kept += piece
    return bytes(kept)


def _windows_code_page(sample: bytes) -> str | None:
    """Tell Arabic from Western text by whole words, which works on a file of two rows too.

    Accents sit among ASCII letters, Arabic letters among each other. Cyrillic, Greek and others
    read as Windows-1256 give words that mix Arabic letters with accented ones.
    """
    found = re.findall(rf"[A-Za-z\u00c0-\u00ff{_ARABIC}]+", sample.decode("cp1256"))
    with_arabic = [word for word in found if re.search(f"[{_ARABIC}]", word)]
    pure = [word for word in with_arabic if re.fullmatch(f"[{_ARABIC}]+", word)]
    western = sum(bool(re.search("[A-Za-z]", word)) for word in with_arabic)
    foreign = len(with_arabic) - len(pure) - western
    arabic = sum(len(word) > 1 or word in "أابجد" for word in pure)
    if arabic > 4 * western and arabic > 20 * foreign:
        return "cp1256"
    runs = len(re.findall(rb"[\xc0-\xff]{3,}", sample))
    among_ascii = len(re.findall(rb"[A-Za-z][\x80-\xff]|[\x80-\xff][A-Za-z]", sample))
    return "cp1252" if 10 * runs <= among_ascii else None
