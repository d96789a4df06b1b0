"""Loading a model and its tokeniser. Importing this module loads torch."""

import inspect
from typing import Any

import torch
import transformers


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def load(source: str, commit: str | None, dtype: str | None, device: str) -> tuple[Any, Any]:
    options = {"revision": commit, "trust_remote_code": False}
    config = transformers.AutoConfig.from_pretrained(source, **options)
    seq2seq = getattr(config, "is_encoder_decoder", False)
    kind = transformers.AutoModelForSeq2SeqLM if seq2seq else transformers.AutoModelForCausalLM
    # Most processors have no fast half-precision arithmetic.
    precision = dtype or ("float32" if device == "cpu" else "auto")
    model = kind.from_pretrained(source, dtype=precision, **options)
    return transformers.AutoTokenizer.from_pretrained(source, **options), model.to(device).eval()


def cache_argument(model: Any) -> str:
    """transformers renamed it during version 5."""
    accepted = inspect.signature(model.base_model.forward).parameters
    return "cache" if "cache" in accepted else "past_key_values"


def plain_cache(model: Any) -> Any:
    """An empty cache, or None if a layer keeps a sliding window or a recurrent state."""
    cache = transformers.DynamicCache(config=model.config)
    return cache if all(type(one) is transformers.DynamicLayer for one in cache.layers) else None
