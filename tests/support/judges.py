"""Stand-in judges that read the real prompt."""

import json
import re


def parts(prompt):
    """What the judge was shown, by title."""
    code = re.search(r"tags that end in -(\w{8})", prompt)[1]
    return dict(re.findall(rf"<([\w-]+)-{code}>\n(.*?)\n</\1-{code}>", prompt, re.DOTALL))


def keys(prompt):
    return [key for key in json.loads(re.findall(r'\{"reason".*\}', prompt)[-1]) if key != "reason"]


def saying(decide):
    """A judge from a function of what it is shown, which gives a verdict or a list of them."""

    def judge(prompt):
        said = decide(parts(prompt))
        said = said if isinstance(said, list) else [said]
        return json.dumps({"reason": "Because.", **dict(zip(keys(prompt), said, strict=False))})

    judge.__name__ = judge.__qualname__ = "judge"
    return judge


def strict(shown):
    return "pass" if shown["answer"].startswith(shown["reference-answer"]) else "fail"


def flattering(shown):
    """Passes whatever sounds sure of itself."""
    return "pass" if "surely" in shown["answer"] else strict(shown)
