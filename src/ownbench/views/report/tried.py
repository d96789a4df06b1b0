"""Every benchmark, candidate and variant that the project has run."""

from collections.abc import Iterator

from ownbench.core.background import Background, Tried, TriedBenchmark, TriedModel
from ownbench.core.text import count
from ownbench.decision.results import Comparison
from ownbench.views import document as d
from ownbench.views.report import common


def section(result: Comparison, background: Background) -> d.Section:
    return d.Section("tried", "Everything that was run", list(_blocks(result, background.tried)))


def _blocks(result: Comparison, tried: Tried) -> Iterator[d.Block]:
    if not common.ran_here(result):
        yield d.Paragraph(
            "These scores were made elsewhere. How many other benchmarks, candidates or prompts "
            "were tried before these were picked is not known."
        )
    if not tried.benchmarks:
        return
    runs = sum(each.runs for each in tried.benchmarks)
    variants = sum(sum(each.variants.values()) for each in tried.models)
    yield d.Paragraph(
        f"This project holds {count(runs, 'run')} of {count(len(tried.models), 'model')} on "
        f"{count(len(tried.benchmarks), 'benchmark')}, with {count(variants, 'variant')} in all. "
        "Every one is listed, so that a good result cannot be shown without the tries behind it."
    )
    titles = ("Runs", "Protocols", "Looks at the sealed half")
    columns = [d.Column("Benchmark"), d.Column("Candidates"), d.Column("When")]
    columns += [d.Column(title, figures=True) for title in titles]
    yield d.Table("benchmarks", columns, [_benchmark(result, each) for each in tried.benchmarks])
    columns = [d.Column("Model"), d.Column("Variants tried"), d.Column("Runs", figures=True)]
    if tried.models:
        yield from common.folded(d.Table("models", columns, list(map(_model, tried.models))))
    yield d.Paragraph(
        "A variant is a distinct prompt, way of asking, set of parameters or version of a model's "
        "code on one benchmark. A try in which no answer was measured is none. Tries in other "
        "projects, and changes behind an endpoint or in a file of recorded answers, cannot be "
        "counted.",
        soft=True,
    )


def _benchmark(result: Comparison, each: TriedBenchmark) -> d.Row:
    this = result.run is not None and each.name == result.name
    notes = [f"{each.unfinished:,} unfinished"] * bool(each.unfinished)
    notes += [f"and {each.aside:,} for audits"] * bool(each.aside)
    days = dict.fromkeys(map(common.day, (each.first, each.last)))
    return d.Row(
        [
            [d.name(each.name), [d.tag("this page", "good")] * this],
            ", ".join(each.candidates),
            " to ".join(days),
            [f"{each.runs:,}", d.note(", ".join(notes))],
            f"{each.protocols:,}",
            "no such half" if each.sealed_looks is None else f"{each.sealed_looks:,}",
        ]
    )


def _model(each: TriedModel) -> d.Row:
    variants = ", ".join(f"{n:,} on {benchmark}" for benchmark, n in each.variants.items())
    model = d.note(each.model * (list(each.names) != [each.model]))
    return d.Row([[", ".join(each.names), model], variants, f"{each.runs:,}"])
