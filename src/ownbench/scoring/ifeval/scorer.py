"""The `ifeval` scorer."""

from collections.abc import Mapping
from typing import ClassVar, Literal

from ownbench.core.errors import InputError
from ownbench.core.language import say
from ownbench.core.types import Item, Judgment
from ownbench.scoring.base import BuiltIn, Context, verdict
from ownbench.scoring.ifeval.instruction import Instruction, as_authors_detect, language_of
from ownbench.scoring.ifeval.kinds import instructions_in, names_in


class IFEval(BuiltIn):
    """The answer obeys every instruction that the item lists."""

    name: ClassVar[str] = "ifeval"
    measures: ClassVar[Mapping[str, str]] = {
        "instruction_strict": say("Instructions followed, strict"),
        "prompt_loose": say("Prompts followed, loose"),
        "instruction_loose": say("Instructions followed, loose"),
    }

    detector: Literal["py3langid", "langdetect"] = "py3langid"
    """The authors use langdetect, which takes more short English answers for another language."""

    @classmethod
    def parts(cls, measure: str, item: Item) -> float:
        return float(len(names_in(item.fields))) if measure.startswith("instruction_") else 1.0

    @property
    def needs_reference(self) -> bool:
        return False

    def prepare(self, context: Context) -> "IFEval":
        for item in context.items:
            try:
                instructions_in(item.fields)
            except InputError as error:
                raise context.error(item, error.cause, error.fix) from None
        return self

    def judge(self, item: Item, answer: str) -> Judgment:
        answer = answer.replace("\r\n", "\n")
        names, instructions = zip(*instructions_in(item.fields), strict=True)
        faults = [
            self._fault(each, answer) if answer.strip() else "it is empty" for each in instructions
        ]
        strict = [fault is None for fault in faults]
        forms = [] if all(strict) else _loose_forms(answer)
        loose = [
            obeyed or any(self._fault(instruction, form) is None for form in forms)
            for obeyed, instruction in zip(strict, instructions, strict=True)
        ]
        return verdict(
            all(strict),
            None,
            "; ".join(f"{n}: {fault}" for n, fault in zip(names, faults, strict=True) if fault),
            instruction_strict=sum(strict) / len(strict),
            prompt_loose=float(all(loose)),
            instruction_loose=sum(loose) / len(loose),
            strict=strict,
            loose=loose,
        )

    def _fault(self, instruction: Instruction, text: str) -> str | None:
        if (fault := instruction.fault(text)) or not (asked := instruction.language_asked()):
            return fault
        found = (
            as_authors_detect(text) if self.detector == "langdetect" else language_of(text, asked)
        )
        if found is None:
            return "it has too few letters to be in any language"
        return None if found == asked else f"its language is '{found}', expected '{asked}'"


def _loose_forms(answer: str) -> list[str]:
    """The answer without a first line, a last line or asterisks, in each combination."""
    lines = answer.split("\n")
    cut = ["\n".join(lines[start:end]).strip() for start in (0, 1) for end in (None, -1)]
    forms = dict.fromkeys([*cut, *(form.replace("*", "") for form in cut)])
    return [form for form in forms if form.strip() and form != answer]
