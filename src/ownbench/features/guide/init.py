"""`ownbench init`: work out what a user's file holds, and write a config that fits it."""

import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from ownbench.comparing.scores.recognise import HEAD_ROWS
from ownbench.core import secrets
from ownbench.core.errors import InputError, SealedError
from ownbench.core.findings import Step
from ownbench.core.masking.personal import mask
from ownbench.core.options import takes
from ownbench.core.text import inert, is_arabic, name_key, shorten
from ownbench.core.types import Candidate, Item
from ownbench.features.guide.file_kinds import (
    Kind,
    against_the_log,
    benchmark_name,
    first_step,
    for_a_log,
    has_replies,
    kind_of,
)
from ownbench.features.guide.options import InitOptions
from ownbench.features.guide.start import Guide
from ownbench.models.registry import factory_for, split_model
from ownbench.models.trust import check_url
from ownbench.project.config import FILE_NAME, ReadConfig
from ownbench.project.folder import Project
from ownbench.project.privacy import guarded
from ownbench.project.store import seals
from ownbench.running.candidates import resolve
from ownbench.running.options import several
from ownbench.running.tasks import recorded_columns
from ownbench.scoring.assertions import Assertions
from ownbench.scoring.base import Context
from ownbench.scoring.inference import labels_of, scorer_for
from ownbench.scoring.number import are_steps
from ownbench.tables import replacing
from ownbench.tables.items import ROLES, ItemOptions, find_columns, read_items
from ownbench.tables.reader import file_stem, is_path, read_table
from ownbench.tables.records import ReadOptions
from ownbench.tables.references import assertion_columns
from ownbench.tables.roles import names_an_output
from ownbench.tables.table import Table, vocabulary
from ownbench.tables.validation import validated
from ownbench.tables.writer import write_bytes

# In English and in Arabic. {{ labels }} is filled at each run, so no label is read as a template.
_ASK = {
    "labels": (
        "Reply with exactly one of these labels, and nothing else: {{ labels }}",
        "أجب بتصنيف واحد فقط من التصنيفات التالية، كما هو مكتوب ومن دون أي إضافة: {{ labels }}",
    ),
    "number": (
        "Solve this, and end with the final answer as a number.",
        "حل المسألة التالية، واكتب الجواب النهائي رقمًا في آخر ردك.",
    ),
    "json": ("Reply with JSON, and nothing else.", "أجب بصيغة JSON فقط، من دون أي إضافة."),
    "choice": ("Reply with the letter of the right choice.", "أجب بحرف الخيار الصحيح."),
    "fact": (
        "Reply with the answer alone, in as few words as you can.",
        "اكتب الجواب وحده، بأقل عدد من الكلمات.",
    ),
}
_REQUEST = ("Request: ", "الطلب: ")
_CONTEXTS = ("context", "passage", "document", "السياق")


@dataclass(frozen=True)
class Fitted:
    """How a file of items is read, prompted and scored.

    `labels` are those that may be shown. The prompt uses the columns `quoted`, and nothing uses
    the `others`.
    """

    items: int
    columns: Mapping[str, str]
    slices: Sequence[str]
    others: Sequence[str]
    labels: Sequence[str]
    scorer: str
    why: str
    prompt: str | None
    quoted: Sequence[str]
    separator: str | None
    summary: str
    warnings: Sequence[str]
    data: str = ""
    read: Mapping[str, Any] = field(default_factory=dict)


def fit(path: Path, options: ItemOptions, read: ReadOptions | None) -> Fitted:
    table = read_table(path, vocabulary(ROLES, options.columns), read, most=HEAD_ROWS)
    columns = find_columns(table, options)
    # Rows may ask the same question of different passages, so the reader must know of them.
    free = set(map(name_key, table.free()))
    context = next((name for name in _CONTEXTS if name_key(name) in free), None)
    variables = [] if "input" in columns else _variables(table, options)
    shown = [name_key(name) for name in (*variables, context) if name]
    file = read_items(path, replace(options, shown=shown), read)
    items = file.items
    scorer, why = scorer_for(file)
    if file.assertions:
        Assertions().prepare(Context(items, places=file.places))
    labels = labels_of(items)
    # A list of the answers to sums would give them away.
    if scorer != "label" and not (scorer == "number" and are_steps(labels)):
        labels = ()
    used = {*shown, *map(name_key, items[0].slices)}
    sealed = seals.in_force()
    private = any(map(sealed.touching, items)) or any(mask(label) != label for label in labels)
    return Fitted(
        items=len(items),
        columns=columns | {role: name for role, name in options.columns.items() if name == "none"},
        slices=list(options.by)
        or [name for name in items[0].slices if name_key(name) != name_key(context or "")],
        others=[name for name in items[0].fields if name_key(name) not in used],
        labels=() if private else labels,
        scorer=scorer,
        why=why,
        prompt="\n".join(f"{name}: {{{{ {name} }}}}" for name in variables)
        or _prompt(items, "labels" if labels else scorer, context),
        quoted=shown,
        separator=options.separator,
        summary=file.summary,
        warnings=file.warnings,
    )


def _variables(table: Table, options: ItemOptions) -> list[str]:
    """Return the columns that a prompt for promptfoo's tests would use. Other tables have none."""
    if not assertion_columns(table, options.columns):
        return []
    outputs = set(map(name_key, options.outputs))
    names = [name for name in table.free() if name.isidentifier() and not name.startswith("__")]
    return [name for name in names if not (names_an_output(name) or name_key(name) in outputs)]


def _prompt(items: Sequence[Item], task: str, context: str | None) -> str | None:
    """Write a prompt, or None where the request is best sent as it is, or with its choices."""
    some = items[:: max(len(items) // 200, 1)]
    arabic = 2 * sum(is_arabic(item.input) for item in some) > len(some)
    chosen = [bool(item.choices) for item in items]
    # A template would also wrap each later turn, and could overrule an item's own instructions.
    own_way = any(item.follow_ups or item.messages[0].role == "system" for item in items)
    ask = _ASK[task][arabic] if task in _ASK and not own_way else None
    if any(chosen) and not (context and all(chosen)):
        return None
    if not (ask or context):
        return None
    request = (_REQUEST[arabic] if task == "labels" else "") + "{{ input }}"
    choices = "{{ choices }}" if all(chosen) else None
    parts = [ask, context and f"{{{{ {context} }}}}", request, choices]
    return "\n\n".join(filter(None, parts))


# The text of the config.

_MOST_SHOWN = 8
_PLAIN = re.compile(r"(?!(?:true|false|null|yes|no|on|off)$)[A-Za-z][\w./-]*", re.I | re.A)
_TOP = """\
# `ownbench status` says what to do next. Keys go in the environment or in .env, never here.
"""
_EXAMPLES = """\
  # hosted: {model: "openai:gpt-5-mini", region: us, licence: proprietary}
  # ours: {model: "vllm:llama-3.3-70b", base_url: "http://gpu-1:8000/v1", controlled: true}
  # today: {model: "python:router.py:route", prompt: "{{ input }}", price: 0}"""
_FACTS = """\
  # Each may also have region, licence, price: {input: 0.2, output: 0.6} in dollars per million
  # tokens, and controlled: true if it runs on your own machines and so may see sealed items."""
_GENERAL = """\
benchmarks:
  # support:
  #   data: tickets.csv  # a column of requests and a column of right answers
  #   prompt: "Reply with one of: {{ labels }}. Request: {{ input }}\""""
_SAMPLED = """\
  # Its items are drawn from the log. Once people have labelled them, replace {} with:
  #   prompt: "Reply with one of: {{ labels }}. Request: {{ input }}\""""
_DECISION = """\
decision:
  # require:  # a candidate that cannot be shown to meet these is not eligible
  #   region: [in]  # the regions that are allowed, as the candidates name theirs
  #   p95_latency: 5  # seconds
  #   cost: 2  # dollars per 1,000 requests
  # prefer: [cost, latency]  # what breaks a tie, in order
  # margin: 0.03  # a loss of up to 3 points does not matter
"""


def _quoted(text: str) -> str:
    """A text as a YAML scalar on one line, so that it cannot leave a comment either."""
    if _PLAIN.fullmatch(text):
        return text
    dumped = yaml.dump(text, default_style='"', allow_unicode=True, width=math.inf)
    return inert(dumped.strip())


def _first_few(texts: Sequence[str]) -> str:
    more = f" and {len(texts) - _MOST_SHOWN:,} more" if len(texts) > _MOST_SHOWN else ""
    return ", ".join(_quoted(shorten(text, 40)) for text in texts[:_MOST_SHOWN]) + more


def config(
    candidates: Mapping[str, Mapping[str, str]], name: str | None, fitted: Fitted | None
) -> str:
    """The text of a config. A `name` with nothing `fitted` is still to be sampled."""
    if name is None:
        benchmarks = [_GENERAL]
    elif fitted is None:
        benchmarks = ["benchmarks:", f"  {_quoted(name)}: {{}}", _SAMPLED]
    else:
        benchmarks = [
            "benchmarks:",
            f"  {_quoted(name)}:",
            *(f"    {x}".rstrip() for x in _entry_lines(fitted)),
        ]
    bare = bool(fitted and fitted.prompt and not fitted.quoted)
    return "\n".join([_TOP, *_candidate_lines(candidates, bare), "", *benchmarks, "", _DECISION])


def _candidate_lines(candidates: Mapping[str, Mapping[str, str]], bare: bool) -> Iterator[str]:
    """The config's candidates. With `bare`, a team's own system gets only the request."""
    yield "candidates:"
    for name, entry in candidates.items():
        yield f"  {_quoted(name)}:"
        yield from (f"    {key}: {_quoted(value)}" for key, value in entry.items())
        if bare and entry["model"].startswith(("python:", "http:", "https:")):
            yield '    prompt: "{{ input }}"  # the bare request; remove this to send the prompt'
    if not candidates:
        yield _EXAMPLES
    yield _FACTS


def _entry_lines(fitted: Fitted) -> Iterator[str]:
    yield f"data: {_quoted(fitted.data)}"
    if fitted.read:
        yield "read:"
        for key, value in fitted.read.items():
            yield f"  {key}: {value if isinstance(value, int) else _quoted(value)}"
    yield "columns:"
    yield from (f"  {role}: {_quoted(column)}" for role, column in fitted.columns.items())
    if fitted.separator:
        yield f"separator: {_quoted(fitted.separator)}"
    if fitted.slices:
        yield f"by: [{', '.join(map(_quoted, fitted.slices))}]  # scores are also shown for these"
    # A scorer that is written here counts as the user's own definition of right.
    yield f"# The scorer is inferred as {fitted.scorer}, because {fitted.why}."
    yield "# To define what is right yourself, name one with `scorer:`."
    if fitted.scorer == "f1":
        yield "# For open-ended answers a model judge is better: `ownbench run --judge MODEL`."
    if fitted.labels:
        yield f"# {{{{ labels }}}} lists the file's labels: {_first_few(fitted.labels)}"
    if fitted.others:
        yield f"# A prompt can also use these columns: {_first_few(fitted.others)}"
    if fitted.prompt:
        yield "prompt: |-"
        yield from (f"  {line}" for line in fitted.prompt.split("\n"))
    else:
        yield "# With no prompt, each request is sent as it is, and with its choices if it has any."


@dataclass(frozen=True)
class Started:
    """What `init` did. `config` is the file written.

    `kind` is what the user's file holds: items, log, scores, results, votes, labels or verdicts.
    `items`, `columns`, `slices` and `scorer` are of items.
    """

    config: str
    kind: Kind | None
    name: str | None
    items: int | None
    columns: Mapping[str, str]
    slices: Sequence[str]
    scorer: str | None
    candidates: Sequence[str]
    notes: Sequence[str]
    warnings: Sequence[str]
    next: str
    why: str


@guarded
@takes(InitOptions)
def init(options: InitOptions) -> Started:
    """Write a commented `ownbench.yaml` that fits a file. Makes no calls.

    A config is replaced only if it is as `init` wrote it, and the new one loses nothing of it.

    Args:
        file: Requests with right answers, a log of traffic, or a table of results.
        models: The candidates' specs, each perhaps as NAME=SPEC.
        settings: `base_url` and `api_key_env`, for the served models.
        columns: The column for a role, such as `{"reference": "team"}`.
    """
    home = Project.find(options.project)
    columns, by = dict(options.columns or {}), several(options.by)
    target = home.root / FILE_NAME
    path, reading = _located(options.file), _reading(options.read)
    if path is None and (columns or by or options.separator or reading):
        raise InputError("these options say how to read a file.", "Name the file too.")
    candidates = _candidates(several(options.models), options.settings or {}, home)
    replaceable = _config_kind(candidates, path)
    replacing.check_output(target, replaceable)
    kind = kind_of(path, columns, options.read) if path else None
    name = benchmark_name(path) if path and kind in ("items", "log") else None
    fitted = None
    if path and kind == "items":
        outputs = recorded_columns([Candidate("", own["model"]) for own in candidates.values()])
        fitted = fit(
            path, ItemOptions(columns, by, options.separator, outputs=outputs), options.read
        )
        fitted = replace(fitted, data=_relative_to(home.root, path), read=reading)
    text = config(candidates, name, fitted)
    if seals.in_force().within(text):
        raise SealedError("the config would quote a sealed item.", "Give the file a header row.")
    home.load_env()
    if secrets.scrub(text) != text:
        raise InputError("the config would hold a key.", "Name its variable with --api-key-env.")
    write_bytes(target, text.encode(), replaceable)
    guide = Guide(Project.find(options.project), options.project)
    flags = list(_flags(kind, columns, by, reading))
    if path and kind == "log" and has_replies(path, columns, options.read):
        step = against_the_log(path, list(candidates), options.project, flags)
    else:
        step = _next(guide, kind, path, flags)
    return Started(
        config=str(target),
        kind=kind,
        name=name,
        items=fitted.items if fitted else None,
        columns=fitted.columns if fitted else {},
        slices=fitted.slices if fitted else [],
        scorer=fitted.scorer if fitted else None,
        candidates=list(candidates),
        notes=_notes(fitted),
        warnings=list(fitted.warnings) if fitted else [],
        next=step.command,
        why=step.why,
    )


def _config_kind(candidates: Mapping[str, dict[str, str]], path: Path | None) -> replacing.Kind:
    """The rule for replacing a config: only one that an earlier try wrote, with no items."""

    def is_spare(target: Path) -> bool:
        if not path or target.is_symlink():
            return False
        blanks = product(({}, candidates), (None, benchmark_name(path)))
        return target.read_text("utf-8", "replace") in (config(*b, None) for b in blanks)

    return replacing.Kind(
        "config",
        "it exists, and init never replaces a config that holds anything of yours.",
        is_spare,
        by_content=True,
        fix="Edit it, move it aside, or start another project with --project DIR.",
    )


def _located(file: Any) -> Path | None:
    if file is None:
        return None
    if not is_path(file) or str(file) == "-" or (Path(file).exists() and Path(file).is_fifo()):
        raise InputError("a config can only point to a file.", "Save the data, and name the file.")
    return Path(file)


def _reading(read: ReadOptions | None) -> dict[str, Any]:
    given = {name: value for name, value in asdict(read or ReadOptions()).items() if value}
    validated(ReadConfig, given, "the options for reading")
    return given


def _relative_to(root: Path, path: Path) -> str:
    """A path as a config writes it, starting at the config's folder."""
    whole = path.expanduser().parent.resolve() / path.name
    return Path(os.path.relpath(whole, root.resolve())).as_posix()


def _candidates(
    models: Sequence[str], settings: Mapping[str, str], home: Project
) -> dict[str, dict[str, str]]:
    if not all(isinstance(model, str) for model in models):
        raise InputError("a config holds specs only.", "Write one as python:FILE.py:FUNCTION.")
    found: dict[str, dict[str, str]] = {}
    entrants = resolve(models, home, settings, ReadOptions()) if models else []
    for spec, (candidate, _) in zip(models, entrants, strict=True):
        name = stem = _short_name(candidate) if candidate.name == spec else candidate.name
        for number in range(2, len(models) + 2):
            name = f"{stem}-{number}" if name in found else name
        found[name] = _entry(candidate, home.root)
    return found


def _short_name(candidate: Candidate) -> str:
    provider, model = split_model(candidate)
    if provider == "file":
        path, _, column = model.partition("#")
        return column or file_stem(path)
    if provider in ("http", "https"):
        return "service"
    return re.sub(r"[^\w.-]+", "-", model.rpartition(":" if provider == "python" else "/")[2])


def _entry(candidate: Candidate, root: Path) -> dict[str, str]:
    factory_for(candidate)
    (provider, model), spec = split_model(candidate), str(candidate.model)
    for url in filter(None, [candidate.base_url, provider in ("http", "https") and spec]):
        check_url(str(url))
    if provider == "file":
        path, mark, column = model.partition("#")
        spec = f"file:{_relative_to(root, Path(path))}{mark}{column}"
    given = {name: getattr(candidate, name) for name in ("base_url", "api_key_env", "revision")}
    return {"model": spec, **{name: value for name, value in given.items() if value}}


def _flags(
    kind: Kind | None, columns: Mapping[str, str], by: Sequence[str], reading: Mapping[str, Any]
) -> Iterator[str]:
    """What the user said about a file that the config does not read."""
    for role, column in (for_a_log(columns) if kind == "log" else columns).items():
        yield from ("--column", f"{role}={column}")
    for name in by or (["language"] if kind == "log" else []):
        yield from ("--by", name)
    for name, value in reading.items():
        yield from (f"--{name.replace('_', '-')}", str(value))


def _next(guide: Guide, kind: Kind | None, path: Path | None, flags: list[str]) -> Step:
    if not (kind and path):
        return guide.from_nothing()[0]
    if kind == "items":
        return guide.first_run(benchmark_name(path), "Read the prompt in it before you run.")
    return first_step(kind, path, guide.project, flags)


def _notes(fitted: Fitted | None) -> list[str]:
    return [fitted.summary, f"Scorer: {fitted.scorer}, because {fitted.why}."] if fitted else []
