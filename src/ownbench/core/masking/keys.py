"""Finding what machines log in with: keys, and credentials in URLs, headers and commands."""

import re
from collections.abc import Iterator

from ownbench.core.masking.context import Span, around, is_reference, words

_KNOWN_FORM = re.compile(
    r"\b(?:[srp]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|gsk_|AIza)[\w-]{16,}"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+"
    r"|\b(?:whsec_|npm_|pypi-|shp(?:at|ss)_|dop_v1_|xapp-|ya29\.|SG\.|hvs\.|AGE-SECRET-KEY-)"
    r"[\w.-]{19,}\w|\b\d{8,10}:AA[\w-]{30,}|\$(?:2[aby]|argon2\w{1,2}|[156])\$[\w$./+=,]{20,}"
    # A block that was cut short ends with its last line of base64.
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[^-]|-(?!----))*+-----END [A-Z ]{0,30}-----|(?:(?:\s|\\n)++[\w+/=]{16,})*)",
    re.ASCII,
)
_SCHEMES = "(?:basic|bearer|token|api-?key|ntlm|negotiate|bot)"
_ARGUMENT = r"[\"']?(?P<value>[^\s\"'-][^\s\"']{0,200})"
_QUOTED = r" ?[\"'](?P<value>[^\"'\n]{1,128})[\"']"
_HEADER = r"(?i)authorization[\"']?\]? ?[:=,] ?[\"']?"
# Each pattern comes with a hint that its matches hold in lower case, which is far quicker to find.
_IN_PLACE = [
    (hint, re.compile(pattern))
    for hint, pattern in (
        # A URL's password may hold an at sign, or else a slash.
        ("://", r"://[^\s:/]{0,80}:(?!\d{1,5}[/?])(?P<value>[^\s\"'/]{1,128}|[^\s\"'@]{1,128})@\S"),
        ("@", r"(?:sqlplus |thin:)\w{1,30}/(?P<value>[^\s@]{1,64})@"),
        ("@tcp(", r"\w:(?P<value>[^\s@]{1,64})@tcp\("),
        ("authorization", rf"{_HEADER}{_SCHEMES} +(?P<value>[\w.~+/=:-]{{4,}}(?<!\.))"),
        ("authorization", rf"{_HEADER}(?P<value>(?=[a-z]{{0,40}}\d)[\w.~+/=:-]{{8,}}(?<!\.))"),
        ("bearer ", r"\b[Bb]earer (?=[a-z]{1,40}[A-Z]|\w{16})(?P<value>[\w.~+/=-]{10,}(?<!\.))"),
        ("basic ", r"\bBasic (?=[a-zA-Z]{0,40}?(?:[a-z][A-Z]{2}|[\d=]))(?P<value>[\w+/]{10,}=*)"),
        (
            " -",
            rf"\b(?:curl|wget|http)\b.{{0,300}}? (?:-[uUa]|--user)[ =]?[^\s:]{{1,80}}:{_ARGUMENT}",
        ),
        (" -p", rf"\b(?:mysql\w{{0,9}}|mariadb)\b.{{0,200}}? -p{_ARGUMENT}"),
        (
            " -p",
            rf"\b(?:sshpass|\w{{2,8}} login(?= -)|mongo\w{{0,7}})\b.{{0,200}}? -p ?{_ARGUMENT}",
        ),
        (" -p", rf"\b(?:sqlcmd|zip|unzip)\b.{{0,200}}? -P {_ARGUMENT}"),
        ("redis-cli", rf"redis-cli\b.{{0,200}}? -a {_ARGUMENT}"),
        (" -w", rf"\bldap[a-z]{{3,8}}\b.{{0,200}}? -w {_ARGUMENT}"),
        ("| ", rf"\becho {_ARGUMENT}[\"']? \| (?:sudo -S|.{{0,80}}--password-stdin)"),
        ("htpasswd", rf"htpasswd -\w{{0,4}}b\w{{0,4}} \S{{1,80}} \S{{1,80}} {_ARGUMENT}"),
        ("requirepass", rf"requirepass {_ARGUMENT}"),
        ("identified", rf"(?i)identified (?:with \w{{1,40}} )?by{_QUOTED}"),
        ("(", rf"(?:auth=|BasicAuth|\.login)\([\"'][^\"']{{1,80}}[\"'],{_QUOTED}"),
        (
            "=",
            r"(?i)(?:[?&;](?:sig|(?:x-amz-)?signature)|(?<![a-z])(?:\w{0,3}sess(?:ion)?_?(?:id)?"
            r"|sid))=(?P<value>(?=[a-z%._-]{0,40}\d)[\w%+/.=-]{8,}(?<!\.))",
        ),
    )
]
_KNOWN_FORM_HINT = re.compile(
    r"_|\$|k-|glpat-|xox|xapp-|pypi-|-key|a[ks]ia|aiza|eyj|ya29\.|sg\.|hvs\.|:aa|-----"
)
_WORD_HINT = re.compile("bearer|key|token|secret|pass|كلمه")
_AFTER_A_WORD = re.compile(
    r"(?<![a-z])(?P<word>bearer|(?:api)?(?:key|token|secret|password|passcode)"
    r"|كلمه (?:السر|المرور))"
    r"[\"']?(?: is:? | هي | ?[:=] ?| )[\"']?"
    r"(?P<value>(?=[!-~]{0,200}\d)[^\s\"',\[]{5,}[^\s\"',.\[])",
    re.ASCII | re.IGNORECASE,
)
_AFTER_THE_VALUE = re.compile(r"[;&][\w ]{1,30}=|[;:?)}]{1,4}(?![^\s.,\"'])")
_KEY_OF_DATA = words(
    r"\b(?:primary|foreign|sort|cache|partition|unique|composite|dict\w*|object|issue|project"
    r"|idempotency)[ _]$"
)
_NO_SECRET = re.compile(
    r"\D*|[\w.]+[({].*|\d{4}-\d\d-\d\d\S*|\d\d?/\d\d?/\d+|\d+-[a-z-]+|[$<{\\].*|https?://.*"
    r"|(?i:sha-?\d+|base64|argon2\w*|pbkdf2|aes-?\d+)\W*"
)
_WORD_AND_NUMBER = re.compile(r"[A-Za-z_-]+\d{1,2}\W*")
_TOKEN = re.compile(r"[A-Za-z0-9+/_-]{20,}={0,2}")
_START_OF_A_PATH = re.compile(r"(?:[a-z]{2,}/)+")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_WORD = re.compile(r"[A-Z]?(?=[a-z]*[aeiouy])(?![a-z]*[^aeiouy]{4})[a-z]{3,}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_ID_PREFIX = re.compile(
    r"(?:cus|ch|pi|pm|in|sub|evt|txn|req|msg|call|toolu|run|chatcmpl|resp|ord|order|file|price|prod"
    r"|trace|span|conv|thread)[_-]|0x|sha\d+-|\S*/(?:commits?|blob|tree)/"
)
_PUBLIC_BEFORE = words(
    r"(?:(?<![a-z])(?:ids?|uuid|etag|base64|ssh-\w+|alphabet)|(?-i:Id))\W{0,4}(?:is )?$"
    r"|(?<![a-z])(?:commit|git|hash|sha-?\d*(?:sum)?|md5(?:sum)?|checksum|digest|revision|revert"
    r"|merge|decode|fingerprint|container|smiles)\b"
)
_STAND_IN = re.compile(
    r"\$\{.*|\$\(.*|\$[A-Z_]+|\$\d|\$(?:[a-z]*(?:_|pass|pw|token|key|secret))\w*"
    r"|%\w+%|%s|%\(.*|\{.*\}|\{\{.*|<.*>|\[.*\]|[\W_]{0,3}|[*•.#_-]+|[xX]{3,}"
    r"|(?i:your[_ -].*|.*[_ -]here)|[A-Z_]*(?:API_KEY|TOKEN|_PASSWORD|_SECRET)"
)


def find_keys(text: str) -> Iterator[Span]:
    lower = text.lower()
    if _KNOWN_FORM_HINT.search(lower):
        yield from (Span(*found.span(), "KEY") for found in _KNOWN_FORM.finditer(text))
    for hint, pattern in _IN_PLACE:
        if hint in lower:
            for found in pattern.finditer(text):
                if not is_stand_in(found["value"]):
                    yield Span(*found.span("value"), "KEY")
    if _WORD_HINT.search(lower):
        yield from map(_value_after_a_word, _AFTER_A_WORD.finditer(text))
    for found in _TOKEN.finditer(text):
        if _is_random(found[0]) and not _ID_PREFIX.match(found[0]):
            before, _ = around(text, *found.span())
            if not (is_reference(before) or _PUBLIC_BEFORE.search(before)):
                path = _START_OF_A_PATH.match(found[0])
                yield Span(found.start() + (path.end() if path else 0), found.end(), "KEY")


def is_stand_in(value: str) -> bool:
    """Whether a value only marks where a secret goes, as `$TOKEN`, `<password>` and `***` do."""
    return bool(_STAND_IN.fullmatch(value))


def _value_after_a_word(found: re.Match[str]) -> Span:
    start, end = found.span("value")
    if _is_ordinary_use(found):
        return Span(start, end, "KEY", harmless=True)
    start += found["value"].startswith("(")
    rest = _AFTER_THE_VALUE.search(found.string, start + 1, end + 30)
    return Span(start, min(end, rest.start()) if rest else end, "KEY")


def _is_ordinary_use(found: re.Match[str]) -> bool:
    """Whether it is no secret: `key=itemgetter(1)`, 'primary key user_id2', 'token 2024-01-05'."""
    if _NO_SECRET.fullmatch(found["value"]):
        return True
    before, _ = around(found.string, *found.span())
    return found["word"].lower() == "key" and bool(
        _KEY_OF_DATA.search(before) or _WORD_AND_NUMBER.fullmatch(found["value"])
    )


def _is_random(token: str) -> bool:
    """Whether letters and digits follow each other as in no name, path or formula.

    Shannon entropy cannot tell: a long name in camel case has as much of it as a short key.
    """
    parts = re.split(r"[+/_-]", _UUID.sub("", token).rstrip("="))
    if max(map(len, parts)) < 12 or len(set(token)) < 11:
        return False
    if any(re.fullmatch(r"[0-9a-fA-F]{24,}", part) and not part.isdigit() for part in parts):
        return True
    pieces = [piece for part in parts for piece in _PIECE.findall(part)]
    in_words = sum(len(piece) for piece in pieces if _WORD.fullmatch(piece[:40]))
    changes = len(pieces) - len(parts)
    return changes >= 5 and in_words < (0.65 if changes >= 10 else 0.5) * len(token)
