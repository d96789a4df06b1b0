"""The guide from a log to a verdict, by spreadsheet. The page has its own test, in Chromium."""

from pathlib import Path

import openpyxl
from support import logs
from support.guides import blocks, commands
from support.helpers import cli, cli_json


def fill_in(path):
    book = openpyxl.load_workbook(path)
    names, *lines = book.worksheets[0].iter_rows()
    for line in lines:
        cells = {name.value: cell for name, cell in zip(names, line, strict=True)}
        cells["right"].value = logs.truthfully({name: cell.value for name, cell in cells.items()})
    book.save(path)


def test_from_a_log_to_a_page_and_a_benchmark(serve):
    logs.log(300, accuracy=0.5, name="traffic.jsonl")
    new = logs.served(serve, "new", 0.95)
    for block in blocks("review.md", "sh", {"http://gpu-1:8000/v1": new.url}):
        for words in commands(block):
            if "--import" in words:
                fill_in(words[-1])
            if words != ["review"]:
                cli(*words)
            assert new.calls == (0 if "--dry-run" in words else 300)
    result = cli_json("compare")
    assert (result["decision"]["status"], result["decision"]["choice"]) == ("winner", "new")
    assert result["review"]["read"] == 40
    assert "People read the answers to 40 items" in Path("report.html").read_text("utf-8")
    assert [each["name"] for each in cli_json("status")["benchmarks"]].count("support") == 1
