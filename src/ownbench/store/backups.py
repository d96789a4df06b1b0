"""An encrypted copy of a project: an age file that holds a zip of the store and the config."""

import io
import sqlite3
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ownbench.core.errors import InputError
from ownbench.store.database import FILE, Database

SHORTEST_PASSPHRASE = 8


def pack(
    db: Database, files: Mapping[str, bytes], passphrase: str | None, recipients: Sequence[str]
) -> bytes:
    import pyrage

    with tempfile.TemporaryDirectory() as folder:
        # SQLite's own backup is consistent even while raters are saving labels.
        with closing(sqlite3.connect(Path(folder) / FILE)) as copy:
            db.backup(copy)
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(Path(folder) / FILE, FILE)
            for name, content in files.items():
                archive.writestr(name, content)
    if recipients:
        try:
            keys: list[Any] = [pyrage.x25519.Recipient.from_str(key) for key in recipients]
        except pyrage.RecipientError:
            raise InputError(
                "a recipient is not an age public key.", "It starts with age1."
            ) from None
        return bytes(pyrage.encrypt(data.getvalue(), keys))
    if len(passphrase or "") < SHORTEST_PASSPHRASE:
        raise InputError(
            f"a backup needs a passphrase of at least {SHORTEST_PASSPHRASE} characters.",
            "Set OWNBENCH_PASSPHRASE, or encrypt to an age key with --recipient.",
        )
    return bytes(pyrage.passphrase.encrypt(data.getvalue(), passphrase))


def unpack(
    data: bytes, names: Sequence[str], passphrase: str | None, identity: str | None
) -> dict[str, bytes]:
    """The store and those of `names` that the backup has."""
    import pyrage

    try:
        if identity is None:
            plain = pyrage.passphrase.decrypt(data, passphrase or "")
        else:
            lines = [line.strip() for line in identity.splitlines() if line.startswith("AGE-")]
            plain = pyrage.decrypt(data, [pyrage.x25519.Identity.from_str(line) for line in lines])
        with zipfile.ZipFile(io.BytesIO(plain)) as archive:
            return {
                name: archive.read(name)
                for name in [FILE, *(n for n in names if n in archive.namelist())]
            }
    except (pyrage.DecryptError, pyrage.IdentityError, zipfile.BadZipFile, KeyError, OSError):
        raise InputError(
            "the backup cannot be opened: the passphrase or key is wrong, or the file is damaged.",
            "Set OWNBENCH_PASSPHRASE, or pass the key's file with --identity.",
        ) from None
