"""A zip or tar archive that holds one file is read as that file."""

import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

from ownbench.files.records import Reading
from ownbench.files.source import check_unpacked_size, peek, size_of

_FAULTS = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError)


@contextmanager
def unwrapped(data: IO[bytes], reading: Reading) -> Iterator[IO[bytes]]:
    """Anything else, such as a workbook, comes back as it is."""
    start = peek(data, 262)
    copy = _from_zip if start.startswith(b"PK\x03\x04") else _from_tar
    if copy is _from_tar and not (start[257:] == b"ustar" and b"\0" in start[:100]):
        yield data
        return
    with tempfile.TemporaryFile() as inner:
        try:
            stream = inner if copy(data, inner, reading) else data
        except _FAULTS as error:
            cause = f"it cannot be read as a workbook or an archive ({error})."
            raise reading.error(cause, "Save or copy it again, with no password.") from None
        stream.seek(0)
        yield stream


def _wanted(name: str) -> bool:
    """Archives made on a Mac hold a hidden twin of each file."""
    return not name.startswith("__MACOSX") and not PurePosixPath(name).name.startswith(".")


def _from_zip(data: IO[bytes], into: IO[bytes], reading: Reading) -> bool:
    packed = size_of(data)
    with zipfile.ZipFile(data) as archive:
        members = [m for m in archive.infolist() if not m.is_dir() and _wanted(m.filename)]
        if len(members) != 1 or members[0].filename.endswith(".xml"):
            return False
        check_unpacked_size(packed, members[0].file_size, reading)
        with archive.open(members[0]) as member:
            shutil.copyfileobj(member, into)
    return True


def _from_tar(data: IO[bytes], into: IO[bytes], reading: Reading) -> bool:
    packed = size_of(data)
    with tarfile.open(fileobj=data, mode="r:") as archive:
        members = [m for m in archive if m.isfile() and _wanted(m.name)]
        if len(members) != 1 or (member := archive.extractfile(members[0])) is None:
            raise reading.error(f"it is an archive of {len(members)} files.", "Unpack it first.")
        check_unpacked_size(packed, members[0].size, reading)
        shutil.copyfileobj(member, into)
    return True
