"""Who ran it, what else the project has tried, and how far its graders can be trusted."""

import shlex
from collections.abc import Iterator
from datetime import datetime

from ownbench.comparing import cells
from ownbench.comparing.judged import view
from ownbench.comparing.results import Comparison, Review, from_logs
from ownbench.comparing.reviewed.sentences import how_far
from ownbench.core import figures
from ownbench.core.background import Background, Tried, TriedBenchmark, TriedModel
from ownbench.core.figures import duration
from ownbench.core.language import joined, say
from ownbench.core.provenance import Ceiling, RunInfo, Usage
from ownbench.core.text import count, listing
from ownbench.features.report import common
from ownbench.features.report.common import day, moment
from ownbench.render import document as d
from ownbench.render.bars import axis_for, bar_of

_TITLE = say("Who ran it, and when?")

_GRADERS = say("Can the grading be trusted?")
_KAPPA = say("Kappa is agreement beyond chance: 0 is what guessing gives, and 1 is full agreement.")


def who_section(result: Comparison) -> d.Section:
    if (run := result.run) is None:
        text = (
            say("Another tool wrote these logs, and ownbench reads no author from them.")
            if from_logs(result)
            else say("A table of scores does not say who made it, or when.")
        )
        return d.Section("who", _TITLE, [], d.Answer("soft", say("Unknown"), text))
    blocks: list[d.Block] = [d.Facts(list(_facts(result, run)))]
    if common.ran_here(result):
        titles = (
            say("Asked in this run"),
            say("Stored earlier"),
            say("Tokens in"),
            say("Tokens out"),
            say("Cost in all"),
        )
        columns = [d.Column(say("Candidate")), *(d.Column(title, figures=True) for title in titles)]
        blocks += common.folded(d.Table("usage", columns, list(map(_usage, run.usage))))
    return d.Section("who", _TITLE, blocks, _answer(result, run))


def _started(result: Comparison, run: RunInfo) -> str:
    """Return the earliest start: a suite's own run is stored after those of its benchmarks."""
    return min(each.started for each in (run, *result.members))


def _answer(result: Comparison, run: RunInfo) -> d.Answer:
    who = (
        say("The account {user}", user=run.operator.user)
        if run.operator
        else say("An unrecorded account")
    )
    started = _started(result, run)
    if from_logs(result):
        text = say(
            "{who} imported another tool's logs on {day}. Who ran that is not recorded.",
            who=who,
            day=day(started),
        )
        return d.Answer("soft", say("Partly known"), text)
    text = say("{who} ran it on {moment}.", who=who, moment=moment(started))
    oldest = min((each.oldest for each in run.usage if each.oldest), default=started)
    if oldest[:10] < started[:10]:
        text += say(" It reused stored answers, the oldest from {day}.", day=day(oldest))
    if files := common.recorded(result):
        text += say(
            " Who recorded the answers of {files}, and when, is not known.", files=listing(files, 3)
        )
        return d.Answer("soft", say("Partly known"), text)
    return d.Answer("", "", text)


def _facts(result: Comparison, run: RunInfo) -> Iterator[tuple[str, d.Line]]:
    started = _started(result, run)
    took = ""
    if run.finished and common.ran_here(result):
        span = datetime.fromisoformat(run.finished) - datetime.fromisoformat(started)
        took = say(
            "; it took {time}",
            time=duration(span.total_seconds()) if span else say("under a second"),
        )
    yield (
        say("Run"),
        say(
            "Number {id}, started on {moment}{took}.", id=run.id, moment=moment(started), took=took
        ),
    )
    if operator := run.operator:
        unverified = d.note(say("As the machine gave them. Nothing verifies a name."))
        yield (
            say("Account"),
            [d.name(operator.user), say(" on "), d.name(operator.host), unverified],
        )
    yield (
        say("Software"),
        f"ownbench {run.ownbench}" + (", " + operator.platform if operator else ""),
    )


def _usage(usage: Usage) -> d.Row:
    since = say("since {day}", day=day(usage.oldest)) if usage.oldest else ""
    tokens = (
        d.UNKNOWN if n is None else f"{n:,}" for n in (usage.input_tokens, usage.output_tokens)
    )
    cost = d.UNKNOWN if usage.cost is None else figures.dollars(usage.cost)
    reused = [f"{usage.reused:,}", d.note(since)]
    return d.Row([d.name(usage.candidate), f"{usage.asked:,}", reused, *tokens, cost])


def tried_section(result: Comparison, background: Background) -> d.Section:
    return d.Section(
        "tried", say("Everything that was run"), list(_blocks(result, background.tried))
    )


def _blocks(result: Comparison, tried: Tried) -> Iterator[d.Block]:
    if not common.ran_here(result):
        yield d.Paragraph(
            say(
                "These scores were made elsewhere. How many other benchmarks, candidates or "
                "prompts were tried before these were picked is not known."
            )
        )
    if not tried.benchmarks:
        return
    runs = sum(each.runs for each in tried.benchmarks)
    variants = sum(sum(each.variants.values()) for each in tried.models)
    yield d.Paragraph(
        say(
            "This project holds {runs} of {models} on {benchmarks}, with {variants} in all. Every "
            "one is listed, so that a good result cannot be shown without the tries behind it.",
            runs=count(runs, "run"),
            models=count(len(tried.models), "model"),
            benchmarks=count(len(tried.benchmarks), "benchmark"),
            variants=count(variants, "variant"),
        )
    )
    titles = [say("Runs"), say("Protocols")]
    if any(each.sealed_looks for each in tried.benchmarks):
        titles.append(say("Looks at the sealed half"))
    columns = [d.Column(say("Benchmark")), d.Column(say("Candidates")), d.Column(say("When"))]
    columns += [d.Column(title, figures=True) for title in titles]
    rows = (_benchmark(result, each).cells[: len(columns)] for each in tried.benchmarks)
    yield d.Table("benchmarks", columns, list(map(d.Row, rows)))
    columns = [
        d.Column(say("Model")),
        d.Column(say("Variants tried")),
        d.Column(say("Runs"), figures=True),
    ]
    if tried.models:
        yield from common.folded(d.Table("models", columns, list(map(_model, tried.models))))
    yield d.Paragraph(
        say(
            "A variant is a distinct prompt, way of asking, set of parameters or version of a "
            "model's code on one benchmark. A try in which no answer was measured is none. Tries "
            "in other projects, and changes behind an endpoint or in a file of recorded answers, "
            "cannot be counted."
        ),
        soft=True,
    )


def _benchmark(result: Comparison, each: TriedBenchmark) -> d.Row:
    this = result.run is not None and each.name == result.name
    notes = (
        [say("{unfinished:,} unfinished", unfinished=each.unfinished)] if each.unfinished else []
    )
    if each.aside:
        notes.append(say("and {aside:,} for audits", aside=each.aside))
    days = list(dict.fromkeys(map(common.day, (each.first, each.last))))
    return d.Row(
        [
            [d.name(each.name), d.tag(say("this page"), "good") if this else ""],
            joined(each.candidates, ", "),
            days[0] if len(days) == 1 else say("{low} to {high}", low=days[0], high=days[1]),
            [f"{each.runs:,}", d.note(joined(notes, ", "))],
            f"{each.protocols:,}",
            say("no such half") if each.sealed_looks is None else f"{each.sealed_looks:,}",
        ]
    )


def _model(each: TriedModel) -> d.Row:
    variants = joined(
        (
            say("{n:,} on {benchmark}", n=n, benchmark=benchmark)
            for benchmark, n in each.variants.items()
        ),
        ", ",
    )
    model = d.note("" if list(each.names) == [each.model] else each.model)
    return d.Row([[joined(each.names, ", "), model], variants, f"{each.runs:,}"])


def graders_section(result: Comparison) -> d.Section:
    own, judge = result.benchmark, result.judge
    if result.review:
        return d.Section("graders", _GRADERS, list(_reviewers(result.review)))
    facts = [
        (say("Raters' kappa"), _labels(result)),
        (say("Human ceiling"), _ceiling(result)),
        (
            say("Judge's agreement") if result.grader.model else say("Scorer's agreement"),
            _judge(result),
        ),
    ]
    blocks: list[d.Block] = [d.Facts(facts)]
    if own and own.ceiling:
        blocks += _against_people(result, own.ceiling)
    if judge:
        blocks += _judge_in_detail(result)
    if (own and own.kappa) or (judge and judge.raw.n):
        blocks.append(d.Paragraph(_KAPPA, soft=True))
    return d.Section("graders", _GRADERS, blocks)


def _reviewers(review: Review) -> Iterator[d.Block]:
    facts: list[tuple[str, d.Line]] = [
        (say("Reviewers"), listing(list(review.people), 8) or say("Nobody has read any yet.")),
        (say("What they read"), how_far(review)),
    ]
    if review.kappa:
        facts.append((say("Raters' kappa"), d.strong(cells.coefficient(review.kappa))))
    else:
        alone = say("Not measured. It takes items that two people have labelled.")
        facts.append((say("Raters' kappa"), alone))
    if review.rubric:
        facts.append((say("What counts as right"), d.quote(review.rubric)))
    if review.helped_by:
        helped = say(
            "{name} went first, to save reading. Only people's grades decide.",
            name=review.helped_by,
        )
        facts.append((say("Judge"), helped))
    yield d.Facts(facts)
    if review.kappa:
        yield d.Paragraph(_KAPPA, soft=True)


def _labels(result: Comparison) -> d.Line:
    if (own := result.benchmark) is None:
        return say(
            "Not measured. Nothing here shows that two people would agree on the right answers."
        )
    kappa = d.strong(cells.coefficient(own.kappa)) if own.kappa else say("Not measured")
    overridden = (
        say(" The check on it was overridden: {override}", override=own.override)
        if own.override
        else ""
    )
    return [kappa, say(". {labels}{overridden}", labels=own.labels, overridden=overridden)]


def _ceiling(result: Comparison) -> str:
    own = result.benchmark
    if own and own.ceiling:
        return cells.ceiling(own.ceiling)
    if own and own.kappa:
        return say("Not measured for these items and this kind of run.")
    return say("Not measured. It takes items that two people have labelled.")


def _judge(result: Comparison) -> d.Line:
    if judge := result.judge:
        step = say(
            " `ownbench judge {name}` draws answers for people to grade.",
            name=shlex.quote(result.name),
        )
        return judge.summary if judge.corrected or result.run is None else judge.summary + step
    if result.grader.unchecked:
        return say("Not measured. {caution}", caution=result.grader.caution)
    if common.ran_here(result):
        return say("ownbench asked no model to judge these answers.")
    return say("Unknown. If a model graded these answers, nothing here shows how well.")


def _against_people(result: Comparison, ceiling: Ceiling) -> Iterator[d.Block]:
    human = ceiling.human
    rows = [
        d.Row(
            [say("The raters, with each other"), cells.coefficient(human)], bar_of(human, "other")
        )
    ]
    for row in result.scores:
        kappa = ceiling.candidates[row.candidate]
        bar = bar_of(kappa, common.role(result, row.candidate))
        rows.append(d.Row([d.name(row.candidate), cells.coefficient(kappa)], bar))
    band = None if human.low is None or human.high is None else (human.low, human.high)
    axis = axis_for([row.bar for row in rows], say("Kappa"), dashed=human.value, band=band)
    columns = [d.Column(say("Who")), d.Column(say("Kappa with the raters"), figures=True)]
    yield from common.folded(d.Table("ceiling", columns, rows, axis))


def _judge_in_detail(result: Comparison) -> Iterator[d.Block]:
    columns = view.beside_scores(result)
    if len(columns) > 1:
        rows = [d.Row([d.name(name), *rest]) for name, *rest in zip(*columns.values(), strict=True)]
        heads = [d.Column(title, figures=at > 0) for at, title in enumerate(columns)]
        yield d.Table("judge", heads, rows)
    if notes := view.notes(result):
        yield d.Bullets(notes)
