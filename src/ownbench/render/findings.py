"""The order and the wording of findings, for every writer."""

from collections.abc import Sequence

from ownbench.core.findings import Finding
from ownbench.core.language import say

_ORDER = ("flagged", "clear", "skipped")
_STRENGTHS = {"strong": say("strong"), "moderate": say("moderate"), "weak": say("weak"), None: ""}


def ordered(findings: Sequence[Finding]) -> list[Finding]:
    strengths = list(_STRENGTHS)
    return sorted(findings, key=lambda f: (_ORDER.index(f.status), strengths.index(f.strength)))


def label(finding: Finding) -> str:
    if finding.status == "flagged":
        return (
            say("Flagged, {strength} evidence", strength=_STRENGTHS[finding.strength])
            if finding.strength
            else say("Flagged")
        )
    return say("Nothing found") if finding.status == "clear" else say("Not checked")


def subject(finding: Finding) -> str:
    check = finding.check.replace("_", " ")
    return f"{check}, {finding.candidate}" if finding.candidate else check
