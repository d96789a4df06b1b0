"""Writing answers in batches that fit the device. Importing this module loads torch.

transformers' own `generate` picks the tokens. It is paused when an answer ends, and goes on
without that row. No answer depends on the others in its batch, but for rounding.
"""

import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import torch
import transformers

from ownbench.models.faults import FatalError
from ownbench.models.hf import memory
from ownbench.models.hf.passes import Passes, agree, cache_argument, plain_cache, trial_tokens
from ownbench.models.hf.prompts import Tokens

# The rest is for the passes that read the prompts, and for other processes.
_SHARE_OF_MEMORY = 1 / 3
# A batch starts with room for at least so many tokens of each answer.
_AHEAD = 256
# With these a model's own settings count a row's tokens, which padding and pauses would upset.
_BY_POSITION = (
    "min_length min_new_tokens begin_suppress_tokens forced_eos_token_id no_repeat_ngram_size "
    "exponential_decay_length_penalty"
).split()


@dataclass(eq=False)
class Answer:
    """An answer that is being written."""

    prompt: Tokens
    room: int
    seed: int
    ending: Callable[[list[int]], str | None]
    """Returns the reason to end after these tokens, if there is one."""
    written: list[int] = field(default_factory=list)
    reason: str | None = None
    """What `ending` gave, or "length" or "memory"."""

    def __len__(self) -> int:
        return len(self.prompt) + len(self.written)

    @property
    def tokens(self) -> Tokens:
        return (*self.prompt, *self.written)


Done = Callable[[Answer], None]


class Generation:
    def __init__(
        self, model: Any, params: Mapping[str, Any], ids: Mapping[str, Any], stop: threading.Event
    ) -> None:
        """`ids` are `generate`'s `eos_token_id` and `pad_token_id`."""
        self._model, self._params, self._interrupt = model, params, stop
        self._seq2seq = bool(getattr(model.config, "is_encoder_decoder", False))
        config = model.config.get_text_config()
        self._widest = getattr(config, "max_position_embeddings", None) or sys.maxsize
        rope = getattr(config, "rope_parameters", None) or {}
        if rope.get("rope_type") == "longrope":
            # One row beyond this length changes the scaling of all.
            self._widest = rope["original_max_position_embeddings"]
        self._most_bytes = float("inf")
        model.generation_config.cache_implementation = None
        penalty = float(params.get("repetition_penalty", 1))
        self._options = {"do_sample": False, "num_beams": 1, "repetition_penalty": penalty, **ids}

    def write(self, answers: Sequence[Answer], done: Done) -> None:
        """Write every answer to its end, and call `done` with each as it ends."""
        while waiting := sorted((each for each in answers if not each.reason), key=len):
            batch = self._next_batch(waiting)
            try:
                with torch.inference_mode():
                    self._write(batch, done, reuse=len(answers) > 1)
            except (RuntimeError, MemoryError) as error:
                if not memory.ran_out(error):
                    raise
                self._back_off(batch, done)

    def _back_off(self, batch: list[Answer], done: Done) -> None:
        """Halve the batches from now on. An answer that does not fit alone fails alone."""
        if len(batch) > 1:
            self._most_bytes = min(self._most_bytes, self._bytes(batch)) / 2
        elif not batch[0].reason:
            batch[0].reason = "memory"
            done(batch[0])
        for each in batch:
            if self._seq2seq and not each.reason:
                each.written.clear()

    def _next_batch(self, waiting: list[Answer]) -> list[Answer]:
        """Take as many of the shortest as fit."""
        if len(waiting) == 1 or not self._can_batch:
            return waiting[:1]
        most = min(self._most_bytes, _SHARE_OF_MEMORY * memory.free_bytes(self._model.device))
        size = 1
        while size < len(waiting) and len(waiting[size]) < self._widest:
            if self._bytes(waiting[: size + 1]) > most:
                break
            size += 1
        return waiting[:size]

    def _bytes(self, batch: Sequence[Answer]) -> int:
        read_at_once = 0 if self._passes else max(map(len, batch))
        return len(batch) * _planned_width(batch) * memory.bytes_a_token(self._model, read_at_once)

    def _write(self, batch: list[Answer], done: Done, *, reuse: bool) -> None:
        """Write until all have ended, or the rest have outgrown the batch."""
        width, places = max(map(len, batch)), len(batch) * _planned_width(batch)
        cache = self._new_cache()
        if reuse and self._passes:
            self._read_prompts(self._passes, batch, cache, width)
        while True:
            steps = min(places // len(batch), self._widest) - width
            if self._seq2seq or (len(batch) == 1 and width == len(batch[0])):
                steps = max(each.room for each in batch)
            if steps < 1:
                return
            watch = _Watch(batch, steps, done, self._interrupt, pauses=cache is not None)
            self._model.generate(
                **self._inputs([each.tokens for each in batch], width),
                **(
                    {} if cache is None else {cache_argument(self._model): cache, "use_cache": True}
                ),
                **self._options,
                max_new_tokens=max(each.room - len(each.written) for each in batch),
                logits_processor=transformers.LogitsProcessorList(self._sampling(batch)),
                stopping_criteria=transformers.StoppingCriteriaList([watch]),
            )
            rows = _unfinished_rows(batch)
            if not rows or cache is None:
                return
            cache.batch_select_indices(rows)
            batch, width = [batch[row] for row in rows], width + watch.taken

    def _inputs(self, rows: Sequence[Tokens], width: int) -> dict[str, Any]:
        ids, masks = [], []
        for row in rows:
            # The padding is a token of the row's own, since a repetition penalty reads it too.
            padding = (row[:1] or (0,)) * (width - len(row))
            shown, hidden = [1] * len(row), [0] * len(padding)
            ids.append(row + padding if self._seq2seq else padding + row)
            masks.append(shown + hidden if self._seq2seq else hidden + shown)
        inputs = {"input_ids": ids, "attention_mask": masks}
        return {name: torch.tensor(own, device=self._model.device) for name, own in inputs.items()}

    def _new_cache(self) -> Any:
        """Make a cache from which rows can be dropped, or return None if the model has its own."""
        if self._passes:
            cache = plain_cache(self._model)
            cache.layers[:] = [memory.GrowingLayer() for _ in cache.layers]
            return cache
        cache = transformers.DynamicCache(config=self._model.config)
        kinds = {type(layer).__name__ for layer in cache.layers}
        slides = kinds - {"DynamicLayer"} == {"DynamicSlidingWindowLayer"}
        return cache if slides and not self._seq2seq else None

    def _read_prompts(self, passes: Passes, batch: list[Answer], cache: Any, width: int) -> None:
        """Fill the cache up to each row's last token, reading shared starts once."""
        texts = [each.tokens[:-1] for each in batch]
        for text, layers in passes.keys_and_values([text for text in texts if text]):
            rows = [row for row, own in enumerate(texts) if own == text]
            for layer, pair in zip(cache.layers, layers, strict=True):
                if not layer.is_initialized:
                    zeros = (torch.zeros_like(part[:, :1]) for part in pair)
                    layer.update(*(z.expand(len(batch), -1, width - 1, -1) for z in zeros))
                layer.keys[rows, :, -len(text) :], layer.values[rows, :, -len(text) :] = pair

    def _sampling(self, batch: list[Answer]) -> list[Any]:
        """The steps of sampling; none unless a temperature is given, whatever the defaults."""
        if not (temperature := self._params.get("temperature")):
            return []
        steps: list[Any] = [transformers.TemperatureLogitsWarper(float(temperature))]
        if top_k := self._params.get("top_k"):
            steps.append(transformers.TopKLogitsWarper(top_k))
        if (top_p := self._params.get("top_p")) is not None and top_p < 1:
            steps.append(transformers.TopPLogitsWarper(top_p))
        if min_p := self._model.generation_config.min_p:
            steps.append(transformers.MinPLogitsWarper(min_p))
        return [*steps, lambda _, scores: _drawn(batch, scores)]

    @cached_property
    def _passes(self) -> Passes | None:
        """The reader of shared starts, if the model's cache allows one."""
        if self._seq2seq:
            return None
        try:
            with torch.inference_mode():
                passes = Passes(self._model, self._interrupt)
        except FatalError:
            return None
        return passes if passes.reuses else None

    @cached_property
    def _can_batch(self) -> bool:
        """Whether padding changes nothing. Some models ignore the mask, and configs can't say."""
        settings = self._model.generation_config
        if not self._seq2seq and any(getattr(settings, name, None) for name in _BY_POSITION):
            return False
        tokens, tables = trial_tokens(self._model), []
        for width in (len(tokens), len(tokens) + 3):
            output = self._model.generate(
                **self._inputs([tokens], width),
                **self._options,
                max_new_tokens=1,
                output_logits=True,
                return_dict_in_generate=True,
            )
            tables.append(torch.log_softmax(output.logits[0], dim=-1))
        return agree(self._model, *tables)


class _Watch:
    """A stopping criterion that takes each row's new token, and notes where its answer ends."""

    def __init__(
        self, batch: list[Answer], steps: int, done: Done, stop: threading.Event, *, pauses: bool
    ) -> None:
        self._batch, self._steps, self._done, self._interrupt = batch, steps, done, stop
        self._pauses, self._paused = pauses, False
        self.taken = 0

    def __call__(self, input_ids: Any, scores: Any, **_: Any) -> Any:
        if self._interrupt.is_set():
            raise InterruptedError
        # On a GPU, transformers may take one step more than it was told, and then undo it.
        if not self._paused:
            self._take(input_ids[:, -1].tolist())
        ended = [self._paused or bool(each.reason) for each in self._batch]
        return torch.tensor(ended, device=input_ids.device)

    def _take(self, tokens: list[int]) -> None:
        self.taken += 1
        self._paused = self.taken >= self._steps
        for each, token in zip(self._batch, tokens, strict=True):
            if each.reason:
                continue
            each.written.append(token)
            each.reason = each.ending(each.written)
            if not each.reason and len(each.written) >= each.room:
                each.reason = "length"
            if each.reason:
                self._done(each)
                self._paused |= self._pauses


def _planned_width(batch: Sequence[Answer]) -> int:
    """The width to make room for. Answers get as much again, so that few are read twice."""
    ahead = (min(each.room - len(each.written), max(_AHEAD, len(each.written))) for each in batch)
    return max(map(len, batch)) + max(ahead)


def _unfinished_rows(batch: Sequence[Answer]) -> list[int]:
    """The rows that go on. The last ones fill the gaps, so that the rest need not move."""
    rows = [row for row, each in enumerate(batch) if not each.reason]
    return [rows.pop() if batch[place].reason else place for place in range(len(rows))]


def _drawn(batch: Sequence[Answer], scores: Any) -> Any:
    """Draw each row's token by its own seed, and return scores in which only that one is left."""
    left, draws = torch.full_like(scores, -torch.inf), torch.Generator(scores.device)
    for row, (each, chances) in enumerate(zip(batch, scores.softmax(dim=-1), strict=True)):
        draws.manual_seed(each.seed + len(each.written))
        left[row, torch.multinomial(chances, 1, generator=draws)] = 0
    return left
