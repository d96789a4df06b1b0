import io

import pytest
from rich.console import Console
from support.pages import Page

from ownbench.core.findings import Finding
from ownbench.render import document as d
from ownbench.render.markdown import as_comment, as_markdown
from ownbench.render.page import as_page
from ownbench.render.terminal import print_document


def terminal(document):
    print_document(Console(file=(out := io.StringIO()), width=100), document)
    return out.getvalue()


def page(document):
    return Page(as_page(document)).text["main"]


def comment(document):
    return as_comment(document, "✅")


@pytest.mark.parametrize("write", [terminal, page, as_markdown, comment])
def test_every_writer_shows_every_block(write):
    blocks = [
        d.Heading("heading"),
        d.Paragraph([d.name("name"), d.code("code"), d.tag("tag", "bad"), d.note("note")]),
        d.Bullets([d.link("link", "part"), d.shade("shade", 1), d.quote("quote")]),
        d.Facts([("label", "fact")]),
        d.Listing("listing", "sh", ""),
        d.Findings([Finding(check="check", status="clear", evidence="evidence")]),
        d.Passages(("left", "right"), ("ours", "theirs")),
        d.table({"column": ["cell"]}),
        d.Fold("summary", [d.Paragraph("folded")], "aside"),
        d.Verdict("none", "", "headline", "reason", [d.Paragraph("inner")]),
    ]
    shown = write(d.Document(sections=[d.part(*blocks)]))
    words = """heading name code tag note link shade quote label fact listing check evidence left
    right ours theirs column cell summary folded aside headline reason inner"""
    assert [word for word in words.split() if word not in shown] == []


@pytest.mark.parametrize(
    ("write", "short"), [(terminal, True), (comment, True), (page, False), (as_markdown, False)]
)
def test_only_a_terminal_and_a_comment_are_abridged(write, short):
    table = d.table({"Name": ["first", "second", "third"]}, ["Name"])
    shown = write(d.Document(sections=[d.part(d.Abridged([table], d.first_rows(table, 2)))]))
    assert ("second" in shown, "third" in shown, "1 more" in shown) == (True, not short, short)


def test_a_terminal_draws_no_chart_and_ends_with_the_conclusion():
    chart = d.Section("", "Chart", [d.Charts([d.Figure(pytest.fail)])])
    sections = [chart, d.part(d.Paragraph("evidence"))]
    document = d.Document(conclusion=[d.Verdict("winner", "", "verdict")], sections=sections)
    assert terminal(document).split() == ["evidence", "verdict"]


def test_a_comment_stays_within_what_a_pull_request_takes():
    rows = [f"row{n}" for n in range(5000)]
    verdict = d.Verdict("none", "", "failed", blocks=[d.Bullets(rows)])
    shown = comment(d.Document(conclusion=[verdict], sections=[d.part(d.table({"Name": rows}))]))
    assert (shown.count("row"), "4,940 more" in shown) == (120, True)


def test_figures_wrap_before_words_are_broken():
    words = {"Result": ["inconclusive"], "Candidate": ["bot"], "Metric": ["no_email"]}
    figures = {name: ["-23.3 (-31.7 to -16.7)"] for name in ("Before", "After", "Gap", "Limit")}
    table = d.table(words | figures, list(words))
    lines = terminal(d.Document("t", sections=[d.Section("s", "", [table])])).splitlines()
    assert {"inconclusive", "no_email", "Candidate", "-16.7)"} <= set(" ".join(lines).split())
    assert max(map(len, lines)) <= 100
