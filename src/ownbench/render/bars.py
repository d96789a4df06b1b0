"""Estimates as bars on one axis.

The labels are HTML and the bars stretch, so a chart stays legible at any width and its names keep
their own direction. A chart library's SVG would shrink its text on a phone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from ownbench.core.estimate import Estimate
from ownbench.core.text import inert, shorten
from ownbench.render.translation import shown_text

# Shape as well as colour, so that the choice stands out in print and without colour.
_SHAPES = {
    "choice": "M0-8 8 0 0 8-8 0Z",
    "flagged": "M0-8 8 0 0 8-8 0Z",
    "tied": "M-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0Z",
    "other": "M-4.5-4.5h9v9h-9Z",
}
SYMBOLS = {"choice": "◆", "flagged": "◆", "tied": "●", "other": "■"}
_MOST_STEPS = 5
# A chart of more rows has its axis at both ends.
_LONG = 12


class Bar(NamedTuple):
    value: float
    low: float
    high: float
    role: str


def bar_of(estimate: Estimate, role: str, factor: float = 1) -> Bar | None:
    """Return an estimate's bar, or None without an interval: a lone dot would look exact."""
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return None
    return Bar(factor * estimate.value, factor * estimate.low, factor * estimate.high, role)


@dataclass(frozen=True)
class Axis:
    """`line` and `dashed` mark values to hold the bars against, and `band` a range."""

    title: str
    ticks: Sequence[float]
    line: float | None = None
    dashed: float | None = None
    band: tuple[float, float] | None = None

    def _at(self, value: float) -> str:
        return f"{100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2f}%"

    def labels(self) -> Markup:
        label = Markup('<span style="left:{}">{}</span>')
        ticks = (label.format(self._at(x), f"{x:z,g}".replace("-", "−")) for x in self.ticks)
        return Markup('<div class="ticks" aria-hidden="true">{}</div>').format(Markup().join(ticks))

    def draw(self, bar: Bar | None) -> Markup:
        upright = Markup('<line class="{0}" x1="{1}" x2="{1}" y2="100%"/>')
        marked = [*(("grid", x) for x in self.ticks), ("zero", self.line), ("dashed", self.dashed)]
        parts = [upright.format(kind, self._at(x)) for kind, x in marked if x is not None]
        if self.band:
            low, high = self.band
            rect = Markup('<rect class="band" x="{}" width="{}" height="100%"/>')
            parts.insert(0, rect.format(self._at(low), self._at(self.ticks[0] + high - low)))
        if bar:
            mark = Markup(
                '<g class="mark key-{}"><line x1="{}" x2="{}" y1="50%" y2="50%"/>'
                '<svg x="{}" y="50%"><path d="{}"/></svg></g>'
            )
            places = map(self._at, (bar.low, bar.high, bar.value))
            parts.append(mark.format(bar.role, *places, _SHAPES[bar.role]))
        return Markup('<svg class="track" aria-hidden="true">{}</svg>').format(Markup().join(parts))


def axis_for(
    bars: Sequence[Bar | None],
    title: str,
    *,
    line: float | None = None,
    dashed: float | None = None,
    band: tuple[float, float] | None = None,
) -> Axis | None:
    """Return an axis that holds the bars and marks, or None if there is nothing to draw."""
    if not (values := [x for bar in bars if bar for x in bar[:3]]):
        return None
    values += [x for x in (line, dashed, *(band or ())) if x is not None]
    return Axis(title, _ticks(min(values), max(values)), line, dashed, band)


def _ticks(low: float, high: float) -> list[float]:
    """Return round numbers that enclose both ends."""
    if high - low <= 1e-9 * max(abs(low), 1):
        low, high = low - max(abs(low) / 100, 1), high + max(abs(high) / 100, 1)
    unit = 10.0 ** math.floor(math.log10((high - low) / _MOST_STEPS))
    step = next(k * unit for k in (1, 2, 2.5, 5, 10) if k * unit * _MOST_STEPS >= high - low)
    ends = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [round(k * step, 12) for k in range(ends[0], ends[1] + 1)]


def labels(names: Sequence[str], width: int) -> list[str]:
    """Cut names to `width`. Those that would then read alike keep their ends, and are numbered."""
    cut = [inert(shorten(name, width)) for name in names]
    return [
        label if cut.count(label) == 1 else f"{place}. …{inert(name[4 - width :])}"
        for place, (name, label) in enumerate(zip(names, cut, strict=True), 1)
    ]


def intervals(
    rows: Sequence[tuple[str, Bar]],
    title: str,
    *,
    line: float | None = None,
    dashed: float | None = None,
) -> Markup:
    """Draw named bars as a chart of their own."""
    if (axis := axis_for([bar for _, bar in rows], title, line=line, dashed=dashed)) is None:
        return Markup()
    one = Markup('<div class="label"><bdi>{}</bdi></div><div class="plot">{}</div>')
    body = [one.format(shown_text(name), axis.draw(bar)) for name, bar in rows]
    if len(rows) > _LONG:
        body.insert(0, Markup('<div class="axis">{}</div>').format(axis.labels()))
    return Markup('<div class="bars">{}<div class="axis">{}<small>{}</small></div></div>').format(
        Markup().join(body), axis.labels(), shown_text(title)
    )
