"""Replies in each vendor's format. The tests check them against the vendors' own SDK types."""

import json
import time
from datetime import UTC, datetime
from email.parser import BytesParser

from support.server import HANG_UP, Raw, completion, failure


def response(text, status="completed", reason=None, part="output_text", before=()):
    content = {"type": part, "text": text, "annotations": []}
    if part == "refusal":
        content = {"type": part, "refusal": text}
    said = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
    usage = {
        "input_tokens": 100,
        "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 0},
        "output_tokens": 30,
        "output_tokens_details": {"reasoning_tokens": 25},
        "total_tokens": 130,
    }
    body = {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": "mock-1",
        "status": status,
        "error": None,
        "incomplete_details": reason and {"reason": reason},
        "output": [*before, {**said, "content": [content]}],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": usage,
    }
    return Raw(body=body)


def message(text, stop="end_turn", before=()):
    usage = {"input_tokens": 30, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 10}
    body = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "mock-1",
        "content": [*before, *[{"type": "text", "text": text}] * bool(text)],
        "stop_reason": stop,
        "usage": usage | {"output_tokens": 30},
    }
    return Raw(body=body)


def anthropic_error(status, kind, said="no", **more):
    return Raw(status, {"type": "error", "error": {"type": kind, "message": said, **more}})


def ollama_chat(text, reason="stop", **more):
    body = {
        "model": "mock-1",
        "message": {"role": "assistant", "content": text, **more},
        "done": True,
        "done_reason": reason,
        "prompt_eval_count": 100,
        "eval_count": 30,
    }
    return Raw(body=body)


def reply_for(provider, text):
    makers = {"anthropic": message, "openai-responses": response, "ollama": ollama_chat}
    return makers.get(provider, completion)(text)


class Batches:
    """Both vendors' batch APIs on a ChatServer. `answer` maps a request's body to a reply.

    A batch ends once `ready` is true. `lose` is how many replies to an order are lost.
    """

    def __init__(self, server, answer):
        server.other = self.route
        self.answer, self.ready, self.lose, self.expire_after = answer, True, 0, None
        self.files, self.batches, self.orders, self.polls = {}, {}, [], 0

    @property
    def requests(self):
        return [body for batch in self.batches.values() for body in batch["bodies"].values()]

    def route(self, method, path, raw):
        steps = path.partition("?")[0].strip("/").split("/")
        anthropic = steps[1] == "messages"
        kind, id_, tail = [*steps[1 + anthropic :], None, None][:3]
        shown = self.anthropic_batch if anthropic else self.openai_batch
        if kind == "files":
            return self.upload(raw) if method == "POST" else Raw(body=self.files[id_])
        if method == "POST":
            id_ = self.create(json.loads(raw), anthropic)
            self.lose -= 1
            return HANG_UP if self.lose >= 0 else Raw(body=shown(id_))
        if id_ is None:
            return Raw(body={"data": list(map(shown, self.batches)), "has_more": False})
        if id_ not in self.batches:
            return failure(404)
        self.polls += 1
        return Raw(body=lines(self.anthropic_results(id_)) if tail else shown(id_))

    def upload(self, raw):
        boundary = raw.split(b"\r\n")[0][2:]
        header = b"Content-Type: multipart/form-data; boundary=" + boundary + b"\r\n\r\n"
        purpose, file = BytesParser().parsebytes(header + raw).get_payload()
        assert (purpose.get_payload(), file.get_filename()[-6:]) == ("batch", ".jsonl")
        self.files[id_ := f"file-{len(self.files)}"] = file.get_payload()
        return Raw(body={"id": id_})

    def create(self, order, anthropic):
        self.orders.append(order)
        if anthropic:
            bodies = {line["custom_id"]: line["params"] for line in order["requests"]}
        else:
            listed = [json.loads(line) for line in self.files[order["input_file_id"]].splitlines()]
            assert {(line["method"], line["url"]) for line in listed} == {
                ("POST", order["endpoint"])
            }
            bodies = {line["custom_id"]: line["body"] for line in listed}
        id_ = f"batch_{len(self.batches)}"
        self.batches[id_] = {"order": order, "bodies": bodies, "created": time.time()}
        return id_

    def replies(self, id_):
        """In another order than they were asked. None stands for one that expired."""
        bodies = list(self.batches[id_]["bodies"].items())
        done = len(bodies) if self.expire_after is None else self.expire_after
        return [(k, self.answer(b) if n < done else None) for n, (k, b) in enumerate(bodies)][::-1]

    def openai_batch(self, id_):
        batch = self.batches[id_]
        shown = {
            "id": id_,
            "object": "batch",
            "created_at": int(batch["created"]),
            **batch["order"],
        }
        if not self.ready:
            return shown | {"status": "in_progress"}
        good, bad = [], []
        for custom_id, raw in self.replies(id_):
            line = {"custom_id": custom_id, "response": None, "error": None}
            if raw is None:
                bad.append(line | {"error": {"code": "batch_expired", "message": "It expired."}})
            else:
                line["response"] = {"status_code": raw.status, "body": raw.body}
                (good if raw.status == 200 else bad).append(line)
        for name, kept in (("output_file_id", good), ("error_file_id", bad)):
            if kept:
                shown[name] = f"{id_}-{name}"
                self.files[shown[name]] = lines(kept)
        return shown | {"status": "completed" if self.expire_after is None else "expired"}

    def anthropic_batch(self, id_):
        batch = self.batches[id_]
        counts = dict.fromkeys(["processing", "succeeded", "errored", "canceled", "expired"], 0)
        created = datetime.fromtimestamp(batch["created"], UTC).isoformat()
        return {
            "id": id_,
            "type": "message_batch",
            "created_at": created,
            "expires_at": created,
            "processing_status": "ended" if self.ready else "in_progress",
            "request_counts": counts
            | {"succeeded" if self.ready else "processing": len(batch["bodies"])},
        }

    def anthropic_results(self, id_):
        def result(raw):
            if raw is None:
                return {"type": "expired"}
            if raw.status == 200:
                return {"type": "succeeded", "message": raw.body}
            return {"type": "errored", "error": raw.body}

        return [{"custom_id": key, "result": result(raw)} for key, raw in self.replies(id_)]


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def fits(kind, data):
    """Checks data against one of an SDK's types, which must know every key of it."""
    from pydantic import TypeAdapter

    def whole(value):
        if isinstance(value, dict):
            return {key: whole(inner) for key, inner in value.items()}
        is_list = hasattr(value, "__iter__") and not isinstance(value, str)
        return [whole(inner) for inner in value] if is_list else value

    adapter = TypeAdapter(kind)
    return whole(adapter.validate_python(data)) == data
