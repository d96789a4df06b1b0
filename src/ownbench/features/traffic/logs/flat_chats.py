"""Chats logged as one text: in a model's template, or with who speaks before each turn."""

import re

Turns = list[dict[str, str]]

# OpenLIT's, and that of LangChain and of Anthropic's older API.
_SPEAKERS = (
    re.compile(r"^(system|developer|user|assistant|tool):(?: |$)", re.MULTILINE),
    re.compile(r"^(System|Human|User|AI|Assistant|Tool):(?: |$)", re.MULTILINE),
)
_START = re.compile(r"\A(?:(?:<s>|<bos>|<\|begin_of_text\|>)\s*)+")
_END = re.compile(r"(?:</s>|<end_of_turn>|<\|(?:eot_id|eot|im_end|end)\|>)\Z")
# Of Llama 3 and 4, ChatML, Gemma, and Phi and Zephyr.
_HEADERS = (
    re.compile(r"<\|start_header_id\|>(system|user|assistant)<\|end_header_id\|>"),
    re.compile(r"<\|header_start\|>(system|user|assistant)<\|header_end\|>"),
    re.compile(r"<\|im_start\|>(system|user|assistant)\b"),
    re.compile(r"<start_of_turn>(user|model)\b"),
    re.compile(r"<\|(system|user|assistant)\|>"),
)
# Llama 2 and Mistral put brackets around a request, and the reply after them.
_INST = re.compile(r"(?:<s>\s{0,4})?\[INST\]")
_SYSTEM = re.compile(
    r"\s*(?:<<SYS>>(.*?)<</SYS>>|\[SYSTEM_PROMPT\](.*?)\[/SYSTEM_PROMPT\])", re.DOTALL
)


def spoken_turns(text: str) -> Turns | None:
    """Split a text whose first line and later ones begin with who speaks."""
    return _split(text.strip(), _SPEAKERS)


def templated_turns(text: str) -> Turns | None:
    """Split a text that is in a model's chat template from its first character on."""
    text = text.strip()
    if not text.startswith(("<", "[")):
        return None
    text = _START.sub("", text)
    return _split(text, _HEADERS) or _bracketed(text)


def _split(text: str, headers: tuple[re.Pattern[str], ...]) -> Turns | None:
    for header in headers:
        if header.match(text):
            pieces = header.split(text)
            roles = ["assistant" if role == "model" else role for role in pieces[1::2]]
            if not {"user", "User", "Human"}.isdisjoint(roles):
                return list(map(_turn, roles, pieces[2::2]))
    return None


def _bracketed(text: str) -> Turns | None:
    turns, text = _take_system(text)
    before, *exchanges = _INST.split(text)
    if before.strip() or not exchanges or "[/INST]" not in exchanges[-1]:
        return None
    for exchange in exchanges:
        asked, _, told = exchange.partition("[/INST]")
        system, asked = _take_system(asked)
        turns += [*system, _turn("user", asked), _turn("assistant", told)]
    return turns


def _take_system(text: str) -> tuple[Turns, str]:
    """Return the system prompt with which a text starts, if it does, and the rest."""
    if found := _SYSTEM.match(text):
        return [_turn("system", found[1] or found[2] or "")], text[found.end() :]
    return [], text


def _turn(role: str, said: str) -> dict[str, str]:
    return {"role": role, "content": _END.sub("", said.strip()).strip()}
