"""Log-probabilities from a decoder-only model, in few passes. Importing this module loads torch.

Rows are padded on the right, where a causal model cannot see it. So there is no mask and no
shift of positions, which some architectures would get wrong.
"""

import inspect
import math
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import torch
import transformers

from ownbench.core.errors import Cause
from ownbench.models.continuations import shared_length
from ownbench.models.faults import FatalError
from ownbench.models.hf.prompts import Scored, Tokens

MOST_BYTES = 1 << 30
_MOST_KEPT, _MOST_REMEMBERED = 256, 256

# A shared start is worth a pass of its own from this many tokens, and worth reusing from fewer.
_WORTH_A_PASS, _WORTH_REUSING = 24, 8
# What one more pass costs, in tokens. Padding is cheaper than that up to here.
_PASS_ON_CPU, _PASS_ON_GPU = 24, 512
# These bound the memory of a pass with several rows: its logits, and its keys and values.
_MOST_NEW, _MOST_IN_VIEW = 2048, 16384


@dataclass(frozen=True, eq=False)
class Prefix:
    """Cached keys and values of tokens. Any start of it serves, as no token reads later ones."""

    tokens: Tokens
    layers: list[tuple[Any, Any]]
    size: int


class Prefixes:
    """A cache of the prefixes last used, up to `MOST_BYTES`. It always holds the very last."""

    def __init__(self) -> None:
        self._kept: list[Prefix] = []
        self._seen: deque[Tokens] = deque(maxlen=_MOST_REMEMBERED)

    @property
    def size(self) -> int:
        return sum(prefix.size for prefix in self._kept)

    def longest(self, tokens: Tokens, least: int) -> tuple[Prefix | None, int]:
        """The prefix that covers most of these tokens, and how many, if that is `least` or more."""
        found = ((kept, shared_length(kept.tokens, tokens)) for kept in reversed(self._kept))
        prefix, length = max(found, key=lambda pair: pair[1], default=(None, 0))
        if prefix is None or length < least:
            return None, 0
        self._kept.remove(prefix)
        self._kept.append(prefix)
        return prefix, length

    def recurring(self, tokens: Tokens, least: int) -> int:
        """How many of these tokens an earlier prompt began with, or 0 if under `least`."""
        start = tokens[:least]
        alike = (seen for seen in self._seen if len(start) == least and seen[:least] == start)
        length = max((shared_length(seen, tokens) for seen in alike), default=0)
        self._seen.append(tokens)
        return length

    def keep(self, prefix: Prefix) -> None:
        # One that this mostly repeats would only crowd out other subjects' examples.
        self._kept = [
            kept
            for kept in self._kept
            if 2 * shared_length(kept.tokens, prefix.tokens) < len(kept.tokens)
        ]
        self._kept.append(prefix)
        while len(self._kept) > _MOST_KEPT or (len(self._kept) > 1 and self.size > MOST_BYTES):
            del self._kept[0]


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
    """Return the name of the cache's argument, which transformers changed during version 5."""
    accepted = inspect.signature(model.base_model.forward).parameters
    return "cache" if "cache" in accepted else "past_key_values"


def plain_cache(model: Any) -> Any:
    """An empty cache, or None if a layer keeps a sliding window or a recurrent state."""
    cache = transformers.DynamicCache(config=model.config)
    return cache if all(type(one) is transformers.DynamicLayer for one in cache.layers) else None


@dataclass
class _Row:
    """One input, and the texts that are read off its logits."""

    tokens: Tokens
    serves: list[Scored]
    known: int = 0
    """So many of its tokens come from a prefix."""

    @property
    def stem(self) -> Tokens:
        """The part whose logits nobody needs."""
        return self.tokens[: min(each.start for each in self.serves) - 1]


class Passes:
    """Sums the log-probabilities of texts, reusing the starts that they share."""

    def __init__(self, model: Any, interrupt: threading.Event) -> None:
        self._model = model
        self._interrupt = interrupt
        self._pass_cost = _PASS_ON_CPU if model.device.type == "cpu" else _PASS_ON_GPU
        # This scaling is chosen by the length of the whole input, padding and all.
        config = model.config.get_text_config()
        self._alone = "longrope" in str(getattr(config, "rope_parameters", None))
        self.prefixes = Prefixes()
        self.reuses = self._try_out() and not self._alone

    def sums(self, wanted: Sequence[Scored]) -> list[float]:
        found: dict[Scored, float] = {}
        for prefix, rows in self._passes(_rows(wanted, nested=not self._alone)):
            found |= self._score(rows, prefix)
        return [found[each] for each in wanted]

    def keys_and_values(self, texts: Sequence[Tokens]) -> Iterator[tuple[Tokens, list[Any]]]:
        """Yield each distinct text with its keys and values by layer. It needs `reuses`."""
        every = [_Row(text, [Scored(text, len(text))]) for text in sorted(set(texts))]
        for prefix, rows in self._passes(every):
            known = min(row.known for row in rows)
            cache = self._cache(prefix, known, len(rows))
            self._logprobs([row.tokens[known:] for row in rows], [(0, 0)], cache)
            for n, row in enumerate(rows):
                own = n, slice(None), slice(len(row.tokens))
                yield row.tokens, [(layer.keys[own], layer.values[own]) for layer in cache.layers]

    def _passes(self, every: Sequence[_Row]) -> Iterator[tuple[Prefix | None, list[_Row]]]:
        for prefix, placed in groupby(self._placed(every), key=lambda pair: pair[0]):
            for rows in self._batches([row for _, row in placed]):
                yield prefix, rows

    def _placed(self, rows: Sequence[_Row]) -> Iterator[tuple[Prefix | None, _Row]]:
        """Each row with the prefix it starts from. In sorted rows, the next is the most alike."""
        for position, row in enumerate(rows):
            if not self.reuses:
                yield None, row
                continue
            stem = row.stem
            prefix, row.known = self.prefixes.longest(stem, _WORTH_REUSING)
            worth = row.known + _WORTH_A_PASS
            following = rows[position + 1].stem if position + 1 < len(rows) else ()
            shared = max(shared_length(stem, following), self.prefixes.recurring(stem, worth))
            if shared >= worth:
                prefix, row.known = self._prefix(stem[:shared], prefix, row.known), shared
                self.prefixes.keep(prefix)
            yield prefix, row

    def _batches(self, rows: Sequence[_Row]) -> Iterator[list[_Row]]:
        batch: list[_Row] = []
        for row in sorted(rows, key=lambda row: len(row.tokens)):
            joined = [*batch, row]
            apart = batch and _new_tokens(batch) + _new_tokens([row]) + self._pass_cost
            if apart and (
                self._alone
                or _new_tokens(joined) > min(apart, _MOST_NEW)
                or len(joined) * len(row.tokens) > _MOST_IN_VIEW
            ):
                yield batch
                joined = [row]
            batch = joined
        yield batch

    def _score(self, rows: Sequence[_Row], prefix: Prefix | None) -> dict[Scored, float]:
        known = min(row.known for row in rows)
        needed = {
            each: [(n, at - 1 - known) for at in range(each.start, len(each.tokens))]
            for n, row in enumerate(rows)
            for each in row.serves
        }
        places = sorted({place for own in needed.values() for place in own})
        cache = prefix and self._cache(prefix, known, len(rows))
        table = self._logprobs([row.tokens[known:] for row in rows], places, cache)
        index = {place: n for n, place in enumerate(places)}
        return {
            each: math.fsum(
                table[[index[place] for place in own], list(each.tokens[each.start :])].tolist()
            )
            for each, own in needed.items()
        }

    def _prefix(self, tokens: Tokens, base: Prefix | None, known: int) -> Prefix:
        cache = self._cache(base, known, 1)
        self._logprobs([tokens[known:]], [(0, 0)], cache)
        layers = [(layer.keys, layer.values) for layer in cache.layers]
        return Prefix(tokens, layers, sum(part.nbytes for pair in layers for part in pair))

    def _cache(self, prefix: Prefix | None, length: int, rows: int) -> Any:
        """Make a new cache from a prefix, since a pass adds to the one that it is given."""
        cache = plain_cache(self._model)
        for number, pair in enumerate(prefix.layers if prefix else ()):
            cache.update(*(part[:, :, :length].expand(rows, -1, -1, -1) for part in pair), number)
        return cache

    def _logprobs(
        self, inputs: Sequence[Tokens], places: Sequence[tuple[int, int]], cache: Any
    ) -> Any:
        """The distribution of the next token at each place, which is a row and a column."""
        if self._interrupt.is_set():
            raise InterruptedError
        width = max(map(len, inputs))
        padded = [row + row[-1:] * (width - len(row)) for row in inputs]
        ids = torch.tensor(padded, device=self._model.device)
        at, trimmed = tuple(map(list, zip(*places, strict=True))), []

        def only_places(_: Any, arguments: tuple[Any, ...]) -> tuple[Any, ...] | None:
            """Give the output head only the wanted places."""
            # `logits_to_keep` would keep the same columns of every row, and not all take it.
            if not arguments or arguments[0].shape[:-1] != ids.shape:
                return None
            trimmed.append(True)
            return (arguments[0][at][None], *arguments[1:])

        head = self._model.get_output_embeddings() or torch.nn.Identity()
        past = {} if cache is None else {cache_argument(self._model): cache}
        with head.register_forward_pre_hook(only_places):
            logits = self._model(input_ids=ids, use_cache=bool(past), **past).logits
        return torch.log_softmax((logits[0] if trimmed else logits[at]).float(), dim=-1)

    def _try_out(self) -> bool:
        """Whether a start taken from a prefix gives what a plain pass gives. Configs can't say."""
        tokens = trial_tokens(self._model)
        places = [(0, 3), (0, 4), (1, 3), (1, 4)]
        plain = self._logprobs([tokens, (*tokens[:5], tokens[1])], places, None)
        if not agree(self._model, plain[:2], plain[2:]):
            raise FatalError(
                Cause(
                    "this model reads ahead, as BERT does, so it gives no probability to what "
                    "follows a prompt. Use a causal or an encoder-decoder model."
                )
            )
        try:
            if plain_cache(self._model) is None:
                return False
            cache = self._cache(self._prefix(tokens[:5], None, 0), 3, 2)
            reused = self._logprobs([tokens[3:]] * 2, [(0, 0), (1, 1)], cache)
        except (ValueError, TypeError, LookupError, AttributeError, RuntimeError):
            # Its cache is of a kind of its own.
            return False
        return agree(self._model, plain[:2], reused)


def trial_tokens(model: Any) -> Tokens:
    """A few tokens from all over the vocabulary, to try a model out on."""
    size = model.get_input_embeddings().weight.shape[0]
    return tuple(size * n // 11 for n in (3, 7, 2, 9, 5, 8))


def agree(model: Any, a: Any, b: Any) -> bool:
    """Whether two tables agree, by the probability moved. Half precision rounds far more."""
    moved = float((a.exp() - b.exp()).abs().sum(dim=-1).max()) / 2
    return not moved > (1e-3 if model.dtype.itemsize >= 4 else 0.15)


def _rows(wanted: Sequence[Scored], *, nested: bool) -> list[_Row]:
    """Group texts into sorted rows. No last token is read, so choices of one token share a row.

    If `nested`, a row also serves any text that it begins with.
    """
    rows: list[_Row] = []
    for each in sorted(set(wanted), key=lambda each: (each.tokens[:-1], each)):
        tokens = each.tokens[:-1]
        if rows and rows[-1].tokens == (tokens[: len(rows[-1].tokens)] if nested else tokens):
            rows[-1] = _Row(tokens, [*rows[-1].serves, each])
        else:
            rows.append(_Row(tokens, [each]))
    return rows


def _new_tokens(rows: Sequence[_Row]) -> int:
    return len(rows) * (max(len(row.tokens) for row in rows) - min(row.known for row in rows))
