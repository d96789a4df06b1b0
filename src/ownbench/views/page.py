"""The report: one HTML file that needs no network and runs no script."""

import json
from itertools import groupby
from typing import Any

import jinja2
from markupsafe import Markup

from ownbench.core import figures
from ownbench.core.text import count, inert
from ownbench.core.thinking import visible
from ownbench.core.types import transcript
from ownbench.decision.results import Comparison
from ownbench.stats.sample import THIN
from ownbench.views import cells, charts, judge_cells, method
from ownbench.views.disagreements import examples, featured

_MOST_EXAMPLES = 100
_MOST_PAIRS = 28
_LONGEST_TEXT = 1500


def _excerpt(text: str) -> str:
    """Long text keeps both ends, since the answer is often last."""
    if len(text) <= _LONGEST_TEXT:
        return text
    half = _LONGEST_TEXT // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"


def _answer_text(output: str) -> str:
    return _excerpt(visible(output).text or output)


def _finalize(value: Any) -> Any:
    return inert(value) if type(value) is str else "" if value is None else value


_JINJA = jinja2.Environment(
    loader=jinja2.PackageLoader("ownbench.views"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=_finalize,
    trim_blocks=True,
    lstrip_blocks=True,
)
_JINJA.globals |= {
    "cells": cells,
    "judge_cells": judge_cells,
    "method": method,
    "figures": figures,
    "count": count,
    "THIN": THIN,
}
_JINJA.filters |= {
    "excerpt": _excerpt,
    "answer_text": _answer_text,
    "transcript": transcript,
    "json": lambda value: json.dumps(value, ensure_ascii=False),
}


def render(template: str, **values: Any) -> str:
    return _JINJA.get_template(template).render(**values)


def render_page(result: Comparison) -> str:
    drawn = {
        "intervals": charts.interval_plot(result),
        "ceiling": charts.ceiling_plot(result),
        "cost": charts.trade_off(
            result, lambda s: s.cost_per_1000, "US dollars per 1,000 requests"
        ),
        "latency": charts.trade_off(result, lambda s: s.latency_p95, "p95 latency (seconds)"),
    }
    disagreements, all_wrong = examples(result, _MOST_EXAMPLES)
    return render(
        "report.html",
        result=result,
        decision=result.decision,
        scale=result.outcomes.scale,
        # The renderer has escaped the names inside its SVG.
        charts={name: svg and Markup(svg) for name, svg in drawn.items()},
        pairs=cells.pairs_to_show(result, _MOST_PAIRS),
        slices=[(by, list(parts)) for by, parts in groupby(result.slices, lambda part: part.by)],
        featured=featured(result),
        disagreements=disagreements,
        all_wrong=all_wrong,
        chosen=next((s for s in result.scores if s.candidate == result.decision.choice), None),
    )
