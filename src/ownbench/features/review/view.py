"""Where a review stands, for the terminal. It names no leader until the reading is over."""

from collections.abc import Iterator

from ownbench.comparing import cells
from ownbench.core.findings import command
from ownbench.core.text import count
from ownbench.features.review.options import ReviewOptions
from ownbench.features.review.result import Reviewed
from ownbench.render import document as d


def standing(found: Reviewed, options: ReviewOptions) -> d.Document:
    done = d.part(*map(d.Paragraph, _done(found, options)))
    if decision := found.decision:
        verdict = d.Verdict(decision.status, "", cells.headline(decision), decision.reason)
        return d.Document(conclusion=[verdict], sections=[done])
    review = found.review
    near = f", which may be about {review.progress:.0%} of the way" if review.read else ""
    said = f"{found.name}: not settled yet. People have read {count(review.read, 'item')}{near}."
    return d.Document(conclusion=[d.Heading(said)], sections=[done])


def _done(found: Reviewed, options: ReviewOptions) -> Iterator[str]:
    if found.imported is not None:
        yield f"Took in {count(found.imported, 'new grade')}."
    if found.written:
        yield f"Wrote {count(found.written, 'item')} to {options.output}."
    elif found.written is not None:
        yield "Nothing needs reading, so no sheet was written."
    if kappa := found.review.kappa:
        twice = count(kappa.n, "grade")
        yield f"On {twice} given twice, the reviewers' kappa is {cells.coefficient(kappa)}."
    if found.benchmark:
        lacking = f", of which {found.to_label:,} have no reference yet" if found.to_label else ""
        yield f"Made the benchmark {found.benchmark}: {count(found.items, 'item')}{lacking}."
        if found.to_label:
            yield (
                "It holds the drawn items as far as people have got, with those that nobody had to "
                "read, so that it stands for the traffic."
            )


def next_step(found: Reviewed, options: ReviewOptions) -> str:
    def line(*words: object) -> str:
        return f"`{command(*words, project=options.project)}`"

    name, whose = found.name, [word for name in options.people for word in ("--rater", name)]
    how_far = ["--all"] if options.everything else ["--scores"] if options.scores else []
    if found.written:
        again = line("review", name, *how_far, "--import", options.output)
        return f"write yes or no in its column 'right', and then {again}."
    if found.benchmark and found.to_label:
        return f"{line('serve', found.benchmark)} has two people label it."
    if found.benchmark:
        return (
            f"{line('run', found.benchmark, '-m', 'MODEL')} scores a model on it, and "
            f"{line('check', found.benchmark, '--save')} makes that a gate. "
            f"{line('seal', found.benchmark)} seals half of what only controlled candidates saw."
        )
    path = options.output or options.sheet
    by_sheet = [] if path is None else ["-o", path, *whose]
    going_on = line("review", name, *how_far, *by_sheet)
    if not found.decision:
        return f"{going_on} {'writes the next sheet' if by_sheet else 'goes on'}."
    share = f"{line('report', name)} writes a page to share."
    if not how_far:
        scores = line("review", name, "--scores", *by_sheet)
        return f"{share} {scores} goes on to each candidate's own score."
    return share if found.written == 0 else f"{going_on} goes on, if any are left. {share}"
