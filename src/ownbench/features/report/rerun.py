"""The config and the command that repeat a comparison."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import yaml

from ownbench.comparing.results import Comparison
from ownbench.core import secrets
from ownbench.core.background import Background, Rerun, Source
from ownbench.core.language import say
from ownbench.core.text import inert, listing
from ownbench.core.types import HIDDEN, Candidate
from ownbench.features.report import common
from ownbench.project.sealing.redaction import redact_text
from ownbench.project.sealing.sealed import Sealed
from ownbench.project.store.run_record import candidate_data
from ownbench.project.store.runs import StoredRun
from ownbench.render import document as d
from ownbench.running.recipe import as_flags, command_words
from ownbench.tables.formats.yaml_text import scalar
from ownbench.tables.reader import file_fingerprint

_DEFAULTS = candidate_data(Candidate(""))
_TERMS = ("price", "vendor", "region", "licence", "context_length", "rate_limit")
_FUNCTION = re.compile(r"python:([^:]+)")
_LOCAL_FILE = re.compile(r"python:(.+):\w+|file:([^#]+).*")

_LONG_CONFIG = 45
_WIDTH = 88


def of_run(
    result: Comparison, stored: StoredRun, judges: Sequence[Candidate], sealed: Sealed
) -> Rerun | None:
    """Return how to repeat a run. None if a probe or an audit made it, which alone repeats it."""
    if stored.record.kind == "import":
        return Rerun(["report", "--run", str(stored.id)], _rules(result))
    if not (recipe := stored.record.recipe):
        return None
    config: dict[str, Any] = {
        "benchmarks": {result.name: recipe["benchmark"]},
        "candidates": {c.name: _settings(c) for c in result.outcomes.candidates},
        "judges": {judge.name: _settings(judge) for judge in judges},
    }
    config = {key: value for key, value in config.items() if value} | _rules(result)
    config, options = _fit_to_show([config, recipe["scorer_options"]], sealed)
    as_json = {name: json.dumps(value, ensure_ascii=False) for name, value in options.items()}
    # --judge would go to every scorer, where each may name its own.
    named = recipe.get("judges", [judge.name for judge in judges])
    flags = recipe["flags"] | {"judge": named, "scorer-option": as_json}
    version = f"@{result.benchmark.version}" if result.benchmark else ""
    command = command_words("run", [result.name + version], as_flags(flags))
    needs = list(_needs(config, stored.record.source))
    return Rerun(command, config, needs, list(_gaps(result, recipe, config, options)))


def of_files(result: Comparison, source: Source) -> Rerun | None:
    if not source.files or "-" in source.files:
        return None
    terms = {
        c.name: {"model": c.model or "unknown", **known}
        for c in result.outcomes.candidates
        if (known := {k: v for k, v in _settings(c).items() if k in _TERMS})
    }
    config = ({"candidates": terms} if terms else {}) | _rules(result)
    needs = [_with_hash(path, file_fingerprint(path)) for path in source.files]
    return Rerun(command_words("report", source.files, as_flags(source.arguments)), config, needs)


def _rules(result: Comparison) -> dict[str, Any]:
    rules = result.rules.model_dump(mode="json", exclude_defaults=True)
    return {"decision": rules} if rules else {}


def _settings(candidate: Candidate) -> dict[str, Any]:
    data = candidate_data(candidate)
    own = {k: v for k, v in data.items() if k != "name" and v != _DEFAULTS[k]}
    for key in own.keys() & {"price", "http"}:
        own[key] = {name: value for name, value in own[key].items() if value is not None}
    if "price" in own:
        own["price"] = own["price"] if any(own["price"].values()) else 0
    if "params" in own:
        own["params"] = secrets.masked(own["params"])
    if found := _FUNCTION.fullmatch(own.get("model", "")):
        own["model"] = f"python:FILE.py:{found[1]}"
    return own


def _fit_to_show(value: Any, sealed: Sealed, *, examples: bool = False) -> Any:
    """Hide secrets and sealed text as of now: a prompt may have been sealed since it was run."""
    if isinstance(value, str):
        whole = examples and sealed.named_by(value)
        return HIDDEN if whole else secrets.scrub(redact_text(value, sealed))
    if isinstance(value, list | tuple):
        return [_fit_to_show(inner, sealed) for inner in value]
    if not isinstance(value, Mapping):
        return value
    shown = {}
    for key, inner in value.items():
        name = _fit_to_show(key, sealed, examples=examples)
        secret = name == HIDDEN
        shown[name] = HIDDEN if secret else _fit_to_show(inner, sealed, examples=key == "examples")
    return shown


def _with_hash(path: str, digest: str | None) -> str:
    return (
        say("{path} (its SHA-256 starts with {digest})", path=path, digest=digest[:12])
        if digest
        else path
    )


def _systems(config: Mapping[str, Any]) -> dict[str, str]:
    """Return the spec of each candidate and judge, and of each scorer."""
    (benchmark,) = config["benchmarks"].values()
    scorers = {
        say("the scorer {name}", name=name): spec
        for name, spec in benchmark.get("scorers", {}).items()
    }
    scorers = scorers or {say("the scorer"): benchmark.get("scorer") or ""}
    named = {**config["candidates"], **config.get("judges", {})}
    specs = {name: own["model"] for name, own in named.items()}
    return specs | {n: s if isinstance(s, str) else s.get("name", "") for n, s in scorers.items()}


def _needs(config: Mapping[str, Any], digest: str | None) -> Iterator[str]:
    (benchmark,) = config["benchmarks"].values()
    if "data" in benchmark:
        yield _with_hash(benchmark["data"], digest)
    if benchmark.get("catalog", "").endswith((".yaml", ".yml")):
        yield benchmark["catalog"]
    found = filter(None, map(_LOCAL_FILE.fullmatch, _systems(config).values()))
    yield from {each[1] or each[2]: None for each in found if each[1] != "FILE.py"}


def _gaps(
    result: Comparison,
    recipe: Mapping[str, Any],
    config: Mapping[str, Any],
    options: Mapping[str, Any],
) -> Iterator[str]:
    if recipe["unsaved"]:
        file = recipe["benchmark"]["data"]
        yield say("The items came from memory or from a pipe. Save them as {file}.", file=file)
    if loose := [n for n, spec in _systems(config).items() if spec.startswith("python:FILE.py:")]:
        yield (
            say(
                "Python functions were handed over for {loose}. Save them in a file, and put its "
                "name and theirs in the config.",
                loose=listing(loose),
            )
        )
    if result.benchmark:
        yield (
            say(
                "The items are in the project's store. In another folder, bring them there with "
                "`ownbench backup` and `ownbench restore`."
            )
        )
    if any(member.data and member.data.revision for member in result.members):
        yield say(
            "A new project takes each benchmark's newest data. The commits used are listed above."
        )
    if result.judge and result.judge.raw.n:
        yield (
            say(
                "People's grades are in the project's store. `ownbench backup` and `ownbench "
                "restore` carry them to another folder; without them its {role} is unchecked.",
                role=result.judge.role,
            )
        )
    text = json.dumps([config, options])
    if HIDDEN in text:
        yield say(
            "Text that is sealed now stands as {hidden}, so that part cannot be repeated.",
            hidden=HIDDEN,
        )
    if secrets.MASK in text:
        yield say("Keys stand as {mask}. Put yours in their place.", mask=secrets.MASK)


def section(result: Comparison, background: Background) -> d.Section:
    return d.Section("rerun", say("Run it again"), list(_blocks(result, background)))


def _blocks(result: Comparison, background: Background) -> Iterator[d.Block]:
    if not (here := common.ran_here(result)):
        yield d.Paragraph(
            say(
                "ownbench did not ask the candidates, so it has no protocol by which to ask them "
                "again."
            )
        )
    if (rerun := background.rerun) is None:
        if here:
            yield d.Paragraph(
                say("No command was recorded. A probe or an audit repeats its own runs.")
            )
        return
    if rerun.needs:
        yield d.Paragraph(say("Put these files in a new folder, at the same paths:"))
        yield d.Bullets(rerun.needs)
    if rerun.config:
        text = as_yaml(rerun.config)
        config, lines = d.Listing(text, "yaml", "config"), text.count("\n") + 1
        yield d.Paragraph([say("Save this as "), d.code("ownbench.yaml"), ":"])
        yield (
            d.Fold(say("{lines} lines", lines=lines), [config]) if lines > _LONG_CONFIG else config
        )
    yield d.Paragraph(say("Then run:") if here else say("This repeats the comparison:"))
    yield d.Listing(as_command(rerun.command), "sh", "command")
    if rerun.gaps:
        yield d.Bullets(rerun.gaps)
    if result.run and here:
        yield d.Paragraph(
            [
                say("The new report should show the protocol "),
                d.code(result.run.protocol[:12]),
                say(
                    ". Use ownbench {ownbench}, and set any keys in the environment. A model that "
                    "samples, or that its vendor has changed, may answer differently.",
                    ownbench=result.run.ownbench,
                ),
            ],
            soft=True,
        )


def as_command(words: Sequence[str]) -> str:
    lines = ["ownbench"]
    for word in map(_quoted, words):
        if word.startswith("--") and len(lines[-1]) > _WIDTH // 2:
            lines.append("   ")
        lines[-1] += f" {word}"
    return " \\\n".join(lines)


def _quoted(word: str) -> str:
    """Quote a word for bash and zsh, spelling out control characters, which no page shows."""
    if inert(word) == word:
        return shlex.quote(word)
    plain = (c if c.isprintable() and c not in "\\'" else _bytes(c) for c in word)
    return f"$'{''.join(plain)}'"


def _bytes(char: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in char.encode(errors="replace"))


class _Dumper(yaml.SafeDumper):
    """Writes text so that ownbench's own reader gets the same text back."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = None
        if not text.replace("\n", "").isprintable() or scalar(text) != text:
            style = '"'
        elif "\n" in text:
            # Blank lines at the end of a block would be lost in copying.
            style = '"' if text.endswith("\n\n") or text.isspace() else "|"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def as_yaml(config: Mapping[str, Any]) -> str:
    data = json.loads(json.dumps(config))
    text = yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=10**9)
    # Only double-quoted text still holds what cannot be seen.
    spelt = re.sub(r"[^\n -~]", lambda c: c[0] if c[0].isprintable() else _escape(c[0]), text)
    return f"{spelt}# end" if _ends_in_a_block(data) else spelt.rstrip("\n")


def _ends_in_a_block(data: Any) -> bool:
    """Whether the last value ends in a line break, which would be lost with the file's."""
    while isinstance(data, dict | list) and data:
        data = list(data.values())[-1] if isinstance(data, dict) else data[-1]
    return isinstance(data, str) and data.endswith("\n")


def _escape(char: str) -> str:
    return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"
