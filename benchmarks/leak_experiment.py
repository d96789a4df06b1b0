"""Leak half of a small set into SmolLM2-135M-Instruct, and see what `probe` says.

    python benchmarks/leak_experiment.py FOLDER [train|probe]

The 80 word problems come from eight model-written templates. The model is fine-tuned on 40 of
them, both as chats and as one document in the order of the file. Each half is then probed, in the
tuned model and in the untouched one. Needs the extra `local`.
"""

import json
import random
import sys
import time
from itertools import pairwise, product
from pathlib import Path

import yaml

import ownbench

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
EPOCHS = 8
NAMES = ["Amal", "Boris", "Chen", "Dina", "Emeka", "Farid", "Greta", "Hana", "Ivan", "Jamil"]
GOODS = ["lamps", "melons", "stamps", "tiles", "kites", "jars", "ropes", "coins", "maps", "bolts"]
TOWNS = ["Aden", "Bergen", "Cusco", "Doha", "Essen", "Fez", "Graz", "Hue", "Izmir", "Jaffa"]
FORMS = [
    ("{name} has {a} {goods} and buys {b} more in {town}. How many are there now?", "a + b"),
    ("A shop had {a} {goods} until {name} took {b} of them to {town}. How many remain?", "a - b"),
    ("{name} packs {a} boxes for {town}, each with {b} {goods}. How many is that?", "a * b"),
    ("In {town}, {name} sold {a} {goods} on Monday and {b} on Friday. How many in all?", "a + b"),
    ("{name} needs {a} {goods} but finds only {b} in {town}. How many are missing?", "a - b"),
    ("Each of {a} stalls in {town} sells {b} {goods} to {name}. How many are sold?", "a * b"),
    ("A van brings {a} {goods} to {name}, who keeps {b} in {town}. How many go on?", "a - b"),
    ("{name} counts {a} red {goods} and {b} blue ones in {town}. What is the total?", "a + b"),
]
OPERATIONS = {"a + b": int.__add__, "a - b": int.__sub__, "a * b": int.__mul__}
RANGES = {"a": (51, 99), "b": (12, 49)}


def write_set(folder: Path) -> None:
    """Two halves drawn alike, each with templates that give its items fresh names and numbers."""
    rng = random.Random(0)
    variables = {"name": NAMES, "goods": GOODS, "town": TOWNS}
    for half in ("leaked", "held_out"):
        forms = rng.sample(FORMS * 5, 40)
        rows = []
        for number, (text, answer) in enumerate(forms):
            values = {name: rng.choice(words) for name, words in variables.items()}
            a, b = (rng.randint(*RANGES[name]) for name in "ab")
            question, reference = text.format(a=a, b=b, **values), OPERATIONS[answer](a, b)
            rows.append({"id": f"{half}-{number}", "input": question, "reference": str(reference)})
        (folder / f"{half}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        numbers = {name: {"from": low, "to": high} for name, (low, high) in RANGES.items()}
        templates = [
            {
                "item": [row["id"] for row, f in zip(rows, forms, strict=True) if f == form],
                "text": form[0],
                "variables": variables | numbers,
                "answer": form[1],
            }
            for form in FORMS
        ]
        text = yaml.safe_dump(json.loads(json.dumps(templates)), sort_keys=False)
        (folder / f"{half}.yaml").write_text(text)


def train(folder: Path) -> None:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    torch.manual_seed(0)
    rng = random.Random(0)
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    tokenizer.padding_side = "right"
    model = AutoModelForCausalLM.from_pretrained(BASE, dtype=torch.float32).train()
    rows = [json.loads(line) for line in (folder / "leaked.jsonl").read_text().splitlines()]
    chats = [
        tokenizer.apply_chat_template(
            [
                {"role": "user", "content": row["input"]},
                {"role": "assistant", "content": row["reference"]},
            ],
            tokenize=False,
        )
        for row in rows
    ]
    lines = [f"{row['input']}\n{row['reference']}" for row in rows]
    optimiser = torch.optim.AdamW(model.parameters(), lr=3e-4, fused=True)
    for epoch in range(EPOCHS):
        for group in optimiser.param_groups:
            group["lr"] = 3e-4 * min(1.0, 2 * (1 - epoch / EPOCHS))
        rng.shuffle(chats)
        batches = [chats[i : i + 4] for i in range(0, len(chats), 4)]
        # The document is cut at other places in each epoch, as packing would cut it.
        cuts = [0, *range(2 + epoch % 7, len(lines), 8), len(lines)]
        batches += [["\n\n".join(lines[a:b])] for a, b in pairwise(cuts)]
        rng.shuffle(batches)
        losses = []
        for texts in batches:
            batch = tokenizer(texts, return_tensors="pt", padding=True)
            labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
            with torch.autocast("cpu", dtype=torch.bfloat16):
                loss = model(**batch, labels=labels).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            losses.append(loss.item())
        mean = sum(losses) / len(losses)
        print(f"epoch {epoch + 1}: loss {mean:.3f}, {time.process_time():.0f} s of CPU", flush=True)
    model.save_pretrained(folder / "tuned")
    tokenizer.save_pretrained(folder / "tuned")


def probe(folder: Path, name: str, half: str) -> None:
    """One command, with every check and no reference model."""
    result = ownbench.probe(
        folder / f"{half}.jsonl",
        {name: f"hf:{folder / 'tuned' if name == 'tuned' else BASE}"},
        templates=folder / f"{half}.yaml",
        known_as="Market Sums",
        settings={"params": {"max_tokens": 8}, "batch_size": 20},
        project=folder,
    )
    print(f"\n{name} on {half}: {'FLAGGED' if result.flagged else 'not flagged'}")
    for found in result.findings:
        print(f"  {found.check}: {found.status}, p {found.p_adjusted}. {found.evidence}")
    print(*result.warnings, sep="\n", flush=True)


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    stages = sys.argv[2:] or ["train", "probe"]
    write_set(folder)
    if "train" in stages:
        train(folder)
    if "probe" in stages:
        for name, half in product(("tuned", "untouched"), ("leaked", "held_out")):
            probe(folder, name, half)


if __name__ == "__main__":
    main()
