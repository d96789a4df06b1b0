"""Findings of the health checks, and the one correction that all their tests share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.findings import Finding, Strength
from ownbench.core.text import listing
from ownbench.core.types import Item

LEVEL = 0.05


def skipped(check: str, why: str, how: str | None = None) -> Finding:
    return Finding(check=check, status="skipped", evidence=why, next=how)


def clear(check: str, evidence: str, estimate: Estimate | None = None) -> Finding:
    return Finding(check=check, status="clear", evidence=evidence, estimate=estimate)


def tests_among(findings: Sequence[Finding]) -> int:
    return sum(finding.p is not None for finding in findings)


def settled(findings: Sequence[Finding]) -> list[Finding]:
    """Flag the tests that stand after Bonferroni's correction over all checks.

    A test comes as `clear`, with a `p` that is already corrected within its own check.
    """
    return [_settled(finding, tests_among(findings)) for finding in findings]


def _settled(finding: Finding, tests: int) -> Finding:
    if finding.p is None:
        return finding
    p = min(finding.p * tests, 1.0)
    corrected = f"(corrected p {'' if p < 0.0001 else '= '}{figures.p_value(p)})"
    if p > LEVEL:
        evidence = f"{finding.evidence} Chance could explain that {corrected}."
        step = finding.next if finding.items else None
        return replace(finding, evidence=evidence, p_adjusted=p, next=step, strength=None)
    strength: Strength = finding.strength or ("strong" if p < 0.001 else "moderate")
    evidence = f"{finding.evidence} That is more than chance {corrected}."
    return replace(finding, status="flagged", evidence=evidence, p_adjusted=p, strength=strength)


def named(ids: Sequence[str]) -> str:
    return listing(list(ids), 6)


def one_per_cluster(items: Sequence[Item]) -> NDArray[np.intp]:
    """The positions of items that can be counted as independent."""
    first: dict[str | int, int] = {}
    for position, item in enumerate(items):
        first.setdefault(position if item.cluster is None else item.cluster, position)
    return np.array(list(first.values()), dtype=np.intp)
