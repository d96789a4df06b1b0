"""Which candidates may see sealed items. Loopback proves nothing, since proxies forward."""

import json
import re
import urllib.request
from urllib.parse import urlsplit

from ownbench.core.errors import SealedError
from ownbench.core.types import Candidate
from ownbench.models.registry import split_model
from ownbench.models.urls import is_vendor

_OLLAMA_PORT = 11434
_REMOVE = "Remove `controlled: true` from it; it can still run on the open half."


def is_trusted(candidate: Candidate) -> bool:
    return candidate.controlled or split_model(candidate)[0] in ("hf", "file")


def check_declaration(candidate: Candidate, destination: str) -> None:
    """Refuse `controlled: true` where it is known to be untrue."""
    if candidate.controlled and destination.startswith("litellm:"):
        raise SealedError(
            f"{candidate.name} is declared controlled, but LiteLLM chooses where its calls go.",
            "Give it your own server's base_url, or remove `controlled: true`.",
        )
    if not candidate.controlled or not destination.startswith("http"):
        return
    if is_vendor(destination):
        host = urlsplit(destination).hostname
        raise SealedError(
            f"{candidate.name} is declared controlled, but {host} is a vendor's.", _REMOVE
        )
    if re.search(r":(?:.*-)?cloud$", split_model(candidate)[1], re.IGNORECASE):
        raise _cloud(candidate)


def check_not_forwarded(candidate: Candidate, destination: str) -> None:
    """An Ollama cloud model can be copied under any name, so the server is asked, by name only."""
    if not destination.startswith("http"):
        return
    parts, (kind, model) = urlsplit(destination), split_model(candidate)
    may_be_ollama = kind == "ollama" or parts.port == _OLLAMA_PORT or ":" in model
    if not may_be_ollama or kind in ("http", "https"):
        return
    if kind == "litellm":
        model = model.partition("/")[2]
    request = urllib.request.Request(
        f"{parts.scheme}://{parts.netloc}{parts.path * (kind == 'ollama')}/api/show",
        json.dumps({"model": model}).encode(),
        {"Content-Type": "application/json"},
    )
    # With only these handlers there is no proxy and no redirect.
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler())
    try:
        with opener.open(request, timeout=10) as response:
            shown = json.load(response)
    except (OSError, ValueError):
        return
    if isinstance(shown, dict) and (shown.get("remote_host") or shown.get("remote_model")):
        raise _cloud(candidate)


def _cloud(candidate: Candidate) -> SealedError:
    cause = f"{candidate.name} is declared controlled, but it is an Ollama cloud model."
    return SealedError(cause, _REMOVE)
