"""`ownbench claim`."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ownbench.catalog.index import SUFFIXES, Catalog
from ownbench.comparing.results import Comparison, with_every_score
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.options import recast, takes
from ownbench.core.text import listing
from ownbench.core.types import Candidate
from ownbench.features.claim.analysis import assess, matching, restate
from ownbench.features.claim.options import ClaimOptions, StatedOptions
from ownbench.features.claim.reader import from_flags, read_claims
from ownbench.features.claim.result import Assessment, Claim, Known
from ownbench.project.folder import Project
from ownbench.project.privacy import guarded, redacted
from ownbench.project.store import runs, sets
from ownbench.project.store.database import store_or_empty
from ownbench.running.candidates import from_config
from ownbench.running.compare import compare
from ownbench.running.stored.own_runs import deciding_run

_PARTIAL_CREDIT = (
    "scale",
    "3c3h",
    "rubric",
    "pairwise",
    "votes",
    "f1",
    "rouge",
    "chrf",
    "wer",
    "cer",
)


class _Source(NamedTuple):
    """`run` is None for the one that was named."""

    run: int | None
    name: str
    candidates: Sequence[Candidate]
    own: bool = True


class OwnRuns:
    """The one that `on` names, or else every finished run on the team's own items, newest first."""

    def __init__(self, home: Project, on: Any) -> None:
        self._home = home
        self._results: dict[int | None, Comparison] = {}
        self._sets: list[str] = list(home.config.benchmarks)
        self.warnings: list[str] = []
        stored = self._stored()
        self._sources = [source for source in stored if source.own]
        self._others = [source for source in stored if not source.own and on is None]
        if on is not None:
            result = on if isinstance(on, Comparison) else compare(on, project=home.root)
            self._results[None] = with_every_score(result)
            self._sources = [_Source(None, result.name, result.outcomes.candidates)]

    def added_to(self, found: Assessment) -> Assessment:
        stated = found.stated
        model, rival = stated.candidate or stated.model, stated.rival_candidate or stated.rival
        for name in filter(None, [stated.candidate, stated.rival_candidate]):
            self._require(name)
        matches = [(s, self._one(model, s), self._one(rival, s)) for s in self._sources]
        usable = [(s, a, None if b == a else b) for s, a, b in matches if a is not None]
        if not usable:
            if None in self._results:
                names = listing([c.name for c in self._sources[0].candidates])
                self.warnings.append(
                    f"{model or 'The model'} was not found in {self._sources[0].name}, which has "
                    f"{names}. Name the two with --own-model and --own-rival."
                )
            self._point_to_others(model)
            return replace(found, command=self._command(model, rival))
        source, a, b = next((match for match in usable if match[2]), usable[0])
        if source.run not in self._results:
            self._results[source.run] = compare(run=source.run, project=self._home.root)
        if self._results[source.run].review:
            return replace(found, command=self._command(model, rival))
        own = restate(self._results[source.run], a, b, found.difference.value)
        lacking = b is None and (rival is not None or stated.rival_score is not None)
        return replace(
            found, own=own, command=self._command(a, rival, source.name) if lacking else None
        )

    def _stored(self) -> list[_Source]:
        found = []
        with store_or_empty(self._home.root) as db:
            self._sets = [*sets.names(db), *self._sets]
            for name in runs.benchmark_names(db):
                for run in runs.finished(db, name):
                    deciding = deciding_run(db, name, run)
                    source = _Source(deciding.id, name, deciding.candidates, _is_own(run))
                    found.append((run.id, source))
        return [source for _, source in sorted(found, key=lambda pair: -pair[0])]

    def _point_to_others(self, model: str | None) -> None:
        for source in self._others:
            if model and matching(model, source.candidates):
                self.warnings.append(
                    f"{source.name} has {model}, but is public or imported. To restate the claim "
                    f"on it, add --on {shlex.quote(source.name)}."
                )
                return

    def _one(self, name: str | None, source: _Source) -> str | None:
        found = matching(name, source.candidates) if name else []
        if len(found) > 1:
            self.warnings.append(
                f"In {source.name}, {listing(found)} could each be {name}. Say which with "
                "--own-model or --own-rival."
            )
        return found[0] if len(found) == 1 else None

    def _require(self, name: str) -> None:
        if not any(matching(name, source.candidates) for source in self._sources):
            known = dict.fromkeys(c.name for source in self._sources for c in source.candidates)
            fix = did_you_mean(name, known) or "Run it first, or name a file of scores with --on."
            raise InputError(f"no run on your own items has a candidate '{name}'.", fix)

    def _command(self, model: str | None, rival: str | None, ran: str | None = None) -> str:
        configured = [from_config(*entry) for entry in self._home.config.candidates.items()]

        def spec(name: str | None, otherwise: str) -> str:
            if name and len(found := matching(name, configured)) == 1:
                return found[0]
            # The name in front lets the claim find this candidate next time.
            return f"{re.sub('[:=]', '-', name)}=PROVIDER:MODEL" if name else otherwise

        target = ran if ran in self._sets else next(iter(self._sets), "ITEMS.csv")
        words = ["run", str(target), "-m", spec(model, "MODEL"), "-m", spec(rival, "RIVAL")]
        return shlex.join(["ownbench", *words])


def _is_own(run: runs.StoredRun) -> bool:
    """Whether a run is of the team's work: not of a public benchmark, nor of imported logs."""
    return run.record.kind in ("own", "file")


@guarded
@takes(ClaimOptions)
def claim(options: ClaimOptions) -> Claim:
    """Test a vendor's claim, and restate it on the team's own items. Makes no calls.

    Leave out what was not disclosed. Scores are written as 0.82, 82 or "82%".

    Args:
        claims: A path or data frame with a claim on each row. Other arguments fill its blanks.
        benchmark: If the catalog knows it, it supplies the items, chance and known flaws.
        attempts: The tries at each item, of which the best counted.
        same_protocol: Whether the rival was run the same way.
        variants: How many checkpoints or settings were scored before the best was published.
        on: The team's own results, as `compare` takes or returns them. If left out, the latest
            run on the team's own items that has the two.
        candidate: The model's name in those results, if it is not found by its name or model.
    """
    given = vars(recast(options, StatedOptions))
    home = Project.find(options.project)
    if options.claims is None:
        stated, warnings = [from_flags(given)], list[str]()
    else:
        stated, warnings = read_claims(options.claims, given, options.columns or {}, options.read)
    stated = redacted(stated)
    catalog, own = Catalog(home.root), OwnRuns(home, options.on)
    names = dict.fromkeys(one.benchmark for one in stated if one.benchmark)
    known = {name: _known(catalog, name, warnings) for name in names}
    found = [own.added_to(assess(one, known.get(one.benchmark or ""))) for one in stated]
    if (tested := sum(one.beyond_noise is not None for one in found)) > 1:
        warnings.append(
            f"Each of the {tested} gaps is tested by itself. Between equal models one gap in 20 "
            "passes, and a vendor chooses which to show."
        )
    return Claim(found, list(dict.fromkeys([*warnings, *own.warnings])))


def _known(catalog: Catalog, name: str, warnings: list[str]) -> Known | None:
    # A vendor's text must not name a file to be opened.
    found = None if name.lower().endswith(SUFFIXES) else catalog.find(name)
    if found is None:
        warnings.append(f"The catalog has no '{name}'. {catalog.near(name)}".strip())
        return None
    entry, card = found.entry, found.entry.card
    scorer = entry.scorer.get("name") if isinstance(entry.scorer, dict) else entry.scorer
    return Known(
        name=found.name,
        # The catalog counts whole benchmarks only.
        items=None if found.subsets else entry.data.items,
        chance=card.chance,
        standard=card.standard,
        flaws=card.flaws,
        graded=bool(entry.members) or entry.mass or scorer in _PARTIAL_CREDIT,
    )
