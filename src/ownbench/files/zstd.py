"""Zstandard, which the standard library has from Python 3.14."""

import sys
from typing import IO, cast

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZstdError = zstd.ZstdError


def unpacking(packed: IO[bytes]) -> IO[bytes]:
    """Reads every frame, also those made with --long, and raises EOFError on a cut one."""
    options = {int(zstd.DecompressionParameter.window_log_max): 31}
    return cast(IO[bytes], zstd.ZstdFile(packed, options=options))
