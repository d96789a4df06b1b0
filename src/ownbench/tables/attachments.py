"""The images and audio that a table names: in columns of paths, or as parts of its messages."""

import base64
import binascii
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ownbench.core import media
from ownbench.core.errors import InputError
from ownbench.core.media import Media
from ownbench.core.text import name_key, shorten
from ownbench.tables.formats.grid import is_blank
from ownbench.tables.nested import unpacked
from ownbench.tables.records import Reading
from ownbench.tables.table import Table

_NAME = re.compile(
    r"(image|picture|photo|audio|wav|صورة|الصورة|صوت|الصوت)s?(?:path|file|filepath|url)?\d*"
)
_IN_A_NAME = re.compile(r"image|img|picture|photo|screenshot|audio|clip|wav|صور|صوت")
_ANY_FILE = ("file", "filename", "path", "filepath")
_AUDIO = ("audio", "wav", "صوت", "الصوت")
_SUFFIX = re.compile(
    rf"\.(?:{'|'.join(media.TYPES)}|jpeg|opus|bmp|tiff?|svg|heic|aac)(?:\?\S*)?\s*\Z", re.IGNORECASE
)
_PART_KEYS = ("image_url", "input_audio", "image", "audio", "source", "inline_data", "inlineData")
_VALUE_KEYS = ("bytes", "data", "url", "path")
_PART_TYPES = ("image", "image_url", "input_image", "audio", "input_audio", None)
_LIST_OF_TEXTS = re.compile(r"""\s*\[\s*['"]""")
_BACKSLASH = re.compile(r"""(?P<escape>\\[\\/'"]|\\u[0-9a-fA-F]{4})|\\""")


class Attachments:
    """Reads the media of one table. Paths start at its folder, and may not lead out of it."""

    def __init__(self, reading: Reading) -> None:
        file = Path(reading.name)
        # Rows that a program hands over are no file from elsewhere, and may name any path.
        self._is_a_file = reading.is_a_file
        self._folder = (file.parent if file.is_file() else Path()).resolve()
        allowed = reading.options.media_from
        self._roots = [self._folder, *([(self._folder / allowed).resolve()] if allowed else [])]
        self._known: dict[Path, Media] = {}

    def in_cell(self, cell: Any, where: str) -> list[Media]:
        """Read a cell: a path, a data URL, bytes, an object that has one, or a list of them."""
        return [self._one(each, where) for each in _entries(cell)]

    def in_part(self, part: Any, where: str) -> Media | None:
        """Read a message's part in OpenAI's, Anthropic's or Inspect's form. None if it is none."""
        if not isinstance(part, Mapping) or part.get("type") not in _PART_TYPES:
            return None
        value = next((part[key] for key in (*_PART_KEYS, "url", "path") if part.get(key)), None)
        return None if value is None else self._one(value, where)

    def _one(self, value: Any, where: str) -> Media:
        is_encoded = isinstance(value, Mapping) and bool(value.get("data"))
        if isinstance(value, Mapping):
            value = next((value[key] for key in _VALUE_KEYS if value.get(key)), "")
        try:
            if isinstance(value, bytes):
                return media.from_bytes(value)
            text = str(value).strip()
            if is_encoded or text.startswith("data:"):
                return media.from_bytes(base64.b64decode(text.rpartition(",")[2]))
            return self._at(text, where)
        except (ValueError, binascii.Error) as fault:
            fix = "Convert it, or remove the row."
            raise InputError(
                f"its image or audio cannot be used: {fault}.", fix, where=where
            ) from None

    def _at(self, text: str, where: str) -> Media:
        if re.match(r"[a-z][a-z0-9]+://", text):
            fix = "Download it beside this file, and give its path: an address may change unseen."
            raise InputError("its image or audio is an address.", fix, where=where)
        path = (self._folder / text.replace("\\", "/")).resolve()
        if self._is_a_file and not any(map(path.is_relative_to, self._roots)):
            fix = "Move it there, or allow its folder with --media-from DIR."
            raise InputError(
                f"'{shorten(text)}' lies outside this file's folder.", fix, where=where
            )
        if not path.is_file():
            fix = f"Paths start at {self._folder}. If it is not to be sent, rename its column."
            if re.search(r"\.\w{3,4} ?[,;|\n]", text):
                fix = 'Write several files as a list: ["front.png", "back.png"].'
            raise InputError(f"there is no file '{shorten(text)}'.", fix, where=where)
        if path not in self._known:
            self._known[path] = media.from_file(path)
        return self._known[path]

    def exists(self, cell: Any) -> bool:
        """Whether a cell is the path of a file, or a list that starts with one."""
        cell = _first(cell)
        if not isinstance(cell, str | Path) or len(str(cell).encode()) > 250:
            return False
        return (self._folder / str(cell).strip().replace("\\", "/")).is_file()


def _entries(cell: Any) -> list[Any]:
    """Return what a cell lists, or else the cell alone."""
    if isinstance(cell, str) and _LIST_OF_TEXTS.match(cell):
        # In a Windows path that someone typed, the \n of scans\new.png is no line break.
        cell = _BACKSLASH.sub(lambda found: found["escape"] or "/", cell)
    value = [] if is_blank(cell) else unpacked(cell)
    return value if isinstance(value, list) else [value]


def _first(cell: Any) -> Any:
    return next(iter(_entries(cell)), None)


def is_attachment(cell: Any) -> bool:
    value = _first(cell)
    if isinstance(value, Mapping):
        return any(is_attachment(value.get(key)) for key in _VALUE_KEYS)
    text = str(value)[-2000:] if isinstance(value, str | Path) else ""
    return isinstance(value, bytes) or str(value)[:5] == "data:" or bool(_SUFFIX.search(text))


def is_named_for_media(column: str) -> bool:
    return bool(_NAME.fullmatch(name_key(column)))


def media_columns(table: Table, attachments: Attachments) -> list[str]:
    """Return the columns of media. One with a less sure name than `image` must name real files."""
    named, real = [], []
    for name in table.free():
        cells = [cell for cell in table.columns[name] if not is_blank(cell)]
        if is_named_for_media(name):
            if any(map(is_attachment, cells)) or any(map(attachments.exists, cells[:1])):
                named.append(name)
        elif all(map(is_attachment, cells)) and any(map(attachments.exists, cells)):
            real.append(name)
    # An `expected_image` would give the answer away.
    real = [name for name in real if not re.search("expect|gold|target|ref", name_key(name))]
    found = [*named, *(name for name in real if _IN_A_NAME.search(name_key(name)))]
    found = found or [name for name in real if name_key(name) in _ANY_FILE]
    for name in real if not found else ():
        table.reading.note_layout(
            f"the files in the column '{name}' are not sent. To send them, call it image or audio."
        )
    return [name for name in table.free() if name in found]


def are_clips(table: Table, columns: list[str]) -> bool:
    """Whether some of these columns of media hold audio."""
    sounds = tuple(f".{name}" for name, mime in media.TYPES.items() if mime.startswith("audio"))
    return any(
        name_key(name).startswith(_AUDIO)
        or str(_first(table.columns[name][0]))[-6:].lower().endswith(sounds)
        for name in columns
    )
