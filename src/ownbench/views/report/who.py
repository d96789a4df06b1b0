"""Who ran it, and when?"""

from collections.abc import Iterator
from datetime import datetime

from ownbench.core import figures
from ownbench.core.provenance import RunInfo, Usage
from ownbench.core.text import listing
from ownbench.core.times import duration
from ownbench.decision.results import Comparison
from ownbench.views import document as d
from ownbench.views.report import common
from ownbench.views.report.common import day, moment

_TITLE = "Who ran it, and when?"


def section(result: Comparison) -> d.Section:
    if (run := result.run) is None:
        text = (
            "Another tool wrote these logs, and ownbench reads no author from them."
            if common.from_logs(result)
            else "A table of scores does not say who made it, or when."
        )
        return d.Section("who", _TITLE, [], d.Answer("soft", "Unknown", text))
    blocks: list[d.Block] = [d.Facts(list(_facts(result, run)))]
    if common.ran_here(result):
        titles = ("Asked in this run", "Stored earlier", "Tokens in", "Tokens out", "Cost in all")
        columns = [d.Column("Candidate"), *(d.Column(title, figures=True) for title in titles)]
        blocks += common.folded(d.Table("usage", columns, list(map(_usage, run.usage))))
    return d.Section("who", _TITLE, blocks, _answer(result, run))


def _started(result: Comparison, run: RunInfo) -> str:
    """A suite's own run is stored after those of its benchmarks."""
    return min(each.started for each in (run, *result.members))


def _answer(result: Comparison, run: RunInfo) -> d.Answer:
    who = f"The account {run.operator.user}" if run.operator else "An unrecorded account"
    started = _started(result, run)
    if common.from_logs(result):
        text = (
            f"{who} imported another tool's logs on {day(started)}. Who ran that is not recorded."
        )
        return d.Answer("soft", "Partly known", text)
    text = f"{who} ran it on {moment(started)}."
    oldest = min((each.oldest for each in run.usage if each.oldest), default=started)
    if oldest[:10] < started[:10]:
        text += f" It reused stored answers, the oldest from {day(oldest)}."
    if files := common.recorded(result):
        text += f" Who recorded the answers of {listing(files, 3)}, and when, is not known."
        return d.Answer("soft", "Partly known", text)
    return d.Answer("", "", text)


def _facts(result: Comparison, run: RunInfo) -> Iterator[tuple[str, d.Line]]:
    started = _started(result, run)
    took = ""
    if run.finished and common.ran_here(result):
        span = datetime.fromisoformat(run.finished) - datetime.fromisoformat(started)
        took = f"; it took {duration(span.total_seconds()) if span else 'under a second'}"
    yield "Run", f"Number {run.id}, started on {moment(started)}{took}."
    if operator := run.operator:
        unverified = d.note("As the machine gave them. Nothing verifies a name.")
        yield "Account", [d.name(operator.user), " on ", d.name(operator.host), unverified]
    yield "Software", f"ownbench {run.ownbench}" + (f", {operator.platform}" if operator else "")


def _usage(usage: Usage) -> d.Row:
    since = f"since {day(usage.oldest)}" if usage.oldest else ""
    tokens = (
        "unknown" if n is None else f"{n:,}" for n in (usage.input_tokens, usage.output_tokens)
    )
    cost = "unknown" if usage.cost is None else figures.dollars(usage.cost)
    reused = [f"{usage.reused:,}", d.note(since)]
    return d.Row([d.name(usage.candidate), f"{usage.asked:,}", reused, *tokens, cost])
