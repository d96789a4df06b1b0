"""Finding short numbers by the words near them: PINs, card and one-time codes, and IDs."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from ownbench.core.masking.context import (
    Span,
    around,
    caseless,
    is_quantity,
    is_reference,
    was_typed,
    words,
)
from ownbench.core.masking.hints import SPOKEN_DIGIT, has_spoken_code

_AL = r"(?:ال|لل)?"
_WORD_START = r"(?:(?<![a-z])(?=[a-z2])|(?<![ء-ي])(?=[ء-ي])[وبف]?(?:ال|لل|ل)?)"
_NAMES = (
    r"(?P<cvv>cvv2?|cvc2?|cvn|csc|ccv|cid|sec code|card verification"
    r"|security (?:code|number|digits)"
    r"|(?:digits|numbers?|code) (?:on|at|from) the back|back of (?:the|my) card"
    rf"|(?:رمز|كود|رقم) {_AL}(?:أمان|حماية)|سي في في"
    rf"|(?:خلف|ورا|ظهر) {_AL}(?:بطاق|كرت|كارت|فيزا)\w*)"
    r"|(?P<pin>p\.i\.n\.?|[mt]?pin(?:[ _]?(?:code|number))?|puk|[t]?otp|2fa|mfa"
    r"|passcode|authenticator"
    r"|(?:one[ -]time|verification|verify|auth\w*|access|log[ -]?in|sign[ -]?in|sms|text|secret"
    r"|activation|recovery|backup|reset|unlock|door|gate|alarm|lock|safe|atm|card|factor|step|digit"
    r"|confirmation)[ _-]?(?:codes?|password)"
    r"|(?:secret|verification) number|combination (?:is|to|for)"
    rf"|(?:رقم|رمز|كود)\w{{0,2}} {_AL}"
    r"(?:سرّ?ي?|تحقق|تأكيد|تفعيل|دخول|مرور|مؤقت|توثيق|صراف|تعريف)"
    r"|رقم \w+ السري|لمرة واحدة|باس ?كود"
    rf"|(?:رمز|كود) {_AL}(?:بطاق|كرت|كارت)\w*|(?<!\w)(?:ال)?(?:بي?ن كود|او تي بي)|(?<!\w)البن)"
    r"|(?P<id>ssn|social security|social insurance|national insurance|passport|iqama|aadhaa?r|cnic"
    r"|nric|nino|cpr|qid|cpf|dni|itin|iban|sort[ _]code|bsb"
    r"|medicare|mrn|driv\w+'?s? licen[cs]e"
    r"|(?:national|civil|emirates|tax|taxpayer|resident|residence|government|personal|state|voter)"
    r"[ _]?(?:id|identity|number|no)|(?:id|identity|pan) card"
    r"|(?:account|acct|acc|a/c|routing|licen[cs]e|identity|identification|insurance|nhs|ni|card"
    r"|(?<![a-z] )id|my id)[ _.]{0,2}(?:number|num|no|#)"
    rf"|هوي[ةت]\w?|إقام[ةت]\w?|جوازي?|باسبور\w*|[آا]يبان\w?"
    rf"|رقم\w? {_AL}(?:قومي|وطني|مدني|شخصي|ضريبي)"
    rf"|سجل\w? {_AL}مدني|رقم {_AL}(?:حساب|بطاق[ةت]|رخص[ةت]|ضمان)\w?|رخص[ةت] {_AL}(?:قيادة|سواقة))"
    r"|(?P<maybe_pin>(?:(?<=the )|(?<=my )|(?<=your )|(?<=this )|(?<=\ba )|(?<=got )|(?<=entered )"
    r"|(?<![\w-] )(?<![\w-]))code|(?<!\w)[وب]?(?:ال)?(?:رمز|كود))"
    r"|(?P<maybe_id>acc(?:ount|t)?|a/c|checking|savings|licen[cs]e|(?<=my )(?:id|social)"
    r"|(?<![\w-] )(?<![\w-])(?-i:ID)(?= |:)|sin|tin|ein|nin|pan|حساب\w?|بطاقتي)"
)
NUMBER_NAME = words(rf"{_WORD_START}(?:{_NAMES})(?![a-zء-ي])")
# The same names in lower case, which is quicker to search. Most texts with a number hold none.
_MAY_NAME_A_NUMBER = re.compile(NUMBER_NAME.pattern.replace("(?-i:ID)", "id"))
# In ASCII a name follows what is no letter. To start from that is quicker again.
_MAY_NAME_IN_ASCII = re.compile(rf"[^a-z](?=[a-z2])(?:{_NAMES.replace('(?-i:ID)', 'id')})(?![a-z])")
_CODE = words(
    r"(?:(?<![a-z\d])|(?<=pin|cvv|cvc|otp))(?<!\d[.,:/-])(?!pin|cv[vc]|otp)"
    r"(?:\d(?:[ -]\d){2,7}|\d{3}[ -]\d{3}|\d{4}[ -]\d{4}|\d\d(?:[ -]\d\d){1,2}|\d{3,8}"
    r"|(?-i:(?=[A-Z]{0,7}\d)(?=\d{0,7}[A-Z])[A-Z\d]{6,8})"
    r"|(?=[a-z]{0,3}\d)(?=\d{0,3}[a-z])[a-z\d]{4,5}-[a-z\d]{4,5})(?![a-z\d]|[.,:/-]\d)"
    rf"|\b(?:{SPOKEN_DIGIT})(?:[ ,-]{{1,2}}(?:{SPOKEN_DIGIT})\b){{2,7}}"
)
_ID = re.compile(
    r"(?:(?<![A-Za-z\d])|(?<=ssn|SSN))(?<!\d[.,:/-])(?!ssn|SSN|I[DS]\W|NO\W)"
    r"(?:[A-Z]{2}(?: \d\d){3} [A-D]"
    r"|(?:[A-Z]{1,2}[ -](?=\d{6}))?(?=[A-Za-z]{0,6}\d)[A-Za-z\d]{1,34}"
    r"(?:[-/.]\d{1,12}| \d{2,7}(?![\d:])){0,8})(?![A-Za-z\d]|[,:]\d)"
)
_DATE = re.compile(r"\d{1,2}[-/. ]\d{1,2}[-/. ](?:19|20)\d\d|(?:19|20)\d\d[-/.]\d\d?[-/.]\d\d?")
_NOT_AN_ID = re.compile(rf"{_DATE.pattern}|\d+\.\d+|\d\d?/\d{{4}}|(?:19|20)\d\d[-/ ](?:19|20)\d\d")
_ROUND_OR_YEAR = re.compile(r"[1-9]\d*00|[1-9]\d0|(?:19|20)\d\d")
# Words that can stand between a name and its value without changing the subject.
_ONLY_LINKS = words(
    r"(?:\W|\b(?:is|was|it|s|its|i|you|they|we|me|my|the|that|which|just|got|get|received|sent"
    r"|texted|have|had|by|via|in|on|to|from|sms|text|email|phone|says|reads|number|no|here|now"
    r"|هو|هي|رقم|رقمه|اللي|الي|الذي|وصلني|وصل|جاني|جالي|اجاني|المرسل|لي|بتاعي|حقي|تبعي|مالي|الخاص"
    r"|بي|البنكي|الجاري)\b)*"
)
_LINK = words(r"(?:\b(?:is|was|it's|its|be|as|هو|هي|كان)|[:=])[\s\"'(]*$")
_CHANGED = words(r"\W*(?:(?:to|from|إلى|من|ل)\W*(?:\d+\W*)?){1,2}")
_SOMETHING_ELSE = words(
    r"(?:\b(?:error|status|end(?:s|ing)?|last (?:four|4)|room|store|shop|(?:with|exit) code"
    r"|purchase of|payment of"
    r"|branch|zip|postal|postcode|ext|extension|port|year|since|until|expir\w+|born|dial\w*"
    r"|call\w*|phone|mobile|iso|rfc|form"
    r"|page|line|short ?code|atm at|have|has|had)"
    r"|صراف|خطأ|تنتهي|المنتهية|آخرها|عام|سنة|منذ|فرع|اتصلت?|جوالي?|هاتفي?)"
    r"(?:\W+(?:is|was|in|with|on|at|me|number|code|digits|are|رقم|هو|ب|بـ|في|على))*\W*$"
)
_STREET = words(r" (?:[a-z]+ ){1,2}(?:street|st|road|rd|avenue|ave)\b")
_NAME_FOLLOWS = words(
    r"[\"')]? (?:(?:is|was|as|for|a|هو|هذا|ده|هي|هذا هو) )"
    r"(?:(?:my|your|the|our) )?(?:\w+ ){0,2}?(?:ال)?"
)
# A masked card, its expiry date, and then its CVV.
_AFTER_A_CARD = words(
    r"\0\][ ,|]+(?:exp\w*:? )?[01]?\d[/|-](?:20)?\d\d[ ,|]+(\d{3,4})\b(?![.:/]\d)"
)
_END_OF_SSN = words(r"\blast (?:four|4) [a-z ]{0,20}(?:ssn|social)[a-z :]{0,24}(\d{4})\b")
# 'Use 482913 to verify your account.'
_SIX_DIGITS = re.compile(r"\d(?<![\w#.,:/-]\d)\d{5}(?<!000)(?![\w-]|[.,:/]\d)")
_ONE_TIME_CODE = words(
    r"\b(?:to (?:verify|log ?in|sign in|activate)|otp|verification|(?:that|this) code"
    r"|(?:by|via) (?:text|sms))\b|للتحقق|لتسجيل الدخول|لتفعيل"
)
_MAY_HOLD_A_VALUE = re.compile(r"\d(?:[ -]?\d[ -]?\d|[A-Za-z]|(?<=[A-Za-z]\d))")
_FARTHEST = 70


def find_named_numbers(text: str) -> Iterator[Span]:
    if not (_MAY_HOLD_A_VALUE.search(text) or has_spoken_code(text.lower())):
        return
    yield from _by_their_place(text)
    yield from _near_a_name(text)


def _by_their_place(text: str) -> Iterator[Span]:
    for found in _AFTER_A_CARD.finditer(text) if "\0" in text else ():
        yield Span(*found.span(1), "PIN")
    for found in _END_OF_SSN.finditer(text) if "last" in text.lower() else ():
        yield Span(*found.span(1), "NUMBER")
    for found in _SIX_DIGITS.finditer(text):
        before, after = around(text, *found.span())
        explained = is_quantity(before, after) or is_reference(before)
        if _ONE_TIME_CODE.search(after) and not explained and not _SOMETHING_ELSE.search(before):
            yield Span(*found.span(), "PIN")


def _names(text: str) -> list[re.Match[str]]:
    """Return the names of numbers. Their slow pattern is tried only where a quick one matches."""
    if text.isascii():
        quick, lower = _MAY_NAME_IN_ASCII, " " + text.lower()
    else:
        quick, lower = _MAY_NAME_A_NUMBER, caseless(text)
    names, start = [], 0
    while found := quick.search(lower, start):
        start = found.start() + 1
        if name := NUMBER_NAME.match(text, found.start()):
            names.append(name)
            start = name.end()
    return names


def _near_a_name(text: str) -> Iterator[Span]:
    if not (names := _names(text)):
        return
    for kind, pattern, groups in (
        ("NUMBER", _ID, ("id", "maybe_id")),
        ("PIN", _CODE, ("cvv", "pin", "maybe_pin")),
    ):
        if not (own := [name for name in names if name.lastgroup in groups]):
            continue
        ends = [name.end() for name in own]
        for value in pattern.finditer(text):
            at = bisect_right(ends, value.start())
            if (at > 0 and _introduces(own[at - 1], value)) or (
                at < len(own) and _follows(own[at], value)
            ):
                yield Span(*value.span(), kind)


def _fits(name: re.Match[str], value: str) -> bool:
    """Whether a value is as long as one of that name can be."""
    digits = sum(map(str.isdigit, value))
    if name.lastgroup in ("id", "maybe_id"):
        fewest = 6 if name.lastgroup == "maybe_id" else 5 if value.isdigit() else 4
        return digits >= fewest and len(value) >= 5 and not _NOT_AN_ID.fullmatch(value)
    if not digits:
        return True
    if any(map(str.isalpha, value)):
        return name.lastgroup == "pin"
    return digits >= (3 if name.lastgroup == "cvv" else 4)


def _introduces(name: re.Match[str], value: re.Match[str]) -> bool:
    """Whether a name says what the value after it is, as in 'my PIN is 4821'."""
    text = name.string
    if value.start() - name.end() > _FARTHEST or not _fits(name, value[0]):
        return False
    between = text[name.end() : value.start()]
    guessed = name.lastgroup in ("maybe_pin", "maybe_id")
    is_round = _ROUND_OR_YEAR.fullmatch(value[0])
    if guessed and (is_round or not _ONLY_LINKS.fullmatch(between)):
        return False
    before, after = around(text, *value.span())
    if re.fullmatch(r"[\s:=#\"']*(?:(?:is|هو)\W+)?", between) and name.lastgroup in ("cvv", "pin"):
        return not is_quantity("", after)
    if is_quantity(before, after) or is_reference(between) or _SOMETHING_ELSE.search(between):
        return False
    if _STREET.match(after):
        return False
    if guessed:
        return True
    # Far from the name, a year or a round number is seldom the secret, nor is the next sentence.
    if is_round or re.search(r"[.?!؟]\s.*\w.*\w", between) or re.search("[A-Za-z]", value[0]):
        linked = _LINK.search(between) or _CHANGED.fullmatch(between)
        return bool(linked or len(between.split()) <= (0 if is_round else 3))
    return True


def _follows(name: re.Match[str], value: re.Match[str]) -> bool:
    """Whether a name says what the value before it is, as in '482913 is your verification code'."""
    text = name.string
    return (
        name.start() - value.end() < _FARTHEST
        and name.lastgroup != "maybe_id"
        and _fits(name, value[0])
        and bool(
            _NAME_FOLLOWS.fullmatch(text, value.end(), name.start())
            or (name.lastgroup != "id" and was_typed(around(text, *value.span())[0]))
        )
        and not is_quantity(*around(text, *value.span()))
    )
