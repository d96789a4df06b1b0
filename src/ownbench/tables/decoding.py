"""From bytes to text. Every file of a user's gets its encoding from `detect`."""

import codecs
import io
import re
from collections.abc import Generator
from functools import partial
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import IO

from ownbench.core.errors import InputError
from ownbench.tables import records
from ownbench.tables.records import Reading
from ownbench.tables.source import open_bytes, peek, size_of

WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
_UNICODE = ["utf-8", "utf-8-sig", *WIDE]
_WINDOWS = ["cp1252", "cp1256"]
# Read without a question.
EXPECTED = [*_UNICODE, *_WINDOWS]
# Known only so that they are asked about, and not garbled as one of the others.
_OTHERS = "cp1250 cp1251 cp1253 cp1254 cp1255 cp874 cp932 cp949 gb18030 big5 mac-roman".split()
_BLOCK_BYTES = 4096
_WORDS = 500
_WORD = re.compile(rb"[^\s,;]+")
_RESAVE = "Save it as UTF-8, or name its encoding with --encoding."


class UndecodableError(InputError):
    """Some of a file's bytes do not fit the encoding of the rest."""


def detect(stream: IO[bytes]) -> str | None:
    """Return the encoding of a stream, or None if it is not text."""
    if not (sample := _sample(stream)):
        return "utf-8"
    import chardet

    ranking = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=EXPECTED + _OTHERS, compat_names=False
    )
    # A word or two fit any code page, so an unexpected one must be a likely one.
    likely = (
        guess
        for guess in ranking
        if guess["encoding"] in EXPECTED or guess["confidence"] > chardet.MINIMUM_THRESHOLD
    )
    return next(likely, ranking[0])["encoding"]


def _sample(stream: IO[bytes]) -> bytes:
    """Return the first words that are not ASCII. English beside them would drown them out."""
    # UTF-16 and UTF-32 show in where their zero bytes fall, which cutting out words would move.
    if b"\0" in (start := peek(stream, 4096)):
        return start
    blocks = iter(lambda: stream.read(_BLOCK_BYTES) + stream.readline(records.MIB), b"")
    lines = chain.from_iterable(map(bytes.splitlines, filterfalse(bytes.isascii, blocks)))
    words = chain.from_iterable(map(_WORD.findall, filterfalse(bytes.isascii, lines)))
    return b"".join(word + b" " for word in islice(filterfalse(bytes.isascii, words), _WORDS))


def find_encoding(stream: IO[bytes], reading: Reading) -> str:
    """Return the encoding to read a file in, or raise the question that --encoding answers."""
    named, found = _named(reading), detect(stream)
    # A Unicode file ignores the flag, so that one flag can serve all the files of a run.
    if found in _UNICODE:
        return found
    if named:
        return named
    if found is None:
        raise reading.error(
            "this is not a kind of file that ownbench reads.",
            "Save it as CSV, TSV, JSON, JSONL, xlsx, Parquet or Arrow.",
        )
    _refuse_mixture(stream, reading)
    if found not in _WINDOWS:
        cause = f"it is not UTF-8, Windows-1252 or Windows-1256. It may be {found}."
        raise reading.error(cause, _RESAVE)
    reading.note_layout(f"read as Windows-{found[2:]}. If its text looks wrong, pass --encoding.")
    return found


def _refuse_mixture(stream: IO[bytes], reading: Reading) -> None:
    """Refuse UTF-8 with stray bytes, whose good lines any code page would garble."""
    words = _sample(stream).decode("utf-8", "replace").split(" ")[:-1]
    if 4 * sum("\ufffd" not in word for word in words) > len(words):
        raise _undecodable(stream, "utf-8", reading)


def lines(stream: IO[bytes], encoding: str, reading: Reading) -> Generator[str, None, None]:
    """Yield lines from the start of the file. Only CR, LF and CRLF end one; U+2028 is text."""
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, newline=None)
    try:
        for number, line in enumerate(iter(partial(text.readline, records.LINE_CHARACTERS), ""), 1):
            if len(line) == records.LINE_CHARACTERS:
                raise reading.error(
                    f"line {number} is longer than the limit of {len(line):,} characters.",
                    "Put each record on a line of its own.",
                )
            # Files joined end to end keep a byte-order mark at each seam.
            yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise _undecodable(stream, encoding, reading) from None
    finally:
        if not stream.closed:
            text.detach()


def document(stream: IO[bytes], encoding: str, reading: Reading, if_too_large: str) -> str:
    """Return all the text of a JSON document, however long its lines are."""
    if size_of(stream) > records.JSON_BYTES:
        raise reading.error(
            f"it is larger than the limit of {records.JSON_BYTES >> 30} GiB for one JSON document.",
            if_too_large,
        )
    try:
        return stream.read().decode(encoding)
    except UnicodeError:
        raise _undecodable(stream, encoding, reading) from None


def read_text(path: Path) -> str:
    """Return a text file that is no table: a config, a prompt, a schema."""
    return "".join(lines_of(Reading(str(path))))


def lines_of(reading: Reading) -> Generator[str, None, None]:
    """Yield the lines of the file that is being read, packed or plain and in any encoding."""
    with open_bytes(reading.name, reading) as stream:
        yield from lines(stream, find_encoding(stream, reading), reading)


def _named(reading: Reading) -> str | None:
    name = reading.options.encoding
    try:
        "a".encode(name or "ascii")
    except (LookupError, UnicodeError):
        raise reading.error(
            f"'{name}' is not an encoding.", "Use a name such as utf-8, cp1252 or cp1256."
        ) from None
    return name and codecs.lookup(name).name


def _undecodable(stream: IO[bytes], encoding: str, reading: Reading) -> InputError:
    """Return the error that names the first line that cannot be decoded."""
    stream.seek(0)
    line = 1
    try:
        for text in codecs.iterdecode(iter(lambda: stream.read(records.MIB), b""), encoding):
            line += text.count("\n")
    except UnicodeDecodeError as error:
        line += error.object[: error.start].count(b"\n")
    except UnicodeError:
        pass
    cause = f"line {line} is not valid {encoding.removesuffix('-sig')}."
    return UndecodableError(cause, _RESAVE, where=reading.where())
