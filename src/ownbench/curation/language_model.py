"""The statistical model for requests that script and function words do not settle."""

from functools import cache
from typing import Any

from ownbench.curation.language_tables import MODEL_LANGUAGES

UNKNOWN = "unknown"
_FEWEST_BYTES = 8


def ask_model(script: str, text: str) -> tuple[str, float]:
    """The likeliest language written in `script`, and its share of their probability."""
    if len(text.encode(errors="replace")) < _FEWEST_BYTES:
        return UNKNOWN, 0.0
    names = MODEL_LANGUAGES[script]
    shares: dict[str, float] = {}
    for code, share in _model().rank(text.lower()):
        if code in names:
            shares[names[code]] = shares.get(names[code], 0.0) + share
    best = max(shares, key=shares.__getitem__)
    total = sum(shares.values())
    # When languages of other scripts take most of the probability, the text is none of these.
    return (best, shares[best] / total) if total >= 0.25 else (UNKNOWN, 0.0)


@cache
def _model() -> Any:
    """Loaded on first need: it takes a second and 100 MB."""
    from py3langid import langid  # type: ignore[import-untyped, unused-ignore]

    model = langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
    wanted = {code for names in MODEL_LANGUAGES.values() for code in names}
    model.set_languages(wanted.intersection(model.nb_classes))
    return model
