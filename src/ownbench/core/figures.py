"""Figures and times in words, the same in every view."""

import math
from datetime import UTC, datetime

from ownbench.core.language import say
from ownbench.core.text import count

Scale = tuple[float, float]
SHARE: Scale = (0.0, 1.0)


def number(value: float, scale: Scale, *, signed: bool = False) -> str:
    """Format a value: a proportion in percentage points, and other scores in their own units."""
    sign = "+" if signed else ""
    if scale == (0, 1):
        return f"{value * 100 + 0.0:{sign}.1f}"
    return f"{value + 0.0:{sign}.{1 if scale[1] - scale[0] >= 50 else 2}f}"


def score(value: float, scale: Scale) -> str:
    return number(value, scale) + ("%" if scale == (0, 1) else "")


def points(gap: float, scale: Scale) -> str:
    """Format a gap as in '3 points'. One that is not 0 is never rounded to 0."""
    text = number(gap, scale).removesuffix(".0")
    if gap and not float(text):
        text = f"{gap * (100 if scale == (0, 1) else 1):.1g}"
    if text.isdigit() and len(text) < 4:
        return count(int(text), "point")
    return say("{gap} points", gap=text)


def dollars(amount: float) -> str:
    if amount == 0:
        return "$0"
    return f"${amount:,.{min(max(2, 1 - math.floor(math.log10(amount))), 8)}f}"


def seconds(time: float) -> str:
    if time < 0.001:
        return say("<1 ms")
    if time < 0.9995:
        return say("{time:.0f} ms", time=time * 1000)
    return say("{time} s", time=f"{time:,.2f}".rstrip("0").rstrip("."))


def p_value(p: float) -> str:
    return "<0.0001" if p < 0.0001 else f"{p:.3g}"


def iso(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def duration(seconds: float) -> str:
    """Format a length of time in its largest whole unit, as in '3 days'."""
    whole = max(int(seconds), 0)
    if whole >= 86_400:
        return count(whole // 86_400, "day")
    if whole >= 3600:
        return count(whole // 3600, "hour")
    return count(whole // 60, "minute") if whole >= 60 else count(whole, "second")


def age_range(oldest: float, newest: float, now: float) -> str:
    least, most = duration(now - newest), duration(now - oldest)
    return f"{most} old" if least == most else f"{least} to {most} old"
