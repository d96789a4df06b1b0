"""What a claim leaves out, and what in it does not add up."""

import re
from collections.abc import Iterator

from ownbench.core.claims import Stated
from ownbench.core.estimate import Estimate
from ownbench.core.text import count, fold
from ownbench.decision.claim_results import Known, Question
from ownbench.stats.reported import nearest_possible


def names(stated: Stated) -> tuple[str, str]:
    return stated.model or "the model", stated.rival or "the rival"


def percent(share: float) -> str:
    """As exactly as a vendor would state it."""
    return f"{round(share * 100, 2):g}%"


def inequalities(stated: Stated) -> list[str]:
    """Each known way in which the two were not run alike."""
    found = []
    own, other = stated.protocol, stated.rival_protocol
    if own and other and _terms(own) != _terms(other):
        found.append(f"'{own}' against '{other}'")
    if stated.attempts and stated.rival_attempts and stated.attempts != stated.rival_attempts:
        found.append(f"{count(stated.attempts, 'attempt')} against {stated.rival_attempts:,}")
    if stated.same_protocol is False and not found:
        found.append("the rival was not run the same way")
    return found


def run_alike(stated: Stated) -> bool:
    """Whether the claim says so. Only meaningful where no inequality is known."""
    if stated.same_protocol:
        return True
    if (stated.attempts or 1) != (stated.rival_attempts or 1):
        return False
    if stated.items and stated.rival_items and stated.items != stated.rival_items:
        return False
    return bool(stated.protocol and stated.rival_protocol)


def _terms(protocol: str) -> list[str]:
    """'5-shot, CoT' is 'CoT 5 shot'. A number stays with the word after it."""
    return sorted(
        re.sub(r"[\s_-]", "", term)
        for term in re.findall(r"(?:\d+(?:\.\d+)?[\s_-]*)?[^\W\d_]+|\d+(?:\.\d+)?", fold(protocol))
    )


def questions(stated: Stated, items: int | None, unequal: bool) -> Iterator[Question]:
    model, rival = names(stated)
    asks = {
        "benchmark": "Which benchmark is this, and which version and split?",
        "items": "How many items were scored, and were any left out?",
        "protocol": "What were the prompt, the number of examples, the reasoning budget, the tools "
        "and the scorer?",
        "attempts": f"How many attempts did {model} have at each item, and how was one picked?",
        "run_by": "Who ran it, and has anyone independent repeated it?",
        "variants": "How many checkpoints, prompts or settings were scored before this one?",
    }
    if items:
        asks["items"] = f"Were all {items:,} items scored, or were some left out?"
    for topic, ask in asks.items():
        if getattr(stated, topic) is None:
            yield Question(topic, ask)
    if stated.rival_score is None:
        yield Question("rival_score", f"What does {rival} score when it is run the same way?")
    elif not unequal and not run_alike(stated):
        ask = f"Was {rival} run the same way on the same items, or is its score quoted?"
        yield Question("same_protocol", ask)


def doubts(stated: Stated, scores: tuple[Estimate, Estimate], known: Known | None) -> Iterator[str]:
    if known and known.graded:
        yield (
            f"Scores on {known.name} are not plain counts of right answers. They are read as "
            "percentages of the scale, and the intervals are only a guide."
        )
    for name, score in zip(names(stated), scores, strict=True):
        if score.value is not None and score.n:
            yield from _about_score(name, score.value, score, known)
    own, other = (score.n for score in scores)
    if own and other and own != other:
        yield (
            f"The two were scored on {own:,} and {other:,} items. The gap means something only if "
            "both are random draws from the same benchmark."
        )


def _about_score(name: str, value: float, score: Estimate, known: Known | None) -> Iterator[str]:
    if not (known and known.graded) and (near := nearest_possible(value, score.n)):
        yield (
            f"{count(score.n, 'item')} cannot give the {percent(value)} of {name}. The nearest are "
            f"{percent(near[0])} and {percent(near[1])}. It is a mean of several runs or subsets, "
            "or from other items. Ask which."
        )
    if known and known.items and known.items != score.n:
        yield f"{known.name} has {known.items:,} items, and {name} was scored on {score.n:,}."
    if known and known.chance and (score.low or 0) <= known.chance:
        yield f"The score of {name} is not clearly above guessing, {percent(known.chance)}."
