"""Were all run the same way?"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from ownbench.comparing.results import Comparison, from_logs
from ownbench.core.errors import topic_of
from ownbench.core.language import joined, say
from ownbench.core.provenance import Usage
from ownbench.core.secrets import masked
from ownbench.core.text import count, listing
from ownbench.core.types import Candidate
from ownbench.features.report import common
from ownbench.render import document as d
from ownbench.render.page import excerpt

_OWN = {
    "prompt": say("prompts"),
    "system": say("system messages"),
    "examples": say("worked examples"),
    "params": say("parameters"),
}


def section(result: Comparison) -> d.Section:
    blocks: list[d.Block] = []
    if result.run:
        rows = [
            d.Row([_candidate(candidate), _system(candidate, usage), _settings(candidate, usage)])
            for candidate, usage in zip(result.outcomes.candidates, result.run.usage, strict=True)
        ]
        columns = [
            d.Column(say("Candidate")),
            d.Column(say("What answered")),
            d.Column(say("Its own settings")),
        ]
        blocks += common.folded(d.Table("candidates", columns, rows))
    elif not from_logs(result):
        text = say(
            "A change of prompt or scorer can move a score more than a change of model. Ask "
            "whoever made the table, or run the candidates with `ownbench run`."
        )
        blocks.append(d.Paragraph(text))
    if result.differences:
        blocks.append(d.Paragraph(joined(result.differences), soft=True))
    return d.Section("same-way", say("Were all run the same way?"), blocks, _answer(result))


def _answer(result: Comparison) -> d.Answer:
    if len(result.scores) < 2:
        return d.Answer("", "", say("Only one candidate was tested."))
    if "mixed protocols" in map(topic_of, result.warnings):
        text = say(
            "Scores of different protocols are ranked together, so a gap may come from that."
        )
        return d.Answer("bad", say("No"), text)
    gaps = list(_gaps(result))
    if not common.ran_here(result):
        return d.Answer("soft", say("Unknown"), joined([_second_hand(result), *gaps]))
    if files := common.recorded(result):
        text = say(
            "All were graded alike, but the answers of {files} came from files, and ownbench "
            "cannot see how they were asked.",
            files=listing(files, 3),
        )
        return d.Answer("soft", say("Unknown"), joined([text, *gaps]))
    if doubts := [*_own_ways(result), *gaps, *_faults(result)]:
        return d.Answer(
            "wait", say("Partly"), joined([say("All had the same task and grading."), *doubts])
        )
    text = say("All were sent the same items, prompt and parameters, and were graded alike.")
    return d.Answer("good", say("Yes"), text)


def _second_hand(result: Comparison) -> str:
    if from_logs(result):
        return say("Another tool ran them. Its logs agree on the task, as far as they record it.")
    if len(result.outcomes.protocols) == 1:
        return say("The table names one protocol, which ownbench cannot check.")
    return say("A table of scores does not say how its candidates were asked or graded.")


def _own_ways(result: Comparison) -> Iterator[str]:
    candidates = result.outcomes.candidates
    differing = [
        words
        for key, words in _OWN.items()
        if any(getattr(each, key) != getattr(candidates[0], key) for each in candidates)
    ]
    if differing:
        yield say(
            "Their {differing} differ, so whole systems are compared, not models alone.",
            differing=listing(differing),
        )
    sent = [each.params for each in (result.run.usage if result.run else ()) if each.params]
    if _OWN["params"] not in differing and any(each != sent[0] for each in sent):
        yield say("Their providers were sent different parameters.")
    if own := [c.name for c in candidates if str(c.model).startswith(("http:", "https:"))]:
        yield say("What {own} does with a request is set in its own service.", own=listing(own, 3))


def _gaps(result: Comparison) -> Iterator[str]:
    if result.stopping and len(set(result.stopping.items.values())) > 1:
        yield say("Some candidates were asked fewer items.")
    if lacking := [row.candidate for row in result.scores if row.unmeasured]:
        yield say("Some outcomes are missing for {lacking}.", lacking=listing(lacking, 3))


def _faults(result: Comparison) -> Iterator[str]:
    usage = result.run.usage if result.run else ()
    if refused := [each.candidate for each in usage if each.dropped]:
        yield say("A parameter was refused for {refused}.", refused=listing(refused, 3))
    if changed := [each.candidate for each in usage if len(each.versions) > 1]:
        yield say("Several model versions answered for {changed}.", changed=listing(changed, 3))


def _candidate(candidate: Candidate) -> d.Line:
    terms = filter(None, [candidate.vendor, candidate.region, candidate.licence])
    return [d.name(candidate.name), d.note(joined(terms, " · "))]


def _system(candidate: Candidate, usage: Usage) -> d.Line:
    model = str(candidate.model)
    place = "" if usage.destination == model else usage.destination
    return [model, d.note(place), d.note(excerpt(joined(usage.versions, ", ")))]


def _params(params: Mapping[str, Any]) -> str:
    return excerpt(json.dumps(masked(params), ensure_ascii=False))


def _settings(candidate: Candidate, usage: Usage) -> d.Line:
    parts: list[d.Line] = [d.code(_params(candidate.params))] if candidate.params else []
    parts += [
        d.note(say("Sent as {params}", params=_params(sent)))
        for sent in usage.params
        if sent != candidate.params
    ]
    if candidate.version:
        parts.append(d.note(say("Version {version}", version=candidate.version)))
    if candidate.examples:
        parts.append(d.note(count(len(candidate.examples), "worked example")))
    for title, text in (
        (say("System message"), candidate.system),
        (say("Prompt"), candidate.prompt),
    ):
        parts += [d.note(title + ":"), d.quote(text)] if text else []
    return parts or say("None")
