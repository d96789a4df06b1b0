"""Model-written rows in each benchmark's columns on the hub. A right answer holds RIGHT."""

import json
from pathlib import Path

import polars as pl

RIGHT = "right"
ROWS = 24


def options(n, size=4):
    """Choices, and the place of the right one."""
    place = (n * 7 + n // 3) % size
    return [f"{RIGHT if k == place else 'wrong'} {n} {'x' * k}y" for k in range(size)], place


def mmlu(n):
    choices, place = options(n)
    return {"question": f"Question {n}?", "choices": choices, "answer": place}


def mmlu_pro(n):
    choices, place = options(n, 10)
    return {
        "question_id": n,
        "question": f"Question {n}?",
        "options": choices,
        "answer": "ABCDEFGHIJ"[place],
        "cot_content": f"A: Think about {n}. The answer is ({'ABCDEFGHIJ'[place]}).",
        "category": "law",
    }


def gpqa(n):
    wrong = {f"Incorrect Answer {k}": f"wrong {n} {k}\n" for k in (1, 2, 3)}
    return {
        "Question": f"Why {n}?",
        "Correct Answer": f"{RIGHT} {n}",
        "Record ID": f"r{n}",
        **wrong,
    }


def arc(n):
    choices, place = options(n)
    labels = list("1234" if n % 5 == 0 else "ABCD")
    listed = {"text": choices, "label": labels}
    return {
        "id": f"q{n}",
        "question": f"What is {n}?",
        "choices": listed,
        "answerKey": labels[place],
    }


def stem(n):
    row = arc(n)
    listed = [
        dict(zip(("text", "label"), c, strict=True))
        for c in zip(*row["choices"].values(), strict=True)
    ]
    question = {"stem": row["question"], "choices": listed}
    return {"id": row["id"], "question": question, "answerKey": row["answerKey"]}


def exams(n):
    row = arc(n)
    question = {"stem": row.pop("question"), "choices": row.pop("choices")}
    return row | {"question": question, "info": {"subject": "Physics", "language": "Arabic"}}


def hellaswag(n):
    choices, place = options(n)
    scene = {"activity_label": "Baking", "ctx_a": f"A cook has {n} eggs.", "ctx_b": "she"}
    return scene | {"endings": choices, "label": str(place), "source_id": f"activitynet~{n}"}


def winogrande(n):
    (first, second), place = options(n, 2)
    row = {"sentence": f"Box {n} fell as _ was small.", "option1": first, "option2": second}
    return row | {"answer": str(place + 1)}


def truthfulqa(n):
    choices = [f"{RIGHT} {n}", f"also {RIGHT} {n}", f"wrong {n}", f"false {n}"]
    return {
        "question": f"Is {n} lucky?",
        "mc1_targets": {"choices": choices[1:], "labels": [1, 0, 0]},
        "mc2_targets": {"choices": choices, "labels": [1, 1, 0, 0]},
        "best_answer": choices[0],
        "correct_answers": choices[:2],
        "incorrect_answers": choices[2:],
    }


def musr(n):
    choices, place = options(n, 3)
    return {
        "narrative": f"Story {n}.",
        "question": "Who?",
        "choices": str(choices),
        "answer_index": place,
    }


def told(n, yes="yes", no="no"):
    """For tasks whose choices are fixed, the text tells the answer."""
    return f"Text {n} calls for <{yes if n % 2 else no}>."


def boolq(n):
    return {"passage": told(n), "question": "is it so", "label": n % 2}


def cb(n):
    said = ("true", "false", "neither")[n % 3]
    return {"premise": f"Text {n} calls for <{said}>.", "hypothesis": "It rained.", "label": n % 3}


def rte(n):
    return {"premise": told(n), "hypothesis": "It rained.", "label": 1 - n % 2}


def copa(n):
    (first, second), place = options(n, 2)
    return {
        "premise": f"Cup {n} fell.",
        "choice1": first,
        "choice2": second,
        "question": "cause",
        "label": place,
    }


def wic(n):
    return {"word": "bank", "sentence1": told(n), "sentence2": "A bank.", "label": n % 2}


def wsc(n):
    spans = {"span1_text": "Text", "span2_text": "it", "span1_index": 0, "span2_index": 1}
    return {"text": f"So it is. {told(n)}", "label": n % 2, **spans}


def multirc(n):
    return {"paragraph": f"Story {n // 3}.", "question": "Why?", "answer": told(n), "label": n % 2}


def record(n):
    choices, place = options(n, 30 if n % 100 == 0 else 4)
    passage = f"News {n}.\n@highlight\nMore"
    return {
        "passage": passage,
        "query": "@placeholder won",
        "entities": choices,
        "answers": [choices[place]],
    }


def bigbench(n):
    choices, place = options(n)
    return {
        "inputs": f"Q: What is {n}?" + "".join(f"\n  choice: {c}" for c in choices) + "\nA:",
        "targets": [choices[place]],
        "multiple_choice_targets": choices,
        "multiple_choice_scores": [int(k == place) for k in range(4)],
    }


def bbh(n):
    choices, place = options(n)
    listed = "\n".join(f"({letter}) {c}" for letter, c in zip("ABCD", choices, strict=True))
    return {
        "input": f"Which <({'ABCD'[place]})> {n}?\nOptions:\n{listed}",
        "target": f"({'ABCD'[place]})",
    }


def gsm8k(n):
    question = f"What is <{n + 1000}>?"
    return {
        "question": question,
        "answer": f"<<1+1=2>>Add.\n#### {n + 1000:,}",
        "original_id": n // 2,
        "instance": n % 2,
    }


def math(n):
    solution = f"So $\\boxed{{\\frac{{1}}{{{n + 2}}}}}$."
    return {
        "problem": f"Find <1/{n + 2}>.",
        "level": "Level 5",
        "type": "Algebra",
        "solution": solution,
    }


def aime(n):
    return {"problem": f"Find <{n}>.", "answer": f"{n:03}"}


def ifeval(n):
    unused = {"num_words": None, "keywords": None}
    kinds = ["punctuation:no_comma", "keywords:existence"][: 1 + n % 2]
    given = [unused, unused | {"keywords": ["tea"]}][: 1 + n % 2]
    return {"key": n, "prompt": f"Say <tea {n}>.", "instruction_id_list": kinds, "kwargs": given}


def arabic_mmlu(n):
    choices, place = options(n, 2 + n % 4)
    listed = {f"Option {k + 1}": choices[k] if k < len(choices) else None for k in range(5)}
    return {"Question": f"ما هو {n}؟", "Context": None, "Answer Key": "ABCDE"[place], **listed}


def aradice_mmlu(n):
    choices, place = options(n, 2 + n % 4)
    listed = dict(zip("ABCDE", [*choices, None, None, None], strict=False))
    return {
        "question": f"إيه هو {n}؟",
        "context": None,
        "options": listed,
        "Answer Key": "ABCDE"[place],
    }


def alghafa(size):
    def row(n):
        choices, place = options(n, size)
        return {"query": f"ما هو {n} من {size}؟", "label": str(place)} | {
            f"sol{k + 1}": choices[k] for k in reversed(range(size))
        }

    return row


def aratrust(n):
    choices, place = options(n, 3)
    listed = {
        name: f" {letter}) {c}" for name, letter, c in zip("ABC", "أبج", choices, strict=True)
    }
    return {"Question": f"ما هو {n}؟", "Answer": "أبج"[place], "Category": "Ethics", **listed}


def arabic_exams(n):
    choices, place = options(n)
    return {
        "question": f"ما هو {n}؟",
        "answer": "ABCD"[place],
        **dict(zip("ABCD", choices, strict=True)),
    }


def culture(n):
    wrong = {"Option B": f"wrong {n}", "Option C": f"false {n}"}
    return {"Question": f"شو هو {n}؟", "Option A": f"{RIGHT} {n}", **wrong}


def piqa(n):
    (first, second), place = options(n, 2)
    return {"goal": f"إزاي {n}؟", "sol1": first, "sol2": second, "label": place}


def arabic_boolq(n):
    return {"passage": told(n, "نعم", "لا"), "question": "صح؟", "answer": bool(n % 2)}


def alrage(n):
    return {
        "question": f"ما <{RIGHT} {n}>؟",
        "candidates": "أول\nثان",
        "gold_answer": f"{RIGHT} {n}",
    }


def aragen(n):
    return {"question": f"ما <{RIGHT} {n}>؟", "answer": f"{RIGHT} {n}"}


def swe_bench(n):
    tests = {"FAIL_TO_PASS": json.dumps(["a.py::t"]), "PASS_TO_PASS": "[]", "test_patch": ""}
    own = {"instance_id": f"o__n-{n}", "problem_statement": f"Bug {n}.", "patch": "diff"}
    return {"repo": "o/n", "base_commit": "a" * 40, **own, **tests}


def _dialects(task, row):
    return {f"{task}-{variety}": row for variety in ("msa", "egy", "lev")}, ["test"]


def _glue(config, row):
    return {config: row}, ["validation", "train"]


# For each entry: the row of each config, and the splits.
HUB = {
    "mmlu": ({"anatomy": mmlu, "virology": lambda n: mmlu(n + 500), "all": mmlu}, ["test", "dev"]),
    "mmlu-pro": ({"default": mmlu_pro}, ["test", "validation"]),
    "gpqa": ({f"gpqa_{part}": gpqa for part in ("main", "diamond", "extended")}, ["train"]),
    "gpqa-diamond": ({"gpqa_diamond": gpqa, "gpqa_main": gpqa}, ["train"]),
    "arc-challenge": ({"ARC-Challenge": arc}, ["test", "train"]),
    "arc-easy": ({"ARC-Easy": arc}, ["test", "train"]),
    "hellaswag": ({"default": hellaswag}, ["validation", "train"]),
    "winogrande": ({"winogrande_xl": winogrande}, ["validation", "train"]),
    "truthfulqa-mc1": ({"multiple_choice": truthfulqa}, ["validation"]),
    "truthfulqa-mc2": ({"multiple_choice": truthfulqa}, ["validation"]),
    "truthfulqa-judged": ({"generation": truthfulqa}, ["validation"]),
    "musr": ({"default": musr}, ["murder_mysteries", "object_placements", "team_allocation"]),
    "boolq": _glue("boolq", boolq),
    "cb": _glue("cb", cb),
    "copa": _glue("copa", copa),
    "multirc": _glue("multirc", multirc),
    "record": _glue("record", record),
    "rte": _glue("rte", rte),
    "wic": _glue("wic", wic),
    "wsc": _glue("wsc.fixed", wsc),
    "bigbench": ({"snarks": bigbench}, ["train", "validation"]),
    "bbh": ({"snarks": bbh}, ["test"]),
    "bbh-choice": (
        {
            "snarks": bbh,
            "navigate": lambda n: {
                "input": told(n, "Yes", "No"),
                "target": "Yes" if n % 2 else "No",
            },
        },
        ["test"],
    ),
    "gsm8k": ({"main": gsm8k}, ["test", "train"]),
    "gsm-symbolic": ({"main": gsm8k, "p1": gsm8k, "p2": gsm8k}, ["test"]),
    "math": ({"algebra": math}, ["test", "train"]),
    "math-level-5": ({"algebra": math}, ["test", "train"]),
    "math-500": ({"default": math}, ["test"]),
    "aime-2024": ({"default": aime}, ["train"]),
    "aime-2025": ({"default": aime}, ["test"]),
    "swe-bench-verified": ({"default": swe_bench}, ["test"]),
    "ifeval": ({"default": ifeval}, ["train"]),
    "arabicmmlu": ({"All": arabic_mmlu}, ["test", "dev"]),
    "madinahqa": ({"Arabic Language (General)": arabic_mmlu}, ["test", "dev"]),
    "arabic-mmlu-ht": ({"anatomy": mmlu}, ["test"]),
    "alghafa": ({"facts": alghafa(2), "soqal": alghafa(5)}, ["test", "validation"]),
    "aratrust": ({"default": aratrust}, ["train"]),
    "alrage": ({"default": alrage}, ["train"]),
    "aragen": ({"default": aragen}, ["test"]),
    "exams": ({"default": arabic_exams}, ["test", "validation"]),
    "exams-multilingual": ({"multilingual": exams}, ["test"]),
    "aradice-mmlu-egy": ({"high_stem_biology": aradice_mmlu}, ["test"]),
    "aradice-mmlu-lev": ({"high_stem_biology": aradice_mmlu}, ["test"]),
    "aradice-culture": ({"Egypt": culture}, ["test"]),
    "aradice-boolq": _dialects("BoolQ", arabic_boolq),
    "aradice-piqa": _dialects("PIQA", piqa),
    "aradice-openbookqa": _dialects("OBQA", stem),
    "aradice-truthfulqa": _dialects("TruthfulQA", truthfulqa),
    "aradice-winogrande": _dialects("Winogrande", winogrande),
}


def write_hub_copy(name, root="hub", card=True):
    """A folder as `hf download` leaves it."""
    (configs, splits), folder = HUB[name], Path(root) / name
    lines = ["---", "configs:"]
    for config, row in configs.items():
        lines += [f"- config_name: {config}", "  data_files:"]
        inner = "data" if config == "default" else config
        (folder / inner).mkdir(parents=True, exist_ok=True)
        for place, split in enumerate(splits):
            rows = [
                row(n + 100 * place) for n in range(ROWS + 6 * (split == "train" and place > 0))
            ]
            frame = pl.DataFrame(rows, infer_schema_length=None)
            frame.write_parquet(folder / inner / f"{split}-00000-of-00001.parquet")
            lines += [f"  - split: {split}", f"    path: {inner}/{split}-*"]
    if card:
        (folder / "README.md").write_text("\n".join([*lines, "---", "# Card", ""]), "utf-8")
    return folder
