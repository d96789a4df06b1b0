"""Running a BERT embedder in 8-bit integers. Importing this module loads torch.

Texts are packed end to end with no padding. Each token has a scale of its own and integer sums are
exact, so a text's vector does not depend on the texts beside it.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import chain, groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

# Smaller batches spend their time on loading weights, and larger ones outgrow the cache.
_TOKENS_A_CORE = 640
# A row of bytes ends with its step and its least value, as two 32-bit floats.
_TRAILER = 8


def suits(model: Any) -> bool:
    """Whether a sentence-transformers model is a plain BERT, on a processor quick at 8 bits."""
    features: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    # Without VNNI the products are summed in 16 bits, which overflow.
    if model.device.type != "cpu" or not features.get("avx512_vnni"):
        return False
    steps = [type(step).__name__ for step in model]
    if steps not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
        return False
    config = model[0].auto_model.config
    return bool(config.model_type == "bert" and config.hidden_act == "gelu")


class _Linear:
    """Linear layers that read the same input, as one product of integers."""

    def __init__(self, *layers: Any) -> None:
        weights = torch.cat([layer.weight for layer in layers]).float()
        steps = weights.abs().amax(dim=1).clamp_min(1e-12) / 127
        integers = (weights / steps[:, None]).round()
        # Weights of 0 for the trailer spare a copy of the input without it.
        padded = functional.pad(integers, (0, _TRAILER)).to(torch.int8)
        zero_points = torch.zeros(len(steps), dtype=torch.long)
        self._weights = torch.ops.onednn.qlinear_prepack(padded, None), steps, zero_points
        self._sums = integers.sum(dim=1) * steps
        self._bias = torch.cat([layer.bias for layer in layers]).float()

    def __call__(self, rows: Any) -> Any:
        # Each row becomes bytes, of which a value is its least plus so many steps.
        packed = torch.ops.quantized.embedding_bag_byte_prepack(rows)
        step, least = packed[:, -_TRAILER:].view(torch.float32).split(1, dim=1)
        products = torch.ops.onednn.qlinear_pointwise(
            packed, 1.0, 0, *self._weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, products, step, out=products).addcmul_(least, self._sums)


class _Layer:
    def __init__(self, layer: Any) -> None:
        attention = layer.attention.self
        self._heads = attention.num_attention_heads
        self._project = _Linear(attention.query, attention.key, attention.value)
        self._mix = _Linear(layer.attention.output.dense)
        self._widen, self._narrow = _Linear(layer.intermediate.dense), _Linear(layer.output.dense)
        outputs = layer.attention.output, layer.output
        self._norms = [deepcopy(output.LayerNorm).float() for output in outputs]

    def __call__(self, rows: Any, shapes: Sequence[tuple[int, int]]) -> Any:
        attended = [self._attend(texts) for texts in _unpack(self._project(rows), shapes)]
        rows = self._norms[0](self._mix(torch.cat(attended)).add_(rows))
        wide = torch.ops.aten.gelu_(self._widen(rows))
        return self._norms[1](self._narrow(wide).add_(rows))

    def _attend(self, texts: Any) -> Any:
        parts = texts.unflatten(2, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(*parts)
        return attended.transpose(1, 2).flatten(2).flatten(0, 1)


def _unpack(rows: Any, shapes: Sequence[tuple[int, int]]) -> list[Any]:
    """View packed rows as blocks of texts. A shape is a number of texts and their one length."""
    blocks = rows.split([count * length for count, length in shapes])
    return [block.unflatten(0, shape) for block, shape in zip(blocks, shapes, strict=True)]


class QuantizedBert:
    """The mean of a BERT model's last layer over each text's tokens."""

    def __init__(self, bert: Any) -> None:
        self._embeddings = bert.embeddings
        with torch.inference_mode():
            self._layers = list(map(_Layer, bert.encoder.layer))

    def __call__(self, texts: Sequence[Sequence[int]]) -> NDArray[np.float32]:
        """Return a unit vector for each text's tokens."""
        order = np.argsort(list(map(len, texts)), kind="stable")
        with torch.inference_mode():
            means = torch.cat([self._means(own) for own in _batches([texts[at] for at in order])])
            unit: NDArray[np.float32] = functional.normalize(means, dim=1).numpy()
        return unit[np.argsort(order)]

    def _means(self, texts: Sequence[Sequence[int]]) -> Any:
        shapes = [(len(list(alike)), length) for length, alike in groupby(map(len, texts))]
        tokens = torch.tensor([list(chain.from_iterable(texts))])
        positions = torch.tensor([[at for text in texts for at in range(len(text))]])
        rows = self._embeddings(tokens, torch.zeros_like(tokens), positions)[0].float()
        for layer in self._layers:
            rows = layer(rows, shapes)
        return torch.cat([block.mean(dim=1) for block in _unpack(rows, shapes)])


def _batches(texts: Sequence[Sequence[int]]) -> Iterator[Sequence[Sequence[int]]]:
    start, size = 0, 0
    for stop, text in enumerate(texts, 1):
        size += len(text)
        if size >= _TOKENS_A_CORE * torch.get_num_threads() or stop == len(texts):
            yield texts[start:stop]
            start, size = stop, 0
