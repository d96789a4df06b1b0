"""The part of an output that is the answer, without the thinking before it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

_TAGS = "think|thinking|thought|reasoning"
_OPEN = re.compile(rf"<(?:{_TAGS})>|\[THINK\]|◁think▷|<\|channel\|>analysis", re.IGNORECASE)
# After a word, a tag that never closes is being talked about.
_UNCLOSED = re.compile(rf"(?<![\w,] )(?<![`\"])(?:{_OPEN.pattern})", re.IGNORECASE)
_CLOSE = re.compile(
    rf"</(?:{_TAGS})>(?![\"`][\s,}}.])|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)


class Visible(NamedTuple):
    text: str
    still_thinking: bool
    stopped: bool


def stop_sequences(params: Mapping[str, Any]) -> list[str]:
    stop = params.get("stop") or []
    return [stop] if isinstance(stop, str) else [str(sequence) for sequence in stop if sequence]


def visible(output: str, stops: Sequence[str] = (), *, keep_indent: bool = False) -> Visible:
    """Strip thinking first and apply stop sequences second, since thinking may contain them."""
    if not (stops or keep_indent or "<" in output or "[" in output or "◁" in output):
        return Visible(output.strip(), False, False)
    *earlier, last = _CLOSE.split(output)
    # A chat template may have opened the block, so text before a lone closing tag is thinking.
    kept = [part[: found.start()] for part in earlier if (found := _OPEN.search(part))]
    unclosed = _UNCLOSED.search(last)
    whole = "".join([*kept, last[: unclosed.start()] if unclosed else last])
    text = whole.lstrip()
    cut = min((text.index(stop) for stop in stops if stop in text), default=None)
    answer = text[:cut].strip()
    if keep_indent and answer:
        answer = whole[: len(whole) - len(text)].rpartition("\n")[2] + answer
    return Visible(answer, unclosed is not None and cut is None, cut is not None)
