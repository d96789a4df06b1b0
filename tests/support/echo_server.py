"""An exact toy model behind a Completions API that is laid out as vLLM's is."""

import re
import zlib
from itertools import accumulate, pairwise

from support.server import Raw


def tokenised(text):
    """English by the word. All else by the byte, so that each Arabic letter is split."""
    return [b"<s>", *re.findall(rb" ?[A-Za-z]+|.", text.encode(), re.DOTALL)]


def logprobs(tokens):
    return [None, *(-0.1 - zlib.crc32(a + b"|" + b) % 80 / 10 for a, b in pairwise(tokens))]


def expected(context, text):
    return sum(logprobs(tokenised(context + text))[len(tokenised(context)) :])


def echoing(body, written=(b" and",), finish="length", read=tokenised):
    choices, count = [], 0
    for index, prompt in enumerate(body["prompt"]):
        tokens = [*read(prompt), *written]
        names = [token.decode(errors="replace") for token in tokens]
        count += len(tokens) - len(written)
        listed = {
            "tokens": names,
            "token_logprobs": logprobs(tokens),
            "text_offset": [0, *accumulate(map(len, names[:-1]))],
        }
        text = prompt + "".join(names[len(names) - len(written) :])
        choices.append({"index": index, "text": text, "finish_reason": finish, "logprobs": listed})
    usage = {"prompt_tokens": count, "completion_tokens": len(choices)}
    return Raw(body={"model": "toy", "choices": choices[::-1], "usage": usage})
