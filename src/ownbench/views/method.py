"""A run's protocol in words."""

from collections.abc import Mapping
from typing import Any

from ownbench.core.provenance import RunInfo
from ownbench.core.text import listing

_NORMALISED = {"sum": "summed", "chars": "per character", "tokens": "per token"}
_SETTINGS = {
    "cot": "reasoning",
    "answer": "form of answer",
    "normalise": "normalisation",
    "chat_template": "chat template",
}


def method(settings: Mapping[str, Any]) -> str:
    parts = [f"{settings['shots']}-shot"]
    if settings["mode"] == "logprob":
        parts.append(f"log-probability of the {settings['answer']}")
        parts += [_NORMALISED[settings["normalise"]]] if settings["normalise"] else []
        parts.append("in the chat template" if settings["chat_template"] else "no chat template")
    else:
        parts.append(f"generated {settings['answer'] or 'answer'}")
        parts += ["chain of thought"] * settings["cot"]
    parts += ["choices shuffled"] * settings["shuffle"]
    parts += [f"seed {settings['seed']}"] * bool(settings["seed"])
    return ", ".join(parts)


def protocol(run: RunInfo | None) -> str:
    """Empty for a run that asked its items as they are."""
    if run is None or not (settings := run.method):
        return ""
    if "aggregate" in settings:
        return f"{settings['aggregate']}."
    if "shots" not in settings:
        return ""
    parts = [method(settings)]
    if departs := [_SETTINGS.get(name, name) for name in settings["departs"]]:
        parts[0] += f" (not the standard {listing(departs, 8)})"
    if settings.get("recorded"):
        parts = ["recorded outputs, asked in a way that ownbench cannot see"]
    parts += [f"the {split} split" for split in [settings.get("split")] if split]
    if (subset := settings.get("subset")) and ":" not in run.benchmark:
        parts.append(f"{settings['by']} {subset}")
    if whole := settings.get("sampled_from"):
        parts.append(f"a sample of its {whole:,} items")
    if chance := settings.get("chance"):
        parts.append(f"chance is {chance:.1%}")
    return f"{'; '.join(parts)}."


def origin(run: RunInfo) -> str:
    if (data := run.data) is None:
        return ""
    at = f" on the hub, commit {data.revision}" if data.revision else ""
    split = f", split {data.split}" if data.split else ""
    return (
        f"{data.source}{at}{split}; entry {run.method['catalog']}, version {run.method['version']}"
    )
