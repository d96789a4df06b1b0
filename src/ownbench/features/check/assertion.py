"""The regression gate as one assertion, for a test."""

from collections.abc import Iterator

import numpy as np

from ownbench.comparing.results import Comparison
from ownbench.core.options import takes
from ownbench.core.text import inert, shorten
from ownbench.core.thinking import visible
from ownbench.features.check.api import checked
from ownbench.features.check.options import CheckOptions
from ownbench.features.check.result import Check, Finding
from ownbench.features.check.view import headline, title
from ownbench.project.privacy import guarded, redacted

_LONGEST = 300


@guarded
@takes(CheckOptions)
def assert_no_regression(options: CheckOptions) -> Check:
    """Raise AssertionError, with the broken items, unless `check` passes. Takes what it takes."""
    __tracebackhide__ = True
    found, result = checked(options)
    if not found.passed:
        raise AssertionError(inert(redacted(_explained(found, result))))
    return found


def _explained(found: Check, result: Comparison) -> str:
    lines = [f"{headline(found)}.", *found.stale]
    shown = set()
    for finding in found.findings:
        if finding.status == "failed" or (finding.status != "passed" and found.status != "failed"):
            lines.append(f"{title(finding)}: {finding.reason}")
            # A drop and a missed limit of one metric often have the same items.
            if (items := tuple(_items(finding, result))) not in shown:
                shown.add(items)
                lines += items
    return "\n".join(lines)


def _items(finding: Finding, result: Comparison) -> Iterator[str]:
    """Yield the lines that show the items on which a candidate lost most."""
    outcomes = result.outcomes.by(finding.metric or result.metric)
    own = np.array([each.name == finding.candidate for each in outcomes.candidates])
    positions = {item.id: position for position, item in enumerate(outcomes.items)}
    for id_ in finding.worse:
        item = outcomes.items[positions[id_]]
        yield f"  {id_}: {shorten(item.input, _LONGEST)}".rstrip(": ")
        if item.references:
            yield f"    expected: {shorten(' | '.join(item.references), _LONGEST)}"
        rows = np.flatnonzero(own[outcomes.candidate] & (outcomes.item == positions[id_]))
        if outcomes.answers:
            answer = outcomes.answers[int(rows[np.argsort(outcomes.score[rows])[0]])]
            yield f"    got: {shorten(visible(answer.output).text, _LONGEST)}"
            if answer.reason:
                yield f"    why: {shorten(answer.reason, _LONGEST)}"
