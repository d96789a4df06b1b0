"""The first guide: a spreadsheet and two endpoints."""

import csv
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
from support.guides import blocks, commands
from support.helpers import ROOT, cli, cli_json
from support.server import asked

PACKAGE = ROOT / "src/ownbench"


def tickets():
    """Model-written requests, as a workbook with a title above its own headings."""
    with (ROOT / "tests/inputs/tickets.csv").open(encoding="utf-8") as file:
        rows = [(row["input"], row["reference"]) for row in csv.DictReader(file)]
    book = openpyxl.Workbook()
    for row in (["Tickets in March"], [], ["Question", "Expected answer"], *rows):
        book.active.append(row)
    book.save("tickets.xlsx")
    return rows


def knowing(rows):
    return lambda body: next((team for text, team in rows if text in asked(body)), "billing")


def test_from_a_spreadsheet_to_a_page(serve):
    rows = tickets()
    small, large = serve(knowing(rows[::2])), serve(knowing(rows[3:]))
    replaced = {"http://gpu-1:8000/v1": small.url, "http://gpu-2:8000/v1": large.url}
    for block in blocks("first-verdict.md", "sh", replaced):
        for words in commands(block):
            cli(*words)
            assert large.calls == (0 if words[0] == "init" or "--dry-run" in words else len(rows))
    result = cli_json("compare")
    assert (result["decision"]["status"], result["decision"]["choice"]) == ("winner", "large")
    right = sum(team == "billing" for _, team in rows[:3]) + len(rows) - 3
    assert result["scores"][0]["score"]["value"] == right / len(rows)
    assert "account, billing, delivery" in asked(large.bodies[0])
    page = Path("report.html").read_text("utf-8")
    assert "<svg" in page
    assert f"{right / len(rows):.1%}" in page


def test_the_wheel_holds_every_file_and_runs_outside_the_checkout(serve, tmp_path):
    """`.ci/release` goes further, with new environments for each Python."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall("site")

    def files(folder):
        found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
        return {path.relative_to(folder) for path in found if path.is_file()}

    assert files(Path("site/ownbench")) == files(PACKAGE)
    server = serve(knowing(tickets()))
    code = (
        "import sys, ownbench;"
        "print(ownbench.run('tickets.xlsx', sys.argv[1]).scores[0].score.value, ownbench.__file__,"
        "'torch' in sys.modules)"
    )
    env = os.environ | {"PYTHONPATH": os.pathsep.join(["site", os.environ["PYTHONPATH"]])}
    said = subprocess.check_output([sys.executable, "-c", code, server.spec], env=env, text=True)
    assert said.split() == ["1.0", str(tmp_path / "site/ownbench/__init__.py"), "False"]
