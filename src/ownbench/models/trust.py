"""Which candidates may see sealed items. Loopback proves nothing, since proxies forward."""

import json
import re
import urllib.request
from urllib.parse import urlsplit

from ownbench.core.errors import SealedError
from ownbench.core.types import Candidate
from ownbench.models.registry import split_model

_VENDORS = (
    "openai.com anthropic.com googleapis.com openai.azure.com ai.azure.com "
    "cognitiveservices.azure.com api.cognitive.microsoft.com api.aws openrouter.ai groq.com "
    "mistral.ai together.xyz together.ai fireworks.ai deepseek.com x.ai cohere.com cohere.ai "
    "perplexity.ai huggingface.co huggingface.cloud hf.space ollama.com ollama.ai cerebras.ai "
    "sambanova.ai deepinfra.com replicate.com nvidia.com moonshot.ai moonshot.cn aliyuncs.com "
    "bigmodel.cn z.ai novita.ai nebius.com nebius.ai hyperbolic.xyz ai21.com github.ai "
    "githubcopilot.com cloudflare.com helicone.ai portkey.ai vercel.sh minimax.io llama.com"
).split()
_OLLAMA_PORT = 11434
_REMOVE = "Remove `controlled: true` from it; it can still run on the open half."


def is_trusted(candidate: Candidate) -> bool:
    return candidate.controlled or split_model(candidate)[0] in ("hf", "file")


def check_declaration(candidate: Candidate, destination: str) -> None:
    """Refuse `controlled: true` where it is known to be untrue."""
    if not candidate.controlled or not destination.startswith("http"):
        return
    host = (urlsplit(destination).hostname or "").encode("idna").decode().rstrip(".")
    listed = any(host == vendor or host.endswith("." + vendor) for vendor in _VENDORS)
    if listed or re.fullmatch(r"(?:.*\.)?bedrock[\w-]*\..*amazonaws\.com", host):
        raise SealedError(
            f"{candidate.name} is declared controlled, but {host} is a vendor's.", _REMOVE
        )
    if re.search(r":(?:.*-)?cloud$", split_model(candidate)[1], re.IGNORECASE):
        raise _cloud(candidate)


def check_not_forwarded(candidate: Candidate, destination: str) -> None:
    """An Ollama cloud model can be copied under any name, so the server is asked, by name only."""
    if not destination.startswith("http"):
        return
    parts, model = urlsplit(destination), split_model(candidate)[1]
    if parts.port != _OLLAMA_PORT and ":" not in model:
        return
    request = urllib.request.Request(
        f"{parts.scheme}://{parts.netloc}/api/show",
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
