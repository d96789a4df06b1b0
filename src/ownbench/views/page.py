"""Pages: each is one HTML file that needs no network and runs no script."""

from typing import Any

import jinja2
from markupsafe import Markup

from ownbench.core.text import count, inert
from ownbench.views.document import SIGNS, Document, Line, Span, spans
from ownbench.views.inline import as_html, isolated
from ownbench.views.report.common import excerpt


def _finalize(value: Any) -> Any:
    return inert(value) if type(value) is str else "" if value is None else value


def _plain(line: Line) -> str:
    return "".join(part.text if isinstance(part, Span) else str(part) for part in spans(line))


_JINJA = jinja2.Environment(
    loader=jinja2.PackageLoader("ownbench.views"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=_finalize,
    trim_blocks=True,
    lstrip_blocks=True,
)
_JINJA.globals |= {"count": count}
_JINJA.filters |= {
    "excerpt": excerpt,
    "line": as_html,
    "isolated": isolated,
    "plain": _plain,
    "kind": lambda block: type(block).__name__,
    # The renderer has escaped the names inside its SVG.
    "drawn": lambda draw: Markup(draw()),
}


def render(template: str, **values: Any) -> str:
    return _JINJA.get_template(template).render(**values)


def as_page(document: Document) -> str:
    return render("report.html", page=document, names=document.names, signs=SIGNS)
