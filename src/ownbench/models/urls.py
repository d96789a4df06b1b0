"""Checks on the addresses that users give."""

import ipaddress
import re
from urllib.parse import urlsplit

from ownbench.core.errors import InputError


def check_url(url: str) -> str:
    """The URL, if it is one and is fit to be stored and printed."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if "@" in url or re.search(r"[?&][\w-]*(?:key|token|secret)=", url, re.IGNORECASE):
        raise InputError(
            "a base URL holds a password or a key, and URLs are stored and printed.",
            "Put the key in an environment variable and name it with api_key_env.",
        )
    if not valid or re.search(r"\s", url):
        raise InputError(f"'{url}' is not a URL.", "Write it as http://localhost:8000/v1.")
    return url


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
