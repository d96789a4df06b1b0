"""Completion, as bash and the other shells ask for it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.helpers import write
from support.traffic import drawn, requests
from typer.main import get_command

from ownbench.cli.main import app
from ownbench.console.completion import SCORERS, mend_zsh
from ownbench.scoring.judges.kinds import JUDGES
from ownbench.scoring.registry import BUILT_IN

CONFIG = """
candidates: {ours: "vllm:x", today: "vllm:y", "$(touch oops)": "vllm:z"}
judges: {grader: "vllm:j"}
benchmarks: {tickets: {data: t.csv}}
"""


@pytest.fixture
def offered(monkeypatch, capsys):
    # Completion changes the commands, so no other test may share these.
    top = get_command(app)

    def ask(line):
        words = ["ownbench", *line.split(" ")]
        monkeypatch.setenv("_OWNBENCH_COMPLETE", "complete_bash")
        monkeypatch.setenv("COMP_WORDS", "\n".join(words))
        monkeypatch.setenv("COMP_CWORD", str(len(words) - 1))
        with pytest.raises(SystemExit):
            top.main([], "ownbench")
        return capsys.readouterr().out.split()

    return ask


def files():
    return {path: path.stat().st_mtime_ns for path in Path().rglob("*")}


def test_what_is_offered_and_that_nothing_is_written(offered):
    drawn(requests(20))
    write("ownbench.yaml", CONFIG)
    write("mmlu-notes.csv", "")
    write("gsm 8.csv", "")
    before = files()
    expected = {
        "st": ["status"],
        "labels e": ["export"],
        "run --bud": ["--budget"],
        "run --half ": ["open", "sealed"],
        "run --scorer re": ["recall", "regex", "review"],
        "run x -m ": ["ours", "today"],
        "run --judge g": ["grader"],
        "run mmlu": ["mmlu", "mmlu-notes.csv", "mmlu-pro"],
        "run ti": ["tickets"],
        "seal ": ["support"],
        "labels export s": ["support"],
        "report sup": ["support"],
        "list sc": ["scorers"],
        # With nothing on offer the shell completes files, which it quotes itself.
        "run gsm": [],
        "run data/": [],
        "sample ": [],
        "run -o ": [],
    }
    assert {line: offered(line) for line in expected} == expected
    assert files() == before


def test_another_project_and_a_broken_one(offered):
    write("there/ownbench.yaml", CONFIG)
    write("ownbench.yaml", "candidates: [unclosed")
    write(".ownbench/store.sqlite", "no database")
    assert offered("run --project there -m o") == ["ours"]
    assert offered("run -m ") == offered("seal ") == []


def test_zsh_completes_on_the_first_tab(monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    script = write(".zfunc/_ownbench", "compdef _ownbench_completion ownbench")
    mend_zsh()
    mend_zsh()
    assert script.read_text().splitlines()[1:] == ['_ownbench_completion "$@"']


def test_the_scorers_are_the_registrys():
    assert SCORERS.split() == [*BUILT_IN, *JUDGES]


def test_in_bash_and_without_heavy_imports(program):
    write("ownbench.yaml", CONFIG)
    script = """
    eval "$(_OWNBENCH_COMPLETE=source_bash ownbench)"
    COMP_WORDS=(ownbench run -m to); COMP_CWORD=3
    PYTHONPROFILEIMPORTTIME=1 _ownbench_completion ownbench
    echo "${COMPREPLY[@]}"
    """
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        [program("bash"), "-c", script], env=env, capture_output=True, text=True, check=True
    )
    assert done.stdout == "today\n"
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "yaml" in loaded
    assert not loaded & {"numpy", "pydantic", "rich"}
