"""How to run it again, as text that survives being copied from a page."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import yaml

from ownbench.core.background import Background
from ownbench.core.text import inert
from ownbench.decision.results import Comparison
from ownbench.files.yaml_text import scalar
from ownbench.views import document as d
from ownbench.views.report import common

_LONG_CONFIG = 45
_WIDTH = 88


def section(result: Comparison, background: Background) -> d.Section:
    return d.Section("rerun", "Run it again", list(_blocks(result, background)))


def _blocks(result: Comparison, background: Background) -> Iterator[d.Block]:
    if not (here := common.ran_here(result)):
        yield d.Paragraph(
            "ownbench did not ask the candidates, so it has no protocol by which to ask them again."
        )
    if (rerun := background.rerun) is None:
        if here:
            yield d.Paragraph("No command was recorded. A probe or an audit repeats its own runs.")
        return
    if rerun.needs:
        yield d.Paragraph("Put these files in a new folder, at the same paths:")
        yield d.Bullets(rerun.needs)
    if rerun.config:
        text = as_yaml(rerun.config)
        config, lines = d.Listing(text, "yaml", "config"), text.count("\n") + 1
        yield d.Paragraph(["Save this as ", d.code("ownbench.yaml"), ":"])
        yield d.Fold(f"{lines} lines", [config]) if lines > _LONG_CONFIG else config
    yield d.Paragraph("Then run:" if here else "This repeats the comparison:")
    yield d.Listing(as_command(rerun.command), "sh", "command")
    if rerun.gaps:
        yield d.Bullets(rerun.gaps)
    if result.run and here:
        yield d.Paragraph(
            [
                "The new report should show the protocol ",
                d.code(result.run.protocol[:12]),
                f". Use ownbench {result.run.ownbench}, and set any keys in the environment. A "
                "model that samples, or that its vendor has changed, may answer differently.",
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
    """A page shows no control characters, so they are spelt out for bash and zsh."""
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
    """Its last line break would be lost with the file's."""
    while isinstance(data, dict | list) and data:
        data = list(data.values())[-1] if isinstance(data, dict) else data[-1]
    return isinstance(data, str) and data.endswith("\n")


def _escape(char: str) -> str:
    return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"
