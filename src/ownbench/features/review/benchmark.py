"""`review --into`: the items that a review has come to, as a benchmark of the team's own."""

import json
import time
from collections import defaultdict
from dataclasses import asdict, replace

import numpy as np

from ownbench.core import layout
from ownbench.core.actions import calls_made
from ownbench.core.errors import InputError
from ownbench.core.sets import Member, Scheme, Traffic, Version
from ownbench.core.types import LOGGED, Item
from ownbench.features.labels.api import make_scheme
from ownbench.features.traffic.draw import marked_if_sealed
from ownbench.features.traffic.sample import check_name, check_unused, save_drawn
from ownbench.features.traffic.survey import Recipe, stratum_name
from ownbench.project.folder import Project
from ownbench.project.store import seals
from ownbench.project.store.database import transaction
from ownbench.running.stored.reviewed import DistinctAnswer, Marksheet
from ownbench.scoring.inference import labels_of

_LABEL_WORDS = 6


def save_benchmark(sheet: Marksheet, name: str, home: Project) -> Version:
    """Store the items as far as people have got, with the answers that they marked right.

    Those that nobody had to read stay in. Without them it would hold only the hard requests.
    """
    reviewed, log = sheet.reviewed, sheet.reviewed.run.record.log
    check_name(name, home)
    if name == reviewed.benchmark.name:
        raise InputError(f"'{name}' is the name of the run.", "Give the benchmark another.")
    members = _members(sheet)
    if not any(member.given for member in members):
        fix = "Mark answers right or wrong with `ownbench review` first."
        raise InputError("no answer has been marked right.", fix)
    total = sum(member.item.weight for member in members)
    traffic = Traffic(reviewed.benchmark.name, total, {stratum_name(()): total}, {}, total)
    given = [member.with_item(references=member.given).item for member in members if member.given]
    labels = labels_of(given)
    # Canned replies recur as labels do, but are no options to pick from.
    if any("\n" in label or len(label.split()) > _LABEL_WORDS for label in labels):
        labels = ()
    scheme = make_scheme(Scheme(rubric=reviewed.rubric), {}, labels, members)
    version = Version(
        name,
        1,
        time.time(),
        f"from the review of {reviewed.benchmark.name}",
        scheme,
        Traffic(**log.traffic) if log else traffic,
        {**(log.recipe if log else asdict(Recipe()) | {"drawn": time.time()}), "n": len(members)},
        tuple(marked_if_sealed(members, seals.load(reviewed.db))),
    )
    if data := (reviewed.run.record.recipe or {}).get("benchmark", {}).get("data"):
        # So that this benchmark's seals hold for whoever reads the log from another project.
        layout.note_sampling()
        layout.note_read(home.root / data)
    with transaction(reviewed.db):
        check_unused(reviewed.db, name)
        save_drawn(reviewed.db, version)
    return version


def _members(sheet: Marksheet) -> list[Member]:
    reviewed, lineup, readings = sheet.reviewed, sheet.contest.lineup, sheet.position.readings
    reach = max(readings.gaps(*pair).reach for pair in lineup.pairs)
    slots = lineup.reading_order[lineup.turn[lineup.reading_order] < reach]
    sampled = lineup.cluster >= 0
    share = lineup.weight[slots[sampled[slots]]].sum() / (lineup.weight[sampled].sum() or 1)
    right: dict[int, list[DistinctAnswer]] = defaultdict(list)
    logged = {}
    models = [candidate.model for candidate in reviewed.run.candidates]
    for position, codes in zip(lineup.item[slots].tolist(), lineup.codes.T[slots], strict=True):
        marked = (code for code in np.unique(codes) if readings.marks.right.get(code, 0) > 0.5)
        right[position] += (reviewed.answers[code] for code in marked)
        if LOGGED in models and (code := codes[models.index(LOGGED)]) >= 0:
            logged[position] = reviewed.answers[code]
    by = reviewed.run.record.log.recipe["by"] if reviewed.run.record.log else ()

    def member(position: int) -> Member:
        item, own = lineup.items[position], logged.get(position)
        chance = item.chance if item.certain else item.chance * float(share)
        return Member(
            replace(item, references=(), chance=chance, variance_factor=1.0),
            stratum_name([item.slices[name] for name in by]),
            given=tuple(dict.fromkeys(_reference(each, item) for each in right[position])),
            suggestion=(own.turns[-1] or None) if own else None,
            tool_calls=tuple(own.reply.details.get("tool_calls", ())) if own else (),
        )

    return list(map(member, right))


def _reference(answer: DistinctAnswer, item: Item) -> str:
    if not item.tools or "trajectory" in answer.reply.details:
        return answer.turns[-1]
    calls = [{"name": call.name, "arguments": call.given} for call in calls_made(answer.reply)]
    return json.dumps(calls, ensure_ascii=False)
