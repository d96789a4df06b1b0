"""Which audits were done, what they flagged, and which were not."""

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ownbench.comparing.results import Comparison
from ownbench.core.background import Audited, Background, Dispute
from ownbench.core.findings import Finding
from ownbench.core.language import capitalised, joined, say
from ownbench.core.text import count, listing
from ownbench.features.report import common
from ownbench.render import document as d
from ownbench.render import findings as words
from ownbench.render.page import excerpt

_KINDS = {
    "health": (
        say("Items and scorer"),
        say("Wrong references, duplicates, a scorer that misreads answers"),
    ),
    "scan": (say("Corpus scan"), say("The items in training data, documents or prompts")),
    "probe": (say("Contamination probe"), say("Signs that a model was trained on the items")),
    "brittleness": (say("Brittleness"), say("Scores that depend on how the question is put")),
    "calibration": (say("Confidence"), say("Whether a model knows when it is wrong")),
}
_COMMANDS = {"audit": say("audit"), "scan": say("scan"), "probe": say("probe")}
_OF_MODELS = ("probe", "brittleness", "calibration")
_NEED_REFERENCES = ("brittleness", "calibration")
_BRITTLENESS = ("brittleness", "position_bias")
_MOST_FLAGS = 3
_MOST_DISPUTES = 20
# What each flag means, for the first screen. The section has its figures and its test.
_MEANINGS = {
    "harness_references": say("The scorer does not give some right answers full marks."),
    "harness_empty": say("The scorer gives credit for an empty answer."),
    "constant_answer": say("One answer given to every item scores too well."),
    "duplicates": say("Some items repeat others."),
    "conflicting_references": say("The same request has different right answers."),
    "blank_references": say("Some items have no right answer."),
    "answer_position": say("One place among the choices is right too often."),
    "longest_choice": say("The longest choice is right too often."),
    "leaked_answers": say("Some prompts hold their own answer."),
    "separate_nobody": say("Nearly every item gives all candidates the same score."),
    "wrong_keys": say("Some references may be wrong."),
    "worst_slices": say("Some kinds of request score far below the rest."),
    "length_decay": say("Scores fall on long requests."),
    "turn_decay": say("Scores fall in later turns."),
    "severity": say("The order changes when errors count by how grave they are."),
    "shared_failures": say("Most errors are on items that every candidate fails."),
    "brittleness": say("Its score depends on how the question is put."),
    "position_bias": say("It favours one place among the choices."),
    "winner_change": say("The winner depends on how the question is put."),
    "calibration": say("Its confidence does not say how often it is right."),
    "corpus_overlap": say("Items were found in the corpus."),
    "corpus_paraphrase": say("Items were found in the corpus in other words."),
    "score_on_found_items": say("It scores higher on the items that were found in the corpus."),
    "decision_without_found_items": say("The decision does not stand without the items found."),
    "variants": say("It scores lower on variants of the items."),
    "cutoff": say("It scores lower on items that are newer than its training."),
    "order": say("It seems to know the order of the items."),
    "completion": say("It finishes items better when their data set is named."),
    "verbatim": say("It finishes items word for word."),
    "difficulty": say("It does about as well on hard items as on easy ones."),
    "min_k": say("It finds the items' wording unusually likely."),
}


class _Found(NamedTuple):
    audit: Audited
    finding: Finding

    @property
    def kind(self) -> str:
        check = self.finding.check
        if self.audit.command != "audit":
            return self.audit.command
        return "brittleness" if check in _BRITTLENESS else check if check in _KINDS else "health"

    @property
    def stale(self) -> bool:
        """Whether it is about other outcomes or references than the page's, and so misleads."""
        return self.kind == "health" and not self.audit.covers

    @property
    def weight(self) -> tuple[int, bool]:
        return ("skipped", "clear", "flagged").index(self.finding.status), self.audit.covers

    @property
    def key(self) -> tuple[str | None, ...]:
        return self.audit.benchmark, self.audit.command, self.finding.check, self.finding.candidate


def _found(result: Comparison, background: Background) -> list[_Found]:
    """Return the findings, oldest first, but none about a candidate that is not compared."""
    names = {None, *(row.candidate for row in result.scores)}
    every = (_Found(audit, finding) for audit in background.audits for finding in audit.findings)
    return [each for each in every if each.finding.candidate in names]


def _standing(found: Sequence[_Found]) -> list[_Found]:
    """Keep each check's last result. A skipped one, or one on other items, clears nothing.

    Nor does a scan, which may have been of another corpus.
    """
    kept: dict[tuple[str | None, ...], _Found] = {}
    for each in found:
        flagged = each.finding.status == "flagged"
        key = (*each.key, each.finding.evidence) if each.kind == "scan" and flagged else each.key
        settles = each.audit.covers and each.finding.status != "skipped"
        if key not in kept or settles or each.weight >= kept[key].weight:
            kept[key] = each
    return list(kept.values())


def _flagged(result: Comparison, background: Background) -> list[_Found]:
    flagged = [f for f in _standing(_found(result, background)) if f.finding.status == "flagged"]
    order = words.ordered([each.finding for each in flagged])
    return sorted(flagged, key=lambda each: order.index(each.finding))


def flags(result: Comparison, background: Background) -> Iterator[str]:
    """Yield the audits' flags for the first screen."""
    flagged = _flagged(result, background)
    for each in flagged[:_MOST_FLAGS]:
        where = (
            say(" on {benchmark}", benchmark=each.audit.benchmark)
            if each.audit.benchmark != result.name
            else ""
        )
        if not each.audit.covers:
            where += say(", on {elsewhere}", elsewhere=each.audit.elsewhere)
        what = (
            say(". That may no longer hold.")
            if each.stale
            else say(": {gist}", gist=_gist(each.finding))
        )
        audit = (
            say("An audit")
            if each.audit.command == "audit"
            else say("A {command}", command=_COMMANDS[each.audit.command])
        )
        yield say(
            "{audit} flagged {subject}{where}{what}",
            audit=audit,
            subject=words.subject(each.finding),
            where=where,
            what=what,
        )
    if rest := flagged[_MOST_FLAGS:]:
        subjects = listing([words.subject(each.finding).replace(", ", " of ", 1) for each in rest])
        yield say(
            "The audits raised {flags}: {subjects}.",
            flags=count(len(rest), "more flag"),
            subjects=subjects,
        )


def _gist(finding: Finding) -> str:
    """Say what a flag means, and how many items it concerns."""
    concerned = (
        say(" It concerns {items}.", items=count(len(finding.items), "item"))
        if finding.items
        else ""
    )
    return _MEANINGS.get(finding.check, finding.evidence) + concerned


def disputed(background: Background) -> Iterator[str]:
    ruled = sum(each.ruled for each in background.disputes)
    if upheld := sum(each.upheld for each in background.disputes):
        yield say(
            "These scores use {references} found to be wrong and not yet corrected.",
            references=count(upheld, "reference"),
        )
    if waiting := len(background.disputes) - ruled - upheld:
        yield say(
            "These scores use {references} with an open dispute.",
            references=count(waiting, "reference"),
        )
    if ruled:
        yield say(
            "These scores use {references} that a ruling has since changed.",
            references=count(ruled, "reference"),
        )


def caveat(result: Comparison, background: Background) -> str | None:
    ran = [each for each in _found(result, background) if each.finding.status != "skipped"]
    if any(f.stale for f in ran) and not any(f.kind == "health" and not f.stale for f in ran):
        return say("These results have not been audited: the audit on record did not read them.")
    if any(each.audit.covers for each in ran):
        return None
    return say(
        "No audit of these items is on record, so wrong references or leaks would go unseen."
    )


def section(result: Comparison, background: Background) -> d.Section:
    found = _found(result, background)
    rows = [
        d.Row(
            [
                [title, d.note(purpose)],
                _status(result, background, kind, [each for each in found if each.kind == kind]),
                d.code(_command(result, background, kind)),
            ]
        )
        for kind, (title, purpose) in _KINDS.items()
        if not (result.review and result.run and result.run.from_log and kind in _NEED_REFERENCES)
    ]
    columns = [d.Column(say("Audit")), d.Column(say("Status")), d.Column(say("Command"))]
    blocks: list[d.Block] = [d.Table("audit-list", columns, rows), *_findings(result, background)]
    blocks += _disputes(background.disputes)
    if not background.has_store:
        text = say("Audits are recorded in a project, and these scores were read outside one.")
        blocks.append(d.Paragraph(text, soft=True))
    return d.Section("audits", say("Audits"), blocks)


def _status(
    result: Comparison, background: Background, kind: str, found: Sequence[_Found]
) -> d.Line:
    if not (ran := [f for f in found if f.finding.status != "skipped" and not f.stale]):
        tried = ""
        if found:
            last = found[-1].audit
            did = (
                say("was of {elsewhere}", elsewhere=last.elsewhere)
                if found[-1].stale
                else say("skipped it")
            )
            tried = say(
                "The {command} of {day} {did}",
                command=_COMMANDS[last.command],
                day=common.day(last.time),
                did=did,
            )
        return [
            d.strong(say("Not done") if background.has_store else say("No record"), "wait"),
            d.note(tried),
        ]
    here = [each for each in ran if each.audit.covers]
    scope = [common.day((here or ran)[-1].audit.time)]
    scope.append(
        say("on these items (by their ids)")
        if here
        else say("on {elsewhere}", elsewhere=ran[-1].audit.elsewhere)
    )
    models = {each.finding.candidate for each in here or ran} - {None}
    if kind in _OF_MODELS and models and len(models) < len(result.scores):
        scope.append(say("for {n} of {total} candidates", n=len(models), total=len(result.scores)))
    parts = {each.audit.benchmark for each in here or ran} - {result.name}
    if parts and len(parts) < len(result.members):
        scope.append(say("for {n} of {total} benchmarks", n=len(parts), total=len(result.members)))
    standing = [each.finding.status for each in _standing(found) if not each.stale]
    if skipped := standing.count("skipped"):
        scope.append(say("{checks} could not run", checks=count(skipped, "check")))
    if flagged := standing.count("flagged"):
        return [
            d.strong(say("Done: {flags}", flags=count(flagged, "flag")), "bad"),
            d.note(joined(scope, ", ")),
        ]
    return [
        d.strong(say("Done: nothing found"), "good" if here else "wait"),
        d.note(joined(scope, ", ")),
    ]


def _command(result: Comparison, background: Background, kind: str) -> str:
    run, here = result.run, common.ran_here(result)
    named = ["BENCHMARK"] if result.members else list(background.target) or ["FILE"]
    items = named if here else ["ITEMS"]
    if kind == "scan":
        return shlex.join(["ownbench", "scan", *items, "CORPUS"])
    if kind == "probe":
        asking = [] if run is None else ["-m", "MODEL"]
        if result.benchmark and result.benchmark.half == "sealed":
            asking += ["--half", "sealed"]
        return shlex.join(["ownbench", "probe", *(items if run else named), *asking])
    scored = ["--run", str(run.id)] if run and not result.members else named
    if kind == "health":
        return shlex.join(["ownbench", "audit", *scored])
    asked = scored if here else ["ITEMS", "-m", "MODEL"]
    return shlex.join(["ownbench", "audit", *asked, f"--{kind}"])


def _findings(result: Comparison, background: Background) -> Iterator[d.Block]:
    found = _found(result, background)
    standing = _standing(found)
    if flagged := _flagged(result, background):
        yield d.Heading(say("What was flagged"), "flags")
        yield d.Bullets([_line(result, each) for each in flagged])
    still = {each.key for each in flagged}
    cleared = {f.key: f for f in found if f.finding.status == "flagged" and f.key not in still}
    if cleared:
        title = say("Flagged earlier, and not by the latest check ({n})", n=len(cleared))
        yield d.Fold(title, [d.Bullets([_line(result, each) for each in cleared.values()])])
    if others := [each for each in standing if each.finding.status != "flagged" and not each.stale]:
        title = say("Checks that found nothing or could not run ({n})", n=len(others))
        yield d.Fold(title, [d.Bullets([_line(result, each) for each in others])])
        yield d.Paragraph(
            say("A check that finds nothing is no proof that all is well."), soft=True
        )


def _disputes(disputes: Sequence[Dispute]) -> Iterator[d.Block]:
    if not disputes:
        return
    yield d.Heading(say("Disputed references"), "disputes")
    lines: list[d.Line] = [
        [
            [say("Item "), d.name(excerpt(each.item)), say(", disputed by "), d.name(each.who)],
            say(", and since changed by a ruling") if each.ruled else "",
            say(", and upheld") if each.upheld else "",
            [": ", d.name(excerpt(each.reason))] if each.reason else ".",
        ]
        for each in disputes[:_MOST_DISPUTES]
    ]
    if rest := len(disputes) - len(lines):
        lines.append(say("And {rest:,} more, which `ownbench serve` lists.", rest=rest))
    yield d.Bullets(lines)


def _line(result: Comparison, each: _Found) -> d.Line:
    finding, audit = each.finding, each.audit
    where = [audit.benchmark] if audit.benchmark != result.name else []
    if not audit.covers:
        where.append(say("on {elsewhere}", elsewhere=audit.elsewhere))
    about = joined(
        [
            say(
                "{command} of {day}",
                command=capitalised(_COMMANDS[audit.command]),
                day=common.day(audit.time),
            ),
            *where,
        ],
        ", ",
    )
    return [
        d.strong(words.label(finding) + ":", "bad" if finding.status == "flagged" else ""),
        say(" {subject}. {evidence}", subject=words.subject(finding), evidence=finding.evidence),
        d.note(about + "." + (say(" Next: {next}", next=finding.next) if finding.next else "")),
    ]
