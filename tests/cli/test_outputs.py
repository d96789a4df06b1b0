"""No command replaces a file that it did not write."""

import os
import re
import resource
import shlex
import stat
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from support.helpers import OWNBENCH, ROOT, cli, jsonl, questions, write
from support.traffic import drawn, requests
from typer.main import get_command

import ownbench
from ownbench import InputError
from ownbench.cli.main import app
from ownbench.console.completion import argument_name, long_name
from ownbench.core import drafts
from ownbench.features.check import view

# For each flag that writes, a command line that would write to the file or the folder `theirs`.
WRITES = {
    "demo DIR": ("demo . -m MODEL", "report.html"),
    "status --calendar": ("status --calendar FILE", "ics"),
    "run --output": ("run items.jsonl -m MODEL -o FILE", "html"),
    "run --outcomes": ("run items.jsonl -m MODEL --outcomes FILE", "csv"),
    "run --predictions": ("run items.jsonl -m theirs=MODEL --predictions .", "jsonl"),
    "compare --output": ("compare -o FILE", "md"),
    "compare --outcomes": ("compare --outcomes FILE", "xlsx"),
    "report --output": ("report -o FILE", "html"),
    "report --outcomes": ("report --outcomes FILE", "json"),
    "judge --output": ("judge items -o FILE", "csv"),
    "review --output": ("review pairs -o FILE", "csv"),
    "check --baseline": ("check --save --baseline FILE", "json"),
    "check --markdown": ("check --floor 0.5 --markdown FILE", "md"),
    "diff --markdown": ("diff --markdown FILE", "md"),
    "diff --output": ("diff -o FILE", "html"),
    "check --junit": ("check --floor 0.5 --junit FILE", "xml"),
    "check --output": ("check --floor 0.5 -o FILE", "html"),
    "labels export --output": ("labels export support -o FILE", "csv"),
    "refresh --publish": ("refresh support log.jsonl --publish FILE", "csv"),
    "export --output": ("export support -o FILE", "csv"),
    "backup FILE": ("backup FILE", "age"),
    "board --output": ("board -o FILE", "html"),
    "rank --output": ("rank -o FILE", "html"),
    "claim --output": ("claim -o FILE", "html"),
    "plan --output": ("plan -o FILE", "html"),
    "audit --output": ("audit items.jsonl -m MODEL --brittleness -o FILE", "html"),
    "audit --suspects": ("audit items.jsonl -m MODEL --brittleness --suspects FILE", "csv"),
    "scan --output": ("scan items.jsonl log.jsonl -o FILE", "html"),
    "scan --clean": ("scan items.jsonl items.jsonl --confirm MODEL --clean FILE", "csv"),
    "probe --output": ("probe items.jsonl -m MODEL -o FILE", "html"),
    "probe --write-variants": (
        "probe items.jsonl --paraphraser MODEL --write-variants FILE",
        "csv",
    ),
}
ONLY_READ = {
    *("--project", "--data", "--prompt", "--system", "--rubric", "--judge-prompt", "--import"),
    *(
        "--media-from",
        "--tools",
        "--tags",
        "--identity",
        "--against",
        "--responses",
        "--variants",
        "--templates",
    ),
    *("init FILE", "import PATHS", "labels import FILE", "restore FILE", "board FILE"),
    "claim FILE",
}


def parameters_that_name_files(command, words=()):
    for word, inner in getattr(command, "commands", {}).items():
        yield from parameters_that_name_files(inner, (*words, word))
    for param in command.params:
        is_argument = param.param_type_name == "argument"
        name = argument_name(param) if is_argument else long_name(param)
        if re.search("FILE|DIR|PATH", f"{name} {param.metavar}"):
            yield " ".join([*words, name]), name


def test_every_flag_that_names_a_file_is_known_to_read_or_to_write():
    found = dict(parameters_that_name_files(get_command(app)))
    assert {full for full, name in found.items() if not {full, name} & ONLY_READ} == set(WRITES)


def test_only_the_writer_writes_files():
    """These others write inside the store, a sandbox, a temporary folder or the shell's setup."""
    writing = re.compile(r"""\.write_(text|bytes)\(|open\(.*["'][wax]\+?b?["']|\bdrafted\(""")
    source = ROOT / "src" / "ownbench"
    found = {
        path.relative_to(source).as_posix()
        for path in source.rglob("*.py")
        if writing.search(path.read_text()) and "scoring" not in path.parts
    }
    assert found == {
        *("core/drafts.py", "tables/writer.py", "core/layout.py", "project/store/database.py"),
        *(
            "project/store/backups.py",
            "project/store/media_files.py",
            "features/audit/api.py",
            "features/scan/pipeline.py",
            "console/completion.py",
        ),
    }


@pytest.fixture
def result():
    return ownbench.run(jsonl("items.jsonl", questions(12)), {"a": lambda _: "yes"})


def test_no_flag_replaces_a_users_file_or_spends_before_it_refuses(serve, result, monkeypatch):
    monkeypatch.setenv("OWNBENCH_PASSPHRASE", "a long phrase")
    server = serve("yes")
    jsonl("log.jsonl", requests(20))
    drawn(requests(20))
    ownbench.run(jsonl("pairs.jsonl", questions(4)), {"a": lambda _: "yes", "b": lambda _: "no"})
    judge = serve('{"reason": "", "verdict": "pass"}').spec
    ownbench.run("items.jsonl", {"a": lambda _: "sure"}, scorer={"name": "judge", "judge": judge})
    for flag, (line, ending) in WRITES.items():
        theirs = write(ending if "." in ending else f"theirs.{ending}", "id,label\n1,mine\n")
        words = shlex.split(line.replace("FILE", str(theirs)).replace("MODEL", server.spec))
        errors = cli(*words, status=2).stderr
        assert re.search("it exists|files of your own", errors), (flag, errors)
        assert (theirs.read_text(), server.calls) == ("id,label\n1,mine\n", 0), flag


CHECK = ["check", "--floor", "0.5", "--markdown", "c.md", "--junit", "j.xml", "-o", "p.html"]


def test_a_ci_job_runs_again_in_a_fresh_checkout(result, monkeypatch):
    drawn(requests(20))
    for machine in ("first", "first", "second"):
        monkeypatch.setenv("XDG_STATE_HOME", str(Path(machine).absolute()))
        cli(*CHECK, "--save")
        ownbench.report(result, "r.md")
        ownbench.write_outcomes(result, "o.csv")
        ownbench.status(calendar="due.ics")
        # As git does on Windows.
        write("c.md", Path("c.md").read_bytes().replace(b"\n", b"\r\n"))
    assert Path("c.md").read_text().count("###") == 1


@pytest.mark.parametrize("status", ["passed", "failed", "stale", "inconclusive", "incomplete"])
def test_every_comment_is_recognised(result, status):
    check = replace(ownbench.check(floor=0.5), status=status)
    assert view.MARKDOWN.recognises(write("c.md", view.markdown(check)))
    assert not view.MARKDOWN.recognises(write("c.md", "### ✅ Done this week\n"))


@pytest.mark.parametrize("name", ["r.html", "r.md", "o.csv", "o.jsonl", "open.csv", "due.ics"])
def test_an_output_that_someone_has_changed_is_kept(result, name):
    drawn(requests(20))
    again = {
        "r": lambda: ownbench.report(result, name),
        "o": lambda: ownbench.write_outcomes(result, name),
        "open": lambda: ownbench.export("support", name),
        "due": lambda: ownbench.status(calendar=name),
    }[Path(name).stem]
    again()
    again()
    edited = Path(name).read_bytes()
    edited += edited.splitlines(keepends=True)[-1]
    write(name, edited)
    with pytest.raises(InputError, match="it exists"):
        again()
    assert Path(name).read_bytes() == edited


def test_one_kind_of_output_does_not_replace_another(result):
    drawn(requests(20))
    ownbench.write_outcomes(result, "o.csv")
    with pytest.raises(InputError, match="it exists"):
        ownbench.export("support", "o.csv")
    ownbench.report(result, "r.md")
    assert "it exists" in cli("check", "--floor", "0.5", "--markdown", "r.md", status=2).stderr


def test_an_earlier_output_that_is_being_read_is_kept(result, serve):
    ownbench.write_outcomes(result, "o.csv")
    os.link("o.csv", "same.csv")
    with pytest.raises(InputError, match="being read"):
        ownbench.write_outcomes(ownbench.compare("same.csv"), "o.csv")
    server = serve("yes")
    words = ["run", "items.jsonl", "-m", "old=file:o.csv#output", "-m", server.spec]
    assert "being read" in cli(*words, "--outcomes", "o.csv", status=2).stderr
    assert server.calls == 0


def test_a_grading_sheet_is_replaced_only_once_all_in_it_is_stored(serve):
    judge = serve('{"reason": "", "verdict": "pass"}').spec
    ownbench.run(questions(12), {"a": lambda _: "sure"}, scorer={"name": "judge", "judge": judge})

    def fill(row, column, value):
        book = openpyxl.load_workbook("s.xlsx")
        book.active.cell(row, [c.value for c in book.active[1]].index(column) + 1, value)
        book.save("s.xlsx")
        with pytest.raises(InputError, match="would be lost"):
            ownbench.judge(export="s.xlsx", rater="ann")

    for _ in range(2):
        ownbench.judge(export="s.xlsx", rater="ann")
    fill(2, "label", "pass")
    ownbench.judge(grades="s.xlsx")
    fill(2, "label", "fail")
    ownbench.judge(grades="s.xlsx", export="s.xlsx", rater="ann")
    fill(3, "note", "I am unsure of this one")


@pytest.mark.parametrize("path", ["folder", "items.jsonl/r.html", ".ownbench/store.sqlite-wal"])
def test_a_path_that_cannot_be_written_costs_nothing(result, serve, path):
    Path("folder").mkdir()
    server = serve("yes")
    errors = cli("run", "items.jsonl", "-m", server.spec, "-o", path, status=2).stderr
    assert ("cannot be written" in errors, server.calls) == (True, 0)


def test_streams_and_a_jobs_summary_are_appended_to(result):
    summary, log, empty = write("summary", "# Build\n"), write("log", "before\n"), write("e", "")
    os.mkfifo("pipe")
    pipe = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    words = ["check", "--floor", "0.5"]
    for junit in ("pipe", empty):
        environment = {"GITHUB_STEP_SUMMARY": str(summary.absolute())}
        cli(*words, "--markdown", summary, "--junit", junit, env=environment)
    assert re.findall("^#+", summary.read_text(), re.MULTILINE) == ["#", "###", "###"]
    assert os.read(pipe, 65_536) == empty.read_bytes() != b""
    os.close(pipe)
    with log.open("ab") as out:
        subprocess.run([*OWNBENCH, *words, "--markdown", "/dev/stdout"], stdout=out, check=True)
    assert re.match(r"before\n.*passed.*\n### ", log.read_text(), re.DOTALL)


def test_a_link_and_permissions_outlast_a_rewrite(result):
    ownbench.report(result, "real.md").chmod(0o600)
    Path("link.md").symlink_to("real.md")
    ownbench.report(result, "link.md")
    assert Path("link.md").is_symlink()
    assert stat.S_IMODE(Path("real.md").stat().st_mode) == 0o600


@pytest.mark.parametrize("how", ["kill", "full disk"])
def test_a_write_that_is_cut_short_leaves_the_old_file_and_nothing_else(how):
    code = (
        "import os, pathlib, sys; from ownbench.tables.writer import write_table\n"
        "if sys.argv[1] == 'kill': os.fsync = lambda _: os._exit(9)\n"
        "rows = [{'text': os.urandom(99).hex()} for _ in range(999)]\n"
        "write_table(pathlib.Path('out/t.xlsx'), rows)"
    )
    Path("temporary").mkdir()
    os.environ["TMPDIR"] = str(Path("temporary").absolute())
    subprocess.run([sys.executable, "-c", code, "whole"], check=True)
    before = Path("out/t.xlsx").read_bytes()
    limit = 20_000 if how == "full disk" else resource.RLIM_INFINITY
    done = subprocess.run(
        [sys.executable, "-c", code, how],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        check=False,
    )
    assert done.returncode == 9 if how == "kill" else b"cannot be written" in done.stderr
    assert Path("out/t.xlsx").read_bytes() == before
    assert list(Path().glob("*/*")) == [Path("out/t.xlsx")]


def test_where_drafts_need_a_name_a_killed_ones_is_cleared_away(monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    with subprocess.Popen([sys.executable, "-c", ""]) as gone:
        pass
    write(f".t.csv.{gone.pid}-0123abcd.part", "half")
    live = write(f".t.csv.{os.getpid()}-0123abcd.part", "half")
    with drafts.drafted(Path("t.csv")) as file:
        file.write(b"whole")
    assert {path: path.read_text() for path in Path().iterdir()} == {
        Path("t.csv"): "whole",
        live: "half",
    }
