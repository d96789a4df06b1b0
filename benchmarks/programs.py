"""Runs every canonical and recorded HumanEval and MBPP solution through `ownbench.run`.

python benchmarks/programs.py ../shared/data/benchmarks

Each verdict is compared with its label. Then the canonical HumanEval solutions are timed beside a
plain loop that starts one unconfined Python for each.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import ownbench


def lines(data: bytes) -> list[dict]:
    return [json.loads(line) for line in data.splitlines()]


def check(name: str, items: Path, rows: list[dict], output: str, label: str = "") -> bool:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        outputs = [{"id": row["task_id"], "output": row[output]} for row in rows]
        Path("outputs.jsonl").write_text("\n".join(map(json.dumps, outputs)))
        result = ownbench.run(
            items, ["file:outputs.jsonl"], scorer={"name": "code", "sandbox": "bubblewrap"}
        )
        written = ownbench.write_outcomes(result, "outcomes.jsonl")
        graded = {row["item"]: row for row in lines(Path(written).read_bytes())}
        os.chdir(items.parent)
    differing = [r for r in rows if graded[str(r["task_id"])]["score"] != r.get(label, True)]
    passed = sum(row["score"] == 1 for row in graded.values())
    print(f"{name}: {passed} of {len(rows)} pass; {len(differing)} differ from their labels")
    for row in differing:
        print(f"  {row['task_id']}: {graded[str(row['task_id'])]['reason']}")
    return not differing


def plain_loop(problems: list[dict]) -> None:
    for row in problems:
        program = "{prompt}{canonical_solution}\n{test}\ncheck({entry_point})".format(**row)
        subprocess.run([sys.executable, "-c", program], check=True)


def main(data: Path) -> bool:
    humaneval = data / "humaneval/HumanEval.jsonl.gz"
    problems = lines(gzip.decompress(humaneval.read_bytes()))
    with zipfile.ZipFile(data / "humaneval/outputs/humaneval.59.8.gen.zip") as archive:
        wizard = lines(archive.read(archive.namelist()[0]))
    reflexion = data / "humaneval/outputs/reflexion_humaneval_py_pass_at_1.jsonl"
    full, sanitized = data / "mbpp/mbpp.jsonl", data / "mbpp/sanitized-mbpp.json"
    agree = [
        check("WizardCoder", humaneval, wizard, "completion", "passed"),
        check("Reflexion", humaneval, lines(reflexion.read_bytes()), "solution", "is_solved"),
        check("MBPP", full, lines(full.read_bytes()), "code"),
        check("MBPP sanitized", sanitized, json.loads(sanitized.read_bytes()), "code"),
    ]
    start = time.perf_counter()
    agree.append(check("HumanEval", humaneval, problems, "canonical_solution"))
    middle = time.perf_counter()
    plain_loop(problems)
    ours, plain = middle - start, time.perf_counter() - middle
    print(f"HumanEval: {ours:.1f} s; the plain loop {plain:.1f} s; ratio {ours / plain:.2f}")
    return all(agree)


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1]).resolve()))
