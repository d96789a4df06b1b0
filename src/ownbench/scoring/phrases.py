"""Finding a phrase in a text without finding '8' in '138' or 'cat' in 'category'."""

from functools import lru_cache

import regex

from ownbench.core.text import UNSPACED

_LETTER = rf"[\w--{UNSPACED}--_]"
# The conjunction and the prepositions that Arabic writes joined to the article.
_JOINED = "[وف]?[بك]?"


@lru_cache(maxsize=4096)
def phrase_pattern(phrase: str) -> regex.Pattern[str]:
    """Matches the folded `phrase` as whole words in folded text."""
    body = regex.escape(phrase)
    if phrase.startswith("ال") and len(phrase) > 3:
        body = f"(?:{_JOINED}ال|[وف]?لل){regex.escape(phrase[2:])}"
    before = f"(?<!{_LETTER}_?)" if regex.match(f"(?V1){_LETTER}|-", phrase) else ""
    after = f"(?!_?{_LETTER}|'t|[+#](?!\\w))" if regex.match(f"(?V1){_LETTER}", phrase[-1:]) else ""
    if phrase[:1].isdigit():
        before += r"(?<!\d[.,:/]|(?<!\w)[-.])"
    if phrase[-1:].isdigit():
        after += r"(?![.,:/]\d)"
    return regex.compile(f"(?V1){before}{body}{after}")
