"""`ownbench report`: a page for any result."""

import os
from pathlib import Path
from typing import Any, get_args

from ownbench.comparing.results import Comparison
from ownbench.core.errors import InputError
from ownbench.core.language import Language
from ownbench.project.privacy import guarded, redacted, redacted_result
from ownbench.render.document import Document, Viewable, view_of
from ownbench.render.page import MARKDOWN_ENDINGS, MARKDOWN_MARK, check_page_path, page_kind
from ownbench.render.translation import shown_in
from ownbench.running.compare import compare
from ownbench.tables.writer import write_bytes


@guarded
def report(
    target: Any = None, output: str | os.PathLike[str] = "report.html", language: str = "en"
) -> Path:
    """Write one self-contained page for a command's result, or for what `compare` takes.

    A comparison's page is Markdown if `output` ends in `.md`. All others are HTML. With
    `language="ar"`, a comparison's page is in Arabic, by a model-written translation.
    """
    from ownbench.render.markdown import as_markdown
    from ownbench.render.page import as_page

    path = Path(output)
    check_page_path(path, comparison=not isinstance(target, Viewable))
    if language not in get_args(Language):
        raise InputError(f"there is no report in '{language}'.", "The languages are en and ar.")
    if language != "en" and isinstance(target, Viewable):
        raise InputError("only a comparison's page comes in Arabic.", "Leave out the language.")
    target = redacted_result(target)
    document = view_of(target) if isinstance(target, Viewable) else decision_page(target)
    with shown_in("ar" if language == "ar" else "en"):
        if path.suffix.lower() in MARKDOWN_ENDINGS:
            text = MARKDOWN_MARK + as_markdown(document)
        else:
            text = as_page(document)
    write_bytes(path, text.encode(), page_kind(path))
    return path


def decision_page(target: Any) -> Document:
    from ownbench.features.report.background import background_of
    from ownbench.features.report.page import document

    result = target if isinstance(target, Comparison) else compare(target)
    return document(result, redacted(background_of(result)))
