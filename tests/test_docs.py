"""The manual's examples run, and it names what exists."""

import re

import pytest
from support.helpers import ROOT, write

import ownbench
from ownbench.cli.main import app
from ownbench.project.config import CandidateConfig, read_config
from ownbench.scoring.judges.kinds import JUDGES
from ownbench.scoring.registry import BUILT_IN

PAGES = {
    page.name: page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
OWN_PAGE = {
    "math": "task-scorers.md",
    "ifeval": "task-scorers.md",
    "code": "task-scorers.md",
    "patch": "task-scorers.md",
    "likelihood": "catalog.md",
}


def blocks(language):
    found = [
        (name, code)
        for name, text in sorted(PAGES.items())
        for code in re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)
    ]
    return pytest.mark.parametrize(
        "code", [code for _, code in found], ids=[name for name, _ in found]
    )


@blocks("python")
def test_python(code):
    scope = {}
    exec(code, scope)
    assert len(scope) > 1


@blocks("yaml")
def test_yaml(code):
    assert read_config(write("ownbench.yaml", code)).model_fields_set


@blocks("csv")
def test_csv(code):
    assert {row.candidate for row in ownbench.compare(write("s.csv", code)).scores} == {
        "small",
        "large",
    }


def test_flags_in_the_manual_exist():
    from typer.main import get_command

    top = get_command(app).commands
    commands = [get_command(app), *top.values(), *top["labels"].commands.values()]
    known = {flag for c in commands for p in c.params for flag in (*p.opts, *p.secondary_opts)}
    named = {
        flag for text in PAGES.values() for flag in re.findall(r"(?<![\w#-])--[a-z][a-z-]+", text)
    }
    # The last two are of the tests and of a benchmark.
    assert named - known == {"--help", "--thorough", "--sizes"}


def test_every_scorer_option_and_candidate_key_is_documented():
    for name, kind in BUILT_IN.items():
        for word in [name, *(field.alias or key for key, field in kind.model_fields.items())]:
            assert f"`{word}`" in PAGES[OWN_PAGE.get(name, "scorers.md")]
    for name, kind in JUDGES.items():
        for word in [name, *kind.model_fields]:
            assert f"`{word}`" in PAGES["judges.md"]
    for key in CandidateConfig.model_fields:
        assert f"`{key}`" in PAGES["configuration.md"]


def anchors(text):
    titles = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_links_lead_somewhere_and_the_readme_leads_to_every_page():
    for name, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", text):
            path = ROOT / ("docs" if name != "README.md" else "") / (target or name)
            assert path.exists(), (name, target)
            assert not anchor or anchor in anchors(PAGES[path.name]), (name, target, anchor)
        assert name == "README.md" or f"(docs/{name}" in PAGES["README.md"]


def test_every_exported_name_loads_and_is_documented():
    for name in ownbench.__all__:
        assert getattr(getattr(ownbench, name), "__name__", name) == name
        assert name == "__version__" or re.search(rf"`{name}[`(]", PAGES["python.md"]), name


@blocks("yml")
def test_catalog_entry(code):
    write("catalog/quiz.yaml", code)
    write("catalog/quiz.csv", "topic,question,A,B,C,D,answer\nvat,Rate?,5,10,15,20,C\n")
    assert ownbench.run("quiz", lambda text: "15").scores[0].score.value == 1
