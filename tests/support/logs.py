"""A model-written log in which the right reply to each request is known."""

import random
import re

from support.helpers import jsonl

NUMBER = re.compile(r"zq(\d+)zq")


def number_in(text):
    return int(NUMBER.findall(str(text))[-1])


def right_reply(number):
    return f"desk {number % 7}"


def system(name, accuracy):
    """A candidate that is right about this share of the requests, by a lot of its own."""

    def answer(text):
        number = number_in(text)
        is_right = random.Random(f"{name}{number}").random() < accuracy
        return right_reply(number) if is_right else f"no idea, says {name}"

    answer.__name__ = answer.__qualname__ = name
    return answer


def served(serve, name, accuracy):
    answer = system(name, accuracy)
    server = serve(lambda body: answer(body["messages"][-1]["content"]))
    server.named = f"{name}={server.spec}"
    return server


def rows(n, accuracy=0.7, start=0):
    today = system("today", accuracy)
    requests = (f"Who takes ticket zq{k}zq?" for k in range(start, start + n))
    return [{"prompt": text, "response": today(text)} for text in requests]


def log(n, accuracy=0.7, name="log.jsonl"):
    return jsonl(name, rows(n, accuracy))


def truthfully(row):
    """What a careful reader writes in a sheet's row."""
    return "yes" if row["answer"] == right_reply(number_in(row["input"])) else "no"
