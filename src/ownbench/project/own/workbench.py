"""One version of a benchmark in the store, with its labels and what is sealed of it now."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from ownbench.core.errors import (
    GateError,
    IncompleteError,
    InputError,
    NoReferencesError,
    did_you_mean,
)
from ownbench.core.messages import as_openai
from ownbench.core.provenance import user
from ownbench.core.sets import Member, Version
from ownbench.core.text import count, listing
from ownbench.core.types import Item
from ownbench.project.folder import Folder, Project
from ownbench.project.own.labelling import KAPPA_GATE, Labelling, passes
from ownbench.project.store import events, labels, seals, sets
from ownbench.project.store.database import Database, has_store, open_store, transaction
from ownbench.stats.raters import Agreement
from ownbench.tables.roles import CHECKS, EXPECTED_CALLS, STATE

Row = dict[str, Any]


def split_name(target: str) -> tuple[str, int | None]:
    """Split NAME@N, which names an earlier version, in two. A plain NAME has no number."""
    found = re.fullmatch(r"(.+)@v?(\d{1,9})", target)
    return (found[1], int(found[2])) if found else (target, None)


class Problem(NamedTuple):
    check: str
    cause: str
    fix: str


class Workbench:
    def __init__(self, db: Database, target: str | None, *, latest_only: bool = False) -> None:
        known = sets.names(db)
        name, number = split_name(target or (known[0] if len(known) == 1 else ""))
        # Read first, so that any later change is noticed.
        self._stamp = sets.stamp(db, name) if name in known else 0
        self._sealed_ids = seals.own_ids(db)
        version = sets.load(db, name, number)
        if version is None:
            what = f"there is no benchmark '{target}'." if target else "no benchmark is named."
            fix = did_you_mean(name, known) or "Draw one with `ownbench sample LOG --into NAME`."
            raise InputError(
                what, "`ownbench status` lists its versions." if name in known else fix
            )
        if latest_only and number is not None:
            raise InputError("an earlier version cannot be changed.", f"Name it as {name}.")
        self.db, self.name, self.target = db, name, target or name
        self.sealed = seals.load(db)
        self.version: Version = replace(
            version, members=tuple(map(self._as_of_now, version.members))
        )

    def _as_of_now(self, member: Member) -> Member:
        """Put a member in its half by the whole project's seals, which go by text, not version."""
        sealed = (self.name, member.item.id) in self._sealed_ids or bool(
            self.sealed.touching(member.item, *member.given)
        )
        return member if sealed == (member.item.half == "sealed") else member.in_half(sealed=sealed)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Hold the store's lock, for a change that was worked out before it was taken."""
        with transaction(self.db):
            if (self._stamp, self._sealed_ids) != (
                sets.stamp(self.db, self.name),
                seals.own_ids(self.db),
            ):
                raise IncompleteError(
                    f"another process has just changed '{self.name}' or the seals. Nothing was "
                    "done.",
                    "Run the same command again.",
                )
            yield

    @cached_property
    def labelling(self) -> Labelling:
        return Labelling(self.version, labels.standing(self.db, self.version))

    @cached_property
    def agreement(self) -> Agreement | None:
        return self.labelling.agreement()

    def half(self, half: str) -> list[Member]:
        return [member for member in self.version.members if member.item.half == half]

    def pick(self, ids: Iterable[str]) -> list[Member]:
        by_id = {member.item.id: member for member in self.version.members}
        for id_ in (id_ for id_ in ids if id_ not in by_id):
            raise InputError(f"'{self.name}' has no item '{id_}'.", "Check the id.")
        return [by_id[id_] for id_ in dict.fromkeys(ids)]

    def with_references(self, members: Sequence[Member], *, frozen: bool = True) -> list[Member]:
        """Give members their references. If `frozen`, a sealed version keeps those that it had."""
        if frozen and self.version.sealed:
            return list(members)
        single = self.version.override is not None
        return [
            m.with_item(
                references=self.labelling.references(m, trust_single=single),
                rubric=self.version.scheme.rubric,
            )
            for m in members
        ]

    def changed_since_sealing(self) -> list[str]:
        """List the items whose labels no longer give the reference that was sealed."""
        if not self.version.sealed:
            return []
        sealed = self.version.members
        pairs = zip(sealed, self.with_references(sealed, frozen=False), strict=True)
        return [old.item.id for old, new in pairs if old.item.references != new.item.references]

    def pass_gate(self, override: str | None) -> None:
        """Stop unless the labels can be relied on, or someone says why to go on all the same."""
        self.record_override(self.check_gate(override))

    def check_gate(self, override: str | None) -> Problem | None:
        """Like `pass_gate`, but store nothing. Returns the problem that is newly overridden."""
        reason = (override or "").strip()
        problem = self.gate_problem(partial=bool(reason))
        if problem and reason:
            self.version = replace(self.version, override=reason, overridden=problem.check)
            return problem
        if problem and not (self.version.override and self.version.overridden == problem.check):
            fix = f"{problem.fix} Or pass --override REASON, which every report will show."
            raise GateError(problem.cause, fix)
        return None

    def record_override(self, problem: Problem | None) -> None:
        if problem:
            sets.record_override(self.db, self.version)
            self.record("override", reason=self.version.override, problem=problem.cause)

    def gate_problem(self, *, partial: bool = False) -> Problem | None:
        """Find why the labels cannot be relied on: a low kappa, or items with one rater.

        Lone labels are no problem while labelling goes on, unless `partial` ones are wanted.
        """
        sheets, found = self.labelling.sheets, self.agreement
        if found is not None and found.raw.n > 0 and not passes(found):
            kappa = found.kappa
            how = (
                f"undefined: {kappa.reason}"
                if kappa.value is None
                else f"{kappa.value:.3f}, below {KAPPA_GATE}"
            )
            fix = (
                f"See `ownbench agreement {self.target}`. Fix the rubric with "
                "`ownbench labels define`, and label again."
            )
            return Problem("kappa", f"the raters' kappa is {how}.", fix)
        states = {m.item.id: sheets[m.item.id].state for m in self.version.members if not m.given}
        lone = [item for item, state in states.items() if state == "single"]
        if lone and not self.version.sealed and (partial or "unlabelled" not in states.values()):
            cause = f"{count(len(lone), 'item')} had one rater only ({listing(lone, 3)})."
            return Problem("one rater", cause, "Get a second label, or use `ownbench retire`.")
        return None

    def require_references(self, members: Sequence[Member], *, rubric_will_do: bool) -> None:
        """Raise if a member has no reference, unless a rubric will do and is all that there is."""
        bare = [member.item for member in members if not member.item.references]
        lacking = [item.id for item in bare if not (rubric_will_do and _is_a_task(item))]
        if not lacking or (rubric_will_do and self._has_only_a_rubric()):
            return
        disputed = set(self.labelling.in_state("disputed")).intersection(lacking)
        aside = f", {len(disputed):,} of them awaiting adjudication" if disputed else ""
        fix = f"Label them with `ownbench serve {self.name}`, or drop them with `ownbench retire`."
        if (last := sets.last_sealed(self.db, self.name)) and last < self.version.number:
            fix += f" Until then, run `{self.name}@{last}`."
        raise NoReferencesError(
            f"'{self.name}' has {count(len(lacking), 'item')} with no reference{aside} "
            f"({listing(lacking, 3)}).",
            fix,
        )

    def _has_only_a_rubric(self) -> bool:
        """Whether a rubric stands in for all references. Otherwise raters are to give them."""
        now = self.version
        if not now.scheme.rubric or now.scheme.options:
            return False
        if now.sealed:
            return not any(member.item.references for member in now.members)
        versions = (sets.load(self.db, self.name, n) for n in range(now.number, 0, -1))
        return not any(
            any(member.given or member.item.references for member in version.members)
            or Labelling(version, labels.standing(self.db, version)).ratings()
            for version in versions
            if version
        )

    def record(self, kind: str, members: Iterable[Member] = (), **detail: Any) -> None:
        """Add an event to the benchmark's history, in the user's name."""
        items = (member.item for member in members)
        events.add(self.db, self.name, kind, user(), items, version=self.version.number, **detail)

    def save(self, version: Version) -> None:
        sets.save(self.db, version)
        self.version = version
        for name in ("labelling", "agreement"):
            self.__dict__.pop(name, None)

    def successor(self, change: str, **changes: Any) -> Version:
        """Return the next version with these changes. It is not yet saved."""
        number = self.version.number + 1
        return replace(self.version, number=number, created=time.time(), change=change, **changes)


def _is_a_task(item: Item) -> bool:
    """Whether it is checked by its calls, its own checks or its final state, and no reference."""
    return says_what_is_right(item) or bool(item.fields.get(STATE.name))


def says_what_is_right(item: Item) -> bool:
    """Whether it has checks or wanted calls. An empty list says that no call is wanted."""
    return EXPECTED_CALLS.name in item.fields or bool(item.fields.get(CHECKS.name))


@contextmanager
def existing_store(project: Folder) -> Iterator[Database]:
    root = Project.find(project).root
    if not has_store(root):
        raise InputError(
            "this project has no benchmark yet.", "Draw one with `ownbench sample LOG --into NAME`."
        )
    with open_store(root) as db:
        yield db


@contextmanager
def workbench(name: str | None, project: Folder, *, changing: bool = False) -> Iterator[Workbench]:
    """Open a benchmark in the project's store. With no name, open its only one."""
    with existing_store(project) as db:
        yield Workbench(db, name, latest_only=changing)


def item_row(item: Item) -> Row:
    """Return an item as a row, in the columns that `run` reads."""
    turns = list(map(as_openai, item.messages))
    references = list(item.references)
    if item.earlier_references and len(references) == 1:
        references = [*item.earlier_references, *references]
    own: Row = {
        "id": item.id,
        "input": item.input if len(turns) == 1 and not item.messages[0].parts else turns,
    }
    own |= {"reference": references if len(references) > 1 else next(iter(references), None)}
    design = {"weight": item.weight, "cluster": item.cluster}
    if item.variance_factor != 1:
        design["variance_factor"] = item.variance_factor
    others = {**item.fields, **item.slices}
    return (
        own
        | design
        | {f"{k} (slice)" if k in own or k in design else k: v for k, v in others.items()}
    )
