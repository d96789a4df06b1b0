"""The language of an answer. The same text always gets the same verdict."""

from functools import cache, lru_cache
from typing import Any

_MOST_CHARACTERS = 10_000
# The model's rarer languages steal short texts from their neighbours, so one of them competes
# only where it is the language asked for.
_COMMON = frozenset(
    """
    af ar bg bn ca cs cy da de el en es et fa fi fr gu he hi hr hu id it ja kn ko lt lv mk ml mr
    ne nl no pa pl pt ro ru sk sl so sq sv sw ta te th tl tr uk ur vi zh
    """.split()
)
# A few words, or a list of names, fit several languages about equally well.
_CLEARLY = 2
_VARIETIES = {"ary": "ar", "arz": "ar", "yue": "zh", "wuu": "zh", "nn": "no", "nb": "no"}


def known_languages() -> list[str]:
    return sorted(set(_model().labels) - {"zxx"})


@lru_cache(maxsize=64)
def language_of(text: str, asked: str) -> str | None:
    """An ISO 639 code: `asked`, unless another is clearly likelier. None if nothing tells."""
    text = text[:_MOST_CHARACTERS].lower()
    if not any(map(str.isalpha, text)):
        return None
    chances: dict[str, float] = {}
    ranked = _model().rank(text)
    if ranked[0][1] < 3 * ranked[-1][1]:
        # The chances are nearly flat: the model knows no part of the text, as with 'ok'.
        return "en" if text.isascii() else None
    for code, chance in ranked:
        code = code if code == asked else _VARIETIES.get(code, code)
        if code == asked or code in _COMMON:
            chances.setdefault(code, chance)
    best = max(chances, key=chances.__getitem__)
    return best if chances[best] > _CLEARLY * chances[asked] else asked


@cache
def _model() -> Any:
    """Loaded on first need: it takes a second and 100 MB."""
    from py3langid import langid  # type: ignore[import-untyped, unused-ignore]

    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)


@lru_cache(maxsize=64)
def as_authors_detect(text: str) -> str | None:
    """By langdetect, which samples, and so is seeded here."""
    from langdetect import LangDetectException

    detector = _factory().create()
    detector.append(text)
    try:
        return str(detector.detect()).partition("-")[0]
    except LangDetectException:
        return None


@cache
def _factory() -> Any:
    from langdetect import PROFILES_DIRECTORY, DetectorFactory

    factory = DetectorFactory()
    factory.load_profile(PROFILES_DIRECTORY)
    factory.set_seed(0)
    return factory
