"""`ownbench agreement` on generated files of labels, with more items and with more raters.

python benchmarks/agreement.py
"""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

LABELS = ["yes", "no", "unsure"]
# Items, raters, and the share of the labels that is missing.
SIZES = [(350, 123, 0), (1400, 123, 0), (350, 492, 0), (350, 123, 0.1)]


def write_labels(path: Path, items: int, raters: int, missing: float) -> int:
    """Write a long table in which nine labels in ten are the item's own. Return their number."""
    rng, rows = random.Random(0), []
    for item in range(items):
        own = rng.choice(LABELS)
        for rater in range(raters):
            if rng.random() >= missing:
                rows.append(f"i{item},r{rater},{own if rng.random() < 0.9 else rng.choice(LABELS)}")
    path.write_text("\n".join(["item,rater,label", *rows]))
    return len(rows)


def cpu_seconds(folder: str) -> float:
    command = [sys.executable, "-m", "ownbench", "agreement", "labels.csv"]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("ownbench agreement failed.")
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    print("| Items | Raters | Labels | CPU |\n|---|---|---|---|")
    for items, raters, missing in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            labels = write_labels(Path(folder, "labels.csv"), items, raters, missing)
            print(
                f"| {items:,} | {raters} | {labels:,} | {cpu_seconds(folder):.1f} s |", flush=True
            )
