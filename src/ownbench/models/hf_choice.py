"""Which of a few words a model would say first. Importing this module loads torch."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import torch

Tokens = tuple[int, ...]


def chances(
    tokenizer: Any, next_logits: Callable[[Tokens], Any], options: Sequence[str]
) -> dict[str, float]:
    """Each option's share of their joint probability, however it is capitalised or spaced."""

    @cache
    def log_probs(said: Tokens) -> Any:
        return torch.log_softmax(next_logits(said).double(), dim=-1)

    def chance(tokens: Tokens) -> float:
        return math.exp(sum(float(log_probs(tokens[:n])[t]) for n, t in enumerate(tokens)))

    spellings = {option: _spellings(tokenizer, option) for option in options}
    every = {tokens for own in spellings.values() for tokens in own}
    found = {}
    for option, own in spellings.items():
        # '1' is also how '10' begins.
        longer = [t for t in every - own if any(t[: len(start)] == start for start in own)]
        found[option] = max(sum(map(chance, own)) - sum(map(chance, longer)), 0.0)
    total = sum(found.values())
    if not total > 0:
        raise ValueError("the model gives every verdict a probability of 0")
    return {option: value / total for option, value in found.items()}


def _spellings(tokenizer: Any, option: str) -> set[Tokens]:
    forms = {option, option.capitalize()}
    # Where a space is a token of its own, trying it too would cost a pass for nothing.
    spaced = (tokenizer.encode(f" {form}", add_special_tokens=False) for form in forms)
    plain = (tokenizer.encode(form, add_special_tokens=False) for form in forms)
    return {*map(tuple, plain), *(tuple(tokens) for tokens in spaced if len(tokens) == 1)}
