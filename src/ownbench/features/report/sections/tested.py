"""What exactly was tested?"""

import json
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any

import numpy as np

from ownbench.comparing import cells
from ownbench.comparing.preferences import TERMS
from ownbench.comparing.results import Comparison, from_logs
from ownbench.core import figures
from ownbench.core.background import Background
from ownbench.core.errors import topic_of
from ownbench.core.language import joined, say
from ownbench.core.text import count, listing
from ownbench.features.report import common
from ownbench.render import document as d
from ownbench.render.page import excerpt

_GRADED = {
    "exact": say("counted right if they matched the reference"),
    "label": say("counted right if they gave the right label"),
    "fact": say("counted right if they gave the reference, alone or in a sentence"),
    "contains": say("counted right if they held the reference"),
    "choice": say("counted right if they picked the right option"),
    "final": say("counted right if their final answer matched the reference"),
    "number": say("counted right if they gave the right number"),
    "math": say("counted right if they were mathematically equal to the reference"),
    "code": say("counted right if their code passed the tests"),
    "likelihood": say("read from the model's probabilities for the options"),
    "votes": say("left to people's votes"),
}
_HALVES = {"sealed": say("the sealed half of "), "open": say("the open half of ")}


def section(result: Comparison, background: Background) -> d.Section:
    facts = [*_items(result, background), *_task(result), (say("Rules"), _rules(result))]
    blocks: list[d.Block] = [d.Facts(facts)]
    if notes := [text for text in result.warnings if topic_of(text) == "layout"]:
        blocks += [d.Heading(say("How the file was read"), "reading"), d.Bullets(notes)]
    if background.flaws:
        blocks += [d.Heading(say("The benchmark's known flaws")), d.Bullets(background.flaws)]
    return d.Section("tested", say("What exactly was tested?"), blocks, _answer(result))


def _answer(result: Comparison) -> d.Answer:
    outcomes, run, own = result.outcomes, result.run, result.benchmark
    where = _HALVES.get(own.half, "") if own else ""
    where = where or (say("the benchmark ") if run or from_logs(result) else say("the table "))
    unasked = np.isnan(outcomes.per_item(np.ones(len(outcomes.item)))).any()
    up_to = say("up to ") if outcomes.raced or unasked else ""
    what = say(
        "{candidates} on {up_to}{items} of {where}{name}",
        candidates=count(len(outcomes.candidates), "candidate"),
        up_to=up_to,
        items=count(len(outcomes.items), "item"),
        where=where,
        name=result.name,
    )
    if from_logs(result):
        return d.Answer("", "", say("{what}, asked and graded by another tool.", what=what))
    if run is None:
        text = say(
            "{what}. It has scores only: not the requests, nor how they were graded.", what=what
        )
        return d.Answer("soft", say("Partly known"), text)
    if result.members:
        return d.Answer(
            "",
            "",
            say(
                "{what}, a suite of {benchmarks}.",
                what=what,
                benchmarks=count(len(result.members), "benchmark"),
            ),
        )
    graded = _GRADED.get(
        scorer := run.scorer["name"], say("graded by the scorer {name}", name=scorer)
    )
    if result.judge and result.grader.model:
        graded = say("graded by a model, {names}", names=listing(list(result.judge.judges)))
    if len(result.scorers) > 1:
        graded = say(
            "graded by {scorers}, and {metric} decides",
            scorers=count(len(result.scorers), "scorer"),
            metric=result.metric,
        )
    if result.review:
        graded = say("graded by people, where they differ")
    times = say(", each {repeats} times", repeats=run.repeats) if run.repeats > 1 else ""
    return d.Answer(
        "", "", say("{what}{times}. Answers were {graded}.", what=what, times=times, graded=graded)
    )


def _items(result: Comparison, background: Background) -> Iterator[tuple[str, d.Line]]:
    run, own = result.run, result.benchmark
    if own:
        seal: d.Line = (
            [say(", sealed as "), d.code(own.fingerprint[:12])] if own.fingerprint else ""
        )
        standing = "" if own.half == "unsealed" else own.standing
        yield (
            say("Items"),
            [
                say("Version {version} of {name}", version=own.version, name=result.name),
                seal,
                ". ",
                standing,
            ],
        )
    elif run and run.data:
        yield say("Items"), cells.origin(run)
    elif run is None and result.source and result.source.files:
        yield say("Read from"), listing(list(result.source.files), 8)
    elif common.ran_here(result) and not result.members and background.target:
        yield say("Items"), d.name(background.target[0])
    if background.limit and not (run and run.data):
        yield (
            say("Sample"),
            say(
                "A seeded random sample of at most {items}.", items=count(background.limit, "item")
            ),
        )
    if described := cells.protocol(run):
        yield say("Method"), described
    for member in result.members:
        about = say("Run {id}: {protocol}", id=member.id, protocol=cells.protocol(member))
        yield member.benchmark, [about, d.note(cells.origin(member))]


def _task(result: Comparison) -> Iterator[tuple[str, d.Line]]:
    if (run := result.run) is None:
        return
    if common.ran_here(result) and not result.members:
        yield say("Prompt"), d.quote(run.prompt) if run.prompt else say("The request as it is.")
        if run.system:
            yield say("System message"), d.quote(run.system)
    for name, scorer in run.scorers.items():
        yield say("Scorer of {name}", name=name), _scorer(scorer)
    if not (result.members or run.scorers):
        yield say("Scorer"), _scorer(run.scorer)
    stopping = say(", the stopping rule") if result.stopping else ""
    covered = say("the items, the prompt{stopping} and the scorer", stopping=stopping)
    about = say(
        "A fingerprint of {covered}. Scores are comparable only under the same one.",
        covered=covered,
    )
    yield say("Protocol"), [d.code(run.protocol[:12]), d.note(about)]


def _scorer(scorer: Mapping[str, Any]) -> d.Line:
    # `jurors` holds only the judges' fingerprints.
    options = {k: v for k, v in scorer.items() if k not in ("name", "version", "jurors")}
    version = say(", version {number}", number=scorer["version"]) if "version" in scorer else ""
    listed = "; ".join(
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in options.items()
    )
    return [d.name(scorer["name"]), version, d.note(excerpt(listed))]


def _requirement(key: str, limit: Any) -> str:
    match key:
        case "p50_latency":
            return say("half of the answers within {limit:g} s", limit=limit)
        case "p95_latency":
            return say("95% of answers within {limit:g} s", limit=limit)
        case "cost":
            return say("at most ${limit:g} per 1,000 requests", limit=limit)
        case "context_length":
            return say("a context of at least {limit:,} tokens", limit=limit)
        case "rate_limit":
            return say("at least {limit:g} requests a minute", limit=limit)
    return joined([TERMS[key], joined(limit, " or ")])


def _rules(result: Comparison) -> str:
    rules = result.rules
    required = [
        _requirement(key, value)
        for key, value in rules.require.model_dump(exclude_none=True).items()
        if key not in rules.require.bounds
    ]
    required += [name + " " + str(text) for name, text in (rules.require.model_extra or {}).items()]
    preferred = [
        TERMS[each]
        if isinstance(each, str)
        else joined((_requirement(*pair) for pair in each.items()), ", ")
        for each in rules.prefer
    ]
    margin = figures.points(result.decision.margin, result.outcomes.scale)
    parts = [
        say("Required: {required}.", required=joined(required, "; "))
        if required
        else say("No hard requirement was set.")
    ]
    if preferred:
        order = reduce(
            lambda first, second: say("{first}, then {second}", first=first, second=second),
            preferred,
        )
        parts.append(say("Within the margin, the choice goes by {order}.", order=order))
    return joined([*parts, say("A loss of up to {margin} is taken not to matter.", margin=margin)])
