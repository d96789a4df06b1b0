"""Five-shot GSM8K by generation: ownbench beside lm-evaluation-harness's `hf` back end.

python benchmarks/generation.py GSM8K_FOLDER [--peer DIR] [--limit N] [--sizes A,B] [--old PYTHON]

Both get the same prompts, weights, float32, limit on tokens and threads, and run as whole
processes. lm-eval is installed as in logprobs.py and run at each of the batch sizes, of which the
quickest counts. `--old` is the Python of another version of ownbench, to time it too.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from huggingface_hub import snapshot_download
from logprobs import MODEL, install_peer, rows, timed
from transformers import AutoTokenizer

RECORDER = Path(__file__).resolve().parent / "generation_parts" / "record.py"
# lm-eval's own default.
MOST_TOKENS = 256
TASK = f"""
task: same_prompts
dataset_path: json
dataset_kwargs: {{data_files: {{test: prompts.jsonl}}}}
test_split: test
output_type: generate_until
doc_to_text: prompt
doc_to_target: prompt
generation_kwargs: {{until: ["<|im_end|>"], do_sample: false, max_gen_toks: {MOST_TOKENS}}}
metric_list: [{{metric: exact_match, aggregation: mean, higher_is_better: true}}]
"""


def write_task(model: str, folder: Path) -> None:
    """Give lm-eval the conversations that ownbench sent to the recorder."""
    template = AutoTokenizer.from_pretrained(model).apply_chat_template
    prompts = [
        json.dumps({"prompt": template(chat, add_generation_prompt=True, tokenize=False)})
        for chat in rows(folder / "chats.jsonl")
    ]
    (folder / "prompts.jsonl").write_text("\n".join(prompts))
    (folder / "task.yaml").write_text(TASK)


def same_answers(folder: Path, results: str) -> int:
    (samples,) = folder.glob(f"{results}/*/samples_*.jsonl")
    theirs = {row["doc_id"]: row["filtered_resps"][0].strip() for row in rows(samples)}
    lines = {row["item"]: int(row["output"]) for row in rows(folder / "recorded.jsonl")}
    ours = rows(folder / "own.jsonl")
    return sum(row["output"].strip() == theirs[lines[row["item"]]] for row in ours)


def compare(options: argparse.Namespace, folder: Path) -> bool:
    python, threads = install_peer(options.peer or folder / "peer"), options.threads
    files = ["*.json", "*.txt", "*.jinja", "model.safetensors"]
    model = snapshot_download(MODEL, allow_patterns=files, ignore_patterns=["*/*"])
    run = ["-m", "ownbench", "run", "gsm8k", "--data", options.data.resolve()]
    run += ["--limit", options.limit]
    record = ["-m", f"python:{RECORDER}:record", "--outcomes", "recorded.jsonl"]
    timed([sys.executable, *run, *record], folder, threads)
    write_task(model, folder)

    def shown(name: str, command: list[object], place: Path = folder):
        done = timed(command, place, threads)
        print(f"  {name:18} {done.cpu:6.1f} s CPU {done.wall:6.1f} s wall", flush=True)
        return done

    print(f"{options.limit} items, {threads} thread(s)")
    run += ["-m", f"hf:{model}", "--param", "device=cpu", "--param", f"max_tokens={MOST_TOKENS}"]
    ours = shown("ownbench", [sys.executable, *run, "--outcomes", "own.jsonl"])
    if options.old:
        # Inside `folder` it would find this version's store.
        with tempfile.TemporaryDirectory() as apart:
            shown("the other version", [options.old.absolute(), *run], Path(apart))
    peer = [python.with_name("lm_eval"), "--model", "hf", "--device", "cpu", "--tasks", "task.yaml"]
    peer += ["--model_args", f"pretrained={model},dtype=float32", "--log_samples"]
    theirs, same = [], []
    for size in options.sizes.split(","):
        flags = ["--batch_size", size, "--output_path", f"results{size}"]
        theirs.append(shown(f"lm-eval, batch {size}", [*peer, *flags]))
        same.append(same_answers(folder, f"results{size}"))
        print(f"    {same[-1]} of its answers are ownbench's, to the letter", flush=True)
    cpu = min(done.cpu for done in theirs) / ours.cpu
    wall = min(done.wall for done in theirs) / ours.wall
    print(f"Times as fast as its best: {cpu:.2f} by CPU, {wall:.2f} by wall time (target 2)")
    return min(cpu, wall) >= 2 and max(same) == options.limit


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--old", type=Path)
    parser.add_argument("--limit", type=int, default=16)
    parser.add_argument("--sizes", default="1,4,16")
    parser.add_argument("--threads", type=int, default=1)
    with tempfile.TemporaryDirectory() as name:
        sys.exit(not compare(parser.parse_args(), Path(name)))
