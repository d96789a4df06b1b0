"""What the words around a value say that it is: a quantity, an order's number or no secret."""

import re
from typing import NamedTuple

# One character for one, so that places in the copy are places in the original.
_PLAIN = str.maketrans(
    "٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹０１２３４５６７８９\u00a0\u202f\u200e\u200f–‑＠＋：“”«»‘’أإآةى",
    "0123456789" * 3 + '    --@+:""""\'\'اااهي',
)
_NOT_PLAIN = re.compile(f"[{''.join(map(chr, _PLAIN))}]")
_REACH = 60
# Participles, adverbs and adjectives; in Arabic, whatever has the article.
_REMARK_ENDING = re.compile(
    r"[a-z-]{3,}(?:ed|[ai]ble|less|ive|ious)|و?ال\w+"
    r"|(?=[a-z-]*[aeiouy][a-z-]*ing)[a-z-]{3,}ing|(?:un|non-?)[a-z]{6,}"
    r"|[a-z]+(?:al|nt|te|us|ed|ng|[ai]b|ct|re|ar|den|ow|mp|air|dom|ive|ame|ure|ai|st|ird|ge)ly"
)


# What 'password' is the first half of.
_COMPOUNDS = re.compile(
    r"[a-z]+(?:[ts]ion|ment|ity|ery|[at]or|ncy)s?|(?:field|box|page|hint|rule|strength|length|history"
    r"|vault|prompt|screen|form|file|hash|expiry|auth|issue|problem|button|option|setting|attempt"
    r"|change|reset|checker|store|input|format|criteria|portal|tool|list|token|code|mismatch"
    r"|question|failure|error|lockout|retrieval|support|entry|sync|variable|parameter|string)s?"
)


class Span(NamedTuple):
    """A place in a text. `harmless` if it has the shape of its kind but is something else."""

    start: int
    end: int
    kind: str
    harmless: bool = False


def plain(text: str) -> str:
    """Return a copy of the same length with ASCII digits and signs, and one Arabic spelling."""
    if text.isascii():
        return text
    # For a few kinds of character this is several times quicker than `translate`.
    for found in set(_NOT_PLAIN.findall(text)):
        text = text.replace(found, chr(_PLAIN[ord(found)]))
    return text


def words(pattern: str) -> re.Pattern[str]:
    """Compile a pattern that matches plain text in any case."""
    return re.compile(plain(pattern), re.IGNORECASE)


def in_lower_case(pattern: str) -> re.Pattern[str]:
    """Compile a pattern for `caseless` text. For many words it is twice as quick as `words`."""
    return re.compile(plain(pattern))


def caseless(text: str) -> str:
    """Return a copy of the same length, in which a pattern finds what it would in any case."""
    if text.isascii():
        return text.lower()
    # A pattern that ignores case takes these two for Latin letters.
    return lowered(text).replace("\u017f", "s").replace("\u0131", "i")


def lowered(text: str) -> str:
    """Return a copy of the same length in lower case."""
    # This capital is the only one that lower case makes longer, which would shift every place.
    return text.replace("İ", "i").lower()


def around(text: str, start: int, end: int) -> tuple[str, str]:
    """Return the few words before a place, and the few after it."""
    return text[max(0, start - _REACH) : start], text[end : end + _REACH]


_NUMBER_WORD = r"numbers?|num|nos?|nr|ids?|code|ref|reference|رقمه?ا?"
_REFERENCE = (
    r"(?<![a-z])(?<!\bto )(?:order|invoice|inv|ticket|tracking|track|shipment|parcel|package"
    r"|consignment|waybill|awb|reference|ref|booking|reservation|confirmation|receipt|transaction"
    r"|txn|case|claim|complaint|incident|issue|bug|quote|po|rma|sku|isbn|ean|upc|barcode|serial"
    r"|product|item|part|model|batch|lot|job|build|trace|row|error|version|flight|voucher|coupon"
    r"|promo|pnr|exit code|status code|pmid|doi|zip|postal|seed|commit)"
    # These are verbs too, or are followed by whom they go to.
    r"|(?<![a-z])(?:delivery|payment|transfer|refund|return|request|bill|purchase|run|event|message"
    rf"|post|record|application|shipping)(?=[ _-]?(?:#|(?:{_NUMBER_WORD})\b))"
    r"|(?<!\w)(?!لل)[وبلف]?(?:ال)?(?:طلب|طلبي[ةت]|[أا]وردر|فاتور[ةت]|تذكر[ةت]|شحن[ةت]?|تتبع"
    r"|بوليص[ةت]|مرجعي?|حجز|بلاغ|شكو[ىا]|معامل[ةت]|عملي[ةت]|حوال[ةت]|إيصال|طرد|منتج|تسلسلي|خطأ"
    r"|رحل[ةت])(?:ي|ك|نا|ات)?"
)
_REFERENCE_BEFORE = in_lower_case(
    rf"(?<![a-zء-ي])(?:{_REFERENCE})"
    rf"(?:s?(?:[ _-]?(?:{_NUMBER_WORD})\b|[\s:=#\"'(*]|(?<=no)\.|(?<=ref)\."
    r"|,(?= (?:number|no|#))|(?<=\w) -(?= )|\b(?:is|was|are|it's|with|reads|هو|هي|برقم"
    r"|بتاعي|حقي|تبعي|مالي|الخاص[ة]? بي)\b){0,9}"
    # 'The order number for the shoes is', and the later ones of 'orders 123, 456 and 789'.
    r"| (?:(?:number|id) (?:for|of|on|from|you|that)|(?:number |id )?i) "
    r"(?:(?!phone|mobile|account)[a-z]+ ){1,4}"
    r"(?:is|was):? #?"
    r"|(?: number)? #?\d{8,30} (?:and|or) #?"
    r"|(?:s|ات| numbers| ids):? (?:#?\d+(?:, | and | or |, and | و ?|، ?)){1,4}#?)$"
    r"|لل(?:طلب|فاتورة|شحنة|تذكرة) رقم:? ?$"
)
_CURRENCY = (
    r"[$€£¥₹﷼]|\b(?:usd|eur|gbp|sar|aed|egp|kwd|qar|jod|iqd|lbp|idr|inr|jpy|krw|vnd|irr|ngn|rs|rp"
    r"|sr)(?![a-z])"
)
_UNIT_AFTER = words(
    rf" ?(?:%|°|(?:{_CURRENCY})(?! ?\d))"
    r"| ?(?:(?:dollar|euro|pound|ri[y]?al|dirham|dinar|rupee|rupiah|peso|lira|cent|buck|point"
    r"|byte|bit|(?:milli|nano|micro)?second|sec|minute|min|hour|day|week|month|year|time|attempt"
    r"|digit|character|char|mile|(?:kilo)?met(?:er|re)|gram|ton|tonne|lit(?:er|re)|joule|unit|item"
    r"|row|record|user|customer|view|follower|visitor|share|token|step|request|resident|way|coin"
    r"|download|subscriber|vote|cell|star|word|line|iteration|inhabitant)s?"
    r"|[mb]illion|m/s|people|tries|yen|won|dong|quid|[kmgt]i?b|[kcm]m|kg|ms|ns|[kmg]?hz|kwh)\b"
    r"| ?(?:ريال|درهم|دينار|جني[ةه]|دولار|يورو|لير[ةا]|شيكل|دراهم|ر\.س|د\.إ|ج\.م"
    r"|نقط[ةه]|نسمة|شخص|مرة|مرات|ثانية|دقيقة"
    r"|ساعة|يوم\b|سنة|متر|كيلو|كم\b(?! \w)|بايت|مشاهدة|مستخدم)"
)
_AMOUNT_BEFORE = in_lower_case(
    rf"(?:{_CURRENCY})\.? ?$"
    r"|(?:(?<![a-z])(?:amount|balance|total|price|costs?|salary|budget|revenue|profit|income|worth"
    r"|fee|limit|population|distance|size|count|paid|pay|spent|owe|charged|withdr[ae]w|withdrawn"
    r"|withdrawal|deposit|deposited|earned|debited|deducted|timestamp|epoch|unix|time|ts|date"
    r"|created|updated|expires|exp|iat|offset|length|max|min|approximately)(?:_?(?:at|ms))?"
    r"|مبلغ|رصيدي?|سعره?|قيم[ةت]ه?ا?|راتبي?|إجمالي|مجموع|ميزانية|سكان\w*|دفعت|سحبت?|أسحب|خصم|تاريخ)"
    r"(?:[\s:=\"']|\b(?:is|was|of|me|about|around|now|only|reached|هو|هي|حوالي|قدره)\b){1,7}$"
)
_OPERATOR = r"[*×÷^%]|\\(?:times|cdot|div)|(?<= )[-+/x](?= )|[=<>]=|[<>] "
_OPERATOR_BEFORE = words(
    rf"(?:[\d)] ?(?:{_OPERATOR}|[+=])|[a-z] (?:[*×÷^%+]|[=<>]=)|\b[a-z] =) ?\(?$"
)
_OPERATOR_AFTER = words(rf"\)? ?(?:{_OPERATOR}|[+=]) ?[(\d?<]")
_MATHEMATICS = words(
    r"\b(?:calculate|compute|multipl(?:y|ied|e of)|divi(?:de[ds]?|sible|sors?)|subtract|sum of"
    r"|product of|square|cube|prime(?! (?:member|video|account))|factori[sz]\w+|factorial"
    r"|factors|remainder|modulo|mod|gcd|lcm|round(?:ed)?|integers?|digits (?:of|in|does)"
    r"|decimal|binary"
    r"|hexadecimal|scientific notation|in words|sequence|median|average|fibonacci|palindrome"
    r"|roman numerals?|add(?= \d+ (?:and|to) \d)"
    r"|equals?|solve for|answer is|result is|assert|convert)\b|\d (?:plus|minus|times|[*×÷^x]) \d"
    r"|\d[*×÷^]\d|####|\\boxed|\\frac|احسب|ناتج|حاصل (?:ضرب|جمع)|قسمة|اقسم|اضرب"
    r"|جذر|يساوي|عدد أولي|العدد"
)
_TYPED = words(r"\b(?:typed|entered|tried|punched|keyed|put|دخلت|أدخلت|كتبت|جربت|حطيت)(?: in)? $")


def was_typed(before: str) -> bool:
    """Whether the words say that what follows was typed in."""
    return bool(_TYPED.search(before))


def is_reference(before: str) -> bool:
    """Whether the words introduce the number of an order, an invoice, a ticket or the like."""
    return bool(_REFERENCE_BEFORE.search(caseless(before)))


def is_quantity(before: str, after: str) -> bool:
    """Whether a number has a currency or a unit, is called an amount, or is part of a sum."""
    return bool(
        _UNIT_AFTER.match(after)
        or _OPERATOR_AFTER.match(after)
        or _AMOUNT_BEFORE.search(caseless(before))
        or _OPERATOR_BEFORE.search(before)
    )


def is_mathematics(text: str) -> bool:
    """Whether a text speaks of calculating."""
    return bool(_MATHEMATICS.search(text))


_FUNCTION_WORDS = frozenset(
    plain("""
    a about above after again all almost already also always am an and another any anymore
    anything are as at back be because been before behind being below between both btw but by can
    can't cannot cant could did didn't do does doesn't doesnt don't dont down each either else
    enough even ever every everything everywhere far few for from had has have he help her here
    him his how however i i'm i've if im in inside instead into is isn't isnt it it's its just
    kind kinda least less like lol many may maybe me might mine more most much must my need needs
    neither never no none nor not nothing now nowhere of off often on once one only onto or other
    our ours out over please pls plz quite rather same she should since so some somehow something
    sometimes somewhat somewhere soon sort still such than thank thanks that the their them then
    there these they this those though through to today tomorrow too under unless until up us very
    via was wasn't way we were what whatever when where whether which while who why will with
    within without won't wont would yes yesterday yet you your yours

    في من على عن إلى مع لا لم لن ما مش مو مب موش غير ليس ليست هي هو أنا أنت نحن هذا هذه هذي ده دي
    التي الذي اللي أن إن أو لكن بس ولكن ولا وما ومش ولم كيف ليش ليه لماذا متى هل قد كل بعد قبل عند
    عندي لي بي لها له فيها فيه نفس نفسها نفسه جدا أيضا الآن اليوم أمس لو إذا حتى ثم شكرا أرجو ممكن
    أريد أبغى أبي بدي عايز محتاج أحتاج وأريد وأبغى وبدي وعايز وأنا وهي ايش شو ايه وش ماذا كم أين
    وين
    """).split()
)
_REMARKS = frozenset(
    plain("""
    access account accurate active alphanumeric app awful bad banned best better blank broke
    broken bust busted case case-sensitive change characters check clear click common complete
    complex confidential continue correct corrupt crap current dead default different difficult
    digits due dumb easy eight email empty enter equal error exact expire fail fails fake false
    fine five forgot forgotten four free frozen garbage gone good great hard hidden identical
    important inaccurate inactive incomplete incorrect insecure insufficient invalid issue kept
    key known last leaked left legit lengthy letters link log login long longer lost lowercase
    made manager mandatory max maximum met min minimum minutes necessary new next nine null
    numbers numeric obsolete ok okay old optional outdated part perfect plain plaintext policy
    poor present pretty private problem proceed public random ready real recover required reset
    right rubbish safe safer secure sent set seven short shorter shown sign similar simple six
    stale stolen strong stronger stuck stupid super sure taken temporary ten terrible three tough
    tricky trouble true try twelve two type unique unknown unlock unsafe unset update uppercase
    urgent use used valid void weak weaker weird well work works worse worst worth written wrong

    خطأ خاطئ خاطئة غلط غلطانة صح صحيح صحيحة ضعيف ضعيفة قوي قوية قصير قصيرة طويل طويلة منتهي منتهية
    انتهت مقفل مقفلة مقفول مقفولة محظور محظورة مرفوض مرفوضة مطلوب مطلوبة قديم قديمة جديد جديدة سهل
    سهلة صعب صعبة مؤقت مؤقتة مسروقة مخترقة معطل معطلة مفقودة ضاعت نسيت نسيتها نسيته ناسيها تغيرت
    سليمة مضبوطة مظبوطة آمنة سرية عبارة مجرد كلمة رقم أرقام حروف أحرف اسم تاريخ شيء سبب أهم أول
    أفضل وسيلة طريقة مجموعة سلسلة يجب لازم
    """).split()
)


def is_part_of_a_name(word: str) -> bool:
    """Whether a word after 'password' makes a longer name, as in 'password field'."""
    return bool(_COMPOUNDS.fullmatch(word.lower()))


def is_function_word(word: str) -> bool:
    return word.lower() in _FUNCTION_WORDS


def is_ordinary(word: str) -> bool:
    """Whether a word more likely says something about a password than is one."""
    word = word.lower()
    return word in _FUNCTION_WORDS or word in _REMARKS or bool(_REMARK_ENDING.fullmatch(word))
