"""Finding a team's candidates among a board's models. A doubtful match is no match."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ownbench.core.text import fold, listing

PROVIDERS = "openai|anthropic|ollama|azure|gemini|openrouter|vllm|litellm|hf"
_DATE = re.compile(r"[-_ @(]+(20\d\d)-?(\d\d)-?(\d\d)\)?$")


class Name(NamedTuple):
    owner: str
    words: tuple[str, ...]
    date: str

    def fits(self, other: "Name") -> bool:
        """An owner or a date may be left out, but may not differ."""
        pairs = ((self.owner, other.owner), (self.date, other.date))
        return all(not a or not b or a == b for a, b in pairs)


def parse(name: str) -> Name:
    text = re.sub(rf"^(?:{PROVIDERS}):|@https?://.*", "", fold(name))
    dated = _DATE.search(text)
    *owner, model = (text[: dated.start()] if dated else text).split("/")
    words = tuple(re.findall(r"\d+|[^\W\d_]+|\+", model))
    return Name(owner[-1] if owner else "", words, "".join(dated.groups()) if dated else "")


def match(
    own: Mapping[str, str], candidates: Sequence[str], models: Sequence[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """`own` maps names to model specs. Returns the matches, and why the others have none."""
    listed: dict[tuple[str, ...], list[tuple[Name, str]]] = defaultdict(list)
    for candidate, model in zip(candidates, models, strict=True):
        name = parse(model)
        listed[name.words].append((name, candidate))
    matches, unmatched = {}, {}
    for label, spec in own.items():
        served = spec if re.match(f"(?:{PROVIDERS}):", spec) else ""
        found = [label] if label in candidates else _find(served, listed) or _find(label, listed)
        if len(found) == 1:
            matches[label] = found[0]
        elif found:
            unmatched[label] = f"it could be {listing(found, 3)}"
        else:
            words = parse(served or label).words
            near = [
                c for key, rows in listed.items() if key[: len(words)] == words for _, c in rows
            ]
            hint = f", which has {listing(near, 3)}" if near and words else ""
            unmatched[label] = f"it is not on the board{hint}"
    taken = list(matches.values())
    for label, row in list(matches.items()):
        if taken.count(row) > 1 and label != row:
            unmatched[label] = f"another candidate is {row} too"
            del matches[label]
    return matches, unmatched


def _find(text: str, listed: Mapping[tuple[str, ...], list[tuple[Name, str]]]) -> list[str]:
    name = parse(text)
    alike = listed.get(name.words, []) if name.words else []
    exact = [candidate for other, candidate in alike if other == name]
    return exact or [candidate for other, candidate in alike if other.fits(name)]
