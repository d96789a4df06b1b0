"""What a scan's matches amount to."""

from collections.abc import Iterator

from ownbench.auditing.scan.results import Scan
from ownbench.core.findings import Finding, Strength
from ownbench.core.text import count
from ownbench.stats.intervals import proportion


def findings(scan: Scan) -> Iterator[Finding]:
    standing = [match for match in scan.matches if match.confirmed is not False]
    copies = dict.fromkeys(match.item for match in standing if match.kind != "semantic")
    whole = {match.item for match in standing if match.kind == "verbatim"}
    yield _finding(
        scan,
        "corpus_overlap",
        tuple(copies),
        f"copied, {len(whole):,} of them verbatim,",
        "a copy",
        "strong" if whole else "moderate",
    )
    if scan.semantic:
        reworded = [m for m in standing if m.kind == "semantic" and m.item not in copies]
        yield _finding(
            scan,
            "corpus_paraphrase",
            tuple(dict.fromkeys(match.item for match in reworded)),
            "not copied, but close in meaning to a passage",
            "a rewording without a copy",
            "moderate" if any(match.confirmed for match in reworded) else "weak",
        )


def _finding(
    scan: Scan, check: str, items: tuple[str, ...], how: str, what: str, strength: Strength
) -> Finding:
    searched = scan.items - len(scan.unsearched)
    if not searched:
        return Finding(check=check, status="skipped", evidence="Every item is too short to find.")
    files, gaps = count(scan.files, "file"), ""
    if scan.unreadable:
        gaps += f" {count(len(scan.unreadable), 'file')} could not be read, or not in full."
    if scan.unsearched:
        gaps += f" Too short to look for: {count(len(scan.unsearched), 'item')}."
    gone, reworded = set(scan.rejected), check == "corpus_paraphrase"
    own = (m for m in scan.matches if (m.kind == "semantic") == reworded)
    if rejected := {match.item for match in own if match.item in gone}:
        gaps += (
            f" A model rejected the matches of {count(len(rejected), 'item')}, not counted here."
        )
    share = proportion(len(items) / searched, searched)
    if not items:
        more = not scan.semantic
        return Finding(
            check=check,
            status="clear",
            evidence=f"None of {count(searched, 'item')} has {what} in {files}.{gaps}",
            next="Add --semantic to look for rewordings and translations." if more else None,
            estimate=share,
        )
    verb = "is" if len(items) == 1 else "are"
    return Finding(
        check=check,
        status="flagged",
        strength=strength,
        evidence=f"{len(items):,} of {count(searched, 'item')} {verb} {how} in {files}.{gaps}",
        next="If a candidate was trained or prompted on this corpus, drop these items.",
        estimate=share,
        items=items,
    )
