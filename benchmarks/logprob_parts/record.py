"""A candidate that writes down each prompt, and answers with minus its line number."""

import itertools
import json
from pathlib import Path

LINES = itertools.count(1)


def record(prompt, continuations):
    with Path("prompts.jsonl").open("a", encoding="utf-8") as file:
        texts = [each["text"] for each in continuations]
        print(json.dumps({"prompt": prompt, "texts": texts}), file=file)
    return [-next(LINES)] * len(continuations)
