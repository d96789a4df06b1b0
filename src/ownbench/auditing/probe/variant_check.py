"""The original items against their variants, as in ConStat: variants may just be harder."""

import numpy as np

from ownbench.auditing.probe.results import FEWEST, Trial, gap, percent
from ownbench.auditing.probe.scores import Scores, average, where
from ownbench.core.findings import Strength
from ownbench.core.text import count, listing
from ownbench.stats.leakage import above_zero, room

# A reference further than this from the model, on the variants, says little about its drop.
_LIKE_SKILL = 0.15
_ENABLE = (
    "Give --variants, --variants-column, --templates or --paraphraser; in a file of scores, a "
    "column `variant`."
)


def check(scores: Scores, name: str, made_by: str = "user") -> Trial:
    if scores.varied is None:
        return Trial("variants", name, "There are no reworded or fresh variants.", _ENABLE)
    drops = scores.original[name] - scores.varied[name]
    paired = ~np.isnan(drops)
    if paired.sum() < FEWEST:
        said = f"It was measured on {count(int(paired.sum()), 'item')} together with a variant."
        return Trial("variants", name, said, f"Give variants of at least {FEWEST} items.")
    sides = [scores.design.mean(where(paired, s[name])) for s in (scores.original, scores.varied)]
    estimate, p = above_zero(drops, scores.design, 1.0)
    kind = "model-made variants" if made_by.startswith("model") else "variants"
    said = (
        f"{percent(sides[0])} on {count(estimate.n, 'original')} and {percent(sides[1])} on their "
        f"{kind}: {gap(estimate)}."
    )
    step = "Go by its score on the variants, or on fresh items of your own: `ownbench sample`."
    ceiling: Strength = "weak"
    references, alike = _references(scores, name)
    if references:
        theirs = average([scores.original[r] - scores.varied[r] for r in references])
        middle = average([(scores.original[r] + scores.varied[r]) / 2 for r in references])
        factor = room(sum(side.value or 0 for side in sides) / 2, scores.level(middle))
        estimate, in_points = above_zero(drops - theirs, scores.design, 2.0)
        # Harder variants may cost all models the same points, or the same odds. Neither may do.
        p = max(in_points, above_zero(drops - factor * theirs, scores.design).p)
        said += f" Beyond the drop of {listing(references)}: {gap(estimate)}."
        ceiling = "strong" if alike else "weak"
        if not alike:
            said += " No reference model is of like skill, so the correction is rough."
            step = "Add a --reference-model that scores about as well on the variants."
    else:
        said += " No reference model shows how hard the variants are, so they may just be harder."
        step = "Add a --reference-model of like skill that cannot have seen the items."
    lost = [scores.ids[at] for at in np.flatnonzero(drops >= 0.5).tolist()]
    levels = list(zip(("original", "variants"), sides, strict=True))
    return Trial("variants", name, said, step, p, estimate, ceiling, lost, levels)


def _references(scores: Scores, name: str) -> tuple[list[str], bool]:
    """Those of like skill, or else the nearest. Skill is read where no leak can raise it."""
    assert scores.varied is not None
    own, distance = ~np.isnan(scores.original[name] - scores.varied[name]), {}
    for other in scores.references:
        both = own & ~np.isnan(scores.original[other] - scores.varied[other])
        if both.sum() >= max(FEWEST, own.sum() / 2):
            levels = [scores.level(where(both, scores.varied[n])) for n in (name, other)]
            distance[other] = abs(levels[0] - levels[1])
    near = [other for other, apart in distance.items() if apart <= _LIKE_SKILL]
    return near or sorted(distance, key=distance.__getitem__)[:1], bool(near)
