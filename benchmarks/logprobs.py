"""Five-shot MMLU by log-probability: ownbench beside lm-evaluation-harness's `hf` back end.

python benchmarks/logprobs.py MMLU_FOLDER [--peer DIR] [--subjects A,B] [--limit N] [--threads N]

Both get the same prompts, weights, float32 and threads, and run as whole processes. lm-eval is
installed over this environment's torch and transformers, in a throwaway folder or in DIR to keep
it, and gets the quickest of a few batch sizes. It takes 7 minutes.
"""

import argparse
import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import snapshot_download

PARTS = Path(__file__).resolve().parent / "logprob_parts"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PEER = ["lm-eval==0.4.13", "accelerate"]
TASK = """
task: same_prompts
dataset_path: json
dataset_kwargs: {data_files: {test: prompts.jsonl}}
test_split: test
output_type: multiple_choice
doc_to_text: prompt
doc_to_choice: texts
doc_to_target: 0
target_delimiter: ""
metric_list: [{metric: acc, aggregation: mean, higher_is_better: true}]
"""
OFFLINE = ["HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "DO_NOT_TRACK"]


class Done(NamedTuple):
    cpu: float
    wall: float
    output: str


def install_peer(folder: Path) -> Path:
    python = folder.resolve() / "bin" / "python"
    if not python.with_name("lm_eval").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        (packages,) = folder.glob("lib/*/site-packages")
        (packages / "ownbench.pth").write_text(sysconfig.get_path("purelib"))
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEER], check=True)
    return python


def timed(command: list[object], folder: Path, threads: int) -> Done:
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **dict.fromkeys(OFFLINE, "1")}
    environment |= dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(threads))
    with (folder / "out").open("w") as out, (folder / "err").open("w") as err:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=environment, stdout=out, stderr=err
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
    if process.returncode:
        sys.exit(f"{command} failed:\n{(folder / 'err').read_text()[-2000:]}")
    return Done(usage.ru_utime + usage.ru_stime, wall, (folder / "out").read_text())


def rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def largest_difference(folder: Path) -> float:
    """The recorder answered each item with its prompt's line number, which joins the two tools."""
    (samples,) = folder.glob("results/*/samples_*.jsonl")
    theirs = {row["doc_id"]: [float(r[0]) for r in row["filtered_resps"]] for row in rows(samples)}
    ours = {
        row["item"]: json.loads(row["output"])["logprobs"] for row in rows(folder / "own.jsonl")
    }
    lines = {
        row["item"]: round(-json.loads(row["output"])["logprobs"][0]) - 1
        for row in rows(folder / "recorded.jsonl")
    }
    assert set(lines.values()) == theirs.keys()
    return max(
        abs(a - b) for item, n in lines.items() for a, b in zip(ours[item], theirs[n], strict=True)
    )


def compare(options: argparse.Namespace, folder: Path) -> bool:
    python, threads = install_peer(options.peer or folder / "peer"), options.threads
    files = ["*.json", "*.txt", "*.jinja", "model.safetensors"]
    model = snapshot_download(MODEL, allow_patterns=files, ignore_patterns=["*/*"])
    run = [sys.executable, "-m", "ownbench", "run", f"mmlu:{options.subjects}"]
    run += ["--data", options.data.resolve(), "--mode", "logprob", "--shots", 5]
    run += ["--limit", options.limit]
    recorder = f"python:{PARTS / 'record.py'}:record"
    timed([*run, "-m", recorder, "--outcomes", "recorded.jsonl"], folder, threads)

    (folder / "task.yaml").write_text(TASK)
    seconds = json.loads(timed([python, PARTS / "batch_sizes.py", model], folder, threads).output)
    best = min(seconds, key=seconds.get)
    print(f"lm-eval's seconds an item, by batch size: {seconds}", flush=True)

    own = [*run, "-m", f"hf:{model}", "--param", "device=cpu", "--outcomes", "own.jsonl"]
    peer = [python.with_name("lm_eval"), "--model", "hf", "--device", "cpu", "--tasks", "task.yaml"]
    peer += ["--model_args", f"pretrained={model},dtype=float32", "--batch_size", best]
    peer += ["--log_samples", "--output_path", "results"]
    ours, theirs = timed(own, folder, threads), timed(peer, folder, threads)
    print(f"{len(rows(folder / 'own.jsonl'))} items of {options.subjects}, {threads} thread(s)")
    for name, done in (("ownbench", ours), (f"lm-eval, batch {best}", theirs)):
        print(f"  {name:18} {done.cpu:6.1f} s CPU {done.wall:6.1f} s wall")
    cpu, wall, gap = theirs.cpu / ours.cpu, theirs.wall / ours.wall, largest_difference(folder)
    print(f"Times as fast: {cpu:.2f} by CPU, {wall:.2f} by wall time (target 3)")
    print(f"Largest difference in log-probability: {gap:.1e} (target 1e-3)")
    return min(cpu, wall) >= 3 and gap <= 1e-3


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--subjects", default="anatomy,astronomy")
    parser.add_argument("--limit", type=int, default=100)
    parser.add_argument("--threads", type=int, default=1)
    with tempfile.TemporaryDirectory() as name:
        sys.exit(not compare(parser.parse_args(), Path(name)))
