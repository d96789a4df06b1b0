"""A model that recalls its answers does as well on hard items as on easy ones."""

import numpy as np

from ownbench.auditing.probe.results import FEWEST, Trial, gap, percent
from ownbench.auditing.probe.scores import Scores, average, where
from ownbench.stats.leakage import above_rate, above_zero, group_gap, room
from ownbench.stats.sample import Floats

# Clean models differ in how steeply they fall, so only less than half of the usual fall counts.
_SHARE_OF_FALL = 0.5
# With no other model, the least fall that a real difficulty causes: 10 points around 50%.
_LEAST_LOG_ODDS = 0.4
_ENABLE = "Give the items a column `difficulty`, or add two models with --reference-model."


def check(scores: Scores, name: str) -> Trial:
    own, design, others = scores.original[name], scores.design, scores.others(name)
    difficulty, source = scores.difficulty, ""
    if difficulty is None:
        if len(others) < 2:
            return Trial("difficulty", name, "The items' difficulty is unknown.", _ENABLE)
        # Models that chose the hard items would fail them by luck too, so others set the bar.
        difficulty = -average([scores.original[other] for other in others[::2]])
        others, source = others[1::2], ", going by other models"
    hard = _hard(where(~np.isnan(own), difficulty))
    sides = [design.mean(where(hard == side, own)) for side in (0, 1)]
    if min(side.n for side in sides) < FEWEST:
        said = f"There are fewer than {FEWEST} easy items, or hard ones."
        return Trial("difficulty", name, said, "Give more items, of mixed difficulty.")
    estimate, level = group_gap(own, hard, design).estimate, scores.level(own)
    said = (
        f"{percent(sides[0])} on easy items and {percent(sides[1])} on hard ones{source}: "
        f"{gap(estimate)}."
    )
    # Guessing is flat too, so a leak must also have raised the score on the hard items.
    raised = above_rate(where(hard == 1, own), 0.5, design).p
    if others:
        theirs = average([scores.original[other] for other in others])
        usual = group_gap(-theirs, hard, design)
        share = _SHARE_OF_FALL * min(1.0, room(level, scores.level(theirs)))
        flat = max(usual.p, group_gap(own - share * theirs, hard, design).p)
        raised = max(raised, above_zero(where(hard == 1, own - theirs), design).p)
        said += f" For other models: {gap(group_gap(theirs, hard, design).estimate)}."
    else:
        flat = group_gap(own, hard, design, margin=-_LEAST_LOG_ODDS * level * (1 - level)).p
        said += " No other model shows that the hard items are harder for models."
    step = "Confirm it on fresh variants: --templates or --paraphraser."
    levels = list(zip(("easy", "hard"), sides, strict=True))
    return Trial("difficulty", name, said, step, max(flat, raised), estimate, levels=levels)


def _hard(difficulty: Floats) -> Floats:
    """1 for about the hardest third, 0 for about the easiest, and NaN between."""
    known = difficulty[~np.isnan(difficulty)]
    if len(np.unique(known)) < 2:
        return np.full(len(difficulty), np.nan)
    low, high = np.quantile(known, [1 / 3, 2 / 3])
    easy, hard = difficulty <= low, difficulty >= high
    if low == high:
        # One level holds the middle. It joins the smaller end.
        easy, hard = difficulty < low, difficulty > high
        easy, hard = (difficulty <= low, hard) if easy.sum() < hard.sum() else (easy, ~easy)
    return where((easy | hard) & ~np.isnan(difficulty), hard.astype(float))
