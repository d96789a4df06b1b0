"""lm-evaluation-harness's results file: the model, the tasks' settings and their groups."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ownbench.files.foreign.reading import number, server, settings, term
from ownbench.files.table import as_label

_NAMES = ("peft", "delta", "pretrained", "model", "path", "engine")
_TEMPLATE = ("description", "doc_to_text", "doc_to_target", "gen_prefix", "target_delimiter")
_CORPUS = set(
    "perplexity weighted_perplexity bits_per_byte bleu chrf chrf++ ter f1 matthews_corrcoef "
    "brier_score median bypass".split()
)


def _arguments(given: Any) -> dict[str, Any]:
    """Older versions keep the command line's text."""
    if not isinstance(given, str):
        return dict(given or {})
    pairs = (part.partition("=") for part in given.split(","))
    return {name.strip(): _typed(value) for name, _, value in pairs if value}


def _typed(text: str) -> Any:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return {"true": True, "false": False}.get(text.lower(), text)


@dataclass(frozen=True)
class Results:
    """Empty where the samples came without their results."""

    data: Mapping[str, Any]

    def of(self, key: str, task: str) -> Any:
        return (self.data.get(key) or {}).get(task)

    @property
    def tasks(self) -> list[str]:
        return list(self.data.get("configs") or ())

    def config(self, task: str) -> Mapping[str, Any]:
        return self.of("configs", task) or {}

    def figure(self, task: str, metric: str) -> float | None:
        return number((self.of("results", task) or {}).get(metric))

    def metrics(self, task: str) -> list[str]:
        """As 'metric,filter', in the order of the harness's table."""
        named = (key for key in self.of("results", task) or {} if "," in key)
        return [key for key in named if "_stderr," not in key]

    @property
    def model(self) -> str:
        run = self.data.get("config") or {}
        arguments = _arguments(run.get("model_args"))
        named = next((arguments[key] for key in _NAMES if key in arguments), None)
        return as_label(self.data.get("model_name") or named or run.get("model"))

    @property
    def params(self) -> dict[str, object]:
        arguments = _arguments((self.data.get("config") or {}).get("model_args"))
        own = {key: value for key, value in arguments.items() if as_label(value) != self.model}
        chat = {"chat_template": True} if self.data.get("chat_template") else {}
        return settings(own) | chat

    @property
    def server(self) -> dict[str, object]:
        return server(_arguments((self.data.get("config") or {}).get("model_args")).get("base_url"))

    def leaves(self, name: str, depth: int = 0) -> list[str]:
        children = self.of("group_subtasks", name) if depth < 20 else None
        return (
            [leaf for c in children for leaf in self.leaves(c, depth + 1)] if children else [name]
        )

    def groups(self, task: str) -> list[str]:
        """Those that hold the task, the narrowest first."""
        names = self.data.get("group_subtasks") or {}
        holding = [name for name in names if name != task and task in self.leaves(name)]
        return sorted(holding, key=lambda name: len(self.leaves(name)))

    def pool(self, task: str) -> str | None:
        """The widest group that the harness averages, or that divides one data set."""
        for name in reversed(self.groups(task)):
            paths = {self.config(leaf).get("dataset_path") for leaf in self.leaves(name)}
            # A path such as 'json' names a loader, and no data set.
            if self.metrics(name) or (len(paths) == 1 and "/" in str(next(iter(paths)))):
                return name
        return None

    def size(self, name: str) -> int:
        sizes = ((self.of("n-samples", leaf) or {}).get("effective") for leaf in self.leaves(name))
        return sum(size or 0 for size in sizes)

    def item_weight(self, group: str, task: str, metric: str) -> float | None:
        """None unless some level above the task gives its members equal shares.

        The file does not say how a group was averaged, but its figures do.
        """
        path = [name for name in self.groups(task) if self.size(name) <= self.size(group)]
        even = {name for name in path if self._is_even(name, metric)}
        if not even or not self.size(task):
            return None
        weight = 1.0
        for name in even:
            members = self.of("group_subtasks", name)
            own = next(member for member in members if task in self.leaves(member))
            weight *= self.size(name) / len(members) / self.size(own)
        return weight

    def _is_even(self, group: str, metric: str) -> bool:
        members, stated = self.of("group_subtasks", group), self.figure(group, metric)
        figures = [f for member in members if (f := self.figure(member, metric)) is not None]
        if stated is None or len(figures) < len(members) or not self.size(group):
            return False
        by_size = sum(f * self.size(m) for f, m in zip(figures, members, strict=True))
        return math.isclose(sum(figures) / len(figures), stated) and not math.isclose(
            by_size / self.size(group), stated
        )

    def _metric_entry(self, task: str, name: str) -> Mapping[str, Any]:
        entries = self.config(task).get("metric_list") or ()
        return next((entry for entry in entries if entry.get("metric") == name), {})

    def is_corpus_level(self, task: str, name: str) -> bool:
        """A metric with its own aggregation may be either; its mean is checked later."""
        aggregation = self._metric_entry(task, name).get("aggregation")
        return aggregation in _CORPUS if aggregation else name in _CORPUS - {"f1"}

    def lower_is_better(self, task: str, name: str) -> bool:
        return (self.of("higher_is_better", task) or {}).get(name) is False

    def protocol(self, task: str, metric: str) -> dict[str, str]:
        if not (config := self.config(task)):
            return {}
        name, _, filter_ = metric.rpartition(",")
        shots = self.of("n-shot", task) or config.get("num_fewshot") or 0
        options = dict(self._metric_entry(task, name))
        for key in ("aggregation", "higher_is_better"):
            options.pop(key, None)
        filters = config.get("filter_list") or ()
        found = {
            "shots": shots,
            "task version": self.of("versions", task),
            "data": [config.get("dataset_path"), config.get("dataset_name")],
            "split": config.get("test_split") or config.get("validation_split"),
            "output type": config.get("output_type"),
            "template": [config.get(key) or "" for key in _TEMPLATE],
            "metric options": options,
            "filter steps": next((f for f in filters if f.get("name") == filter_), None),
        }
        if shots:
            found["few-shot seed"] = (self.data.get("config") or {}).get("fewshot_seed")
        return {key: term(value) for key, value in found.items()}
