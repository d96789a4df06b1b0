"""JSON over HTTP to one address, with each failure sorted by what can be done about it."""

import email.utils
import json
import math
import time
import urllib.request
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import aiohttp

from ownbench.core.secrets import describe, scrub
from ownbench.core.version import __version__
from ownbench.models.faults import (
    CallError,
    FatalError,
    TimedOutError,
    TransientError,
    UnreachableError,
)
from ownbench.models.urls import is_loopback

LARGEST_REPLY = 32 << 20
_CONNECT_SECONDS = 15


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    text: str
    data: Any
    """The body as JSON, or None if it is not JSON."""
    seconds: float


def retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        try:
            if math.isfinite(seconds := float(headers[name]) / per_second):
                return max(seconds, 0.0)
        except (KeyError, ValueError):
            continue
    date = email.utils.parsedate_tz(headers.get("retry-after", ""))
    return max(email.utils.mktime_tz(date) - time.time(), 0.0) if date else None


class Endpoint:
    def __init__(self, url: str, key: str | None, timeout: float, *, direct: bool) -> None:
        """`direct` ignores proxy variables, as is right for the team's own machines."""
        self.url = url
        self._key = key
        self._timeout = timeout
        parts = urlsplit(url)
        direct = direct or is_loopback(url) or bool(urllib.request.proxy_bypass(parts.netloc))
        self._proxy = None if direct else urllib.request.getproxies().get(parts.scheme)
        self._session: aiohttp.ClientSession | None = None

    async def open(self) -> None:
        headers = {"User-Agent": f"ownbench/{__version__}"}
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=self._timeout, sock_connect=_CONNECT_SECONDS),
            headers=headers | ({"Authorization": f"Bearer {self._key}"} if self._key else {}),
        )

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()

    def scrub(self, text: str) -> str:
        return scrub(text, self._key)

    async def post(self, body: Mapping[str, Any]) -> Answer:
        assert self._session is not None
        started = time.perf_counter()
        try:
            # A redirect would take the text somewhere that the ledger does not show.
            async with self._session.post(
                self.url, json=body, allow_redirects=False, proxy=self._proxy
            ) as response:
                raw = await _read(response)
        except aiohttp.ClientSSLError as error:
            raise FatalError(f"no secure connection to {self.url} ({describe(error)}).") from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            raise UnreachableError(
                f"nothing answers at {self.url}. Check the address and that the server is running."
            ) from None
        except TimeoutError:
            raise TimedOutError(self._timeout) from None
        except aiohttp.ClientError as error:
            raise TransientError(self.scrub(f"the connection broke ({describe(error)})")) from None
        seconds = time.perf_counter() - started
        text = raw.decode("utf-8", "replace")
        if self._key and len(self._key) >= 8 and self._key in text:
            text = self.scrub(text)
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            data = None
        return Answer(response.status, response.headers, text, data, seconds)


async def _read(response: aiohttp.ClientResponse) -> bytearray:
    raw = bytearray()
    async for chunk in response.content.iter_any():
        raw += chunk
        if len(raw) > LARGEST_REPLY:
            raise CallError(f"the reply is larger than the limit of {LARGEST_REPLY >> 20} MiB")
    return raw
