"""Checks on the addresses that users give."""

import ipaddress
import re
from urllib.parse import urlsplit

from ownbench.core.errors import InputError

_VENDORS = (
    "openai.com anthropic.com googleapis.com openai.azure.com ai.azure.com "
    "cognitiveservices.azure.com api.cognitive.microsoft.com api.aws openrouter.ai groq.com "
    "mistral.ai together.xyz together.ai fireworks.ai deepseek.com x.ai cohere.com cohere.ai "
    "perplexity.ai huggingface.co huggingface.cloud hf.space ollama.com ollama.ai cerebras.ai "
    "sambanova.ai deepinfra.com replicate.com nvidia.com moonshot.ai moonshot.cn aliyuncs.com "
    "bigmodel.cn z.ai novita.ai nebius.com nebius.ai hyperbolic.xyz ai21.com github.ai "
    "githubcopilot.com cloudflare.com helicone.ai portkey.ai vercel.sh minimax.io llama.com"
).split()


def check_url(url: str) -> str:
    """The URL, if it is one and is fit to be stored and printed."""
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        valid = parts.scheme in ("http", "https") and bool(host) and parts.port != 0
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


def is_vendor(url: str) -> bool:
    """Whether the host is known to be a hosted service's."""
    host = (urlsplit(url).hostname or "").encode("idna").decode().rstrip(".")
    listed = any(host == vendor or host.endswith("." + vendor) for vendor in _VENDORS)
    return listed or bool(re.fullmatch(r"(?:.*\.)?bedrock[\w-]*\..*amazonaws\.com", host))
