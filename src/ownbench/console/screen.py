"""Results go to standard output; progress, notes and warnings to standard error."""

import json
import os
import shlex
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import IO, Any

from rich import progress as bars
from rich.console import Console

from ownbench.comparing.results import Comparison
from ownbench.comparing.view import verdict, view
from ownbench.core.errors import IncompleteError
from ownbench.core.findings import command as command
from ownbench.core.json_data import plain
from ownbench.core.text import inert
from ownbench.project.folder import Folder
from ownbench.project.progress import Progress, Roughly
from ownbench.render.document import Document
from ownbench.render.terminal import print_document, text, to_json
from ownbench.running.listening import Link

_LOG_SECONDS, _DRAW_SECONDS = 30, 0.05


def console(stream: IO[str]) -> Console:
    # In a pipe or a log, nothing is gained by squeezing tables into 80 columns.
    width = None if stream.isatty() or "COLUMNS" in os.environ else 160
    return Console(file=stream, width=width, markup=False, emoji=False, highlight=False)


def print_json(data: Any) -> None:
    print(to_json(data))


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Send stdout to stderr, also at the descriptor that subprocesses and C libraries use."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


class Screen(Progress):
    """Progress bars on a terminal, and an occasional line in a log."""

    def __init__(self) -> None:
        self._console = console(sys.stderr)
        self._bars = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TimeRemainingColumn(elapsed_when_finished=True),
            console=self._console,
            disable=not self._console.is_terminal,
            redirect_stdout=False,
        )
        self._tasks: dict[str, bars.Task] = {}
        self._done: dict[str, int] = {}
        self._about: dict[str, str] = {}
        self._logged = self._drawn = time.monotonic()
        self._warned: set[str] = set()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Keep what user code prints out of the results, and say how to resume on Ctrl-C."""
        try:
            with _stdout_to_stderr():
                yield
        except KeyboardInterrupt:
            words = (word for word in sys.argv[1:] if word != "--fresh")
            raise IncompleteError(
                "stopped. Every answer that arrived is saved.", f"To resume: {command(*words)}"
            ) from None
        finally:
            if self._bars.live.is_started:
                self._bars.stop()

    def note(self, message: str) -> None:
        self._console.print(text(message), soft_wrap=True)

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._console.print(text("Warning:", "yellow"), text(message), soft_wrap=True)

    def start(self, task: str, total: int) -> None:
        self._bars.start()
        is_guess = isinstance(total, Roughly)
        self._about[task] = "roughly " if is_guess else ""
        label = f"{task} (the total is a guess)" if is_guess else task
        self._bars.add_task(text(label).plain, total=total)
        self._tasks[task], self._done[task] = self._bars.tasks[-1], 0
        if self._bars.disable:
            self.note(f"{task}: {self._about[task]}{total:,} to go.")

    def advance(self, task: str, steps: int) -> None:
        state, now = self._tasks[task], time.monotonic()
        self._done[task] += steps
        # Thousands of answers may come in a second, and the bar's own bookkeeping is slow.
        if now - self._drawn < _DRAW_SECONDS and self._done[task] < (state.total or 0):
            return
        self._drawn = now
        # A judge's later rounds and second tries are not known at its start.
        state.total = max(state.total or 0, self._done[task])
        for name, done in self._done.items():
            self._bars.update(self._tasks[name].id, completed=done)
        if self._bars.disable and now - self._logged > _LOG_SECONDS:
            self._logged = now
            self.note(f"{task}: {state.completed:,.0f} of {self._about[task]}{state.total:,.0f}.")

    def show(self, result: Comparison, as_json: bool, *, verdict_only: bool = False) -> None:
        if as_json:
            print_json(result.to_dict())
        else:
            shown = Document(conclusion=[verdict(result)]) if verdict_only else view(result)
            print_document(console(sys.stdout), shown)
        for warning in result.warnings:
            self.warn(warning)

    def write_outcomes(self, result: Comparison, path: Path) -> None:
        from ownbench.running.stored.outcomes_file import write_outcomes

        self.note(f"Wrote {write_outcomes(result, path)}.")
        if result.members:
            self.warn(
                "The file holds raw scores with the suite's weights, and no chance floors. "
                f"`ownbench compare {result.name}` applies them."
            )
        if result.review:
            self.warn(
                "The file has grades only where people read, which is no fair sample of the "
                f"answers. `ownbench compare {result.name}` allows for that."
            )
        if result.stopping:
            self.warn(
                "The file does not hold the stopping rule, and ordinary tests on a run that "
                f"stopped early are not valid. `ownbench compare {result.name}` honours it."
            )

    def present(
        self,
        data: Any,
        shown: Document | str,
        as_json: bool,
        warnings: Sequence[str] = (),
    ) -> None:
        if as_json:
            print_json(plain(data))
        elif isinstance(shown, str):
            console(sys.stdout).print(text(shown))
        else:
            print_document(console(sys.stdout), shown)
        for warning in warnings:
            self.warn(warning)

    def show_links(self, links: Sequence[Link], host: str, as_json: bool) -> None:
        from ownbench.models.trust import is_loopback

        lines = [inert(f"{link.name} ({link.role}): {link.url}") for link in links]
        print(json.dumps({"links": plain(links)}) if as_json else "\n".join(lines), flush=True)
        if not is_loopback(f"//{host}") and host != "::1":
            self.warn("Items and links cross the network unencrypted. Use a tunnel or a TLS proxy.")

    def next(self, step: str, project: Folder = None) -> None:
        where = f" --project {shlex.quote(str(project))}" if project else ""
        # Rich would turn a prompt's tabs into spaces.
        print(inert(f"Next: `{step}{where}`."), file=sys.stderr, flush=True)

    def finish(self, result: Comparison, next_step: str) -> None:
        from ownbench.running.reuse import asked_again

        if not result.complete and result.budget_reached:
            raise IncompleteError(
                "the budget was reached.", "The same command with a higher --budget goes on."
            )
        if not result.complete:
            fix = "Measure them again and add their scores to the file."
            if result.run:
                again = (
                    "The same `ownbench run` command, without --fresh, asks for just those again."
                )
                fix = f"{again} {asked_again(result.outcomes.candidates)}".strip()
            raise IncompleteError("some outcomes were not measured.", fix)
        self.note(f"Next: {next_step}")


def checking_step(result: Comparison, project: Folder) -> str | None:
    """Word the step in which people grade answers, if that is what the verdict lacks."""
    review = result.review
    if review and not review.is_over:
        sheet = command("review", result.name, "-o", "next.xlsx", project=project)
        page = command("review", result.name, project=project)
        return f"`{page}` opens the answers that differ. For a spreadsheet, `{sheet}`."
    if result.run and result.run.from_log and result.pairs and result.needs_people:
        return f"`{command('review', result.name, project=project)}` has people read a few answers."
    if (scorer := result.to_check) is None or not result.run or result.members or result.stopping:
        return None
    which = ["--metric", scorer] if len(result.scorers) > 1 else []
    check = command("judge", result.name, *which, project=project)
    return f"`{check}` has people check {scorer if which else f'the {result.grader.role}'}."
