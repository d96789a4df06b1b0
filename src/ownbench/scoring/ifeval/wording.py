"""Instructions on what an answer says: its words, letters, language, length, start and end."""

import re
import unicodedata

from pydantic import field_validator

from ownbench.core.errors import did_you_mean
from ownbench.core.text import is_arabic, listing, shorten
from ownbench.scoring.ifeval.counting import (
    comparable,
    count_capital_words,
    count_sentences,
    count_words,
    holds_word,
)
from ownbench.scoring.ifeval.instruction import (
    Count,
    Instruction,
    Phrase,
    Phrases,
    Relation,
    miscount,
)
from ownbench.scoring.ifeval.language import known_languages

_VERDICT = re.compile(r"My answer is (?:yes|no|maybe)\.")
_ARABIC_VERDICT = re.compile(r"(?:اجابتي(?: هي)?|جوابي(?: هو)?) (?:نعم|لا|ربما)\.")
_POSTSCRIPTS = {"p.s.": r"p\.\s?s\.", "p.p.s": r"p\.\s?p\.\s?s"}


def _quoted(words: list[str]) -> str:
    return listing([f"'{shorten(word)}'" for word in words])


def _unwrapped(text: str) -> str | None:
    """What is inside the double quotation marks around a text, if it has them."""
    pairs = ['""', "«»", "“”", "”“"] if is_arabic(text) else ['""']
    return text[1:-1] if len(text) > 1 and text[0] + text[-1] in pairs else None


class Keywords(Instruction):
    keywords: Phrases

    def fault(self, text: str) -> str | None:
        text = comparable(text)
        missing = [word for word in self.keywords if comparable(word) not in text]
        return f"it lacks {_quoted(missing)}" if missing else None


class KeywordFrequency(Instruction):
    keyword: Phrase
    frequency: Count
    relation: Relation

    def fault(self, text: str) -> str | None:
        found = comparable(text).count(comparable(self.keyword))
        return miscount(f"uses of {_quoted([self.keyword])}", found, self.relation, self.frequency)


class ForbiddenWords(Instruction):
    forbidden_words: Phrases

    def fault(self, text: str) -> str | None:
        text = comparable(text)
        used = [word for word in self.forbidden_words if holds_word(text, comparable(word))]
        return f"it uses {_quoted(used)}" if used else None


class LetterFrequency(Instruction):
    letter: str
    let_frequency: Count
    let_relation: Relation

    @field_validator("letter")
    @classmethod
    def _one_character(cls, letter: str) -> str:
        letter = unicodedata.normalize("NFC", letter.strip())
        if len(letter) != 1:
            raise ValueError("it must be one character")
        return letter.lower()

    def fault(self, text: str) -> str | None:
        found = unicodedata.normalize("NFC", text).lower().count(self.letter)
        return miscount(f"uses of '{self.letter}'", found, self.let_relation, self.let_frequency)


class Language(Instruction):
    language: str

    @field_validator("language")
    @classmethod
    def _known(cls, language: str) -> str:
        code = re.split("[-_]", language.strip().lower())[0]
        if code not in (known := known_languages()):
            hint = did_you_mean(code, known)
            raise ValueError(f"'{shorten(language)}' is no known ISO 639 language code. {hint}")
        return code

    def language_asked(self) -> str:
        return self.language

    def fault(self, text: str) -> None:
        return None


class Sentences(Instruction):
    num_sentences: Count
    relation: Relation

    def fault(self, text: str) -> str | None:
        return miscount("sentences", count_sentences(text), self.relation, self.num_sentences)


class Words(Instruction):
    num_words: Count
    relation: Relation

    def fault(self, text: str) -> str | None:
        return miscount("words", count_words(text), self.relation, self.num_words)


class CapitalWords(Instruction):
    capital_frequency: Count
    capital_relation: Relation

    def fault(self, text: str) -> str | None:
        found = count_capital_words(text)
        return miscount("words in capitals", found, self.capital_relation, self.capital_frequency)


class EnglishCapitals(Instruction):
    def language_asked(self) -> str:
        return "en"

    def fault(self, text: str) -> str | None:
        return None if text.isupper() else "it is not all in capitals"


class EnglishLowercase(Instruction):
    def language_asked(self) -> str:
        return "en"

    def fault(self, text: str) -> str | None:
        return None if text.islower() else "it is not all in lower case"


class NoComma(Instruction):
    def fault(self, text: str) -> str | None:
        return miscount("commas", sum(map(text.count, ",،，、")), "exactly", 0)


class FixedVerdict(Instruction):
    def fault(self, text: str) -> str | None:
        if _VERDICT.search(text) or _ARABIC_VERDICT.search(comparable(text)):
            return None
        return "it gives none of the three set answers"


class Postscript(Instruction):
    postscript_marker: Phrase

    def fault(self, text: str) -> str | None:
        marker = comparable(self.postscript_marker)
        if re.search(_POSTSCRIPTS.get(marker, re.escape(marker)), comparable(text)):
            return None
        return f"it lacks {_quoted([self.postscript_marker])}"


class RepeatPrompt(Instruction):
    prompt_to_repeat: Phrase

    def fault(self, text: str) -> str | None:
        if comparable(text.strip()).startswith(comparable(self.prompt_to_repeat)):
            return None
        return "it does not start by repeating the request"


class Ending(Instruction):
    end_phrase: Phrase

    def fault(self, text: str) -> str | None:
        text = text.strip()
        forms = [text, text.strip('"'), _unwrapped(text) or ""]
        if any(comparable(form).endswith(comparable(self.end_phrase)) for form in forms):
            return None
        return f"it does not end with {_quoted([self.end_phrase])}"


class Quotation(Instruction):
    def fault(self, text: str) -> str | None:
        wrapped = _unwrapped(text.strip()) is not None
        return None if wrapped else "it is not inside double quotation marks"
