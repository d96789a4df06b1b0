"""Ratings with intervals from 2 million votes among 243 models, beside arena-rank and evalica.

python benchmarks/rank.py [--peers DIR] [--votes N] [--runs N]

The peers are installed in a throwaway environment, or in DIR to keep them. Each run is a new
process that starts from a pandas frame, with its imports done. It takes about three minutes.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

FIT = Path(__file__).resolve().parent / "rank_parts" / "fit.py"
PEERS = ["arena-rank==0.1.1", "evalica==0.4.2"]
MODELS = 243
QUIET = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "JAX_PLATFORMS": "cpu"}
# For every tool: idle BLAS threads would otherwise spin, and count as CPU time.
QUIET["OPENBLAS_THREAD_TIMEOUT"] = "16"
# For each style, a typical count and its effect.
STYLES = {"length": (900, 0.6), "headers": (1, 0.05), "bold": (3, 0.1), "lists": (4, 0.1)}


def write_votes(folder: Path, n: int) -> None:
    """Some models are far more popular than others, and a fifth of the votes are ties."""
    import polars as pl

    rng = np.random.default_rng(0)
    theta, popular = rng.normal(0, 0.6, MODELS), rng.lognormal(0, 0.7, MODELS)
    a = rng.choice(MODELS, n, p=popular / popular.sum())
    b = (a + rng.integers(1, MODELS, n)) % MODELS
    names, gap, counts = pl.Series([f"model-{i}" for i in range(MODELS)]), theta[a] - theta[b], {}
    for name, (usual, effect) in STYLES.items():
        habit = usual * rng.lognormal(0, 0.4, MODELS)
        x, y = (rng.poisson(habit[side] * rng.lognormal(0, 0.5, n)) for side in (a, b))
        counts |= {f"{name}_a": x, f"{name}_b": y}
        gap += effect * (x - y) / np.maximum(x + y, 1)
    won = np.where(rng.random(n) < 0.2, 2, rng.random(n) > 1 / (1 + np.exp(-gap)))
    winner = pl.Series(["model_a", "model_b", "tie"])[won]
    votes = pl.DataFrame({"model_a": names[a], "model_b": names[b], "winner": winner, **counts})
    votes.write_parquet(folder / "votes.parquet")
    votes.with_columns(
        question_id=pl.format("q{}", pl.Series(rng.integers(n // 2, size=n))),
        judge=pl.format("user{}", pl.Series(rng.integers(n // 20, size=n))),
    ).write_csv(folder / "votes.csv")


def measure(python: object, tool: str, folder: Path, mode: str, runs: int) -> dict:
    command = [str(python), FIT, tool, folder / "votes.parquet", mode]
    found = [json.loads(subprocess.check_output(command)) for _ in range(runs)]
    medians = {key: np.median([run[key] for run in found], axis=0) for key in ("fit", "whole")}
    return found[0] | medians


def side_by_side(peers: Path, folder: Path, mode: str, runs: int) -> None:
    own = measure(sys.executable, "ownbench", folder, mode, runs)
    print(f"\n{mode:<12}{'fit: wall, CPU':>24}{'from the frame: wall, CPU':>34}    peak")
    for tool in ["ownbench", "arena_rank", *["evalica"] * (mode == "plain")]:
        found = own if tool == "ownbench" else measure(peers, tool, folder, mode, runs)
        cells = [
            f"{seconds:6.2f} s ({seconds / ours:4.1f}×)"
            for key in ("fit", "whole")
            for seconds, ours in zip(found[key], own[key], strict=True)
        ]
        apart = max(abs(found["ratings"][m][0] - own["ratings"][m][0]) for m in own["ratings"])
        print(f"{tool:<11}{' '.join(cells)} {found['peak']:5} MB, ratings within {apart:.3f}")
        if apart > 1:
            sys.exit("The tools disagree by more than a point.")


def whole_command(folder: Path) -> None:
    start = time.perf_counter()
    command = [sys.executable, "-m", "ownbench", "rank", "votes.csv"]
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("ownbench rank failed.")
    print(
        f"\nownbench rank votes.csv, raw and controlled, clustered by prompt and voter: "
        f"{time.perf_counter() - start:.1f} s wall, {usage.ru_utime + usage.ru_stime:.1f} s CPU, "
        f"{usage.ru_maxrss >> 10} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--votes", type=int, default=2_000_000)
    parser.add_argument("--runs", type=int, default=3)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        peers = (asked.peers or folder / "peers").resolve() / "bin" / "python"
        if not peers.exists():
            subprocess.run([sys.executable, "-m", "venv", peers.parents[1]], check=True)
            subprocess.run([peers, "-m", "pip", "install", "--quiet", *PEERS], check=True)
        os.environ |= QUIET
        # Apart, since a child's peak memory starts at its parent's.
        writer = multiprocessing.Process(target=write_votes, args=(folder, asked.votes))
        writer.start()
        writer.join()
        for mode in ("plain", "style"):
            side_by_side(peers, folder, mode, asked.runs)
        whole_command(folder)


if __name__ == "__main__":
    main()
