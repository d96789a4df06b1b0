"""A floor as it was written, on the scale of the scores."""

from ownbench.core.errors import InputError


def floor_on(given: float | str | None, scale: tuple[float, float]) -> float | None:
    """Refuses one that could be meant as a share, since it would let nearly anything pass."""
    if given is None:
        return None
    (low, high), text = scale, str(given).strip()
    try:
        floor = float(text.removesuffix("%"))
    except ValueError:
        raise InputError(f"'{text}' is no score.", "Write it as 0.85 or 85%.") from None
    fix = f"Scores run from {low:g} to {high:g}. Write the floor on that scale."
    if scale == (0, 1):
        floor, fix = floor / (100 if text.endswith("%") else 1), "Write 85% as 0.85."
    elif (scale != (0, 100)) if text.endswith("%") else (high >= 10 and 0 < floor < 1):
        raise InputError(f"the floor {text} reads as a share, and the scores are not.", fix)
    if not low <= floor <= high:
        raise InputError(f"the floor {text} is no possible score.", fix)
    return floor
