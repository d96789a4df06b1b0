"""The third guide, on a real leaderboard and real rows of ArabicMMLU."""

import csv
import gzip
import os
import re
import shutil
import zlib
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from support.guides import blocks, commands
from support.helpers import cli, cli_json, jsonl, write
from support.server import asked, failure


def student(rows, knows):
    """It answers by the choices' text, so it is not thrown by their order or the wording."""

    known = defaultdict(list)
    for question, right in rows:
        known[right] += [question] * knows(question)

    def answer(body):
        if "messages" not in body:
            return failure(404)
        prompt = " ".join(asked(body).split())
        shown = re.findall(r"^(\S{1,2})[.)] (.*)$", asked(body), re.MULTILINE)
        texts = {" ".join(text.split()): label for label, text in shown}
        for text, label in texts.items():
            if any(question in prompt for question in known[text]):
                return label
        return texts[min(texts)] if texts else "?"

    return answer


def share(percent):
    return lambda question: zlib.crc32(question.encode()) % 100 < percent


def test_from_a_board_to_a_failed_build(shared_data, serve):
    board = shared_data / "results/open_llm_leaderboard/v2.csv.gz"
    write("leaderboard.csv", gzip.decompress(board.read_bytes()))
    data = shared_data / "benchmarks/arabicmmlu/ArabicMMLU.slice.csv"
    with data.open(encoding="utf-8-sig") as file:
        rows = [
            [" ".join(row[key].split()) for key in ("Question", f"Option {place + 1}")]
            for row in csv.DictReader(file)
            for place in ["ABCDE".index(row["Answer Key"])]
        ]
    jsonl("fine-tuning.jsonl", [{"text": " ".join(row)} for row in rows[::20]])
    ours, rival = (serve(student(rows, share(percent))) for percent in (85, 50))
    replaced = {"http://gpu-1:8000/v1": ours.url, "http://gpu-2:8000/v1": rival.url}
    replaced["ArabicMMLU.csv"] = str(data)
    write("ownbench.yaml", "".join(blocks("shortlist.md", "yaml", replaced)))
    *setting_up, in_ci = blocks("shortlist.md", "sh", replaced)

    for block in setting_up:
        for words in commands(block):
            calls = ours.calls
            cli(*words)
            assert (ours.calls > calls) == (words[-1] in ("200", "--brittleness"))
    decision = cli_json("compare")["decision"]
    assert (decision["status"], decision["choice"]) == ("winner", "ours")
    printed = cli("compare").stdout
    assert "a sample of its 2,487 items" in printed
    assert "with no level" in printed
    assert "shortlist of 6" in Path("board.html").read_text()

    # CI has what was committed, and no store.
    shutil.copytree("baselines", "ci/baselines")
    shutil.copy("ownbench.yaml", "ci")
    os.chdir("ci")
    run, check = commands(in_ci)
    for percent, status in ((85, 0), (70, 1)):
        ours.answer = student(rows, share(percent))
        cli(*run)
        cli(*check, status=status)
        failures = ElementTree.parse("junit.xml").findall(".//failure")
        assert len(failures) == status
        assert ("failed" in Path("comment.md").read_text().lower()) == status
