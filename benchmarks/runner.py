"""ownbench, a bare aiohttp loop, lm-evaluation-harness and Inspect, on one loopback server.

python benchmarks/runner.py [--peers DIR] [--only peers|bare|wall|scale|scorers]

The peers are installed in a throwaway environment, or in DIR to keep them. After that nothing
leaves the machine. Each figure is of a whole process in an empty folder. It takes 15 minutes.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

PARTS = Path(__file__).resolve().parent / "runner_parts"
PEERS = ["lm-eval[api]==0.4.13", "inspect-ai==0.3.298", "openai"]
CONCURRENCY = 64

LM_EVAL_TASK = """
task: sums
dataset_path: json
dataset_kwargs: {data_files: {test: items.jsonl}}
test_split: test
output_type: generate_until
doc_to_text: "{{input}}"
doc_to_target: "{{target}}"
generation_kwargs: {until: []}
metric_list: [{metric: exact_match, aggregation: mean, higher_is_better: true}]
"""
INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import match

@task
def sums():
    return Task(dataset=json_dataset("items.jsonl"), scorer=match("exact"))
"""
CHECKS = r"""
import re

def no_pii(output):
    return not re.search(r"\S+@\S+|\d{9}", output)
"""
# Offline, with no telemetry. Whatever else a tool tries to reach meets a closed loopback port.
QUIET = {
    **dict.fromkeys(["HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"], "1"),
    **dict.fromkeys(["http_proxy", "https_proxy"], "http://127.0.0.1:9"),
    "no_proxy": "127.0.0.1",
    "DO_NOT_TRACK": "1",
    "WANDB_MODE": "disabled",
    "MOCK_API_KEY": "none",
    "OPENAI_API_KEY": "none",
}


class Tool(NamedTuple):
    name: str
    command: Callable[[str], list[object]]
    score: Callable[[str], float]


class Figures(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


OWNBENCH = Tool(
    "ownbench",
    lambda url: [
        *(sys.executable, "-m", "ownbench", "run", "items.jsonl", "-m", f"openai:mock@{url}"),
        *("--scorer", "exact", "--concurrency", CONCURRENCY, "--json"),
    ],
    lambda output: json.loads(output)["scores"][0]["score"]["value"],
)
FOUR_MORE = ["number", "contains", "f1", "python:checks.py:no_pii"]
FIVE_SCORERS = OWNBENCH._replace(
    name="5 scorers",
    command=lambda url: [*OWNBENCH.command(url), *(f"--scorer={spec}" for spec in FOUR_MORE)],
)
BARE = Tool("bare loop", lambda url: [sys.executable, PARTS / "bare.py", url, CONCURRENCY], float)


def install_peers(folder: Path) -> list[Tool]:
    programs = folder.resolve() / "bin"
    if not (programs / "inspect").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([programs / "pip", "install", "--quiet", *PEERS], check=True)

    def lm_eval(url: str) -> list[object]:
        model = f"model=mock,base_url={url}/chat/completions,num_concurrent={CONCURRENCY}"
        return [
            *(programs / "lm_eval", "--model", "local-chat-completions", "--model_args", model),
            *("--tasks", "sums.yaml", "--apply_chat_template", "--log_samples"),
            *("--output_path", "results"),
        ]

    def inspect(url: str) -> list[object]:
        return [
            *(programs / "inspect", "eval", "sums.py", "--model", "openai-api/mock/mock"),
            *("--model-base-url", url, "--max-connections", CONCURRENCY, "--display", "plain"),
        ]

    def last(pattern: str) -> Callable[[str], float]:
        return lambda output: float(re.findall(pattern, output)[-1])

    return [
        Tool("lm-eval", lm_eval, last(r"exact_match[^\d\n]*([\d.]+)")),
        Tool("Inspect", inspect, last(r"accuracy\s+([\d.]+)")),
    ]


def write_inputs(folder: Path, items: int) -> None:
    with (folder / "items.jsonl").open("w") as file:
        for n in range(items):
            question = f"Answer with the number alone, and nothing else. What is {n} plus 17?"
            print(json.dumps({"id": f"q{n}", "input": question, "target": str(n + 17)}), file=file)
    (folder / "sums.yaml").write_text(LM_EVAL_TASK)
    (folder / "checks.py").write_text(CHECKS)
    (folder / "sums.py").write_text(INSPECT_TASK)


def once(tool: Tool, url: str, items: int) -> Figures:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder, items)
        environment = {"PATH": os.environ["PATH"], "HOME": name, **QUIET}
        with (folder / "out").open("w") as out, (folder / "err").open("w") as err:
            started = time.perf_counter()
            command = list(map(str, tool.command(url)))
            process = subprocess.Popen(command, cwd=folder, env=environment, stdout=out, stderr=err)
            _, process.returncode, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - started
        if process.returncode or abs(tool.score((folder / "out").read_text()) - 0.8) > 1e-6:
            sys.exit(f"{tool.name} did not score 0.8:\n{(folder / 'err').read_text()[-2000:]}")
    return Figures(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)


def side_by_side(cases: list[tuple[Tool, int]], url: str, times: int) -> list[Figures]:
    """Medians, of runs that take turns."""
    runs = [[once(tool, url, items) for tool, items in cases] for _ in range(times)]
    medians = [
        Figures(*map(statistics.median, zip(*case, strict=True)))
        for case in zip(*runs, strict=True)
    ]
    for (tool, items), (cpu, wall, megabytes) in zip(cases, medians, strict=True):
        figures = f"{cpu:6.2f} s CPU {wall:7.2f} s wall {megabytes:5.0f} MB"
        print(f"  {tool.name:10} {items:8,} items {figures}", flush=True)
    return medians


def report(what: str, figure: float, target: float) -> bool:
    print(f"{what}: {figure:.3f} (target {target:g}, {'met' if figure <= target else 'MISSED'})\n")
    return figure <= target


def compare(port: str, peers: Path, only: str | None) -> list[bool]:
    quick, slow = (f"http://127.0.0.1:{port}/{delay}/v1" for delay in (0, 200))
    met = []
    if only in (None, "peers"):
        tools = [OWNBENCH, BARE, *install_peers(peers)]
        own, _, *others = side_by_side([(tool, 2000) for tool in tools], quick, 3)
        met.append(report("CPU over the best peer's", own.cpu / min(p.cpu for p in others), 0.2))
    if only in (None, "bare"):
        own, bare = side_by_side([(OWNBENCH, 20_000), (BARE, 20_000)], quick, 5)
        met.append(report("CPU over the bare loop's", own.cpu / bare.cpu, 1.6))
    if only in (None, "scorers"):
        one, five = side_by_side([(OWNBENCH, 20_000), (FIVE_SCORERS, 20_000)], quick, 5)
        met.append(report("CPU of five scorers over that of one", five.cpu / one.cpu, 1.5))
    if only in (None, "wall"):
        own, _ = side_by_side([(OWNBENCH, 20_000), (BARE, 20_000)], slow, 1)
        ideal = 20_000 * 0.2 / CONCURRENCY
        met.append(report("Wall time over the ideal, at 200 ms", own.wall / ideal, 1.1))
    if only in (None, "scale"):
        small, large = side_by_side([(OWNBENCH, 20_000), (OWNBENCH, 200_000)], quick, 3)
        met.append(report("Ten times the items, wall time", large.wall / small.wall, 11))
        met.append(report("Peak memory in GB", large.megabytes * 2**20 / 1e9, 1))
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, metavar="DIR")
    parser.add_argument("--only", choices=["peers", "bare", "wall", "scale", "scorers"])
    given = parser.parse_args()
    command = [sys.executable, PARTS / "server.py"]
    with (
        tempfile.TemporaryDirectory() as throwaway,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            port = server.stdout.readline().strip()
            met = compare(port, given.peers or Path(throwaway), given.only)
        finally:
            server.kill()
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
