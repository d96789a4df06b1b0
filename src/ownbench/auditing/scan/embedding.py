"""Sentence embeddings, computed in this process: no text leaves it."""

import importlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownbench.core import extras
from ownbench.core.errors import InputError
from ownbench.core.text import shorten, storable

Vectors = NDArray[np.float32]

_STEP = 8
_TOKENS_A_BATCH = {"cpu": 256}
_TOKENS_ON_A_GPU = 8192


def check_installed() -> None:
    extras.require("local", "--semantic needs sentence-transformers.", "sentence_transformers")


@cache
def load(name: str) -> Any:
    check_installed()
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = _open(name)
    except Exception as error:
        raise InputError(
            f"the embedder '{name}' could not be loaded ({shorten(str(error), 160)}).",
            "Name a sentence-transformers model on the Hugging Face hub, or its folder.",
        ) from None
    if not hasattr(getattr(model, "tokenizer", None), "pad"):
        raise InputError(f"the embedder '{name}' is not a transformer of text.", "Name another.")
    features: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    # Three times as fast where the processor has it, and cosines move by under 0.01.
    if model.device.type == "cpu" and features.get("avx512_bf16"):
        model = model.to(torch.bfloat16)
    return model.eval()


def _open(name: str) -> Any:
    """A downloaded copy is used without asking the hub."""
    from huggingface_hub import try_to_load_from_cache

    kind = importlib.import_module("sentence_transformers").SentenceTransformer
    if (folder := Path(name).expanduser()).is_dir():
        return kind(str(folder), trust_remote_code=False)
    if isinstance(cached := try_to_load_from_cache(name, "modules.json"), str):
        try:
            return kind(str(Path(cached).parent), trust_remote_code=False)
        except Exception:  # The download was cut short, and is taken up again below.
            return kind(name, trust_remote_code=False)
    return kind(name, trust_remote_code=False)


def embed(name: str, texts: Sequence[str]) -> Vectors:
    """A unit vector for each text, the same to the last bit whatever it is embedded with.

    Rounding depends on a batch's shape, so a text's length alone decides the shape of its batch.
    """
    model = load(name)
    distinct = list(dict.fromkeys(texts))
    tokens = model.tokenizer(
        list(map(storable, distinct)), truncation=True, max_length=model.max_seq_length
    )["input_ids"]
    by_width = defaultdict(list)
    for text, own in zip(distinct, tokens, strict=True):
        by_width[min(-(-len(own) // _STEP) * _STEP, model.max_seq_length)].append((text, own))
    found: dict[str, Vectors] = {}
    for width, group in by_width.items():
        rows = max(1, _TOKENS_A_BATCH.get(model.device.type, _TOKENS_ON_A_GPU) // width)
        for start in range(0, len(group), rows):
            batch = dict(group[start : start + rows])
            found.update(zip(batch, _run(model, list(batch.values()), rows, width), strict=False))
    return np.stack([found[text] for text in texts])


def _run(model: Any, tokens: list[list[int]], rows: int, width: int) -> Vectors:
    import torch

    filled = {"input_ids": tokens + tokens[:1] * (rows - len(tokens))}
    batch = model.tokenizer.pad(filled, padding="max_length", max_length=width, return_tensors="pt")
    with torch.inference_mode():
        vectors = model(dict(batch.to(model.device)))["sentence_embedding"].float()
        unit: Vectors = torch.nn.functional.normalize(vectors, dim=1).cpu().numpy()
    return unit
