"""The words that a protocol puts around a question."""

from typing import NamedTuple

from ownbench.core import letters


class Wording(NamedTuple):
    """`direct` and `reasoned` are instructions, by the form of the answer."""

    letters: tuple[str, ...]
    cue: str
    ending: str
    direct: dict[str, str]
    reasoned: dict[str, str]


_CODE = "the complete solution in one Python code block."
_PATCH = "one patch in unified diff format, as `git diff` writes it, in a code block."

WORDINGS = {
    "en": Wording(
        letters.LATIN,
        "Answer:",
        "The answer is {}.",
        {
            "letter": "Reply with the letter of the right choice and nothing else.",
            "text": "Reply with the text of the right choice and nothing else.",
            "final": "Reply with the final answer and nothing else.",
            "boxed": "Reply with the final answer in \\boxed{} and nothing else.",
            "code": f"Reply with {_CODE}",
            "patch": f"Reply with {_PATCH}",
            "open": "",
        },
        {
            "letter": 'Work it out step by step. End with "The answer is (X).", where X is the '
            "letter of the right choice.",
            "text": 'Work it out step by step. End with "The answer is X.", where X is the text '
            "of the right choice.",
            "final": 'Work it out step by step. End with "The answer is X.", where X is the final '
            "answer alone.",
            "boxed": "Work it out step by step. End with the final answer in \\boxed{}.",
            "code": f"Think it through first. End with {_CODE}",
            "patch": f"Think it through first. End with {_PATCH}",
        },
    ),
    "ar": Wording(
        letters.ARABIC,
        "الإجابة:",
        "الإجابة هي {}.",
        {
            "letter": "أجب بحرف الخيار الصحيح فقط.",
            "text": "أجب بنص الخيار الصحيح فقط.",
            "final": "اكتب الإجابة النهائية فقط.",
            "boxed": "اكتب الإجابة النهائية فقط داخل \\boxed{}.",
            "code": "اكتب الحل كاملًا في كتلة شيفرة بايثون واحدة.",
            "patch": "اكتب رقعة واحدة بصيغة `git diff` داخل كتلة شيفرة.",
            "open": "",
        },
        {
            "letter": "فكّر خطوة بخطوة، ثم اختم بعبارة «الإجابة هي» يليها حرف الخيار الصحيح.",
            "text": "فكّر خطوة بخطوة، ثم اختم بعبارة «الإجابة هي» يليها نص الخيار الصحيح.",
            "final": "فكّر خطوة بخطوة، ثم اختم بعبارة «الإجابة هي» تليها الإجابة النهائية وحدها.",
            "boxed": "فكّر خطوة بخطوة، ثم اختم بالإجابة النهائية داخل \\boxed{}.",
            "code": "فكّر أولًا، ثم اختم بالحل كاملًا في كتلة شيفرة بايثون واحدة.",
            "patch": "فكّر أولًا، ثم اختم برقعة واحدة بصيغة `git diff` داخل كتلة شيفرة.",
        },
    ),
}
