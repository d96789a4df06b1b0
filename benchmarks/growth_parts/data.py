"""The generated files that growth.py reads. Each grows in step with the number of items."""

import csv
import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import ascii_lowercase

from pyrage import x25519
from sealing import Writer

TEAMS = ["billing", "delivery", "returns", "account"]
IN_ARABIC = str.maketrans(ascii_lowercase, "ابتثجحخدذرزسشصضطظعغفقكلمنه")
SKILLS = {"a": 0.85, "b": 0.8, "c": 0.7}
MODEL = f"""
import random

def answer(text):
    return random.Random(text).choice({TEAMS})

def other(text):
    return random.Random(text + "!").choice({TEAMS})
"""

Row = dict[str, object]


def write_csv(name: str, rows: Iterable[Row]) -> None:
    rows = list(rows)
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def read_csv(name: str) -> list[Row]:
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_lines(name: str, rows: Iterable[Row]) -> None:
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    Path(name).write_text("".join(lines), encoding="utf-8")


class Generator(Writer):
    def request(self) -> str:
        """Return a request of 5 to 20 words. One in three is in Arabic letters."""
        text = self.short(0)
        return text.translate(IN_ARABIC) if self.rng.random() < 1 / 3 else text

    def guess(self, team: object, skill: float) -> object:
        return team if self.rng.random() < skill else self.rng.choice(TEAMS)

    def items(self, n: int) -> Iterator[Row]:
        for k in range(n):
            yield {
                "id": f"q{k}",
                "input": self.request(),
                "reference": self.rng.choice(TEAMS),
                "region": f"region {k % 7}",
                "conversation_id": k // 2,
            }

    def log(self, n: int) -> Iterator[Row]:
        for k in range(n):
            turns = [("user", self.request()), ("assistant", self.rng.choice(TEAMS))]
            yield {
                "messages": [{"role": role, "content": text} for role, text in turns],
                "conversation_id": k // 2,
                "topic": f"topic {self.rng.randrange(8)}",
            }

    def scores(self, items: list[Row]) -> Iterator[Row]:
        for item in items:
            for model in range(10):
                yield {
                    "item": item["id"],
                    "candidate": f"m{model}",
                    "score": int(self.rng.random() < 0.6 + model / 40),
                    "region": item["region"],
                    "conversation_id": item["conversation_id"],
                }

    def verdicts(self, items: list[Row]) -> Iterator[Row]:
        """Yield a judge's verdicts, and a person's on one item in five."""
        for k, item in enumerate(items):
            for name, skill in SKILLS.items():
                right = self.rng.random() < skill
                judge = int(right != (self.rng.random() < 0.1))
                human = "" if k % 5 else int(right)
                yield {"item": item["id"], "candidate": name, "judge": judge, "human": human}

    def harness_samples(self, items: list[Row], skill: float) -> Iterator[Row]:
        for k, item in enumerate(items):
            said = self.guess(item["reference"], skill)
            yield {
                "doc_id": k,
                "doc": {"question": item["input"]},
                "target": item["reference"],
                "arguments": {"gen_args_0": {"arg_0": item["input"], "arg_1": {}}},
                "resps": [[said]],
                "filtered_resps": [said],
                "filter": "none",
                "metrics": ["exact_match"],
                "doc_hash": f"{k:064x}",
                "exact_match": float(said == item["reference"]),
            }

    def board(self, models: int) -> Iterator[Row]:
        for model in range(models):
            skill = self.rng.uniform(30, 80)
            for benchmark in range(8):
                score = round(skill + self.rng.uniform(-10, 10), 1)
                yield {"model": f"m{model}", "benchmark": f"b{benchmark}", "score": score, "n": 500}

    def votes(self, n: int) -> Iterator[Row]:
        for k in range(n):
            a, b = self.rng.sample(range(20), 2)
            winner = "model_a" if self.rng.random() < 0.5 + (a - b) / 50 else "model_b"
            yield {"model_a": f"m{a}", "model_b": f"m{b}", "winner": winner, "prompt": k // 3}


def write_all(n: int) -> None:
    made = Generator()
    items = list(made.items(n))
    write_csv("items.csv", items)
    write_csv(
        "answers.csv",
        (
            {"id": item["id"]} | {m: made.guess(item["reference"], s) for m, s in SKILLS.items()}
            for item in items
        ),
    )
    write_csv("variants.csv", ({"item": item["id"], "input": made.request()} for item in items))
    write_csv("scores.csv", made.scores(items))
    write_csv("verdicts.csv", made.verdicts(items))
    write_csv(
        "labels.csv",
        (
            {"item": item["id"], "rater": rater, "label": made.guess(item["reference"], 0.9)}
            for item in items
            for rater in "abcde"
        ),
    )
    write_csv("board.csv", made.board(n // 10))
    claims = (
        {"model": f"m{k}", "score": made.rng.randint(70, 90), "rival_score": 80, "items": 500}
        for k in range(min(n // 10, 1000))
    )
    write_csv("claims.csv", claims)
    write_csv("votes.csv", made.votes(10 * n))
    write_lines("chats.jsonl", made.log(n))
    write_lines("log.jsonl", made.log(3 * n))
    write_lines("later.jsonl", made.log(3 * n))
    for name, skill in SKILLS.items():
        Path("harness", name).mkdir(parents=True)
        samples = made.harness_samples(items, skill)
        write_lines(f"harness/{name}/samples_teams_2026-01-01T00-00-00.jsonl", samples)
    corpus = [made.request() for _ in range(10 * n)] + [item["input"] for item in items[::20]]
    Path("corpus.txt").write_text("\n".join(corpus), encoding="utf-8")
    Path("model.py").write_text(MODEL)
    Path("key.txt").write_text(str(x25519.Identity.generate()))


def blanks(n: int) -> dict[str, object]:
    """Return what fills the blanks of a step's words."""
    exported = Path("retired.txt")
    return {
        "n": n,
        "tenth": n // 10,
        "teams": ",".join(TEAMS),
        "recipient": x25519.Identity.from_str(Path("key.txt").read_text()).to_public(),
        "retired": exported.read_text() if exported.exists() else "",
    }


def fill_review() -> None:
    rng, rows = random.Random(0), read_csv("review.csv")
    write_csv("review.csv", (row | {"right": rng.choice(["yes", "no"])} for row in rows))


def fill_labels() -> None:
    """Fill in the latest sheet. Raters agree, since each label follows from the item's id."""
    name = "two.csv" if Path("two.csv").exists() else "one.csv"
    rows = read_csv(name)
    write_csv(name, (row | {"label": random.Random(row["item"]).choice(TEAMS)} for row in rows))


def pick_one_to_retire() -> None:
    Path("retired.txt").write_text(read_csv("one.csv")[0]["item"])
