"""How close is this to our traffic?"""

import math
import shlex
from collections.abc import Iterator
from datetime import date, timedelta

from ownbench.comparing.results import Comparison
from ownbench.core.background import Background, Sampling, Share
from ownbench.core.language import joined, say
from ownbench.core.text import count, listing
from ownbench.features.report import common
from ownbench.features.report.common import day
from ownbench.features.report.slice_names import slice_and_value, slice_name, slice_value
from ownbench.render import document as d
from ownbench.render.page import excerpt

_QUARTER = timedelta(days=92)
# A kind of request that counts this much more or less in the score than in the traffic is named.
_FAR_OFF = 0.1
_NOTABLE = 0.05


def section(result: Comparison, background: Background) -> d.Section:
    blocks = _evidence(result, background.sampling) if background.sampling else _advice(result)
    title = say("How close is this to our traffic?")
    return d.Section("traffic", title, list(blocks), _answer(result, background))


def caveat(result: Comparison, background: Background) -> str | None:
    if background.sampling:
        return joined(_doubts(result, background.sampling)) or None
    if background.flaws is not None:
        return say(
            "This is a public benchmark. It is good for a shortlist; your own work may differ."
        )
    return say("Nothing shows that these items resemble your real traffic.")


def _answer(result: Comparison, background: Background) -> d.Answer:
    if sampling := background.sampling:
        return _of_sample(result, sampling)
    if background.flaws is not None:
        text = say(
            "{name} is public, and models may have been trained on its items.", name=result.name
        )
        return d.Answer("bad", say("It is not your traffic"), text)
    text = say("ownbench did not draw these items from your logs, so it cannot tell.")
    return d.Answer("soft", say("Unknown"), text)


def _of_sample(result: Comparison, sampling: Sampling) -> d.Answer:
    when = say("{days} ago", days=count(sampling.age, "day")) if sampling.age else say("today")
    text = say(
        "The items were drawn {when} from a log of {requests}",
        when=when,
        requests=count(round(sampling.requests), "request"),
    )
    if doubts := list(_doubts(result, sampling)):
        moved = bool(sampling.drift and sampling.drift.moved)
        word = say("It has drifted") if moved else say("Partly")
        return d.Answer(
            "bad" if moved else "wait", word, say("{text}. {doubts}", text=text, doubts=doubts[0])
        )
    since = say("No newer traffic has been checked.")
    if sampling.drift:
        since = say("A check on {day} found no shift.", day=day(sampling.drift.time))
    return d.Answer(
        "good",
        say("Close to that log"),
        say("{text}, and stand for its mix. {since}", text=text, since=since),
    )


def _doubts(result: Comparison, sampling: Sampling) -> Iterator[str]:
    if (drift := sampling.drift) and drift.moved:
        yield say(
            "By {day} the traffic had shifted in {names}.",
            day=day(drift.time),
            names=listing(list(map(slice_and_value, drift.moved)), 3),
        )
    if result.benchmark and sampling.latest > result.benchmark.version:
        yield say("The benchmark has a newer version, number {latest}.", latest=sampling.latest)
    elif result.benchmark and sampling.overdue:
        yield say("The sample was due for a refresh on {day}.", day=day(sampling.due))
    today = date.fromisoformat(sampling.drawn) + timedelta(days=sampling.age)
    if sampling.last and today - date.fromisoformat(sampling.last[:10]) > _QUARTER:
        yield say("The log's last request is from {day}.", day=day(sampling.last))
    if off := [
        say(
            "{kind} ({traffic:.0%} of traffic, {weight:.0%} here)",
            kind=f"{share.by}={share.value}",
            traffic=share.traffic,
            weight=share.weight,
        )
        for share in sampling.shares
        if _far_off(share, len(result.outcomes.items))
    ]:
        yield say("The mix differs from the log's in {off}.", off=listing(off, 2))


def _far_off(share: Share, items: int) -> bool:
    """Whether a share is absent, or further from traffic's than chance, which intervals cover."""
    chance = 3 * math.sqrt(share.traffic * (1 - share.traffic) / items)
    absent = not share.items and share.traffic >= _NOTABLE
    return absent or abs(share.weight - share.traffic) > max(_FAR_OFF, chance)


def _advice(result: Comparison) -> Iterator[d.Block]:
    if result.outcomes.weights() is not None and not result.members:
        yield d.Paragraph(
            say("The items carry weights, and the scores use them as they were given.")
        )
    yield d.Paragraph(
        say(
            "The intervals on this page cover chance alone. They do not cover a difference "
            "between these items and your work. `ownbench sample LOG --into NAME` draws a "
            "benchmark from your own requests, in their real proportions."
        )
    )


def _how_drawn(sampling: Sampling) -> str:
    if not sampling.by:
        return say("at random")
    by = listing(list(map(slice_name, sampling.by)))
    if not sampling.oversampled:
        return say("at random, in proportion by {by}", by=by)
    rates = [
        say("{name} at {rate:g} times", name=slice_and_value(name), rate=rate)
        for name, rate in sampling.oversampled.items()
    ]
    return say(
        "at random by {by}, with {rates} the rate of the rest. Weights undo that",
        by=by,
        rates=listing(rates, 8),
    )


def _evidence(result: Comparison, sampling: Sampling) -> Iterator[d.Block]:
    name, drift = shlex.quote(result.name), sampling.drift
    period = say("It has no dates.")
    if sampling.first and sampling.last:
        period = say(
            "They run from {day} to {last}.", day=day(sampling.first), last=day(sampling.last)
        )
    checked: d.Line = [
        say("Not checked. "),
        d.code(f"ownbench drift {name} LOG"),
        say(" tests a new log."),
    ]
    if drift:
        found = (
            say("a shift in {names}", names=listing(list(map(slice_and_value, drift.moved)), 12))
            if drift.moved
            else say("no shift")
        )
        checked = say(
            "On {day}, {source} showed {found}.",
            day=day(drift.time),
            source=drift.source,
            found=found,
        )
    weighted = (
        say("Each item counts by how much traffic it stands for.")
        if result.outcomes.weights() is not None
        else say("All items count alike.")
    )
    items = result.outcomes.items
    if census := [item.weight for item in items if item.certain]:
        weighted += say(
            " The score on {requests}, with {share:.0%} of the traffic, is measured and not "
            "estimated. A recorded answer to one is taken as what is always answered.",
            requests=count(len(census), "common request"),
            share=sum(census) / sum(item.weight for item in items),
        )
    requests = count(round(sampling.requests), "request")
    facts: list[tuple[str, d.Line]] = [
        (
            say("Log"),
            [
                d.name(sampling.source),
                say(", with {requests}. {period}", requests=requests, period=period),
            ],
        ),
        (
            say("Drawn"),
            say(
                "On {day}, {how}.",
                day=day(sampling.drawn),
                how=_how_drawn(sampling),
            ),
        ),
        (say("Weights"), weighted),
        (say("Drift"), checked),
        (
            say("Refresh"),
            [
                say("Due on {day}: ", day=day(sampling.due)),
                d.code(f"ownbench refresh {name} LOG"),
            ],
        ),
    ]
    # Only a benchmark can be checked against a newer log, and refreshed.
    yield d.Facts(facts if result.benchmark else facts[:-2])
    titles = (say("Share of the log"), say("Share of these items"), say("Weight in the score"))
    columns = [
        d.Column(say("Kind of request")),
        *(d.Column(title, figures=True) for title in titles),
    ]
    rows = [
        d.Row(
            [
                [d.name(slice_name(by)), ": ", d.name(excerpt(slice_value(by, value)))],
                *(f"{x:.1%}" for x in shares),
            ]
        )
        for by, value, *shares in sampling.shares
    ]
    if rows:
        yield from common.folded(d.Table("shares", columns, rows, grid=True))
