"""How much a device can hold, and a cache that wastes little. Importing this module loads torch."""

from pathlib import Path
from typing import Any

import psutil
import torch
import transformers

CGROUP = Path("/sys/fs/cgroup")
_SPARE_TOKENS = 128
# A pass holds about so many vectors of the model's width for each token that it reads.
_VECTORS_IN_A_PASS = 24


def free_bytes(device: Any) -> int:
    """Return the memory that this process can still take on a device."""
    if device.type == "cuda":
        idle = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return int(torch.cuda.mem_get_info(device)[0] + idle)
    if device.type == "mps":
        return int(torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory())
    free = int(psutil.virtual_memory().available)
    # A container sees the whole machine's memory, and is killed at its own limit.
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        if (CGROUP / name).is_file() and (limit := (CGROUP / name).read_text().strip()).isdigit():
            free = min(free, int(limit) - psutil.Process().memory_info().rss)
    return free


def bytes_a_token(model: Any, read_at_once: int) -> int:
    """Estimate a token's keys and values, and its share of a pass over rows of this length."""
    config = model.config.get_text_config()
    width, heads = getattr(config, "hidden_size", 4096), getattr(config, "num_attention_heads", 1)
    try:
        head = getattr(config, "head_dim", None) or width // heads
        kept = getattr(config, "num_key_value_heads", None) or heads
        values = 2 * config.num_hidden_layers * kept * head
    except (AttributeError, TypeError):
        # Its layers differ from each other, so reckon with a large model's.
        values, heads = 64 * width, 32
    if read_at_once:
        values += _VECTORS_IN_A_PASS * width + heads * read_at_once
    return int(values * model.dtype.itemsize)


def ran_out(error: Exception) -> bool:
    """Whether an error means that memory ran out. Only CUDA's has a type of its own."""
    words = ("out of memory", "can't allocate memory", "not enough memory", "alloc_failed")
    typed = isinstance(error, MemoryError | torch.OutOfMemoryError)
    return typed or any(each in str(error).lower() for each in words)


class GrowingLayer(transformers.DynamicLayer):  # type: ignore[misc]
    """A layer of a cache that grows in place. Its base class copies all it holds for each token."""

    def __init__(self) -> None:
        super().__init__()
        self._stores: list[Any] = []

    def update(self, key_states: Any, value_states: Any, *_: Any, **__: Any) -> tuple[Any, Any]:
        new, start = (key_states, value_states), self.get_seq_length()
        if not self.is_initialized:
            self.lazy_initialization(*new)
        end = start + key_states.shape[2]
        if not self._stores or end > self._stores[0].shape[2]:
            shapes = [(*part.shape[:2], end + _SPARE_TOKENS, part.shape[3]) for part in new]
            larger = [part.new_empty(shape) for part, shape in zip(new, shapes, strict=True)]
            for store, old in zip(larger, self._stores, strict=False):
                store[:, :, :start] = old[:, :, :start]
            self._stores = larger
        for store, part in zip(self._stores, new, strict=True):
            store[:, :, start:end] = part
        return self._show(end)

    def batch_select_indices(self, indices: Any) -> None:
        """Keep these rows, copying only those that move. None may move to a later place."""
        length = self.get_seq_length()
        for place, row in enumerate(indices):
            if place != row:
                for store in self._stores:
                    store[place, :, :length] = store[row, :, :length]
        self._stores = [store[: len(indices)] for store in self._stores]
        self._show(length)

    def _show(self, length: int) -> tuple[Any, Any]:
        self.keys, self.values = (store[:, :, :length] for store in self._stores)
        return self.keys, self.values
