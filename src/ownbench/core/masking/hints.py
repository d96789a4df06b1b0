"""The quick look that spares most requests a search, and what stands for a masked value."""

import re

from ownbench.core.keys import fingerprint

# Every name of a password or a key holds one of these, in lower case.
_LATIN = [*"pas pw psw key token secret phrase memorable creden creds".split(), "security answer"]
_ARABIC = "سر مرور باس باص توكن مفتاح".split()
PASSWORD_HINTS = _LATIN + _ARABIC
_LATIN_HINTS = [*_LATIN, "basic ", "bearer ", "identified by", "login(", "auth("]
_FIRST_WORDS = [hint.split()[0] for hint in _LATIN_HINTS if " " in hint]

SPOKEN_DIGIT = (
    r"zero|oh|one|two|three|four|five|six|seven|eight|nine"
    r"|صفر|واحد|[اإ][ثت]نين|اثنان|[ثت]لا[ثت][ةه]|[أا]ربع[ةه]|خمس[ةه]|ست[ةه]|سبع[ةه]|[ثت]ماني[ةه]"
    r"|تسع[ةه]"
)
_TWO_SPOKEN = re.compile(rf"(?:{SPOKEN_DIGIT})[ ,-]{{1,2}}(?:{SPOKEN_DIGIT})")
_NAME_OF_A_CODE = re.compile("pin|cv[vc]|otp|code|سري|رمز|كود")
_SIGN = re.compile(r"[\d@＠_=:：/+|-]")
_LONG_WORD = re.compile(r"(?<![a-z])[a-z]{20}")

# Where two kinds claim the same characters, the earlier one has them.
KINDS = {
    "EMAIL": "e-mail address",
    "KEY": "key",
    "IBAN": "IBAN",
    "CARD": "card number",
    "NUMBER": "ID or account number",
    "PIN": "PIN or code",
    "PHONE": "phone number",
}
PLACEHOLDER = re.compile(rf"\[({'|'.join(KINDS)})_[0-9a-f]{{4}}\]")


def is_worth_a_look(text: str) -> bool:
    """Whether a text has a digit, a sign or a word that something to be masked comes with."""
    if _SIGN.search(text):
        return True
    lower = text.lower()
    # Plain loops, since this runs for every turn of a log and they are quicker than `any`.
    for hint in _LATIN_HINTS:
        if hint in lower:
            return True
    for hint in () if text.isascii() else _ARABIC:
        if hint in text:
            return True
    return bool(_LONG_WORD.search(lower)) or has_spoken_code(lower)


def is_harmless_word(word: str) -> bool:
    """Whether no text that is made of such words alone is worth a look."""
    lower = word.lower()
    if any(start in lower for start in _FIRST_WORDS) or _NAME_OF_A_CODE.search(lower):
        return False
    return not is_worth_a_look(word)


def has_spoken_code(lower: str) -> bool:
    """Whether a text in lower case may hold a code such as 'four eight two one'."""
    return bool(_NAME_OF_A_CODE.search(lower) and _TWO_SPOKEN.search(lower))


def placeholder_for(kind: str, value: str) -> str:
    """Return the placeholder for a value, such as `[EMAIL_3fa9]`.

    Four hex digits tell values apart, but not those that could be found by trying them all.
    """
    if kind in ("EMAIL", "KEY"):
        value = value.lower()
        guessable = kind == "KEY" and (len(value) < 20 or not re.search(r"\d", value))
    else:
        value = re.sub(r"\W", "", value).upper()
        guessable = kind == "PIN" or len(value) < 8
    if kind in ("PHONE", "NUMBER"):
        value = value[-9:]
    return f"[{kind}_{'0000' if guessable else fingerprint(value)[:4]}]"
