"""Batched generation and scoring with transformers. Importing this module loads torch."""

import inspect
import random
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import torch
import transformers

from ownbench.core.calls import Tool
from ownbench.core.errors import Cause
from ownbench.core.keys import fingerprint
from ownbench.core.thinking import stop_sequences, visible
from ownbench.core.types import Message, Reply, Request, Status
from ownbench.models.faults import FatalError, Fault, failed_reply
from ownbench.models.hf.generation import Answer, Generation
from ownbench.models.hf.passes import best_device, load
from ownbench.models.hf.prompts import NEXT_TURN, has_turns, prompt_text
from ownbench.models.hf.scoring import Scoring, chances
from ownbench.models.looping import plainly_loops
from ownbench.models.provider import Deliver

# A model with no window could write for ever.
_LONGEST_WITHOUT_WINDOW = 32_000
# An answer with no limit is checked for a loop each time that it has grown by so many tokens.
_LOOP_CHECK = 256
# More rows than these gain little speed. Memory may allow fewer.
_ROWS_ON_CPU, _ROWS_ON_GPU = 32, 128


class Engine:
    def __init__(
        self, source: str, commit: str | None, params: Mapping[str, Any], interrupt: threading.Event
    ) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._params = params
        self._commit = commit
        self._interrupt = interrupt
        self._stops = stop_sequences(params)
        self._device = params.get("device") or best_device()
        self._tokenizer, self._model = load(source, commit, params.get("dtype"), self._device)
        config = self._model.config
        self._seq2seq = bool(getattr(config, "is_encoder_decoder", False))
        self._window = getattr(config.get_text_config(), "max_position_embeddings", None)
        self._asked_tokens = params.get("max_tokens") or params.get("max_new_tokens")
        if self._window and self._asked_tokens and self._asked_tokens >= self._window:
            raise FatalError(
                Cause(
                    f"max_tokens is {self._asked_tokens}, which leaves no room for a prompt in a "
                    f"window of {self._window} tokens. Lower it."
                )
            )
        ends = self._model.generation_config.eos_token_id
        ends = [*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id]
        self._ends = [token for token in dict.fromkeys(ends) if token is not None]
        pad = self._tokenizer.pad_token_id
        pad = pad if pad is not None else next(iter(self._ends), 0)
        ids = {"eos_token_id": self._ends or None, "pad_token_id": pad}
        self._generation = Generation(self._model, params, ids, interrupt)
        self.batch_size = _ROWS_ON_CPU if self._model.device.type == "cpu" else _ROWS_ON_GPU
        trims = "logits_to_keep" in inspect.signature(self._model.forward).parameters
        self._last_only = {"logits_to_keep": 1} if trims else {}
        # A token has at least a byte, and the first few of a tail may be decoded wrongly.
        self._tail = max(len(stop.encode()) for stop in [NEXT_TURN, *self._stops]) + 4

    @cached_property
    def _scoring(self) -> Scoring:
        return Scoring(self._tokenizer, self._model, self._params, self._interrupt)

    def answer(self, requests: Sequence[Request], deliver: Deliver | None = None) -> list[Reply]:
        """Return the replies. `deliver` gets each one that is not a score as soon as it ends."""
        started, replies = time.perf_counter(), {}

        def keep(index: int, reply: Reply) -> None:
            replies[index] = reply
            if deliver:
                deliver(index, reply)

        if to_score := {n: each for n, each in enumerate(requests) if each.continuations}:
            details = {"revision": self._commit, "batch": len(to_score)}
            for n, reply in zip(to_score, self._scoring.score([*to_score.values()]), strict=True):
                replies[n] = replace(reply, details=details)
        answers: dict[Answer, int] = {}
        for index, request in enumerate(requests):
            if request.continuations:
                continue
            prompt = self._encode(request.messages, request.tools)
            if self._room(prompt) < 1:
                error = f"the prompt has {len(prompt):,} tokens and the window {self._window:,}"
                replies[index] = failed_reply(Cause(error), Fault.TOO_LONG)
            elif request.options:
                keep(index, self._choose(prompt, request.options))
            else:
                answers[self._begin(request, prompt)] = index

        def done(answer: Answer) -> None:
            # The wait for a turn counts, or a model that fits fewer rows would seem the quicker.
            index, seconds = answers[answer], time.perf_counter() - started
            keep(index, self._reply(requests[index], answer, seconds, len(answers)))

        self._generation.write(list(answers), done)
        return [replies[index] for index in range(len(requests))]

    def _room(self, prompt: list[int]) -> int:
        """The most tokens that may follow a prompt."""
        if not self._window:
            return int(self._asked_tokens or _LONGEST_WITHOUT_WINDOW)
        return int(min(self._window - len(prompt), self._asked_tokens or self._window))

    def _choose(self, prompt: list[int], options: Sequence[str]) -> Reply:
        def next_logits(said: tuple[int, ...]) -> Any:
            if self._interrupt.is_set():
                raise InterruptedError
            if self._seq2seq:
                start = self._model.generation_config.decoder_start_token_id
                inputs = {"input_ids": prompt, "decoder_input_ids": [start, *said]}
            else:
                inputs = {"input_ids": [*prompt, *said]}
            tensors = {
                name: torch.tensor([ids], device=self._device) for name, ids in inputs.items()
            }
            return self._model(**tensors, **self._last_only).logits[0, -1].cpu()

        if self._opening(prompt):
            raise FatalError(
                Cause("this model thinks before it answers; judge with method=generate.")
            )
        started = time.perf_counter()
        with torch.inference_mode():
            found = chances(self._tokenizer, next_logits, options)
        best = max(found, key=found.__getitem__)
        return Reply(
            best,
            latency=time.perf_counter() - started,
            input_tokens=len(prompt),
            output_tokens=1,
            details={"revision": self._commit, "chance": found[best], "chances": found},
        )

    def _encode(self, messages: Sequence[Message], tools: Sequence[Tool]) -> list[int]:
        text = prompt_text(self._tokenizer, messages, self._params, tools)
        # A template has written the special tokens; the tokenizer must not add them again.
        special = not self._tokenizer.chat_template
        return list(self._tokenizer(text, add_special_tokens=special)["input_ids"])

    def _is_flat(self, request: Request) -> bool:
        """Whether the prompt is a conversation written out as one text."""
        return not self._tokenizer.chat_template and has_turns(request.messages)

    def _begin(self, request: Request, prompt: list[int]) -> Answer:
        seed = random.getrandbits(60)
        if (given := self._params.get("seed")) is not None:
            # The repeat is a part of the seed, or every repeat would draw the same answer.
            seed = int(fingerprint([given, request.repeat, prompt])[:15], 16)
        ending = partial(self._ending, self._opening(prompt), self._is_flat(request))
        return Answer(tuple(prompt), self._room(prompt), seed, ending)

    def _reply(self, request: Request, answer: Answer, seconds: float, batch: int) -> Reply:
        if answer.reason == "memory":
            why = f"memory ran out at {len(answer):,} tokens, with no other request in the batch"
            return failed_reply(Cause(why), None)
        status, error = Status.SCORED if answer.reason == "stop" else Status.TRUNCATED, None
        if answer.reason == "length" and not (self._window or self._asked_tokens):
            status = Status.ERROR
            error = Cause(f"it had not ended after {len(answer.written):,} tokens. Set max_tokens.")
        text = self._text(self._opening(answer.prompt), answer.written)
        return Reply(
            text.partition(NEXT_TURN)[0] if self._is_flat(request) else text,
            status,
            error,
            latency=seconds,
            input_tokens=len(answer.prompt),
            output_tokens=len(answer.written),
            details={"revision": self._commit, "batch": batch, "finish_reason": answer.reason},
        )

    def _opening(self, prompt: Sequence[int]) -> str:
        """'<think>' if the template opened the thinking, so that a cut output shows as thinking."""
        end = self._tokenizer.decode(list(prompt[-4:]))
        return "<think>" if end.rstrip().endswith("<think>") else ""

    def _text(self, opening: str, tokens: list[int]) -> str:
        return opening + str(self._tokenizer.decode(tokens, skip_special_tokens=True))

    def _ending(self, opening: str, flat: bool, tokens: list[int]) -> str | None:
        """Why an answer ends here, "stop" or "loop", or None if it goes on."""
        tail = self._text("", tokens[-self._tail :]) if flat or self._stops else ""
        if tokens[-1] in self._ends or (flat and NEXT_TURN in tail):
            return "stop"
        # A stop in the thinking does not count, which only the whole text can show.
        in_tail = any(stop in tail for stop in self._stops)
        if in_tail and visible(self._text(opening, tokens), self._stops).stopped:
            return "stop"
        if self._asked_tokens or len(tokens) % _LOOP_CHECK:
            return None
        return "loop" if plainly_loops(str(self._tokenizer.decode(tokens))) else None
