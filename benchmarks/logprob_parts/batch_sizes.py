"""lm-eval's seconds an item at a few batch sizes. It sorts by length, so these are alike too."""

import json
import sys
import time
from pathlib import Path

from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

ITEMS = 8
lines = Path("prompts.jsonl").read_text().splitlines()
rows = sorted(map(json.loads, lines), key=lambda row: len(row["prompt"]))
sample = rows[len(rows) // 4 :][:ITEMS]
requests = [
    Instance("loglikelihood", {}, (row["prompt"], text), 0)
    for row in sample
    for text in row["texts"]
]
seconds = {}
for size in (1, 2, 4, 8):
    model = HFLM(sys.argv[1], dtype="float32", device="cpu", batch_size=size)
    started = time.process_time()
    model.loglikelihood(requests, disable_tqdm=True)
    seconds[size] = round((time.process_time() - started) / len(sample), 3)
print(json.dumps(seconds))
