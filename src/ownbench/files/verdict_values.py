"""What the cells of a file of verdicts mean: pass or fail, a rating, a preference or a category."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from ownbench.core.errors import InputError
from ownbench.core.numbers import plain_number
from ownbench.core.text import name_key, normalise
from ownbench.core.verdicts import VerdictKind
from ownbench.files.values import SCORES

BLANK = {"", "-", "na", "n/a", "nan", "null", "none", "#n/a", "skip", "skipped"}
KINDS: tuple[VerdictKind, ...] = ("binary", "scale", "pairwise", "category")

_FIRST = "a left first modela outputa responsea answera model1 output1 response1 answer1 win أ"
_SECOND = "b right second modelb outputb responseb answerb model2 output2 response2 answer2 loss ب"
_TIE = "tie draw equal same both neither tiebothbad bothbad تعادل"
_SIDES = {
    name_key(word): value
    for words, value in ((_FIRST, 1.0), (_SECOND, 0.0), (_TIE, 0.5))
    for word in words.split()
}
_NUMBERED_SIDES = {1.0: 1.0, 2.0: 0.0, 0.0: 0.5}
_FAULTS = {"error", "garbage", "invalid", "unparsed", "unparseable", "failed to parse", "timeout"}
_SCALES = ((0.0, 1.0), (1.0, 5.0), (0.0, 5.0), (1.0, 10.0), (0.0, 10.0), (0.0, 100.0))
_MOSTLY = 0.9


class Meaning(NamedTuple):
    """`read` gives NaN for a cell that means nothing here."""

    kind: VerdictKind
    scale: tuple[float, float]
    labels: tuple[str, ...]
    read: Callable[[str], float]


def number(text: str) -> float:
    """Ratings have no thousands, so a comma is a decimal mark."""
    digits = text.removesuffix("%").strip().replace(",", ".")
    plain = plain_number(digits, ".")
    return float(plain) / (100 if text.endswith("%") else 1) if plain else math.nan


def meaning(
    human: Mapping[str, int],
    judge: Mapping[str, int],
    kind: str | None,
    scale: tuple[float, float] | None,
    paired: bool,
) -> Meaning:
    """From how often each cell occurs. `paired` says that other columns show these to be pairs."""
    if kind is not None and kind not in KINDS:
        raise InputError(f"'{kind}' is no kind of verdict.", f"Use one of: {', '.join(KINDS)}.")

    def fits(read: Callable[[str], float]) -> bool:
        """A person's typing slip is then reported, and a judge's garbage is ungraded."""
        return _share(human, read) >= _MOSTLY and _share(judge, read) > 0.5

    numbers = {value for text in (*human, *judge) if not math.isnan(value := number(text))}
    tied = any(_SIDES.get(name_key(text)) == 0.5 for text in (*human, *judge))
    numbered = 2.0 in numbers and {n for n in numbers if n >= 0} <= _NUMBERED_SIDES.keys()
    preference = _preference(numbered or ((tied or 0.0 not in numbers) and numbers <= {1.0}))
    is_pair = paired or tied or numbered or fits(lambda text: _SIDES.get(name_key(text), math.nan))
    if kind == "pairwise" or (not (kind or scale) and is_pair and fits(preference)):
        return Meaning("pairwise", (0.0, 1.0), ("second", "tie", "first"), preference)
    if kind == "binary" or (not (kind or scale) and fits(_binary) and not _ratings(numbers)):
        return Meaning("binary", (0.0, 1.0), ("fail", "pass"), _binary)
    if kind == "scale" or (kind is None and (scale or fits(_rating))):
        low, high = scale = scale or _scale(human, judge)
        return Meaning(
            "scale", scale, (), lambda text: v if low <= (v := _rating(text)) <= high else math.nan
        )
    labels = sorted(
        {normalise(t): t for t in (*judge, *human) if t in human or t not in _FAULTS}.values()
    )
    codes = {normalise(label): float(code) for code, label in enumerate(labels)}
    return Meaning(
        "category",
        (0.0, max(len(labels) - 1.0, 1.0)),
        tuple(labels),
        lambda text: codes.get(normalise(text), math.nan),
    )


def _share(cells: Mapping[str, int], read: Callable[[str], float]) -> float:
    readable = sum(n for text, n in cells.items() if not math.isnan(read(text)))
    return readable / sum(cells.values()) if cells else 1.0


def _ratings(numbers: Collection[float]) -> bool:
    """Most ratings may be 1 without the rest being garbage."""
    return any(value > 0 and value != 1 for value in numbers)


def _rating(text: str) -> float:
    return SCORES.words.get(text.rstrip("."), number(text))


def _binary(text: str) -> float:
    return value if (value := _rating(text)) in (0, 1) else math.nan


def _preference(numbered: bool) -> Callable[[str], float]:
    """Numbers name the better answer, with 0 for a tie; or else are the first one's chance."""

    def read(text: str) -> float:
        if math.isnan(value := number(text)):
            return _SIDES.get(name_key(text), math.nan)
        if numbered:
            return _NUMBERED_SIDES.get(value, math.nan)
        return value if 0 <= value <= 1 else math.nan

    return read


def _scale(human: Mapping[str, int], judge: Mapping[str, int]) -> tuple[float, float]:
    """The smallest usual scale. A judge may mark its failures with numbers below it, such as −1."""
    given = [value for text in human if not math.isnan(value := _rating(text))]
    said = [(value, n) for text, n in judge.items() if (value := _rating(text)) >= 0]
    total = sum(n for _, n in said)
    for low, high in _SCALES:
        under = sum(n for value, n in said if value < low)
        over = sum(n for value, n in said if value > high)
        lenient = bool(human)
        if all(low <= v <= high for v in given) and max(under / 5, over) <= 0.02 * total * lenient:
            return low, high
    raise InputError("the ratings are on no usual scale.", "Give it, as in --scale 1:7.")
