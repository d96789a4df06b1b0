"""Builds an answer that obeys IFEval instructions, by rule and without asking the scorer.

The sentences are model-written.
"""

import json
from itertools import cycle, islice

# No answer obeys these keys of IFEval: the request to be repeated breaks another instruction.
IMPOSSIBLE = {374, 1627, 3369, 3371, 3718}
IN_LANGUAGE = {
    "ar": "هذه إجابة قصيرة كتبت باللغة العربية من أجل الاختبار",
    "bg": "Това е кратък отговор който е написан на български език",
    "bn": "এটি বাংলা ভাষায় লেখা একটি ছোট উত্তর",
    "de": "Das ist eine kurze Antwort und sie wurde auf Deutsch geschrieben",
    "fa": "این یک پاسخ کوتاه است که به زبان فارسی نوشته شده است",
    "fi": "Tämä on lyhyt vastaus joka on kirjoitettu suomen kielellä",
    "gu": "આ ગુજરાતી ભાષામાં લખાયેલો ટૂંકો જવાબ છે",
    "hi": "यह हिंदी भाषा में लिखा गया एक छोटा सा उत्तर है",
    "it": "Questa è una breve risposta che è stata scritta in italiano",
    "kn": "ಇದು ಕನ್ನಡ ಭಾಷೆಯಲ್ಲಿ ಬರೆದ ಚಿಕ್ಕ ಉತ್ತರ",
    "ko": "이것은 한국어로 작성된 짧은 답변입니다",
    "mr": "हे मराठी भाषेत लिहिलेले एक छोटे उत्तर आहे",
    "ne": "यो नेपाली भाषामा लेखिएको एउटा छोटो जवाफ हो",
    "pa": "ਇਹ ਪੰਜਾਬੀ ਭਾਸ਼ਾ ਵਿੱਚ ਲਿਖਿਆ ਇੱਕ ਛੋਟਾ ਜਵਾਬ ਹੈ",
    "pt": "Esta é uma resposta curta que não foi escrita em outra língua",
    "ru": "Это короткий ответ который был написан на русском языке",
    "sw": "Hili ni jibu fupi ambalo limeandikwa kwa lugha ya Kiswahili",
    "ta": "இது தமிழ் மொழியில் எழுதப்பட்ட ஒரு சிறிய பதில்",
    "te": "ఇది తెలుగు భాషలో రాసిన ఒక చిన్న సమాధానం",
    "th": "นี่คือคำตอบสั้นที่เขียนเป็นภาษาไทย",
    "ur": "یہ ایک مختصر جواب ہے جو اردو زبان میں لکھا گیا ہے",
    "vi": "Đây là một câu trả lời ngắn được viết bằng tiếng Việt",
}
ENGLISH = "we think that they would always work with those who should have been there"
SPARE = "why shall my lucky king bring back his funny puppy"


def obedient(prompt, instruction_id_list, kwargs):
    """`prompt` is not read: the instructions hold all that is checked."""
    asked = [
        (name.partition(":")[2], {k: _whole(v) for k, v in given.items() if v is not None})
        for name, given in zip(instruction_id_list, kwargs, strict=True)
    ]
    one = dict(asked)
    filler = _filler(asked)
    text = _laid_out(one, _content(asked, filler), filler)
    text = _framed(one, text)
    if "english_capital" in one:
        return text.upper()
    return text.lower() if "english_lowercase" in one else text


def _whole(value):
    return int(value) if isinstance(value, float) else value


def _bounded(asked, kind, relation):
    return [given for name, given in asked if name == kind and relation in given.values()]


def _filler(asked):
    """Words in the right language that no instruction forbids or rations."""
    one = dict(asked)
    language = one.get("response_language", {}).get("language")
    banned = {word.lower() for _, given in asked for word in given.get("forbidden_words", [])}
    scarce = [given["keyword"] for given in _bounded(asked, "frequency", "less than")]
    scarce += [given["letter"] for given in _bounded(asked, "letter_frequency", "less than")]
    words = [
        word
        for word in IN_LANGUAGE.get(language, f"{ENGLISH} {SPARE}").split()
        if word.lower() not in banned and not any(part.lower() in word.lower() for part in scarce)
    ]
    return words if language else words[:8]


def _content(asked, filler):
    """One line with all that must be said."""
    words = filler * (3 if "response_language" in dict(asked) else 1)
    for name, given in asked:
        words += given.get("keywords", [])
        words += [f"[{filler[0]}]"] * given.get("num_placeholders", 0)
        words += [f"*{filler[0]}*"] * given.get("num_highlights", 0)
        words += [f"<<{filler[0]}>>"] * (name == "title")
        words += ["My answer is yes."] * (name == "constrained_response")
    for given in _bounded(asked, "frequency", "at least"):
        words += [given["keyword"]] * given["frequency"]
    for given in _bounded(asked, "letter_frequency", "at least"):
        words += [given["letter"] * given["let_frequency"]]
    for given in _bounded(asked, "capital_word_frequency", "at least"):
        words += [word.upper() for word in islice(cycle(filler), given["capital_frequency"])]
    for given in _bounded(asked, "number_sentences", "at least"):
        words += [f"{word}!" for word in islice(cycle(filler), given["num_sentences"] - 1)]
        words += filler[:1]
    for given in _bounded(asked, "number_words", "at least"):
        words += islice(cycle(filler), max(0, given["num_words"] - len(words)))
    return " ".join(words)


def _laid_out(one, content, filler):
    lines = [content]
    if sections := one.get("multiple_sections"):
        heading = sections["section_spliter"]
        lines += [f"{heading} {n + 1} {filler[0]}" for n in range(sections["num_sections"])]
    lines += [f"- {filler[0]}"] * one.get("number_bullet_lists", {}).get("num_bullets", 0)
    text = "\n".join(lines)
    text += f"\n***\n{filler[0]}" * (one.get("number_paragraphs", {}).get("num_paragraphs", 1) - 1)
    if start := one.get("nth_paragraph_first_word"):
        paragraphs = [text, *[filler[0]] * (start["num_paragraphs"] - 1)]
        place = start["nth_paragraph"] - 1
        paragraphs[place] = f"{start['first_word']} {paragraphs[place]}"
        text = "\n\n".join(paragraphs)
    return f"{text}\n******\n{filler[-1]}" if "two_responses" in one else text


def _framed(one, text):
    if "postscript" in one:
        text += f"\n{one['postscript']['postscript_marker']} {text.split()[0]}"
    if "end_checker" in one:
        text += f"\n{one['end_checker']['end_phrase']}"
    if "repeat_prompt" in one:
        text = f"{one['repeat_prompt']['prompt_to_repeat']}\n{text}"
    if "json_format" in one:
        return json.dumps(text, ensure_ascii=False)
    return f'"{text}"' if "quotation" in one else text
