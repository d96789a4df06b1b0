"""The decision page in Arabic."""

import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from support.helpers import cli, questions, write
from support.judges import saying, strict
from support.pages import caveats
from support.traffic import drawn, label, markers, members, oracle, requests, truth

import ownbench
from ownbench import Candidate, Reply
from ownbench.core.errors import InputError
from ownbench.core.language import say
from ownbench.core.text import listing
from ownbench.features.labels.disputes import dispute
from ownbench.project.own.workbench import existing_store
from ownbench.project.sealing.redaction import redact
from ownbench.project.store import seals
from ownbench.render.translation import shown_in, shown_text

pytestmark = pytest.mark.usefixtures("no_charts")

PAIR = {
    "big": lambda text: Reply("نعم", cost=0.01, latency=2),
    "small": lambda text: Reply("لا" if text[-1] in "12" else "نعم", cost=0.001, latency=0.2),
}
# What may be English: commands, the config, and the users' own requests and answers.
NOT_PROSE = {"style", "code", "pre"}


class Prose(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.pieces, self._tag = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.pieces += [value for name, value in attrs if name in ("data-label", "aria-label")]
        self._tag = self._tag or (tag if tag in NOT_PROSE else "")

    def handle_endtag(self, tag):
        self._tag = "" if tag == self._tag else self._tag

    def handle_data(self, data):
        if not self._tag:
            self.pieces.append(data)


def plain():
    return ownbench.run(questions(40, "نعم"), PAIR, repeats=2, decision={"require": {"cost": 5}})


def judged():
    return ownbench.run(questions(12, "نعم"), PAIR, judges=saying(strict))


def several_metrics():
    rows = [row | {"reference": "لا" if k % 5 else "نعم"} for k, row in enumerate(questions(30))]
    scorers = {"right": "label", "held": "contains"}
    return ownbench.run(rows, PAIR, scorers=scorers, decision={"require": {"held": ">=0.1"}})


def own_benchmark():
    drawn(rows := requests(200), n=40)
    label({"one": truth, "two": truth})
    ownbench.seal("support")
    ours = [oracle(rows), oracle(rows, "weak", lambda _: False)]
    ours = [Candidate(c.name, c.model, controlled=True) for c in ours]
    ownbench.run("support", [*ours, Candidate("hosted", lambda _: "billing")])
    dispute("support", [members(half="sealed")[0].item.id], "خطأ")
    return ownbench.run("support", ours, half="sealed")


def table_of_scores():
    rows = "".join(f"i{k},1,{k % 2 if k else ''}\n" for k in range(30))
    return ownbench.compare(write("scores.csv", f"item,a,b\n{rows}"))


@pytest.mark.parametrize("make", [plain, judged, several_metrics, own_benchmark, table_of_scores])
def test_no_sentence_is_left_in_english(make):
    result = make()
    html = ownbench.report(result, language="ar").read_text("utf-8")
    assert '<html lang="ar" dir="rtl">' in html
    assert "كتب هذه الترجمة نموذج" in html
    # A scorer's reason for a grade, and the name of a sample's log, were stored as text.
    answers = result.outcomes.answers or ()
    stored = {answer.reason for answer in answers} | {item.input for item in result.outcomes.items}
    prose = [piece for piece in Prose(html).pieces if piece not in {*stored, "the data"}]
    assert [piece for piece in prose if re.search(r"[A-Za-z]+ [a-z]{2,}|`", piece)] == []

    markdown = ownbench.report(result, "r.md", "ar").read_text("utf-8")
    assert '<div dir="rtl" lang="ar">' in markdown
    assert "## قبل أن تعتمد على هذه النتيجة" in markdown
    english = ownbench.report(result).read_text("utf-8")
    assert ("Before you rely on this" in english, "كتب هذه" in english) == (True, False)
    assert not [piece for piece in Prose(english).pieces if "`" in piece]


def test_the_flag_picks_the_language():
    table_of_scores()
    cli("report", "scores.csv", "--language", "ar", "-o", "ar.html")
    assert "الفائز هو <bdi>a</bdi>" in Path("ar.html").read_text("utf-8")
    with pytest.raises(InputError, match="en and ar"):
        ownbench.report("scores.csv", language="fr")


def test_sealed_text_leaves_the_arabic_as_it_leaves_the_english():
    drawn(requests(20))
    ownbench.seal("support")
    secret = members(half="sealed")[0].item.input
    with existing_store(None) as db:
        sealed = seals.load(db)
    text = say("Also ruled out: {names}.", names=listing([secret, "b"]))
    with shown_in("ar"):
        assert markers(shown_text(text))
        for redacted in (redact(text, sealed), redact(InputError(text), sealed).message):
            assert not markers(shown_text(redacted))
        assert not markers(shown_text(redact({"reason": text}, sealed)["reason"]))


def test_a_team_that_never_sealed_reads_nothing_of_sealing():
    drawn(rows := requests(30))
    result = ownbench.run("support", [oracle(rows), Candidate("hosted", lambda _: "billing")])
    assert "not sealed yet" in " ".join(result.warnings)
    assert caveats(result)
    assert "seal" not in ownbench.report(result, "r.md").read_text("utf-8")
