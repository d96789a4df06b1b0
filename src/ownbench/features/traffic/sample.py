"""`ownbench sample`: draw a benchmark from a log of traffic, and store it."""

import re
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date
from typing import Any

from ownbench.core import layout
from ownbench.core.errors import IncompleteError, InputError, SealedError
from ownbench.core.options import takes
from ownbench.core.provenance import user
from ownbench.core.sets import PAIR_FIELDS, Member, Scheme, Version
from ownbench.core.text import count, name_key
from ownbench.core.thinking import visible
from ownbench.core.types import Benchmark, Candidate
from ownbench.features.labels.api import make_scheme
from ownbench.features.traffic.draw import draw_members
from ownbench.features.traffic.options import Day, SampleOptions
from ownbench.features.traffic.summary import Sampled, summarise
from ownbench.features.traffic.survey import LogSource, Recipe, Survey, surveyed
from ownbench.models.gate import Gate
from ownbench.models.provider import BaseProvider
from ownbench.models.registry import make_provider
from ownbench.models.trust import is_trusted
from ownbench.project.folder import Project
from ownbench.project.privacy import guarded
from ownbench.project.progress import Progress
from ownbench.project.store import events, ledger, seals, sets
from ownbench.project.store.database import Database, open_store, root_of, transaction
from ownbench.running.candidates import Model, resolve
from ownbench.running.options import several
from ownbench.running.own_halves import exposure_warning
from ownbench.running.plan import plan
from ownbench.running.work import Work
from ownbench.scoring.inference import labels_of
from ownbench.scoring.reading.picks import Picker
from ownbench.tables import roles
from ownbench.tables.reader import read_table
from ownbench.tables.records import ReadOptions

_UNTAGGED = "(not tagged)"
_PROMPT = (
    "Classify the request below by its {{ field }}. Reply with exactly one of: {{ labels }}.\n\n"
    "Request:\n{{ input }}"
)

MOST_ITEMS = 20_000


def ask(
    gate: Gate,
    members: Sequence[Member],
    name: str,
    values: Sequence[str],
    tagger: tuple[Candidate, BaseProvider],
    progress: Progress,
) -> list[Member]:
    """Have a model tag the members with one of `values`. Only a trusted one sees sealed items."""
    candidate, provider = tagger
    items = [
        replace(member.item, fields={"field": name})
        for member in members
        if is_trusted(candidate) or member.item.half == "open"
    ]
    questions = Benchmark(name, tuple(items), {}, _PROMPT, labels=tuple(values))
    share = replace(plan(questions, candidate, provider, 1), role="tagger")
    said = Work(root_of(gate.db), "tagging").ask(gate, [share], progress)[share.label]
    replies = {job.request.item.id: reply for job, reply in zip(share.jobs, said, strict=True)}
    if errors := [reply.error for reply in replies.values() if not reply.status.measured]:
        raise IncompleteError(
            f"{count(len(errors), 'call')} to {candidate.name} failed ({errors[0]}).",
            "The same command draws the same sample and asks only for those.",
        )

    def tag(member: Member) -> str:
        text = visible(replies[member.item.id].text).text if member.item.id in replies else ""
        found = Picker(values, lettered=False, sought="label").one(text).positions
        return values[min(found)] if len(found) == 1 else _UNTAGGED

    return [m.with_item(slices={**m.item.slices, name: tag(m)}) for m in members]


@guarded
@takes(SampleOptions)
def sample(options: SampleOptions) -> Sampled:
    """Draw a benchmark named `into` from a log, in the proportions of real traffic.

    Args:
        by: What to stratify by: columns, filled fields, `language`, `script` or `code_switched`.
        oversample: A stratum's rate of drawing against the rest, such as `{"intent=fraud": 10}`.
        columns: The column for a role. References are taken only if `reference` is named.
        keep: Other columns for prompts and raters to see. `pair` names two answers to compare.
        fill: Fields to learn from the rows that have them, in the log or in the table `tags`.
        ask: Fields, each with its values, for the model `tagger` to fill.
        scheme: What raters are asked: `kind`, `options`, `scale` and `rubric`.
    """
    home = Project.find(options.project)
    check_name(options.into, home)
    by, keep, fill = map(several, (options.by, options.keep, options.fill))
    factors = dict(options.oversample or {})
    by += [
        f
        for f in dict.fromkeys(key.partition("=")[0] for key in factors if "=" in key)
        if name_key(f) not in map(name_key, by)
    ]
    if not 2 <= options.n <= MOST_ITEMS or not all(0 < each <= 1e6 for each in factors.values()):
        raise InputError(
            f"a sample has from 2 to {MOST_ITEMS:,} items, and oversampling is above 0.",
            "Correct -n or --oversample.",
        )
    if len(options.pair) not in (0, 2):
        raise InputError("a pair is two columns.", "Write --pair FIRST,SECOND.")
    asked = dict(options.scheme or {})
    if options.pair:
        asked = {"kind": "pairwise"} | asked
    kept = {column: column for column in keep} | dict(zip(PAIR_FIELDS, options.pair, strict=False))
    recipe = Recipe(
        options.n,
        options.seed,
        by,
        factors,
        dict(options.columns or {}),
        kept,
        _tagged(options.tags, fill),
        dict(options.ask or {}),
        options.mask,
    )
    source = log_source(options.log, options.since, options.until, options.read)
    with surveyed(source, recipe) as survey:
        drawn = draw_members(survey, options.n, options.seed, seals.in_force())
        traffic = survey.traffic()
        given = [member.with_item(references=member.given).item for member in drawn.members]
        chosen = make_scheme(Scheme(), asked, labels_of(given), drawn.members)
        with open_store(home.root) as db:
            check_unused(db, options.into)
            members = tagged_by_model(
                db, options.into, drawn.members, recipe, options.tagger, home, options.progress
            )
            version = Version(
                options.into,
                1,
                time.time(),
                f"drawn from {traffic.source}",
                chosen,
                traffic,
                stored_recipe(survey),
                tuple(members),
            )
            with transaction(db):
                check_unused(db, options.into)
                save_drawn(db, version)
        return summarise(version, survey, drawn.masked)


def log_source(log: Any, since: Day, until: Day, read: ReadOptions | None) -> LogSource:
    try:
        first, last = (
            date.fromisoformat(day) if isinstance(day, str) else day for day in (since, until)
        )
    except ValueError:
        raise InputError("a date of the range cannot be read.", "Write it as 2026-09-30.") from None
    if first and last and first > last:
        raise InputError("the range ends before it starts.", "Swap --since and --until.")
    layout.note_sampling()
    return LogSource(log, first, last, read)


def stored_recipe(survey: Survey) -> dict[str, Any]:
    return asdict(survey.recipe) | {"drawn": time.time()}


def save_drawn(db: Database, version: Version) -> None:
    exposed = ledger.exposed_fingerprints(db)
    secret = [
        m
        for m in version.members
        if m.item.half == "sealed" and m.item.text_fingerprint not in exposed
    ]
    sets.save(db, version)
    seals.add(db, version.name, secret)
    seals.link_projects_read(db)
    layout.claim_files_read(root_of(db))
    events.add(
        db, version.name, "sampled", user(), version=version.number, source=version.traffic.source
    )


def tagged_by_model(
    db: Database,
    name: str,
    members: list[Member],
    recipe: Recipe,
    tagger: Model | None,
    home: Project,
    progress: Progress | None,
) -> list[Member]:
    if bool(recipe.ask) != (tagger is not None):
        raise InputError(
            "--ask and --tagger go together.", "Name the field with its values, and the model."
        )
    if tagger is None:
        return members
    home.load_env()
    progress = Progress() if progress is None else progress
    ((candidate, folder),) = resolve([tagger], home, {}, ReadOptions())
    if not is_trusted(candidate):
        if sets.last_sealed(db, name):
            raise SealedError(
                f"{candidate.name} is not declared controlled, and the new items of '{name}' that "
                "it tagged could never be sealed.",
                "Tag with a controlled model.",
            )
        progress.warn(exposure_warning(name, candidate.name, "tag with a controlled model"))
    for field, values in recipe.ask.items():
        provider = make_provider(candidate, folder)
        members = ask(Gate(db, name), members, field, values, (candidate, provider), progress)
    return members


def check_name(name: str, home: Project) -> None:
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise InputError(f"'{name[:70]}' cannot name a benchmark.", "Use letters, digits, - and _.")
    if (entry := home.config.benchmarks.get(name)) and entry.data:
        raise InputError(
            f"'{name}' has its own data in ownbench.yaml.",
            "Pick another name, or remove its `data`.",
        )


def check_unused(db: Database, name: str) -> None:
    if name in sets.names(db):
        raise InputError(
            f"there is a benchmark '{name}' already.",
            f"Pick another name, or use `ownbench refresh {name} LOG`.",
        )


def _tagged(tags: Any, fill: Sequence[str]) -> dict[str, list[list[str]]]:
    if tags is None:
        return {name: [] for name in fill}
    table = read_table(tags, [*roles.INPUT.names, *fill], as_shown=True)
    found = table.assign([roles.ID, roles.INPUT], {})
    texts = table.texts(table.require(found, roles.INPUT, "the tagged requests"))
    if not fill and len(table.free()) != 1:
        raise table.reading.error(
            "it does not say which column holds the tags.", "Name it with --fill."
        )
    return {
        name: [
            [text, tag]
            for text, tag in zip(texts, table.labels(table.named(name)), strict=True)
            if text and tag
        ]
        for name in fill or table.free()
    }
