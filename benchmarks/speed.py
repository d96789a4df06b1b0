"""Times three commands, each beside a plain script that does the core of the same job.

python benchmarks/speed.py SCORES.csv

SCORES.csv is a wide table with three leading columns. The demo's models must be downloaded.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PLAIN_COMPARE = """
import itertools, sys
import pandas as pd
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

scores = pd.read_csv(sys.argv[1]).iloc[:, 3:]
print(proportion_confint(scores.sum(), scores.count(), method="wilson"))
pairs = itertools.combinations(scores, 2)
p = [mcnemar(pd.crosstab(scores[a], scores[b])).pvalue for a, b in pairs]
print(multipletests(p, method="holm")[1])
"""

PLAIN_DEMO = """
import csv, yaml
from importlib.resources import files
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

folder = files("ownbench.features.guide") / "demo_files"
config = yaml.safe_load((folder / "ownbench.yaml").read_text())
rows = list(csv.DictReader((folder / "feedback.csv").open(encoding="utf-8")))
prompt = config["benchmarks"]["feedback"]["prompt"]
prompts = [prompt.replace("{{ input }}", r["input"]) for r in rows]
for name in ("small", "large"):
    source = config["candidates"][name]["model"][3:]
    tokenizer = AutoTokenizer.from_pretrained(source)
    model = AutoModelForSeq2SeqLM.from_pretrained(source, dtype="float32")
    for start in range(0, len(prompts), 8):
        batch = tokenizer(prompts[start : start + 8], padding=True, return_tensors="pt")
        tokenizer.batch_decode(model.generate(**batch, max_new_tokens=8, do_sample=False))
"""


def seconds(arguments: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, *arguments],
            cwd=folder,
            env={**os.environ, "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"},
            capture_output=True,
            check=True,
        )
        return time.perf_counter() - started


def main(scores: str) -> None:
    table = str(Path(scores).resolve())
    for name, ours, plain, times in (
        ("--help", ["--help"], ["import typer"], 15),
        ("compare", ["compare", table], [PLAIN_COMPARE, table], 5),
        ("demo", ["demo"], [PLAIN_DEMO], 1),
    ):
        runs = [(seconds(["-m", "ownbench", *ours]), seconds(["-c", *plain])) for _ in range(times)]
        own, other = map(statistics.median, zip(*runs, strict=True))
        print(f"{name:8} {own:7.2f} s   plain {other:7.2f} s   ratio {own / other:.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
