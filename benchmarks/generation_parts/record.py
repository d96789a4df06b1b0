"""A candidate that writes down each conversation, and answers with its line number."""

import itertools
import json
from pathlib import Path

LINES = itertools.count()


def record(messages):
    with Path("chats.jsonl").open("a", encoding="utf-8") as file:
        print(json.dumps(messages), file=file)
    return str(next(LINES))
