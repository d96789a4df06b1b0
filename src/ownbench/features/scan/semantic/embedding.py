"""Loading an embedder, and turning texts into vectors with it."""

import importlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench.core import errors
from ownbench.core.errors import InputError
from ownbench.core.text import shorten, storable

Vectors = NDArray[np.float32]
_Quick = Callable[[list[list[int]]], Vectors]

_STEP = 8
_TOKENS_A_BATCH = {"cpu": 256}
_TOKENS_ON_A_GPU = 8192
# An embedder screens in 8 bits only if these texts then keep their vectors, to this cosine.
_TRIAL = (
    "Thank you.",
    "A baker sells 30 of her 48 loaves before noon. How many are left?",
    "كم رغيفا يبقى لفترة بعد الظهر؟",
    "def area(width, height): return width * height",
)
_FAITHFUL = 0.997


class Embedder(NamedTuple):
    """A model, and any quicker function from texts' tokens to nearly its unit vectors."""

    model: Any
    quick: _Quick | None


def check_installed() -> None:
    errors.require("local", "--semantic needs sentence-transformers.", "sentence_transformers")


@cache
def load(name: str) -> Embedder:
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
    model.eval()
    features: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    # Three times as fast where the processor has it, and cosines move by under 0.01.
    if model.device.type == "cpu" and features.get("avx512_bf16"):
        model = model.to(torch.bfloat16)
    return Embedder(model, _in_8_bits(model))


def _in_8_bits(model: Any) -> _Quick | None:
    """Return a quicker way to run a model, if there is one that gives nearly its own vectors."""
    from ownbench.features.scan.semantic import quantized

    if not quantized.suits(model):
        return None
    tokens = _tokens(model, _TRIAL)
    try:
        quick = quantized.QuantizedBert(model[0].auto_model)
        cosines = (quick(tokens) * _run_padded(model, tokens)).sum(axis=1)
    except (AttributeError, RuntimeError, TypeError, ValueError):
        # torch does not promise to keep the operators for integers.
        return None
    return quick if cosines.min() >= _FAITHFUL else None


def _open(name: str) -> Any:
    """Load a model. A downloaded copy is used without asking the hub."""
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
    """A unit vector for each text, the same to the last bit whatever it is embedded with."""
    return _each_once(load(name).model, texts, None)


def has_quick_form(name: str) -> bool:
    return load(name).quick is not None


def embed_quickly(name: str, texts: Sequence[str]) -> Vectors:
    """Return nearly what `embed` does, in less time if the embedder has a quick form."""
    model, quick = load(name)
    return _each_once(model, texts, quick)


def embed_tokens(name: str, texts: Sequence[str]) -> dict[str, Vectors]:
    """Return for each text a unit vector for each of its tokens, as read in that text."""
    model, distinct = load(name).model, list(dict.fromkeys(texts))
    tokens = _tokens(model, distinct)
    padded = _run_padded(model, tokens, "token_embeddings")
    return {text: v[: len(own)] for text, own, v in zip(distinct, tokens, padded, strict=True)}


def _each_once(model: Any, texts: Sequence[str], quick: _Quick | None) -> Vectors:
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    tokens = _tokens(model, list(rows))
    vectors = quick(tokens) if quick else np.stack(_run_padded(model, tokens))
    return vectors[[rows[text] for text in texts]]


def _tokens(model: Any, texts: Sequence[str]) -> list[list[int]]:
    options = {"truncation": True, "max_length": model.max_seq_length}
    return list(model.tokenizer(list(map(storable, texts)), **options)["input_ids"])


def _run_padded(
    model: Any, tokens: list[list[int]], output: str = "sentence_embedding"
) -> list[Vectors]:
    """Rounding depends on a batch's shape, so a text's length alone decides that of its batch."""
    by_width = defaultdict(list)
    for at, own in enumerate(tokens):
        by_width[min(-(-len(own) // _STEP) * _STEP, model.max_seq_length)].append(at)
    found: dict[int, Vectors] = {}
    for width, group in by_width.items():
        rows = max(1, _TOKENS_A_BATCH.get(model.device.type, _TOKENS_ON_A_GPU) // width)
        for start in range(0, len(group), rows):
            batch = group[start : start + rows]
            vectors = _run(model, [tokens[at] for at in batch], rows, width, output)
            found.update(zip(batch, vectors, strict=False))
    return [found[at] for at in range(len(tokens))]


def _run(model: Any, tokens: list[list[int]], rows: int, width: int, output: str) -> Vectors:
    import torch

    filled = {"input_ids": tokens + tokens[:1] * (rows - len(tokens))}
    batch = model.tokenizer.pad(
        filled, padding="max_length", max_length=width, padding_side="right", return_tensors="pt"
    )
    with torch.inference_mode():
        vectors = model(dict(batch.to(model.device)))[output].float()
        unit: Vectors = torch.nn.functional.normalize(vectors, dim=-1).cpu().numpy()
    return unit
