"""Numbers that are spelled out, in English and in Arabic whose spelling is folded."""

import re


def _counted(words: str, start: int, step: int = 1) -> dict[str, int]:
    """Spellings of one number are joined by '/'."""
    return {
        spelling: start + place * step
        for place, entry in enumerate(words.split())
        for spelling in entry.split("/")
    }


_ENGLISH = {
    **_counted(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
        "fifteen sixteen seventeen eighteen nineteen",
        0,
    ),
    **_counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
}
_ARABIC = {
    **_counted(
        "صفر واحد/واحده اثنان/اثنين/اثنتان/اثنتين/اثنا/اثني/اثنتا/اثنتي ثلاث/ثلاثه اربع/اربعه "
        "خمس/خمسه ست/سته سبع/سبعه ثمان/ثماني/ثمانيه تسع/تسعه عشر/عشره",
        0,
    ),
    **{
        stem + ending: value
        for stem, value in _counted("عشر ثلاث اربع خمس ست سبع ثمان تسع", 20, 10).items()
        for ending in ("ون", "ين")
    },
    **{
        stem + hundred: value
        for stem, value in _counted("ثلاث اربع خمس ست سبع ثمان تسع", 300, 100).items()
        for hundred in ("مئه", "مائه")
    },
    **dict.fromkeys(["مئتان", "مئتين", "مائتان", "مائتين"], 200),
    **dict.fromkeys(["الفان", "الفين"], 2000),
}
_ORDINALS = {
    **_counted(
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
        "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
        1,
    ),
    "thirtieth": 30,
}
_SCALES = {
    **dict.fromkeys(["hundred", "مئه", "مائه"], 100),
    **dict.fromkeys(["thousand", "الف", "الفا", "الاف"], 10**3),
    **dict.fromkeys(["million", "مليون", "مليونا", "ملايين"], 10**6),
    **dict.fromkeys(["billion", "مليار", "مليارا", "مليارات"], 10**9),
}
_SMALL = _ENGLISH | _ARABIC | _ORDINALS | {"احد": 1, "احدي": 1}


def _any_of(words: list[str]) -> str:
    return "|".join(re.sub("ه$", "[ةه]", word) for word in sorted(words, key=len, reverse=True))


_WORD = rf"(?:{_any_of([*_SMALL, *_SCALES])})\b"
# Alone, 'احد' is 'someone' and 'الف' is 'wrote'.
_FIRST_WORDS = [*_ENGLISH, *_ARABIC, *_ORDINALS, "hundred", "مئه", "مائه"]
_OPENING = rf"(?:{_any_of(_FIRST_WORDS)}|احدي?(?= عشر))\b"
_RUN = re.compile(rf"\b{_OPENING}(?:(?:[ -]| and | و ?){_WORD}){{0,20}}", re.IGNORECASE)
_PART = re.compile(rf"(?P<gap>[ -]| and | و ?|)(?P<word>{_WORD})", re.IGNORECASE)


def in_digits(text: str) -> str:
    """Write 'twenty-one' as 21, 'fourth' as 4th and 'خمسة وعشرون' as 25."""
    return _RUN.sub(lambda run: _converted(run[0]), text)


def _converted(run: str) -> str:
    """A run such as 'two and three' holds several numbers."""
    done, total, group, ending = "", 0, 0, None
    for part in _PART.finditer(run):
        word, gap = part["word"].lower().replace("ة", "ه"), part["gap"]
        if word not in _SCALES and word not in _SMALL:
            return run
        if ending is not None and (ending or not _goes_on(total, group, word, gap)):
            done, total, group = f"{done}{total + group}{ending}{gap}", 0, 0
        if word in _SMALL:
            group += _SMALL[word]
        elif _SCALES[word] == 100:
            group = (group or 1) * 100
        else:
            total, group = total + (group or 1) * _SCALES[word], 0
        ending = "th" if word in _ORDINALS else ""
    return f"{done}{total + group}{ending}"


def _goes_on(total: int, group: int, word: str, gap: str) -> bool:
    if word in _SCALES:
        return _SCALES[word] > 100 or group < 100
    value, rest = _SMALL[word], group % 100
    if not rest:
        return bool(total or group) and (value < 100 or not group)
    if word.isascii():
        return rest >= 20 and not rest % 10 and 0 < value < 10 and "and" not in gap
    # Arabic says the units first: three-ten, five-and-twenty.
    return rest < 10 and (20 <= value < 100 if "و" in gap else value == 10)
