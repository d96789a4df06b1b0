"""Instructions on how an answer is laid out."""

import json
import re
from typing import Self

from pydantic import model_validator

from ownbench.core.text import shorten
from ownbench.scoring.ifeval.counting import comparable
from ownbench.scoring.ifeval.instruction import Count, Instruction, Phrase, miscount

_PLACEHOLDER = re.compile(r"\[[^\]\n]*+(\])?")
# A rule of dashes counts as a bullet, and so does a line that opens in italics, as in IFEval.
_BULLETS = [re.compile(rf"^[^\S\n]*+{mark}.*", re.MULTILINE) for mark in ("-", r"\*[^*]")]
_HIGHLIGHTS = [re.compile(rf"{stars}([^*\n]*+){stars}") for stars in (r"\*", r"\*\*")]
_OPENING_FENCE = re.compile(r"\A```(?:json)?", re.IGNORECASE)
_WORD_END = re.compile("[.,?!'\"،؟»]")


def _divided(text: str, divider: str) -> list[str] | None:
    """The parts between dividers. None if two dividers have nothing between them."""
    parts = [part.strip() for part in text.split(divider)]
    return [part for part in parts if part] if all(parts[1:-1]) else None


class Paragraphs(Instruction):
    num_paragraphs: Count

    def fault(self, text: str) -> str | None:
        if (parts := _divided(text, "***")) is None:
            return "a paragraph between two *** is empty"
        return miscount("paragraphs divided by ***", len(parts), "exactly", self.num_paragraphs)


class ParagraphStart(Instruction):
    num_paragraphs: Count
    nth_paragraph: Count
    first_word: Phrase

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if not 1 <= self.nth_paragraph <= self.num_paragraphs:
            raise ValueError("nth_paragraph must be from 1 to num_paragraphs")
        if len(self.first_word.split()) > 1 or _WORD_END.search(self.first_word):
            raise ValueError("first_word must be one word, with no punctuation")
        return self

    def fault(self, text: str) -> str | None:
        parts = [part.strip() for part in text.split("\n\n")]
        if wrong := miscount("paragraphs", sum(map(bool, parts)), "exactly", self.num_paragraphs):
            return wrong
        # As in IFEval, an empty part is not counted, but does take up a place.
        if not (paragraph := parts[self.nth_paragraph - 1]):
            return f"paragraph {self.nth_paragraph} is empty"
        opening = paragraph.split(maxsplit=1)[0]
        word = _WORD_END.split(opening.lstrip("'\"«"), maxsplit=1)[0]
        if comparable(word) == comparable(self.first_word):
            return None
        return (
            f"paragraph {self.nth_paragraph} starts with '{shorten(opening)}', "
            f"expected '{shorten(self.first_word)}'"
        )


class Placeholders(Instruction):
    num_placeholders: Count

    def fault(self, text: str) -> str | None:
        found = _PLACEHOLDER.findall(text).count("]")
        return miscount("[placeholders]", found, "at least", self.num_placeholders)


class Bullets(Instruction):
    num_bullets: Count

    def fault(self, text: str) -> str | None:
        found = sum(len(kind.findall(text)) for kind in _BULLETS)
        return miscount("bullets", found, "exactly", self.num_bullets)


class Highlights(Instruction):
    num_highlights: Count

    def fault(self, text: str) -> str | None:
        found = sum(bool(inner.strip()) for kind in _HIGHLIGHTS for inner in kind.findall(text))
        return miscount("*highlights*", found, "at least", self.num_highlights)


class Sections(Instruction):
    section_spliter: Phrase
    num_sections: Count

    def fault(self, text: str) -> str | None:
        heading = self.section_spliter
        # Case matters, in the scripts that have it.
        if heading.lower() == heading.upper():
            heading, text = comparable(heading), comparable(text)
        found = len(re.findall(rf"{re.escape(heading)}\s?\d+", text))
        what = f"sections headed '{shorten(self.section_spliter)}' and a number"
        return miscount(what, found, "at least", self.num_sections)


class JsonOnly(Instruction):
    def fault(self, text: str) -> str | None:
        body = _OPENING_FENCE.sub("", text.strip()).removesuffix("```")
        try:
            json.loads(body.strip(), parse_int=str)
        except json.JSONDecodeError as error:
            return f"it is not JSON ({error.msg}, line {error.lineno})"
        except RecursionError:
            return "its JSON is nested too deeply to read"
        return None


class Title(Instruction):
    def fault(self, text: str) -> str | None:
        for line in text.split("\n"):
            inside = line.partition("<<")[2].rpartition(">>")[0]
            if inside.lstrip("<").rstrip(">").strip():
                return None
        return "it has no <<title>>"


class TwoResponses(Instruction):
    def fault(self, text: str) -> str | None:
        if (parts := _divided(text, "******")) is None:
            return "a response between two ****** is empty"
        if len(parts) == 2 and parts[0] == parts[1]:
            return "the two responses are the same"
        return miscount("responses divided by ******", len(parts), "exactly", 2)
