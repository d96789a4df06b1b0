"""`transcribe:MODEL`: OpenAI's API for transcription, or any server that speaks it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import aiohttp

from ownbench.core.errors import InputError
from ownbench.core.media import TYPES
from ownbench.core.messages import media_in
from ownbench.core.types import Candidate, Reply, Request
from ownbench.models.faults import NotWholeError
from ownbench.models.parts import hears_only
from ownbench.models.trust import is_vendor
from ownbench.models.wire.dialects import mapping, present, tokens
from ownbench.models.wire.endpoint import Endpoint, EndpointProvider
from ownbench.models.wire.errors import Complaint, Fixes
from ownbench.models.wire.services import SERVICES, key_fix, missing_key, read_key


class TranscriptionProvider(EndpointProvider):
    remote = True
    batch_size = 1
    concurrency = 8
    files_only = True
    takes = frozenset(name for name, mime in TYPES.items() if mime.startswith("audio"))

    def __init__(self, candidate: Candidate, model: str, folder: Path) -> None:
        for name in (name for name in ("file", "model", "stream") if name in candidate.params):
            raise InputError(f"ownbench sets '{name}' itself.", "Remove it from params.")
        service = SERVICES["vllm" if str(candidate.model).startswith("vllm:") else "openai"]
        base = service.address(candidate.base_url, model)
        url = base._replace(path=f"{base.path}/audio/transcriptions").geturl()
        self.destination, self._name = base.geturl(), candidate.name
        variable = candidate.api_key_env or service.key_variable(self.destination, model)
        key = read_key(variable)
        needed = candidate.api_key_env or (is_vendor(self.destination) and variable)
        self.unready = missing_key(variable) if needed and not key else None
        headers = service.authorisation(key) if key else {}
        self._endpoint = Endpoint(
            url, headers, [key], candidate.timeout, direct=candidate.controlled
        )
        self._fixes = Fixes(key_fix(variable), f"Check the model's name and the address {url}.")
        kept = {k: v for k, v in candidate.params.items() if k not in ("stop", "max_tokens")}
        self._fields = {"model": model, **kept, "response_format": "json"}

    def identity(self, request: Request) -> object:
        return ["transcribe", self.destination, self._fields["model"]]

    def check(self, requests: Sequence[Request]) -> Sequence[str]:
        return hears_only(self._name, requests)

    async def generate(self, requests: Sequence[Request]) -> Sequence[Reply]:
        (request,) = requests
        (clip,), form = media_in(request.messages), aiohttp.FormData()
        for name, value in self._fields.items():
            form.add_field(name, str(value))
        form.add_field("file", clip.read(), filename=f"clip.{clip.format}", content_type=clip.mime)
        answer = await self._endpoint.call("POST", self._endpoint.url, form)
        body = mapping(answer.data)
        if answer.status != 200 or body.get("error"):
            said = body.get("error") or body
            raise Complaint.of(answer.status, said, answer.text, answer.headers).fault(self._fixes)
        if not isinstance(body.get("text"), str):
            raise NotWholeError(answer.text)
        usage, reply = body.get("usage"), Reply(body["text"], latency=answer.seconds)
        read, written = tokens(usage, "input_tokens"), tokens(usage, "output_tokens")
        details = present(model=body.get("model"))
        return [replace(reply, input_tokens=read, output_tokens=written, details=details)]
