"""Each command that takes data, at one size and at ten times it, on generated data.

python benchmarks/growth.py [--items N]

Each command runs in a fork of this process, with its libraries loaded. What it takes on a few items
counts as its start-up, and is taken off both sizes. Linux only.
"""

import argparse
import contextlib
import importlib
import multiprocessing
import os
import resource
import shlex
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from growth_parts import data

from ownbench.cli.main import main as ownbench

FEW = 100
# Net of a few items, the job grows 11 times. The rest is room for sorting and a shared machine.
MOST = 16
# Below these, a figure is mostly noise, and so is a ratio to it.
LEAST_SECONDS, LEAST_MEGABYTES = 0.2, 10

ASKED = "-m python:model.py:answer --concurrency 32"
RECORDED = "-m a=file:answers.csv#a -m b=file:answers.csv#b -m c=file:answers.csv#c"
# A command's name and its words, in which {n} is the number of items; or what people do between.
STEPS: list[tuple[str, str] | Callable[[], None]] = [
    ("init", "init items.csv --project empty"),
    ("run, dry", f"run items.csv {RECORDED} --dry-run"),
    ("run", f"run items.csv {RECORDED} --scorer exact"),
    ("check, saving", "check --save"),
    ("run, grading again", f"run items.csv {RECORDED} --scorer contains"),
    ("diff", "diff -o diff.html"),
    ("run, again", f"run items.csv {RECORDED} --scorer exact"),
    ("check", "check --junit check.xml"),
    ("compare", "compare --outcomes outcomes.csv"),
    ("compare, macro F1", "compare --metric macro_f1"),
    ("compare, a file", "compare scores.csv"),
    ("report", "report"),
    ("plan", "plan items -n {n}"),
    ("audit", "audit -o audit.html"),
    ("audit, brittleness", f"audit items.csv {ASKED} --noise"),
    ("judge, a sheet", "judge -n {tenth} -o grade.csv"),
    ("judge, a file", "judge verdicts.csv"),
    ("probe, variants", f"probe items.csv {ASKED} --variants variants.csv"),
    ("scan", "scan items.csv corpus.txt"),
    ("import", "import harness"),
    ("board", "board board.csv -o board.html"),
    ("claim", "claim claims.csv"),
    ("rank", "rank votes.csv"),
    ("agreement, a file", "agreement labels.csv"),
    ("run, a log", f"run chats.jsonl -m logged {ASKED} --limit {{n}}"),
    ("review, a sheet", "review -n {tenth} -o review.csv"),
    data.fill_review,
    ("review, importing", "review --import review.csv"),
    ("compare, reviewed", "compare"),
    ("sample", "sample log.jsonl --into own -n {n} --by topic --kind category --options {teams}"),
    ("labels export", "labels export own --rater one -o one.csv"),
    data.fill_labels,
    ("labels import", "labels import own one.csv --rater one"),
    ("labels export, a second", "labels export own --rater two -o two.csv"),
    data.fill_labels,
    ("labels import, a second", "labels import own two.csv --rater two"),
    ("agreement", "agreement own"),
    ("seal", "seal own"),
    ("run, beside seals", f"run own {ASKED} -m python:model.py:other"),
    ("report, beside seals", "report"),
    ("export", "export own -o open.xlsx"),
    ("ledger", "ledger"),
    ("status", "status"),
    ("drift", "drift own later.jsonl"),
    ("release", "release own -n {tenth}"),
    data.pick_one_to_retire,
    ("retire", "retire own {retired} --reason outdated"),
    ("refresh", "refresh own later.jsonl"),
    ("backup", "backup --recipient {recipient}"),
    ("restore", "restore ownbench-backup.age --identity key.txt --project restored"),
]


def measure(words: str, items: int) -> tuple[float, float]:
    """Run a command in this process. Returns its CPU seconds and its growth in megabytes."""
    status = None
    sys.argv = ["ownbench", *shlex.split(words.format(**data.blanks(items)))]
    started, before = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with (
        Path("printed.txt").open("w", encoding="utf-8") as printed,
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(printed),
    ):
        try:
            ownbench()
        except SystemExit as stop:
            status = stop.code
    if status:
        sys.exit(f"{words} ended with {status}:\n{Path('printed.txt').read_text()[-2000:]}")
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return time.process_time() - started, grown / 1024


def modules_used() -> list[str]:
    """Take every step on a few items, and return the names of the modules that this loaded."""
    data.write_all(FEW)
    for step in STEPS:
        if callable(step):
            step()
        else:
            measure(step[1], FEW)
    return list(sys.modules)


def forked(folder: Path, work: Callable, *arguments: object):
    """Call a function in a fork. No command runs in this process, since threads survive no fork."""
    (folder / "empty").mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), os.chdir, [folder]) as pool:
        return pool.submit(work, *arguments).result()


def take_steps(root: Path, sizes: list[int]) -> Iterator[tuple[str, list[tuple[float, float]]]]:
    """Take each step at each size in turn, and yield each command's name and figures."""
    for name in forked(root / "first", modules_used):
        # Some are made while a program runs, and have no file.
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    for size in sizes:
        forked(root / str(size), data.write_all, size)
    for step in STEPS:
        if callable(step):
            for size in sizes:
                forked(root / str(size), step)
        else:
            name, words = step
            yield name, [forked(root / str(size), measure, words, size) for size in sizes]


def net_ratio(figures: tuple[float, ...], least: float) -> float:
    start, usual, large = figures
    return max(large - start, 0) / max(usual - start, least)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=1000, metavar="N")
    items = parser.parse_args().items
    print(f"| Command | CPU at {items:,} | At {10 * items:,} | Net ratio | Memory | Net ratio |")
    print("|---|---|---|---|---|---|", flush=True)
    too_steep = []
    with tempfile.TemporaryDirectory() as folder:
        for name, figures in take_steps(Path(folder), [FEW, items, 10 * items]):
            cpu, memory = zip(*figures, strict=True)
            slower, larger = net_ratio(cpu, LEAST_SECONDS), net_ratio(memory, LEAST_MEGABYTES)
            print(
                f"| {name} | {cpu[1]:.2f} s | {cpu[2]:.2f} s | {slower:.1f} "
                f"| {memory[2]:.0f} MB | {larger:.1f} |",
                flush=True,
            )
            if max(slower, larger) > MOST:
                too_steep.append(name)
    if too_steep:
        sys.exit(f"More than {MOST} times: {'; '.join(too_steep)}")


if __name__ == "__main__":
    main()
