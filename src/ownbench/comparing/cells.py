"""The wording of estimates and of a comparison's facts, for every view."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ownbench.comparing.evidence import ALPHA
from ownbench.comparing.requirements import limit_in_words
from ownbench.comparing.results import Comparison, Decision, Figure, Pair, Score
from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.figures import Scale
from ownbench.core.language import joined, say
from ownbench.core.outcomes import weights_of
from ownbench.core.provenance import Ceiling, OwnInfo, RunInfo
from ownbench.core.text import count, listing
from ownbench.core.types import Status
from ownbench.render.document import UNKNOWN
from ownbench.stats.sample import THIN

UNCORRECTED = say(
    "The corrected p decides. An interval is for its pair alone and is cautious about weights and "
    "clusters, so near 0 the two can differ."
)
REPEATS = say(
    "Flaky is the share of items whose repeats scored differently. pass@k is the chance that at "
    "least one of k tries gets full marks, and pass^k that all do."
)
WIN_RATES = say(
    "Gaps are in win rate. The margin applies to wins minus losses, which is twice as much."
)
GAPS_ONLY = say(
    "The review shows gaps. For each candidate's own score, people must also read a few of the "
    "items on which all agree: `ownbench review --scores`."
)
MEETS = {
    "met": say("met"),
    "unproven": say("unproven"),
    "probably failed": say("missed"),
    "failed": say("missed"),
}
"""How a candidate stands to a limit, in a word or two."""
STATUSES = {
    Status.NO_ANSWER: say("no answer"),
    Status.TRUNCATED: say("truncated"),
    Status.REFUSED: say("refused"),
    Status.TIMEOUT: say("timeout"),
    Status.ERROR: say("error"),
    Status.JUDGE_ERROR: say("judge error"),
    Status.MISSING: say("missing"),
}
_METRICS = {"wer": "1 − WER", "cer": "1 − CER"}

_ANSWERS = {"answer": say("answer"), "letter": say("letter"), "text": say("text")}
_NORMALISED = {"sum": say("summed"), "chars": say("per character"), "tokens": say("per token")}
_SETTINGS = {
    "cot": say("reasoning"),
    "answer": say("form of answer"),
    "normalise": say("normalisation"),
    "chat_template": say("chat template"),
}


def headline(decision: Decision) -> str:
    return {
        "winner": say("The winner is {choice}", choice=decision.choice),
        "equivalent": say("{choice} is equivalent to the best", choice=decision.choice),
        "provisional": say("The provisional choice is {choice}", choice=decision.choice),
        "none": say("No choice can be named"),
    }[decision.status]


def summary(result: Comparison) -> str:
    outcomes, run = result.outcomes, result.run
    parts = [count(len(outcomes.items), "item"), count(len(outcomes.candidates), "candidate")]
    if (repeats := outcomes.repeats) > 1:
        parts.append(count(repeats, "repeat"))
    if (clusters := outcomes.clusters()) is not None:
        parts.append(count(int(clusters.max()) + 1, "cluster"))
    if weights_of(outcomes.items) is not None:
        parts.append(say("weighted"))
    if result.review:
        parts.append(say("reviewed by people"))
    elif result.has_several_metrics:
        checked = (
            say(": {grader_label}", grader_label=result.grader_label) if result.grader_label else ""
        )
        parts.append(say("decided by {metric}{checked}", metric=result.metric, checked=checked))
    elif result.judge and result.grader.model and not result.members:
        how = (
            say(" ({scorer})", scorer=run.scorer["name"])
            if run and run.scorer["name"] != "judge"
            else ""
        )
        parts.append(
            say(
                "judged{how} by {names}: {label}",
                how=how,
                names=listing(list(result.judge.judges)),
                label=result.judge.label,
            )
        )
    elif result.members:
        parts.append(count(len(result.members), "benchmark"))
    elif run:
        parts.append(
            say("scored by {scorer}", scorer=_METRICS.get(run.scorer["name"], run.scorer["name"]))
        )
        if result.grader_label:
            parts[-1] += say(": {grader_label}", grader_label=result.grader_label)
    return joined(parts, ", ")


def measures_heading(result: Comparison) -> str:
    if result.members:
        return say("Part of the mean")
    return say("Metric") if result.has_several_metrics else say("Other measures")


def top(result: Comparison, most: int) -> list[str]:
    """Return the best few candidates, and the choice among them."""
    ranked = [row.candidate for row in result.scores]
    kept = sorted(ranked, key=lambda name: name != result.decision.choice)[:most]
    return [name for name in ranked if name in kept]


def about_metric(figure: Figure, result: Comparison) -> list[str]:
    """List what a reader must know of a metric: its part in the verdict, and who graded it."""
    parts = [say("decides")] if figure.name == result.metric and result.has_several_metrics else []
    if figure.limit:
        parts.append(
            say(
                "must be {limit}",
                limit=limit_in_words(figure.limit, figure.scale),
            )
        )
    elif figure.falling and result.has_several_metrics:
        parts.append(say("less is better"))
    measure = result.outcomes.measures.get(figure.name)
    label = result.grader_label if figure.name == result.metric else figure.grader_label
    if label and measure and measure.main:
        parts.append(say("{role}: {label}", role=figure.grader.role, label=label))
    return parts


def rivals_on(figure: Figure, result: Comparison) -> Pair | None:
    """Pair the choice, or else the leader, with whoever else does best by a metric."""
    focus = result.decision.choice or result.scores[0].candidate
    values = {n: e.value for n, e in figure.scores.items() if n != focus and e.value is not None}
    if not values or figure.grader.blind:
        return None
    rival = (min if figure.falling else max)(values, key=values.__getitem__)
    pair = next((pair for pair in figure.pairs if {pair.a, pair.b} == {focus, rival}), None)
    return pair and (pair if pair.a == focus else _turned(pair))


def stopping(result: Comparison) -> str:
    if (race := result.stopping) is None:
        return ""
    if not race.saved and race.calls < race.full:
        return say(
            "The race broke off undecided, {share:.1%} of the way through.",
            share=race.calls / race.full,
        )
    if not race.saved:
        return say("No candidate could be stopped early, so the race saved no calls.")
    said = say(
        "The race used {calls:,} of the {full:,} calls of a full run ({share:.1%}) and saved "
        "{saved:,}. Each score is on the items that its candidate was asked; intervals and tests "
        "allow for stopping early.",
        calls=race.calls,
        full=race.full,
        share=race.calls / race.full,
        saved=race.saved,
    )
    if result.judge or any(figure.judge for figure in result.measures):
        said += say(" Only those answers were judged.")
    if any(_is_out(pair, result) for pair in result.pairs):
        said += say(
            " A rival that is out of the race is not the best. Ranks are corrected for every "
            "pair, which the race did not need to settle, so they are wider."
        )
    return said


def _is_out(pair: Pair, result: Comparison | None) -> bool:
    """Whether a race showed that its choice wins this pair, though the table of all does not."""
    if result is None or result.stopping is None or pair.winner:
        return False
    names = {pair.a, pair.b}
    return result.decision.choice in names and not names.isdisjoint(result.stopping.beaten)


def spending(result: Comparison) -> str:
    """Say what the run spent on hosted and served candidates, and on judges."""
    if result.run is None:
        return ""
    bought = [
        u for u in result.run.usage if u.asked and not u.destination.startswith(("file:", "hf:"))
    ]
    infos = [result.judge, *(figure.judge for figure in result.measures)]
    judges = [usage for info in infos if info for usage in info.usage]
    said = []
    if known := sum(each.spent or 0 for each in bought):
        unknown = [each.candidate for each in bought if each.spent is None]
        rest = f", apart from those of {listing(unknown, 4)}" if unknown else ""
        if wasted := round(sum(each.wasted for each in bought), 12):
            rest += f", with {figures.dollars(wasted)} for calls that gave no answer"
        said.append(
            f"The answers that run {result.run.id} bought cost {figures.dollars(known)}{rest}."
        )
    if judging := sum(each["spent"] or 0 for each in judges):
        said.append(f"Judging cost {figures.dollars(judging)}.")
    failed = sum(each.unknown_bills for each in bought)
    failed += sum(each.get("unknown_bills", 0) for each in judges)
    if said and failed:
        said.append(f"{count(failed, 'failed call')} may have been billed too.")
    if cut := sum(each.cut for each in bought):
        said.append(
            f"A cap cut {count(cut, 'answer')} short. Asking again may favour shorter answers."
        )
    return " ".join(said)


def repeated(result: Comparison) -> list[tuple[str, int, list[Estimate]]]:
    """Return each candidate's repeats, with its flakiness, pass@k and pass^k for all of them."""
    return [
        (row.candidate, k := r.repeats, [r.flakiness, r.pass_at_k[str(k)], r.pass_all_k[str(k)]])
        for row in result.scores
        if (r := row.reliability)
    ]


def score(estimate: Estimate, scale: Scale) -> str:
    return say("not measured") if estimate.value is None else figures.score(estimate.value, scale)


def interval(estimate: Estimate, scale: Scale, *, signed: bool = False) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    low, high = (figures.number(end, scale, signed=signed) for end in (estimate.low, estimate.high))
    return say("{low} to {high}", low=low, high=high)


def _brief_interval(estimate: Estimate, scale: Scale) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    if scale != (0, 1):
        return f"({interval(estimate, scale)})"
    low, high = round(estimate.low * 100), round(estimate.high * 100)
    # After a minus sign, a dash would read as another.
    return f"({say('{low} to {high}', low=low, high=high)})" if low < 0 else f"({low}–{high})"


def brief(estimate: Estimate, scale: Scale = (0, 1)) -> str:
    return f"{score(estimate, scale)} {_brief_interval(estimate, scale)}".strip()


def sliced(estimate: Estimate, result: Comparison) -> str:
    """Word a slice's size in a race, where each candidate has its own share of it."""
    return f", n={estimate.n:,}{'*' if estimate.n < THIN else ''}" if result.stopping else ""


def rank(row: Score) -> str:
    best, worst = row.rank
    return str(best) if best == worst else f"{best}–{worst}"


def measure(estimate: Estimate, words: Callable[[float], str]) -> str:
    return UNKNOWN if estimate.value is None else words(estimate.value)


def measure_range(estimate: Estimate, words: Callable[[float], str]) -> str:
    """Word an estimate's range, unless it would only repeat the value."""
    if estimate.value is None or estimate.low is None:
        return ""
    if estimate.high is None:
        return say("too few to bound it")
    low, high = words(estimate.low), words(estimate.high)
    return "" if low == high else say("{low} to {high}", low=low, high=high)


def failures(row: Score) -> str:
    """Count the outcomes that were not graded in the usual way."""
    return joined(
        (
            say("{n:,} {status}", n=n, status=STATUSES[Status(status)])
            for status, n in row.statuses.items()
            if status != Status.SCORED
        ),
        ", ",
    )


def extremes(row: Score, scale: Scale) -> str:
    unread = row.score.value is None and Status.SCORED in row.statuses
    if row.worst_case == row.best_case or unread:
        return ""
    low, high = (figures.number(end, scale) for end in (row.worst_case, row.best_case))
    return say("{low} to {high}", low=low, high=high)


def gap(pair: Pair, scale: Scale) -> str:
    return change(pair.difference, scale)


def change(estimate: Estimate, scale: Scale) -> str:
    value = estimate.value
    return say("not measured") if value is None else figures.number(value, scale, signed=True)


def coefficient(estimate: Estimate) -> str:
    if estimate.value is None:
        return say("undefined")
    return say(
        "{estimate:z.3f} ({low:z.2f} to {high:z.2f})",
        estimate=estimate.value,
        low=estimate.low,
        high=estimate.high,
    )


def own_facts(own: OwnInfo) -> str:
    kappa = (
        say(" Their kappa is {coefficient}.", coefficient=coefficient(own.kappa))
        if own.kappa
        else ""
    )
    said = say(
        "Version {version}. {labels}{kappa}", version=own.version, labels=own.labels, kappa=kappa
    )
    if own.half == "sealed":
        said += say(
            " The sealed half has been consulted in {runs}.", runs=count(own.consulted, "run")
        )
    return said


def ceiling(found: Ceiling) -> str:
    opening = say(
        "On these items the raters' kappa with each other is {coefficient}.",
        coefficient=coefficient(found.human),
    )
    if found.reached:
        return say(
            "{opening} {names} reached this human ceiling, agreeing with them as well as they do "
            "with each other; these labels cannot show gains beyond it.",
            opening=opening,
            names=listing(list(found.reached)),
        )
    name, best = max(
        found.candidates.items(), key=lambda entry: -2 if entry[1].value is None else entry[1].value
    )
    return say(
        "{opening} No candidate reached this human ceiling; {name} is nearest, at {coefficient}.",
        opening=opening,
        name=name,
        coefficient=coefficient(best),
    )


def p_value(p: float | None) -> str:
    return "" if p is None else figures.p_value(p)


def outcome(pair: Pair, result: Comparison | None = None) -> str:
    """Word how a pair came out. `result` is for a pair by the deciding metric."""
    if _is_out(pair, result):
        return say("out of the race")
    if pair.p is None and pair.winner is None:
        return say("not read yet") if result and result.review else say("no shared items")
    word = (
        say("tie")
        if pair.winner is None
        else say("better")
        if pair.winner == pair.a
        else say("worse")
    )
    return say("{word} (through a third)", word=word) if indirect(pair) else word


def indirect(pair: Pair) -> bool:
    """Return whether a race showed the win through a third candidate, not by the pair's test."""
    return pair.winner is not None and (pair.p_adjusted is None or pair.p_adjusted > ALPHA)


def looks_otherwise(pair: Pair) -> bool:
    """Return whether the interval would suggest another result than the test's."""
    gap = pair.difference
    return not indirect(pair) and (pair.winner is None) == (
        (gap.low or 0) > 0 or (gap.high or 0) < 0
    )


def pairs_to_show(result: Comparison, most: int) -> list[Pair]:
    """Return every pair, the higher score first, or if too many the choice against each."""
    if result.grader.blind or (result.review and not result.decision.choice):
        return []
    place = {row.candidate: position for position, row in enumerate(result.scores)}
    pairs = [_turned(pair) if place[pair.a] > place[pair.b] else pair for pair in result.pairs]
    if len(pairs) > most:
        focus = result.decision.choice or result.scores[0].candidate
        pairs = [_turned(p) if p.b == focus else p for p in pairs if focus in (p.a, p.b)]
    return sorted(pairs, key=lambda pair: (place[pair.a], place[pair.b]))


def _turned(pair: Pair) -> Pair:
    old = pair.difference
    value, low, high = (None if x is None else 0.0 - x for x in (old.value, old.high, old.low))
    return replace(
        pair, a=pair.b, b=pair.a, difference=replace(old, value=value, low=low, high=high)
    )


def method(settings: Mapping[str, Any]) -> str:
    parts = [say("{shots}-shot", shots=settings["shots"])]
    answer = _ANSWERS.get(settings["answer"] or "answer", settings["answer"])
    if settings["mode"] == "logprob":
        parts.append(say("log-probability of the {answer}", answer=answer))
        parts += [_NORMALISED[settings["normalise"]]] if settings["normalise"] else []
        parts.append(
            say("in the chat template") if settings["chat_template"] else say("no chat template")
        )
    else:
        parts.append(say("generated {answer}", answer=answer))
        if settings["cot"]:
            parts.append(say("chain of thought"))
    if settings["shuffle"]:
        parts.append(say("choices shuffled"))
    if settings["seed"]:
        parts.append(say("seed {seed}", seed=settings["seed"]))
    return joined(parts, ", ")


def protocol(run: RunInfo | None) -> str:
    """Word a run's protocol. It is empty for a run that asked its items as they are."""
    if run is None or not (settings := run.method):
        return ""
    if "aggregate" in settings:
        return f"{settings['aggregate']}."
    if "shots" not in settings:
        return ""
    parts = [method(settings)]
    if departs := [_SETTINGS.get(name, name) for name in settings["departs"]]:
        parts[0] += say(" (not the standard {departs})", departs=listing(departs, 8))
    if settings.get("recorded"):
        parts = [say("recorded outputs, asked in a way that ownbench cannot see")]
    if split := settings.get("split"):
        parts.append(say("the {split} split", split=split))
    if (subset := settings.get("subset")) and ":" not in run.benchmark:
        parts.append(say("{by} {subset}", by=settings["by"], subset=subset))
    if whole := settings.get("sampled_from"):
        parts.append(say("a sample of its {whole:,} items", whole=whole))
    if chance := settings.get("chance"):
        parts.append(say("chance is {chance:.1%}", chance=chance))
    return joined(parts, "; ") + "."


def origin(run: RunInfo) -> str:
    if (data := run.data) is None:
        return ""
    at = say(" on the hub, commit {revision}", revision=data.revision) if data.revision else ""
    split = say(", split {split}", split=data.split) if data.split else ""
    return say(
        "{source}{at}{split}; entry {entry}, version {version}",
        source=data.source,
        at=at,
        split=split,
        entry=run.method["catalog"],
        version=run.method["version"],
    )
