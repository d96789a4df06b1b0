"""`hf:MODEL`: a Hugging Face model or a local folder, run in this process."""

import asyncio
import re
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ownbench.core import errors
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.json_data import parsed
from ownbench.core.messages import media_in
from ownbench.core.secrets import describe
from ownbench.core.text import shorten
from ownbench.core.types import Candidate, Reply, Request
from ownbench.models.faults import CallError, FatalError
from ownbench.models.hf.download import fetch
from ownbench.models.parts import AUDIO, IMAGES, TOOLS, hears_only
from ownbench.models.provider import BaseProvider, Deliver
from ownbench.models.python import in_thread

if TYPE_CHECKING:
    from ownbench.models.hf.engine import Engine
    from ownbench.models.hf.media import MediaEngine

_PARAMS = (
    "max_tokens max_new_tokens temperature top_p top_k repetition_penalty seed stop dtype device "
    "chat_template_kwargs language task"
).split()


class HuggingFaceProvider(BaseProvider):
    remote = False
    concurrency = 1
    batch_size = 8
    scores_continuations = True

    def __init__(self, candidate: Candidate, reference: str, folder: Path) -> None:
        errors.require(
            "local", "hf: models need torch and transformers.", "torch", "transformers", "psutil"
        )
        for name in candidate.params:
            if name not in _PARAMS:
                raise InputError(f"hf: has no parameter '{name}'.", did_you_mean(name, _PARAMS))
        self.destination = f"hf:{reference}"
        self._params = candidate.params
        self._engine: Engine | MediaEngine | None = None
        self._interrupt = threading.Event()
        self._busy = threading.Lock()
        local = folder / Path(reference).expanduser()
        self._source, self._commit = str(local), None
        if (local / "config.json").is_file():
            stats = [(file.name, file.stat()) for file in sorted(local.iterdir()) if file.is_file()]
            self._weights: object = [(name, s.st_size, s.st_mtime_ns) for name, s in stats]
        else:
            self._source, self._commit = reference, _commit(reference, candidate.revision)
            self._weights = [reference, self._commit, candidate.revision]
        config = parsed(self._file("config.json")) or {}
        self.window, self._name = _window(config), candidate.name
        names = ("chat_template.jinja", "chat_template.json", "tokenizer_config.json")
        self._templates = cache(lambda: "".join(map(self._file, names)))
        kinds = " ".join(config.get("architectures") or ())
        self._listens = bool(re.search("Whisper|ForCTC|Moonshine|Speech2Text", kinds))
        self._sees = "vision_config" in config or "VisionEncoderDecoder" in kinds
        # libsndfile decodes neither m4a nor webm.
        self.takes = (
            AUDIO - {"m4a", "webm"} if self._listens else IMAGES if self._sees else frozenset()
        )
        self.takes |= set() if self._listens else {TOOLS}
        self._has_media = False
        self._sized_by_device = not candidate.batch_size

    def _file(self, name: str) -> str:
        """Return one of the model's small files, or '' if it has none of that name."""
        from huggingface_hub import hf_hub_download

        try:
            path = self._commit and hf_hub_download(self._source, name, revision=self._commit)
            return Path(path or Path(self._source, name)).read_text("utf-8")
        # The library lets its HTTP client's own errors through.
        except Exception:
            return ""

    def check(self, requests: Sequence[Request]) -> Sequence[str]:
        self._has_media = self._listens or any(media_in(each.messages) for each in requests)
        if self._has_media or any(request.continuations for request in requests):
            self._sized_by_device = False
        offers = any(request.tools for request in requests)
        if offers and (self._has_media or not re.search(r"{[%{][^}]*\btools\b", self._templates())):
            cause = (
                f"{self._name} would not see the tools: its chat template has no place for them."
            )
            raise InputError(cause, "Serve it with llama-server or vLLM, or pick another model.")
        if not self._has_media:
            return ()
        errors.require("local", "speech and vision models need more.", "soundfile", "PIL")
        self.batch_size = 1
        self.files_only = self._listens or not re.search("{%", self._templates())
        return hears_only(self._name, requests) if self.files_only else ()

    def identity(self, request: Request) -> object:
        return ["hf", self._weights]

    async def open(self) -> None:
        try:
            await self._download()
            self._engine = await in_thread(self._load)
        except FatalError:
            raise
        except Exception as error:
            raise FatalError(f"it could not be loaded ({shorten(describe(error), 400)})") from None

    async def _download(self) -> None:
        if not (commit := self._commit):
            return
        loop, come = asyncio.get_running_loop(), dict[str, int]()

        def show(name: str, size: int, done: int) -> None:
            task = f"{self._name}, MB of {name}"
            if name not in come:
                self.progress.start(task, size)
            self.progress.advance(task, done - come.get(name, 0))
            come[name] = done

        def watch(name: str, size: int, done: int) -> None:
            loop.call_soon_threadsafe(show, name, size, done)

        index = parsed(self._file("model.safetensors.index.json")) or {}
        names = sorted(set(index.get("weight_map", {}).values())) or ["model.safetensors"]
        await in_thread(lambda: fetch(self._source, commit, names, watch))

    async def close(self) -> None:
        # Python aborts if it exits while torch is at work in another thread.
        self._interrupt.set()
        with self._busy:
            self._engine = None

    async def generate(self, requests: Sequence[Request]) -> Sequence[Reply]:
        loop, deliver = asyncio.get_running_loop(), self.deliver

        def hand_over(index: int, reply: Reply) -> None:
            if deliver and not reply.error:
                loop.call_soon_threadsafe(deliver, index, reply)

        try:
            return await in_thread(lambda: self._generate(requests, hand_over))
        except FatalError:
            raise
        except Exception as error:
            raise CallError(describe(error)) from None

    def _load(self) -> "Engine | MediaEngine":
        from ownbench.models.hf.engine import Engine

        if self._has_media:
            from ownbench.models.hf.media import Listener, Viewer

            kind = Listener if self._listens else Viewer
            return kind(self._source, self._commit, self._params, self._interrupt)
        engine = Engine(self._source, self._commit, self._params, self._interrupt)
        if self._sized_by_device:
            self.batch_size = engine.batch_size
        return engine

    def _generate(self, requests: Sequence[Request], deliver: Deliver) -> list[Reply]:
        with self._busy:
            assert self._engine is not None
            return self._engine.answer(requests, deliver)


def _commit(model: str, revision: str | None) -> str:
    """The commit that a revision stands for. A downloaded copy is used without asking the hub."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(model, "config.json", revision=revision)
        if not isinstance(cached, str):
            cached = hf_hub_download(model, "config.json", revision=revision)
    except Exception as error:
        raise InputError(
            f"'{model}' is no model folder and could not be fetched from the Hugging Face hub "
            f"({shorten(describe(error), 160)}).",
            "Check the name, the revision and the network. A gated model needs HF_TOKEN.",
        ) from None
    return Path(cached).parent.name


def _window(config: Any) -> int | None:
    """Read the window from the config alone, to find a bad max_tokens before any model is paid."""
    try:
        config = config.get("text_config") or config
        return int(config.get("max_position_embeddings") or config["n_positions"])
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
