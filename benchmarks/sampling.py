"""Samples generated logs of growing size, each beside a plain loop that only counts duplicates.

python benchmarks/sampling.py [ROWS ...]
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ENGLISH = "where is my card the transfer failed again I was charged twice for a refund at an atm"
ARABIC = "أين بطاقتي التحويل فشل مرة أخرى تم خصم المبلغ مرتين أريد استرداد من الصراف في حسابي"

PLAIN = """
import collections, json, sys
counts = collections.Counter(
    json.loads(line)["messages"][0]["content"].lower() for line in open(sys.argv[1], "rb")
)
"""


def write_log(path: Path, rows: int) -> None:
    """OpenAI-style lines: a third in Arabic, a tenth with a phone number, a fifth repeated."""
    rng = random.Random(0)
    vocabularies = [ENGLISH.split(), ENGLISH.split(), ARABIC.split()]
    with path.open("w", encoding="utf-8") as file:
        for row in range(rows):
            words = rng.choices(rng.choice(vocabularies), k=2 if row % 5 == 0 else 12)
            phone = [f"05{rng.randrange(10**8):08}"] * (row % 10 == 1)
            turns = [("user", " ".join(words + phone)), ("assistant", "We will look into it.")]
            record = {
                "messages": [{"role": role, "content": text} for role, text in turns],
                "conversation_id": row // 2,
                "topic": f"topic {int(rng.expovariate(0.3))}",
            }
            file.write(json.dumps(record, ensure_ascii=False) + "\n")


def measure(folder: str, *arguments: str) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds with those of its workers, and peak megabytes."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(*sizes: str) -> None:
    for rows in map(int, sizes or ("250000", "500000", "1000000")):
        with tempfile.TemporaryDirectory() as folder:
            write_log(Path(folder) / "log.jsonl", rows)
            command = ["-m", "ownbench", "sample", "log.jsonl", "--into", "big", "--by", "topic"]
            # The plain loop is short, so it runs several times, before and after.
            loops = [measure(folder, "-c", PLAIN, "log.jsonl") for _ in range(2)]
            wall, cpu, memory = measure(folder, *command)
            loops += [measure(folder, "-c", PLAIN, "log.jsonl") for _ in range(2)]
        plain_wall, plain_cpu, _ = map(statistics.median, zip(*loops, strict=True))
        print(
            f"{rows:>9,} rows {memory:5.0f} MB"
            f"   wall {wall:5.1f} s, plain {plain_wall:4.1f} s, ratio {wall / plain_wall:.1f}"
            f"   CPU {cpu:5.1f} s, plain {plain_cpu:4.1f} s, ratio {cpu / plain_cpu:.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
