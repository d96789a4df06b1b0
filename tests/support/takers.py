"""Candidates for public benchmarks. They go by the prompt that they are sent, as a model would."""

import random
import re

from support.hub_rows import RIGHT

_LABEL = r"(\d+|[A-Z]|[ء-ي]ـ?)[.)]"


def label_of(prompt, choice, choices):
    """The letter or number that the last question of the prompt shows for this choice."""
    block = "\n".join(f"{_LABEL} {re.escape(text)}" for text in choices)
    *_, shown = re.finditer(f"^{block}$", prompt, re.MULTILINE)
    return shown[1 + choices.index(choice)]


def reply(prompt, answer, choices):
    instruction = prompt.rsplit("\n", 1)[-1]
    if "letter" in instruction or "حرف" in instruction:
        answer = label_of(prompt, answer, choices)
    if "boxed" in instruction:
        answer = f"\\boxed{{{answer}}}"
    if "step by step" in instruction:
        return f"Of 7 options, 3 remain.\nThe answer is {answer}."
    return f"لنفكر.\nالإجابة هي {answer}." if "خطوة بخطوة" in instruction else answer


def likelihoods(prompt, answer, choices, continuations):
    texts = [each["lead"] + each["text"] for each in continuations]
    if [text.strip() for text in texts[:2]] in (["A", "B"], ["أ", "ب"], ["0", "1"]):
        try:
            right = [text.strip() for text in texts].index(label_of(prompt, answer, choices))
        except ValueError:
            right = choices.index(answer)
    else:
        right = choices.index(answer)
        assert answer in texts[right]
    values = [-1e-3 if place == right else -1e6 for place in range(len(texts))]
    return {"logprobs": values, "tokens": [len(text.split()) for text in texts]}


def taker(pick):
    """`pick` goes from the last question, with the choices in the order shown, to an answer."""

    def candidate(messages, choices, continuations):
        prompt = messages[-1]["content"]
        answer = pick(prompt, choices)
        if continuations:
            return likelihoods(prompt, answer, choices, continuations)
        return reply(prompt, answer, choices)

    return candidate


def _told(prompt, choices):
    marked = [choice for choice in choices if RIGHT in choice]
    return marked[0] if marked else re.findall("<(.*?)>", prompt)[-1]


def _guessed(prompt, choices):
    dice = random.Random(repr([prompt, choices]))
    return dice.choice(choices) if choices else str(dice.randrange(1000))


knows = taker(_told)
guesses = taker(_guessed)
