"""The first step: in an empty folder, and for a benchmark that has not been run."""

from dataclasses import dataclass
from pathlib import Path

from ownbench.core.errors import OwnbenchError
from ownbench.core.findings import Step, command
from ownbench.features.guide.file_kinds import (
    against_the_log,
    benchmark_name,
    data_files,
    first_step,
    has_replies,
    kind_of,
)
from ownbench.features.seal.standing import first_run
from ownbench.project.config import FILE_NAME
from ownbench.project.folder import Folder, Project


@dataclass(frozen=True)
class Guide:
    """Suggests commands for a project. `project` is its folder as the user named it, if at all."""

    home: Project
    project: Folder

    def command(self, *words: object) -> str:
        return command(*words, project=self.project)

    def first_run(self, target: object, why: str) -> Step:
        return first_run(self.home, target, why, self.project)

    def start(self, name: str) -> Step:
        """The step for a config's entry. One with no data needs a file or a sample of its name."""
        entry = self.home.config.benchmarks[name]
        if entry.data and not (self.home.root / entry.data).exists():
            why = f"{entry.data} is missing. Put it back, or correct `data` in {FILE_NAME}."
            return self.first_run(name, why)
        if entry.data or entry.catalog:
            return self.first_run(name, f"'{name}' is in {FILE_NAME}, and has not been run.")
        files = [path for path in data_files(self.home.root) if benchmark_name(path) == name]
        why = f"'{name}' has no items yet. Draw them from a LOG of your traffic."
        return self._on_files(files) or Step(self.command("sample", "LOG", "--into", name), why)

    def from_nothing(self) -> list[Step]:
        """The steps to offer where nothing has been run, the best first."""
        files = data_files(self.home.root)
        demo = Step(command("demo"), "See it all work first, with no key.")
        public = Step(self.command("list", "catalog"), "Or pick a public benchmark to run.")
        if (self.home.root / FILE_NAME).exists():
            why = "Nothing has been run. A FILE has requests and right answers."
            return [self._on_files(files) or self.first_run("FILE", why), public]
        if usable := next((path for path in files if self._on_files([path])), None):
            why = f"There is no project here yet. This fits a config to {usable.name}."
            return [Step(self.command("init", usable), why), demo]
        why = "There is no project here yet. Name your file of requests after it, if you have one."
        return [Step(self.command("init"), why), demo, public]

    def _on_files(self, files: list[Path]) -> Step | None:
        for path in files:
            try:
                kind = kind_of(path)
                if kind == "log" and has_replies(path):
                    return against_the_log(path, list(self.home.config.candidates), self.project)
            except OwnbenchError:
                continue
            if kind == "items":
                return self.first_run(path, f"{path.name} has not been run.")
            return first_step(kind, path, self.project)
        return None
