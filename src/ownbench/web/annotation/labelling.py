"""The page on which people label items and adjudicate disagreements."""

from collections.abc import Sequence
from typing import Any, cast

from ownbench.core.errors import InputError
from ownbench.core.language import say
from ownbench.core.sets import PAIR_FIELDS, Action, Label, Member
from ownbench.features.labels import queue
from ownbench.features.labels.queue import Person, Queue
from ownbench.project.own.labelling import Labelling
from ownbench.project.own.workbench import Workbench
from ownbench.project.store import events, labels, sets
from ownbench.render.rich_text import rich
from ownbench.web.annotation.base import AnnotationPage, Click, Roster, State
from ownbench.web.conversation import passages_column, passages_of, request_view


class LabellingPage(AnnotationPage[Labelling]):
    """Collects labels. It reads the store on each request, so imports and versions show at once."""

    def __init__(
        self,
        bench: Workbench,
        raters: Sequence[str],
        adjudicators: Sequence[str],
        *,
        new_links: bool,
    ) -> None:
        named = {"rater": raters, "adjudicator": adjudicators}
        worked = [click.rater for click in bench.labelling.clicks]
        super().__init__(bench.db, Roster(bench.db, bench.name, named, worked, new_links=new_links))
        self._bench, self._stamp = bench, sets.stamp(bench.db, bench.name)
        self._queue = Queue()
        self._shown: set[tuple[str, str]] = set()

    def _read(self) -> Labelling:
        if (stamp := sets.stamp(self._db, self._bench.name)) != self._stamp:
            self._bench, self._stamp = Workbench(self._db, self._bench.name), stamp
        version = self._bench.version
        return Labelling(version, labels.standing(self._db, version))

    def _show(self, person: Person, item: str | None) -> tuple[Labelling, State]:
        labelling = self._read()
        version, own = labelling.version, queue.own_clicks(labelling, person)
        item = self._queue.next_item(labelling, person, item)
        member = self._bench.pick([item])[0] if item else None
        if member and (person.name, member.item.id) not in self._shown:
            events.add(self._db, version.name, "shown", person.name, [member.item])
            self._shown.add((person.name, member.item.id))
        return labelling, {
            "benchmark": version.name,
            "round": version.scheme.round,
            "kind": version.scheme.kind,
            "options": version.scheme.options,
            "rubric": version.scheme.rubric,
            "sealed": bool(version.sealed),
            "done": len({k.item for k in own if k.action not in ("skip", "defer")}),
            "left": len(self._queue.waiting(labelling, person)),
            "item": member and _view(labelling, member, person),
        }

    def _checked(self, stored: Labelling, person: Person, round_: int, click: Click) -> Click:
        if round_ != stored.version.scheme.round:
            raise InputError(say("the rubric has changed."), say("Reload the page and read it."))
        value = queue.checked_click(stored, person, click.item, click.action, click.value)
        if click.action != "flag" and (answer := self._answer(stored, person, click.item)):
            _check_unsealed(stored, answer)
        return click._replace(value=value)

    def _clicks(self, stored: Labelling, person: Person) -> list[Click]:
        return [_as_click(label) for label in queue.own_clicks(stored, person)]

    def _answer(self, stored: Labelling, person: Person, item: str) -> Click | None:
        sheet = stored.sheets[item]
        if person.adjudicates:
            found = sheet.ruling_in_force
        else:
            found = next((k for k in sheet.opinions if k.rater == person.name), None)
        return _as_click(found) if found else None

    def _revision(self, stored: Labelling, person: Person, item: str) -> int:
        # A ruling rests on everyone's opinions and on earlier rulings; a label on nobody else's.
        return sum(
            changes
            for rater, action, changes in labels.changes(self._db, stored.version, item)
            if person.made(rater, action)
            or (person.adjudicates and action not in ("skip", "defer"))
        )

    def _can_undo(self, stored: Labelling, click: Click) -> bool:
        return not _is_sealed(stored, click)

    def _add(self, stored: Labelling, person: Person, click: Click) -> None:
        label = Label(click.item, click.who, cast(Action, click.action), click.value, click.note)
        labels.add(self._db, stored.version, [label], "web")

    def _take_back(self, stored: Labelling, person: Person, click: Click) -> None:
        _check_unsealed(stored, click)
        sheet = stored.sheets[click.item]
        ruled_on = sheet.ruling and sheet.ruling.id > click.id
        if ruled_on and not person.adjudicates and click.action != "skip":
            raise InputError(say("your last item has been adjudicated, so it cannot be changed."))
        labels.undo(self._db, click.id)


def _is_sealed(labelling: Labelling, click: Click) -> bool:
    """Tell whether the sealed references and their kappa rest on this click."""
    made = next(k.created for k in labelling.sheets[click.item].clicks if k.id == click.id)
    return made <= (labelling.version.sealed or 0)


def _check_unsealed(labelling: Labelling, click: Click) -> None:
    if _is_sealed(labelling, click):
        raise InputError(
            say("the benchmark was sealed with this answer, so it cannot be changed here."),
            say("Ask its owner to dispute the reference."),
        )


def _view(labelling: Labelling, member: Member, person: Person) -> dict[str, Any]:
    """All that goes to the browser. A rater gets no one else's label, and no given reference."""
    item, kind = member.item, labelling.version.scheme.kind
    sheet = labelling.sheets[item.id]
    apart = (*PAIR_FIELDS, passages_column(item))
    view: dict[str, Any] = {
        "id": item.id,
        **request_view(item.messages, passages_of(item)),
        "fields": {k: rich(str(v)) for k, v in item.fields.items() if v and k not in apart},
        "pair": [rich(str(item.fields.get(name, ""))) for name in PAIR_FIELDS]
        if kind == "pairwise"
        else None,
        # Beside fixed options, a suggestion would pull both raters the same way and inflate kappa.
        "suggestion": rich(member.suggestion or "") if kind == "reference" else None,
    }
    if queue.rates_replies(labelling.version):
        view["reply"] = rich(member.suggestion or "")
    if kind == "reference":
        view["fields"] |= member.calls_column()
    if person.adjudicates:
        view["opinions"] = [_said(opinion) for opinion in sheet.opinions]
        shown = [*sheet.opinions, sheet.dispute, sheet.ruling_in_force, *sheet.open_flags]
        view["flags"] = [_said(flag) for flag in sheet.open_flags]
        history = (k for k in sheet.clicks if k.note or k.action in ("adjudicate", "flag"))
        view["history"] = [_said(click) for click in history if click not in shown]
        if sheet.open_flags and not sheet.dispute:
            view["references"] = labelling.references(member, trust_single=False)
        if sheet.dispute:
            view["dispute"] = {
                "who": sheet.dispute.rater,
                "reason": sheet.dispute.note,
                "references": labelling.references(member, trust_single=True),
            }
        return view
    if kind == "reference":
        view["review"] = next((rich(k.value) for k in sheet.labels if k.rater != person.name), None)
    own_skips = (k for k in sheet.notes if k.rater == person.name and k.action == "skip")
    view["history"] = [_said(click) for click in own_skips]
    return view


def _said(click: Label) -> dict[str, Any]:
    value = rich(click.value)
    return {"who": click.rater, "action": click.action, "value": value, "note": click.note}


def _as_click(label: Label) -> Click:
    return Click(label.item, label.rater, label.action, label.value, label.note, label.id)
