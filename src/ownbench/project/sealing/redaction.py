"""The one redaction: `redact` takes sealed text out of anything that is shown, written or raised.

It goes by a value's type. A sealed item keeps its id, weight and harmless slices; its answers keep
their scores; a failure keeps ownbench's own words. Any other text that holds a sealed request or
reference is hidden, wherever in a result it lies.
"""

import copy
import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from ownbench.core.errors import Cause, OwnbenchError
from ownbench.core.json_data import Lazy
from ownbench.core.language import edited
from ownbench.core.outcomes import STATUS_CODE, Answer, Counts, Measure, Outcomes
from ownbench.core.provenance import RunInfo
from ownbench.core.sets import Member
from ownbench.core.text import normalise
from ownbench.core.types import FROM_ITEMS, HIDDEN, Item, Message, Status
from ownbench.project.sealing.bare_text import bare
from ownbench.project.sealing.near_duplicates import NearDuplicates, is_telling
from ownbench.project.sealing.sealed import Seal, Sealed

Value = TypeVar("Value")

_FEWEST_WITH_A_VALUE = 3

_BLANK = (Message("user", HIDDEN),)
# Fields of results that hold ownbench's sentences, which may quote a part of an item.
_MESSAGES = {"warnings", "notes", "differences", "evidence", "next"}
_WORDS = re.compile(r"\S+")
_QUOTED = re.compile(r"""(?<!\w)(?:'(.+?)'|"(.+?)"|`(.+?)`|«(.+?)»)(?!\w)""")
# Fewer letters than these may be the same in a message and a request by chance.
_EXCERPT, _QUOTED_EXCERPT = 24, 14
# A slice gives the reference away if it equals it this often, or predicts it with this kappa.
_OFTEN_EQUAL, _PREDICTS = 0.25, 0.6
_FEWEST_PAIRS = 8


def redact(value: Value, sealed: Sealed) -> Value:
    """Return a value without sealed text. What needs no change is returned as it is.

    A text or an error is taken for a message, in which only the sealed part is hidden.
    """
    if not sealed:
        return value
    return cast("Value", _redactor(sealed).any(value, message=isinstance(value, str)))


def redact_text(text: str, sealed: Sealed) -> str:
    """Return a person's or a model's text, or HIDDEN for all of it if it quotes what is sealed."""
    return _redactor(sealed).text(text) if sealed else text


def redact_name(name: str, sealed: Sealed) -> str:
    """Return an item's id, or a slice's value, fit to be shown."""
    return _redactor(sealed).name(name) if sealed else name


def redact_labels(items: Sequence[Item], sealed: Sealed) -> Sequence[Item]:
    """Return whole items, for an analysis, under the ids and slices by which it may name them."""
    shown = redact(items, sealed)
    return tuple(
        item if item is own else replace(item, id=own.id, slices=own.slices, cluster=own.cluster)
        for item, own in zip(items, shown, strict=True)
    )


def redact_run(outcomes: Outcomes, run: RunInfo, sealed: Sealed) -> tuple[Outcomes, RunInfo]:
    """Redact a run's outcomes, and its scorer's labels, which may be sealed items' references."""
    outcomes, run = redact((outcomes, run), sealed)
    if not any(map(is_hidden, outcomes.items)):
        return outcomes, run

    def shown(scorer: Mapping[str, Any]) -> dict[str, Any]:
        return {name: HIDDEN if name in FROM_ITEMS else value for name, value in scorer.items()}

    scorers = {name: shown(scorer) for name, scorer in run.scorers.items()}
    return outcomes, replace(run, scorer=shown(run.scorer), scorers=scorers)


def own_words(failure: object) -> Cause:
    """Return what may be said of a failure on a sealed item. Servers and code quote the request."""
    if not isinstance(failure, Cause):
        return Cause("it failed, and the cause is hidden, since the item is sealed")
    if failure.own == failure:
        return failure
    return Cause(f"{failure.own} (what it said is hidden, since the item is sealed)")


def is_hidden(item: Item) -> bool:
    """Whether this is what `redact` left of a sealed item."""
    return item.messages == _BLANK


@lru_cache(maxsize=2)
def _redactor(sealed: Sealed) -> "_Redactor":
    return _Redactor(sealed)


class _Redactor:
    def __init__(self, sealed: Sealed) -> None:
        self._sealed = sealed
        self.text = lru_cache(maxsize=20_000)(self._text)
        self.name = lru_cache(maxsize=20_000)(self._name)
        self.message = lru_cache(maxsize=1000)(self._message)

    def any(self, value: Any, *, message: bool = False) -> Any:
        if isinstance(value, str):
            return edited(value, self.message if message else self.text)
        if value is None or isinstance(value, int | float):
            return value
        if isinstance(value, BaseException):
            return self._error(value)
        if isinstance(value, Outcomes):
            return self._outcomes(value)
        if isinstance(value, Lazy):
            return Lazy(lambda: map(self.any, value))
        if isinstance(value, Item):
            return self._items([value])[0]
        return self._container(value, message)

    def _container(self, value: Any, message: bool) -> Any:
        if isinstance(value, list | tuple):
            return self._sequence(value, message)
        if isinstance(value, set | frozenset):
            members = type(value)(self.any(each, message=message) for each in value)
            return value if members == value else members
        if isinstance(value, BaseModel):
            fields = dict(value)
            safe = self.any(fields)
            return value if safe is fields else value.model_copy(update=safe)
        if isinstance(value, Mapping):
            pairs = [(self.any(key), self.any(inner)) for key, inner in value.items()]
            unchanged = all(map(_same, pairs, value.items()))
            return value if unchanged else dict(pairs)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return self._record(value)
        return value

    def _sequence(self, values: list[Any] | tuple[Any, ...], message: bool) -> Any:
        if values and all(isinstance(each, Item) for each in values):
            shown = self._items(values)
        else:
            shown = [self.any(each, message=message) for each in values]
        if _same(shown, values):
            return values
        if isinstance(values, tuple):
            return getattr(values, "_make", tuple)(shown)
        values = copy.copy(values)
        values[:] = shown
        return values

    def _record(self, record: Any) -> Any:
        changes = {}
        for field in dataclasses.fields(record):
            value = getattr(record, field.name)
            if (shown := self.any(value, message=field.name in _MESSAGES)) is not value:
                changes[field.name] = shown
        return replace(record, **changes) if changes else record

    def _error(self, error: BaseException) -> BaseException:
        """Redact an error. A new one stands alone, since its causes would be printed with it."""
        if all(self.message(str(each)) == str(each) for each in _chain(error)):
            return error
        if isinstance(error, OwnbenchError):
            cause, fix, where = self.any((error.cause, error.fix, error.where), message=True)
            return type(error)(cause, fix, where=where)
        said = self.message(f"{type(error).__name__}: {error}")
        return RuntimeError(said).with_traceback(error.__traceback__)

    def _outcomes(self, outcomes: Outcomes) -> Outcomes:
        """Redact by the seals as they are now: an item may have been sealed since it was run."""
        answers = outcomes.answers
        if isinstance(answers, _Answers) and answers.redactor is self:
            return outcomes
        items = self._items(outcomes.items)
        secret = np.array(list(map(is_hidden, items)), bool)
        failed = STATUS_CODE[Status.ERROR], STATUS_CODE[Status.JUDGE_ERROR]

        def hiding(own: Sequence[Answer] | None, status: Any) -> _Answers | None:
            def shown(row: int, answer: Answer) -> Answer:
                texts: Iterable[str] = filter(
                    None, (*answer[:3], *(t for p in answer.retrieved or () for t in p))
                )
                texts = chain(texts, (step.text for step in answer.trajectory or ()))
                if not secret[outcomes.item[row]] and not any(map(self._holds_secret, texts)):
                    return answer
                reason = own_words(answer.reason) if status[row] in failed else None
                return Answer(HIDDEN, None, reason)

            return None if own is None else _Answers(own, shown, self)

        def named(counts: Counts) -> Counts:
            return self._group_names(counts, secret[outcomes.item[counts.row]])

        def measure(own: Measure) -> Measure:
            groups = own.groups and own.groups._replace(counts=named(own.groups.counts))
            return replace(
                own,
                label=self.text(own.label),
                answers=hiding(own.answers, own.status),
                counts=own.counts and named(own.counts),
                groups=groups,
            )

        def tells(name: str, own: Measure) -> bool:
            """Whether a value's name, which a user's scorer chose, may be a sealed item's text."""
            if own.main or name == outcomes.metric or own.parts is None:
                return False
            having = secret[own.parts > 0]
            return (
                bool(having.all() and len(having) < _FEWEST_WITH_A_VALUE) or self.text(name) != name
            )

        kept = {name: own for name, own in outcomes.measures.items() if not tells(name, own)}
        return replace(
            outcomes,
            items=items,
            answers=hiding(answers, outcomes.status),
            counts=outcomes.counts and named(outcomes.counts),
            measures={name: measure(own) for name, own in kept.items()},
            candidates=self.any(list(outcomes.candidates)),
        )

    def _group_names(self, counts: Counts, secret: NDArray[np.bool_]) -> Counts:
        """Hide the name of a class or a field that only sealed items have."""
        in_the_open = np.bincount(counts.group[~secret], minlength=len(counts.names)) > 0

        def shown(name: str, is_open: bool) -> str:
            return self.text(name) if is_open or not name or self._is_public(name) else HIDDEN

        return replace(counts, names=list(map(shown, counts.names, in_the_open.tolist())))

    def _is_public(self, name: str) -> bool:
        """Whether some open item of a sealed benchmark has a field of this name."""
        return f'"{name.rpartition(".")[2]}":' in self._open_json

    @cached_property
    def _open_json(self) -> str:
        members = (member for each in self._sealed.sets for member in each.open)
        return "\n".join(t for member in members for t in _references(member) if t[:1] in "[{")

    def _items(self, items: Sequence[Item]) -> list[Item]:
        seals = [None if is_hidden(item) else self._seal_of(item) for item in items]
        giving_away = self._giving_away(items, seals) if any(seals) else set()

        def shown(item: Item, seal: Seal | None) -> Item:
            slices = {
                by: HIDDEN
                if seal and (by in giving_away or self._is_private(value))
                else self._value(value)
                for by, value in item.slices.items()
            }
            cluster = item.cluster and self.name(item.cluster)
            if seal is None and not any(self._quotes_private(turn.text) for turn in item.messages):
                same = (slices, cluster) == (item.slices, item.cluster)
                return item if same else replace(item, slices=slices, cluster=cluster)
            return Item(
                seal.item if seal and item.id == item.input else self.name(item.id),
                _BLANK,
                slices=slices,
                cluster=cluster,
                half="sealed",
                frequency=item.frequency,
                chance=item.chance,
                variance_factor=item.variance_factor,
            )

        return list(map(shown, items, seals))

    def _seal_of(self, item: Item) -> Seal | None:
        return self._sealed.touching(item) or self._sealed.named_by(item.id)

    def _giving_away(self, items: Sequence[Item], seals: Sequence[Seal | None]) -> set[str]:
        """Return the slices from which a sealed item's reference could be read or looked up."""
        keyed = []
        for item, seal in zip(items, seals, strict=True):
            known = _references(self._sealed.members[seal]) if seal else ()
            keyed.append((item.slices, (*item.references, *known)))
        # The open half shows what each value stands for, whichever items were run.
        names = {seal.benchmark for seal in seals if seal}
        benchmarks = (
            [(m.item.slices, _references(m)) for m in (*each.sealed, *each.open)]
            for each in self._sealed.sets
            if each.name in names
        )
        return {by for own in (keyed, *benchmarks) for by in _revealing_slices(own)}

    def _value(self, value: str) -> str:
        return HIDDEN if self._sealed.named_by(value) else self.text(value)

    def _name(self, name: str) -> str:
        """Replace a name that is a sealed request by its item's id, so names stay distinct."""
        return seal.item if (seal := self._sealed.named_by(name)) else name

    def _is_private(self, value: str) -> bool:
        return normalise(value) in self._sealed.private_values

    def _text(self, text: str) -> str:
        return HIDDEN if self._holds_secret(text) else text

    def _holds_secret(self, text: str) -> bool:
        return bool(self._sealed.within(text)) or self._quotes_private(text)

    def _quotes_private(self, text: str) -> bool:
        return bool(self._private.passages) and any(self._private.verbatim(bare(text), whole=True))

    def _message(self, message: str) -> str:
        """Hide only the sealed parts of a message, or all of it if what is left still holds any."""
        message = _QUOTED.sub(self._hide_quote, message)
        words = list(_WORDS.finditer(message))
        secret = set(self._excerpts([bare(word[0]) for word in words]))
        parts, position = [], 0
        for index in sorted(secret):
            if index - 1 not in secret:
                parts += [message[position : words[index].start()], HIDDEN]
            position = words[index].end()
        return self.text("".join([*parts, message[position:]]))

    def _hide_quote(self, quoted: re.Match[str]) -> str:
        """Hide a quoted excerpt. The marks show its ends, so a shorter one can be told."""
        text = next(filter(None, quoted.groups())).rstrip("…")
        form = bare(text)
        letters, size = form.replace(" ", ""), _QUOTED_EXCERPT
        # An excerpt may end in the middle of a word, and start with another cell.
        parts = [letters[at : at + size] for at in range(0, max(len(letters) - size + 1, 1), 4)]
        telling = len(letters) >= size or (" " in form and len(letters) >= 5)
        is_excerpt = telling and any(map(self._is_secret_run, parts))
        if (
            self._sealed.named_by(text)
            or (len(letters) > 3 and self._is_private(text))
            or is_excerpt
        ):
            return HIDDEN
        return quoted[0]

    def _excerpts(self, words: Sequence[str]) -> Iterator[int]:
        """Yield the positions of the words that are part of a sealed text."""
        for start, first in enumerate(words):
            if first in self._private:
                yield start
            run = ""
            for end in range(start, len(words)):
                run += words[end].replace(" ", "") if any(map(str.isalnum, words[end])) else ""
                if len(run) >= _EXCERPT:
                    # The last word may be cut short, or have a sign stuck to it.
                    yield from range(start, end + 1) if self._is_secret_run(run) else ()
                    break

    def _is_secret_run(self, letters: str) -> bool:
        sealed, open_ = self._letters
        return letters in sealed and letters not in open_

    @cached_property
    def _letters(self) -> tuple[str, str]:
        """All sealed text, and all open text, each as one string to search in."""
        sealed = [*self._sealed.index.passages, *self._private.passages]
        joined = ("\n".join(own) for own in (sealed, self._sealed.open_index.passages))
        first, second = (text.replace(" ", "") for text in joined)
        return first, second

    @cached_property
    def _private(self) -> NearDuplicates:
        """The private values that could not be taken for an ordinary word or number."""
        forms = dict.fromkeys(map(bare, self._sealed.private_values))
        return NearDuplicates([form for form in forms if _is_distinctive(form)])


class _Answers(Sequence[Answer]):
    """Answers that are redacted when first read. A verdict reads few, and redacting is slow."""

    def __init__(
        self, answers: Sequence[Answer], shown: Callable[[int, Answer], Answer], by: _Redactor
    ) -> None:
        self.redactor, self._answers, self._shown = by, answers, shown
        self._read: list[Answer | None] = [None] * len(answers)

    def __len__(self) -> int:
        return len(self._answers)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return [self[each] for each in range(len(self))[row]]
        if self._read[row] is None:
            self._read[row] = self._shown(row, self._answers[row])
        return self._read[row]

    def __reduce__(self) -> tuple[Any, ...]:
        """Copy or pickle only what may be shown."""
        return list, (list(self),)


def _same(first: Iterable[Any], second: Iterable[Any]) -> bool:
    return all(a is b for a, b in zip(first, second, strict=True))


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _is_distinctive(form: str) -> bool:
    is_code = any(map(str.isdigit, form)) and sum(map(str.isalpha, form)) >= 3
    return is_code or len(form) >= 14 or (is_telling(form) and any(map(str.isalpha, form)))


def _references(member: Member) -> tuple[str, ...]:
    return member.item.references or member.given


def _revealing_slices(items: Iterable[tuple[Mapping[str, str], Sequence[str]]]) -> Iterator[str]:
    """Given items' slices and references, yield the slices that give the references away."""
    pairs: dict[str, list[tuple[str, frozenset[str]]]] = defaultdict(list)
    for slices, references in items:
        for by, value in slices.items() if references else ():
            pairs[by].append((normalise(value), frozenset(map(normalise, references))))
    return (by for by, own in pairs.items() if _gives_away(own))


def _gives_away(pairs: Sequence[tuple[str, frozenset[str]]]) -> bool:
    """Whether a slice's values equal the references, or other items show what each stands for."""
    if sum(value in references for value, references in pairs) >= _OFTEN_EQUAL * len(pairs):
        return True
    groups: dict[str, Counter[frozenset[str]]] = defaultdict(Counter)
    for value, references in pairs:
        groups[value][references] += 1
    # One item of each value is spent on learning what it stands for.
    right = sum(max(group.values()) - 1 for group in groups.values())
    asked = len(pairs) - len(groups)
    commonest = max(Counter(references for _, references in pairs).values())
    if len(pairs) < _FEWEST_PAIRS or commonest == len(pairs):
        return False
    # With a value for nearly every item, nothing shows that the slice is harmless.
    if 4 * asked < len(pairs):
        return True
    guessed = (commonest - 1) / (len(pairs) - 1)
    return right / asked - guessed >= _PREDICTS * (1 - guessed)
