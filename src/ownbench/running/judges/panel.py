"""The judges of a run, and the calls that they are asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from ownbench.core.actions import shown_text, trajectory_of
from ownbench.core.errors import Caveat, InputError, did_you_mean
from ownbench.core.families import families
from ownbench.core.keys import fingerprint
from ownbench.core.passages import retrieved_by
from ownbench.core.text import listing
from ownbench.core.thinking import visible
from ownbench.core.types import (
    Benchmark,
    Candidate,
    Delivery,
    Item,
    Judgment,
    Message,
    Reply,
    Request,
    Status,
)
from ownbench.models.prices import check_window
from ownbench.models.provider import BaseProvider
from ownbench.models.registry import SERVED, make_provider, split_model
from ownbench.project.folder import Project
from ownbench.project.progress import Progress
from ownbench.running.candidates import Model, Models, resolve
from ownbench.running.plan import Job, Plan, render, response_key
from ownbench.scoring.base import answer_of, unmeasured
from ownbench.scoring.judges import prompt
from ownbench.scoring.judges.base import Case, ModelJudge, Questionnaire, references_for
from ownbench.scoring.judges.kinds import Pairwise
from ownbench.tables.records import ReadOptions

_NOBODY = Candidate("")
_REFUSAL = "(The assistant declined to answer.)"

_MAKERS = {
    "api.openai.com": "openai",
    "api.anthropic.com": "anthropic",
    "api.deepseek.com": "deepseek",
    "api.mistral.ai": "mistral",
    "api.x.ai": "xai",
    "generativelanguage.googleapis.com": "google",
}
_RESELLERS = ("azure", "aws", "bedrock", "vertex", "openrouter", "together", "groq", "fireworks")


@dataclass(frozen=True)
class Juror:
    candidate: Candidate
    provider: BaseProvider
    by_logprob: bool

    @property
    def fingerprint(self) -> str:
        """Of all that shapes its verdicts, apart from the prompt."""
        key = response_key(self.candidate, self.provider, Request(Item(""), (Message("user", ""),)))
        return fingerprint([key, self.by_logprob, self.candidate.system])[:16]

    def plan(self, jobs: Sequence[Job] = ()) -> Plan:
        return Plan(self.candidate, self.provider, list(jobs), "judge")

    def jobs(self, item: Item, questionnaire: Questionnaire, instructions: str | None) -> list[Job]:
        """One for the whole questionnaire, or by log-probability one for each question."""
        notes = "\n\n".join(filter(None, [self.candidate.system, instructions]))
        if not self.by_logprob:
            messages = prompt.prompt(questionnaire, notes)
            return [self.job(Request(item, messages, schema=prompt.schema(questionnaire)))]
        return [
            self.job(
                Request(item, prompt.one_word_prompt(questionnaire, q, notes), options=q.options)
            )
            for q in questionnaire.questions
        ]

    def job(self, request: Request) -> Job:
        return Job(0, (response_key(self.candidate, self.provider, request), 0), request)


@dataclass(frozen=True)
class Panel:
    """`baseline` is the position of the candidate that a pairwise judge sets the others against."""

    kind: ModelJudge
    jurors: Sequence[Juror]
    baseline: int | None = None
    masks_answers: bool = False
    """Whether answers are masked as a log's own were. A service may look up the real details."""

    @property
    def identity(self) -> Mapping[str, Any]:
        return {**self.kind.identity, "jurors": sorted(j.fingerprint for j in self.jurors)}


def answers_in(kind: ModelJudge, reply: Reply, stops: Sequence[str]) -> list[str] | Judgment:
    """The answer to each turn, or the failure that leaves nothing to judge."""
    # A call is an answer too.
    answer = answer_of(replace(reply, text=shown_text(reply)), stops)
    if reply.status is Status.REFUSED and kind.grade_refusals:
        answer = visible(reply.text, stops).text or _REFUSAL
    return answer if isinstance(answer, Judgment) else [*reply.details.get("earlier", ()), answer]


def case_of(
    kind: ModelJudge,
    benchmark: Benchmark,
    item: Item,
    own: Sequence[str] | Judgment,
    rival: Sequence[str] | Judgment | None,
    reply: Reply,
) -> Case | Judgment:
    """What the judges are shown, or the judgment where a rule settles it.

    The task is shown without any candidate's own prompt, which could give it away.
    """
    if isinstance(own, Judgment):
        both = isinstance(rival, Judgment) and rival.status.measured
        return Judgment({"score": 0.5}, reason="neither gave a whole answer") if both else own
    if isinstance(kind, Pairwise) and kind.baseline == "reference":
        rival = [references_for(item, turn)[0] for turn in range(len(own))]
    if isinstance(rival, Judgment):
        if not rival.status.measured:
            return Judgment(status=Status.JUDGE_ERROR, reason="the baseline has no answer to meet")
        return Judgment({"score": 1.0}, reason=f"the baseline's answer is {rival.status}")
    # A judge needs no examples, and a stored benchmark has none to show.
    bare = replace(benchmark, delivery=Delivery())
    # Of a pair, only one answer's steps would be shown. A system message would give it away.
    taken = () if rival else trajectory_of(reply) or ()
    steps = [step for step in taken if step.role != "system"] if len(taken) > 1 else []
    case = Case(item, render(bare, _NOBODY, item), own, rival or (), retrieved_by(reply), steps)
    return unmeasured(why) if (why := kind.why_not(case)) else case


def baseline_judgment(own: Sequence[str] | Judgment) -> Judgment:
    """It ties with itself. Its own failures are its rivals' wins, and must not count twice."""
    if isinstance(own, Judgment):
        return Judgment({"score": 0.5, "failed": own.status.value}, reason=own.reason)
    return Judgment({"score": 0.5}, reason="it is the baseline")


def make_panel(
    kind: ModelJudge,
    given: Models,
    plans: Sequence[Plan],
    home: Project,
    settings: Mapping[str, Any],
    log: Progress,
) -> Panel:
    """`given` wins over the judges that the scorer's options name."""
    models: Models = given or kind.judges or list(home.config.judges)
    if not models:
        raise InputError(
            f"the scorer {kind.name} needs a model to judge.",
            "Name one with --judge SPEC, or under `judges` in ownbench.yaml.",
        )
    # Here a name means a judge first, and a candidate second.
    known = {**home.config.candidates, **home.config.judges}
    home = replace(home, config=home.config.model_copy(update={"candidates": known}))
    shared = {name: value for name, value in settings.items() if name != "params"}
    jurors = []
    for candidate, folder in resolve(models, home, shared, ReadOptions()):
        candidate = _as_judge(candidate)
        provider = make_provider(candidate, folder)
        check_window(candidate, provider)
        jurors.append(Juror(candidate, provider, _by_logprob(kind, candidate)))
    if len({juror.fingerprint for juror in jurors}) < len(jurors):
        raise InputError("two of the judges are the same.", "Drop one.")
    _check_kinship(jurors, plans, kind.allow_own_family, log)
    if not isinstance(kind, Pairwise) or kind.baseline == "reference":
        return Panel(kind, jurors)
    names = [plan.candidate.name for plan in plans]
    if len(names) < 2:
        fix = "Add a candidate, or pass --scorer-option baseline=reference."
        raise InputError("a pairwise judge needs two answers to compare.", fix)
    if (baseline := kind.baseline or names[0]) not in names:
        fix = did_you_mean(baseline, [*names, "reference"])
        raise InputError(f"the baseline '{baseline}' is not a candidate.", fix)
    log.note(f"Each candidate meets {baseline}, which scores 50% against itself.")
    return Panel(kind.model_copy(update={"baseline": baseline}), jurors, names.index(baseline))


def families_of(candidate: Candidate, destination: str) -> set[str]:
    """By its model's name, its declared vendor, and its address if that is a maker's own."""
    kind, model = split_model(candidate)
    if kind == "litellm":
        # The first part says how LiteLLM speaks to it, not who made it.
        model = model.partition("/")[2] or model
    named = model if kind not in ("python", "http", "https") else None
    maker = _MAKERS.get(urlsplit(destination).hostname or "") if "://" in destination else None
    found = families(named, maker, candidate.vendor)
    vendor = (candidate.vendor or "").strip()
    if vendor and not families(vendor) and not vendor.lower().startswith(_RESELLERS):
        found.add(vendor.casefold())
    return found


def _as_judge(candidate: Candidate) -> Candidate:
    kind = split_model(candidate)[0]
    if kind == "file":
        raise InputError(
            "a file cannot judge new answers.", "Give recorded verdicts to `ownbench judge FILE`."
        )
    if candidate.prompt or candidate.examples:
        raise InputError(
            f"{candidate.name} has a prompt or examples of its own, which a judge would ignore.",
            "List the model under `judges`, and steer it with `system` or --judge-prompt.",
        )
    # The same answer should get the same verdict. A model that refuses this runs without it.
    steady = {"temperature": 0} if kind in SERVED else {}
    params = {k: v for k, v in {**steady, **candidate.params}.items() if k != "stop"}
    return replace(candidate, params=params)


def _by_logprob(kind: ModelJudge, candidate: Candidate) -> bool:
    local = split_model(candidate)[0] == "hf"
    if kind.method == "logprob" and not local:
        raise InputError(
            f"{candidate.name} cannot judge by log-probability; only hf: models can.",
            "Leave out the option `method`.",
        )
    return local and kind.method != "generate"


def _system(candidate: Candidate, provider: BaseProvider) -> Model | tuple[str, str]:
    kind, model = split_model(candidate)
    return (model, provider.destination) if kind in SERVED else candidate.model


def _check_kinship(
    jurors: Sequence[Juror], plans: Sequence[Plan], allowed: bool, log: Progress
) -> None:
    for juror in jurors:
        own = families_of(juror.candidate, juror.provider.destination)
        kin = [
            plan.candidate.name
            for plan in plans
            if own & families_of(plan.candidate, plan.provider.destination)
            or _system(juror.candidate, juror.provider) == _system(plan.candidate, plan.provider)
        ]
        cause = (
            f"the judge {juror.candidate.name} is of the same vendor or family as {listing(kin)}, "
            "and judges favour their own."
        )
        if kin and not allowed:
            raise InputError(cause, "Choose another judge, or pass --allow-own-family.")
        if kin:
            log.warn(Caveat(f"By override, {cause}", f"kin of {juror.candidate.name}"))
