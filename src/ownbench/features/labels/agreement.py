"""`ownbench agreement`: how well raters agree, overall, in pairs and by slice."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from pathlib import Path

from ownbench import stats
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.estimate import Estimate
from ownbench.core.numbers import plain_number
from ownbench.core.options import takes
from ownbench.core.outcomes import clusters_of
from ownbench.core.text import count, listing, shorten
from ownbench.core.types import HIDDEN
from ownbench.core.verdicts import Note
from ownbench.features.labels.options import AgreementOptions
from ownbench.features.labels.ratings import RatingsFile, read_ratings
from ownbench.project.folder import Project
from ownbench.project.own.labelling import KAPPA_GATE, Labelling, passes, reaches_gate
from ownbench.project.own.workbench import Workbench, workbench
from ownbench.project.privacy import guarded, redacted
from ownbench.running.options import several
from ownbench.running.own_halves import is_own
from ownbench.stats.raters import independent
from ownbench.stats.sample import THIN
from ownbench.tables.reader import file_stem, is_path

Ratings = Sequence[tuple[str, str, str]]

_MOST_PAIRS, _MOST_CONFUSIONS, _QUICK_RESAMPLES = 15, 10, 300

# 0, 1 and 2 are as often codes as steps; from four values on, numbers are taken as a scale.
_LEAST_STEPS = 4
_CODES_FOR_BLANK = (-1, -9, -99, -999, 99, 999)


@dataclass(frozen=True)
class PairAgreement:
    a: str
    b: str
    kappa: Estimate
    raw: Estimate


@dataclass(frozen=True)
class SliceAgreement:
    by: str
    value: str
    thin: bool
    kappa: Estimate
    alpha: Estimate
    raw: Estimate


@dataclass(frozen=True)
class Confusion:
    labels: tuple[str, str]
    count: int


@dataclass(frozen=True)
class Ruling:
    ruling: str
    adjudicator: str
    note: str


@dataclass(frozen=True)
class Dispute:
    """A disputed item. `opinions` are by rater, and `overruled` the earlier rulings, oldest first.

    Free text about a sealed item is hidden.
    """

    item: str
    opinions: Mapping[str, str]
    ruling: str | None
    adjudicator: str | None
    note: str | None
    overruled: Sequence[Ruling] = ()


@dataclass(frozen=True)
class AgreementReport:
    """How well raters agree. For free text, `raw` is the share that a second person accepted."""

    name: str
    kind: str
    kappa: Estimate
    alpha: Estimate
    raw: Estimate
    passed: bool
    reason: str
    raters: Sequence[str]
    pairs: Sequence[PairAgreement] = ()
    slices: Sequence[SliceAgreement] = ()
    confusions: Sequence[Confusion] = ()
    disputes: Sequence[Dispute] = field(default=(), repr=False)
    warnings: Sequence[str] = ()
    notes: Sequence[Note] = field(default=(), repr=False)


def _of_labels(
    name: str,
    kind: str,
    given: Ratings,
    slices: Mapping[str, Mapping[str, str]],
    clusters: Mapping[str, str | None],
) -> AgreementReport:
    """Measure agreement. `slices` has each item's value by field, `clusters` its conversation."""
    ratings = independent(given)
    agreement = partial(stats.agreement, scale=kind == "scale", clusters=clusters)
    found = agreement(ratings)
    by_item: dict[str, dict[str, str]] = defaultdict(dict)
    for item, rater, label in ratings:
        by_item[item][rater] = label
    sheets = [dict(sorted(labels.items())) for labels in by_item.values()]
    confused: Counter[tuple[str, str]] = Counter()
    for sheet in sheets:
        for (x, of_x), (y, of_y) in combinations(Counter(sheet.values()).items(), 2):
            confused[min(x, y), max(x, y)] += of_x * of_y
    pairs = []
    met = sorted(pair for pair, _ in _meetings(sheets).most_common(_MOST_PAIRS))
    paired = {rater for pair in met for rater in pair}
    theirs = [rating for rating in ratings if rating[1] in paired]
    for a, b in met:
        own = agreement([r for r in theirs if r[1] in (a, b)], resamples=_QUICK_RESAMPLES)
        pairs.append(PairAgreement(a, b, own.kappa, own.raw))
    groups = defaultdict(list)
    for rating in ratings:
        for part in slices.get(rating[0], {}).items():
            groups[part].append(rating)
    parts = {p: agreement(g, resamples=_QUICK_RESAMPLES) for p, g in sorted(groups.items())}
    return AgreementReport(
        name,
        kind,
        *found,
        passed=passes(found),
        reason=_reason(found.kappa),
        raters=sorted({rater for _, rater, _ in given}),
        pairs=pairs,
        slices=[SliceAgreement(*part, own.raw.n < THIN, *own) for part, own in parts.items()],
        confusions=[Confusion(*entry) for entry in confused.most_common(_MOST_CONFUSIONS)],
        warnings=_left_out(set(given) - set(ratings)),
    )


def _meetings(sheets: Sequence[Mapping[str, str]]) -> Counter[tuple[str, str]]:
    """Count the items that each two raters share."""
    met: Counter[tuple[str, str]] = Counter()
    for panel, items in Counter(map(tuple, sheets)).items():
        pairs = combinations(panel, 2)
        met.update(pairs if items == 1 else dict.fromkeys(pairs, items))
    return met


def _left_out(settling: set[tuple[str, str, str]]) -> list[str]:
    if not settling:
        return []
    raters = listing(sorted({rater for _, rater, _ in settling}))
    return [
        f"Left out: {count(len(settling), 'further label')} by {raters}, given mostly where the "
        "others disagreed. Settling a dispute is no independent opinion."
    ]


def _reason(kappa: Estimate) -> str:
    if kappa.value is None:
        return f"Kappa is undefined: {kappa.reason}."
    figure = f"Kappa is {kappa.value:.3f} on {count(kappa.n, 'item')}"
    if not reaches_gate(kappa.value):
        return (
            f"{figure}, below {KAPPA_GATE}. Fix the rubric, starting with the labels most confused."
        )
    doubt = ", though its interval reaches below that" if (kappa.low or 0) < KAPPA_GATE else ""
    return f"{figure}, which meets {KAPPA_GATE}{doubt}."


def _of_free_text(name: str, labelling: Labelling) -> AgreementReport:
    """Measure how often a second person accepts an answer. There is no chance level to beat."""
    sheets = labelling.sheets
    checked = [m.item for m in labelling.version.members if len(sheets[m.item.id].opinions) > 1]
    accepted = [sheets[item.id].unanimous for item in checked]
    no_kappa = Estimate.undefined("kappa does not apply to free text", len(checked))
    reason = (
        f"A second person accepted or matched {sum(accepted):,} of {count(len(checked), 'answer')}."
    )
    return AgreementReport(
        name,
        "reference",
        no_kappa,
        no_kappa,
        stats.mean(accepted, clusters=clusters_of(checked)),
        passed=bool(checked),
        reason=f"{reason} Kappa does not apply to free text."
        if checked
        else "No answer has been checked yet.",
        raters=sorted({o.rater for sheet in labelling.sheets.values() for o in sheet.opinions}),
    )


@guarded
@takes(AgreementOptions)
def agreement(options: AgreementOptions) -> AgreementReport:
    """How well the raters of a benchmark, or of a table of labels, agree.

    `kind` is `category` or `scale`, and `raters` names the columns of a wide table. `columns`
    gives the column for `item`, `rater`, `label` or `cluster`.
    """
    home = Project.find(options.project)
    by, raters = several(options.by), several(options.raters)
    if options.target is None or (
        is_own(options.target, home) and not Path(options.target).is_file()
    ):
        with workbench(options.target, options.project) as bench:
            return _of_benchmark(bench, by)
    file = read_ratings(options.target, options.columns or {}, raters, by, options.read)
    steps = len({label for _, _, label in file.ratings})
    if options.kind is None:
        _check_scale(file)
    chosen = options.kind or ("scale" if file.numeric and steps >= _LEAST_STEPS else "category")
    if chosen not in ("category", "scale") or (chosen == "scale" and not file.numeric):
        raise InputError(
            f"these labels cannot be read as '{chosen}'.",
            "--kind is category, or scale for numbers.",
        )
    warnings = list(file.warnings)
    if file.numeric and options.kind is None:
        other = "category" if chosen == "scale" else "scale"
        warnings.append(
            f"The labels are numbers, taken as a {chosen}. Pass --kind {other} to change that."
        )
    name = file_stem(options.target) if is_path(options.target) else "data"
    report = _of_labels(name, chosen, file.ratings, redacted(file.slices), file.clusters)
    return replace(report, warnings=[*warnings, *report.warnings])


def _check_scale(file: RatingsFile) -> None:
    """Ask about a word, or a code such as 99, among the steps of a scale."""
    labels = {label for _, _, label in file.ratings}
    numbers = {label: float(plain) for label in labels if (plain := plain_number(label, "."))}
    steps = [number for number in numbers.values() if number not in _CODES_FOR_BLANK]
    if len(steps) < _LEAST_STEPS or len(labels) > 2 * len(steps):
        return
    low, high = min(steps) - 1, max(steps) * 2
    odd = sorted(own for own in labels if own not in numbers or not low <= numbers[own] <= high)
    odd = [own for own in odd if own not in numbers or numbers[own] in _CODES_FOR_BLANK]
    if odd:
        shown = listing([f"'{shorten(label, 40)}'" for label in odd])
        raise InputError(
            f"the labels run from {min(steps):g} to {max(steps):g}, apart from {shown}.",
            "Empty those cells if they stand for no label. Otherwise pass --kind category, or "
            "--kind scale for numbers.",
            where=file.name,
        )


def _of_benchmark(bench: Workbench, by: Sequence[str]) -> AgreementReport:
    members, kind = bench.version.members, bench.version.scheme.kind
    known = {name for member in members for name in member.item.slices}
    for name in (name for name in by if name not in known):
        raise InputError(f"the items have no slice '{name}'.", did_you_mean(name, sorted(known)))
    slices = {
        m.item.id: {k: v for k, v in m.item.slices.items() if not by or k in by} for m in members
    }
    if kind == "reference":
        report = _of_free_text(bench.name, bench.labelling)
    else:
        report = _of_labels(
            bench.name, kind, bench.labelling.ratings(), slices, bench.labelling.clusters()
        )
    secret = {member.item.id for member in bench.half("sealed")}

    def shown(item: str, text: str) -> str:
        # A sealed item's label is its reference.
        return HIDDEN if text and item in secret else text

    disputes = [
        Dispute(
            item,
            {k.rater: shown(item, k.value) if k.action == "label" else k.action for k in opinions},
            ruling and shown(item, ruling.value),
            ruling and ruling.rater,
            (ruling and shown(item, ruling.note)) or None,
            [
                Ruling(shown(item, k.value), k.rater, shown(item, k.note))
                for k in bench.labelling.sheets[item].earlier_rulings
            ],
        )
        for item, opinions, ruling in bench.labelling.log()
    ]
    notes = [
        Note(k.item, k.rater, k.action, shown(k.item, k.note))
        for k in bench.labelling.clicks
        if k.note.strip() and k.action != "dispute"
    ]
    return replace(report, disputes=disputes, notes=notes)
