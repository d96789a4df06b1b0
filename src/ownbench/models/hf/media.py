"""Speech and vision models in this process. Importing this module loads torch."""

import io
import math
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import scipy
import soundfile
import torch
import transformers
from PIL import Image, ImageOps

from ownbench.core.errors import Cause
from ownbench.core.keys import fingerprint
from ownbench.core.media import Media
from ownbench.core.messages import media_in
from ownbench.core.types import Reply, Request, Status
from ownbench.models.faults import failed_reply
from ownbench.models.hf.passes import best_device

_WHISPERS_SECONDS = 30
_LONGEST = 4096


class MediaEngine:
    """Answers one request at a time, since files differ too much in size to share a batch."""

    def __init__(
        self, source: str, commit: str | None, params: Mapping[str, Any], interrupt: threading.Event
    ) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._params, self._commit, self._interrupt = params, commit, interrupt
        self._device = params.get("device") or best_device()
        self._dtype = params.get("dtype") or ("float32" if self._device == "cpu" else "auto")
        self._limit = params.get("max_tokens") or params.get("max_new_tokens")
        self._load(source, {"revision": commit, "trust_remote_code": False})

    def _load(self, source: str, options: Mapping[str, Any]) -> None:
        raise NotImplementedError

    def _reply(self, request: Request) -> Reply:
        raise NotImplementedError

    def answer(self, requests: Sequence[Request], _: object = None) -> list[Reply]:
        return list(map(self._timed, requests))

    def _timed(self, request: Request) -> Reply:
        if (seed := self._params.get("seed")) is not None:
            torch.manual_seed(int(fingerprint([seed, request.repeat, request.item.id])[:15], 16))
        started = time.perf_counter()
        try:
            with torch.inference_mode():
                reply = self._reply(request)
        except (soundfile.LibsndfileError, Image.UnidentifiedImageError):
            return failed_reply(Cause("its file cannot be decoded"), None)
        seconds = time.perf_counter() - started
        return replace(reply, latency=seconds, details={"revision": self._commit})

    def _decoding(self) -> dict[str, Any]:
        def stop_if_interrupted(tokens: Any, *_: Any, **__: Any) -> Any:
            if self._interrupt.is_set():
                raise InterruptedError
            return torch.zeros(len(tokens), dtype=torch.bool, device=tokens.device)

        names = ("temperature", "top_p", "top_k") if self._params.get("temperature") else ()
        return {
            "num_beams": 1,
            "stopping_criteria": transformers.StoppingCriteriaList([stop_if_interrupted]),
            **{
                name: self._params[name]
                for name in (*names, "repetition_penalty")
                if name in self._params
            },
        }


class Listener(MediaEngine):
    """Whisper, and other models that turn speech into text."""

    def _load(self, source: str, options: Mapping[str, Any]) -> None:
        self._pipeline = transformers.pipeline(
            "automatic-speech-recognition",
            source,
            device=self._device,
            dtype=self._dtype,
            **options,
        )

    def _reply(self, request: Request) -> Reply:
        (clip,), rate = media_in(request.messages), self._pipeline.feature_extractor.sampling_rate
        samples, own = soundfile.read(io.BytesIO(clip.read()), dtype="float32", always_2d=True)
        common = math.gcd(rate, own)
        samples = scipy.signal.resample_poly(samples.mean(axis=1), rate // common, own // common)
        options: dict[str, Any] = {}
        if self._pipeline.model.config.model_type == "whisper":
            asked = {
                name: self._params[name] for name in ("language", "task") if name in self._params
            }
            limit = {"max_new_tokens": self._limit} if self._limit else {}
            options["generate_kwargs"] = self._decoding() | asked | limit
            # Without them it hears only the start of a long clip.
            options["return_timestamps"] = len(samples) > _WHISPERS_SECONDS * rate
        return Reply(
            self._pipeline({"raw": samples, "sampling_rate": rate}, **options)["text"].strip()
        )


class Viewer(MediaEngine):
    """Vision models that chat, and those that only turn an image into text."""

    def _load(self, source: str, options: Mapping[str, Any]) -> None:
        kind = transformers.AutoModelForImageTextToText
        self._model = kind.from_pretrained(source, dtype=self._dtype, **options).to(self._device)
        self._processor = transformers.AutoProcessor.from_pretrained(source, **options)

    def _reply(self, request: Request) -> Reply:
        chats = bool(self._processor.chat_template)
        if chats:
            turns = [
                {
                    "role": turn.role,
                    "content": list(map(_part, turn.pieces() if turn.media else [turn.text])),
                }
                for turn in request.messages
            ]
            inputs = self._processor.apply_chat_template(
                turns,
                add_generation_prompt=True,
                tokenize=True,
                return_dict=True,
                return_tensors="pt",
                **self._params.get("chat_template_kwargs", {}),
            )
        else:
            images = list(map(_image, media_in(request.messages)))
            inputs = self._processor(images=images, return_tensors="pt")
        read = inputs["input_ids"].shape[1] if chats else 0
        window = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        limit = self._limit or min(_LONGEST, (window or math.inf) - read - 1)
        if limit < 1:
            why = Cause(f"the prompt has {read:,} tokens and the window {window:,}")
            return failed_reply(why, None)
        output = self._model.generate(
            **inputs.to(self._device, dtype=self._model.dtype),
            max_new_tokens=limit,
            do_sample=bool(self._params.get("temperature")),
            **self._decoding(),
        )
        written = output[0, read:]
        text = self._processor.decode(written, skip_special_tokens=True).strip()
        status = Status.TRUNCATED if len(written) >= limit else Status.SCORED
        return Reply(text, status, input_tokens=read or None, output_tokens=len(written))


def _part(piece: str | Media) -> dict[str, Any]:
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    return {"type": "image", "image": _image(piece)}


def _image(media: Media) -> Any:
    # A phone stores a photo on its side, with a note of which way is up.
    return ImageOps.exif_transpose(Image.open(io.BytesIO(media.read()))).convert("RGB")
