"""`run` and `demo`: the commands that call models."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import ownbench
from ownbench.cli import options as o
from ownbench.cli import protocol as p
from ownbench.cli.options import Texts, flag
from ownbench.core.errors import InputError


def run(
    target: Annotated[
        str | None,
        Argument(
            help="A file of requests and right answers, - for standard input, "
            "or a benchmark: your own, or a public one such as mmlu or mmlu:anatomy.",
            show_default=False,
        ),
    ] = None,
    model: o.Models = None,
    prompt: Annotated[
        str | None,
        flag(
            "--prompt",
            "TEMPLATE",
            "What each model is asked, such as 'Reply with one of {{ labels }}: {{ input }}'. "
            "Default: the request as it is.",
        ),
    ] = None,
    prompt_file: Annotated[
        Path | None, flag("--prompt-file", "FILE", "The same, from a file.")
    ] = None,
    system: Annotated[str | None, flag("--system", "TEMPLATE", "The system message.")] = None,
    scorer: Annotated[
        str | None,
        flag(
            "--scorer",
            "NAME",
            "One from `ownbench list scorers`, or python:FILE.py:FUNCTION. Default: a public "
            "benchmark's own, or inferred from the references.",
        ),
    ] = None,
    scorer_option: Annotated[
        Texts, flag("--scorer-option", "KEY=VALUE", "An option of the scorer.")
    ] = None,
    judge: Annotated[
        Texts, flag("--judge", "SPEC", "A model that grades the answers; repeat for a jury.")
    ] = None,
    rubric: Annotated[
        str | None, flag("--rubric", "FILE", "What a judge should count as good: a file, or text.")
    ] = None,
    judge_prompt: Annotated[
        str | None, flag("--judge-prompt", "FILE", "Further instructions for it: a file, or text.")
    ] = None,
    allow_own_family: Annotated[
        bool, Option("--allow-own-family", help="Let a judge grade its own vendor's models.")
    ] = False,
    shots: p.Shots = None,
    cot: p.Cot = None,
    mode: p.Mode = None,
    answer: p.Answer = None,
    shuffle: p.Shuffle = None,
    normalise: p.Normalise = None,
    chat_template: p.ChatTemplate = None,
    seed: p.Seed = None,
    split: p.Split = None,
    revision: p.Revision = None,
    repeats: Annotated[
        int, Option(metavar="N", min=1, max=10_000, help="Ask each item this many times.")
    ] = 1,
    limit: Annotated[
        int | None, Option(metavar="N", min=1, help="Use a seeded random sample of the items.")
    ] = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Ask again rather than reuse stored answers.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the calls, tokens and cost, and send nothing.")
    ] = False,
    budget: Annotated[
        float | None, flag("--budget", "DOLLARS", "Make no call that could pass this amount.")
    ] = None,
    batch: Annotated[
        bool,
        Option("--batch", help="Use OpenAI's and Anthropic's batch APIs: half price, up to a day."),
    ] = False,
    until_decided: Annotated[
        bool, Option("--until-decided", help="Stop asking a candidate once it is beaten.")
    ] = False,
    half: Annotated[
        str | None, flag("--half", "HALF", "Of your own benchmark: open, the default, or sealed.")
    ] = None,
    override: o.Override = None,
    base_url: o.BaseUrl = None,
    api_key_env: o.ApiKeyEnv = None,
    max_tokens: Annotated[
        int | None, Option(metavar="N", min=1, help="The longest answer.")
    ] = None,
    temperature: Annotated[
        float | None, Option(metavar="T", min=0, help="The sampling temperature.")
    ] = None,
    param: Annotated[
        Texts, flag("--param", "KEY=VALUE", "Any other parameter of the models.")
    ] = None,
    concurrency: Annotated[
        int | None,
        flag(
            "--concurrency",
            "N",
            "The most requests in flight for each candidate. Default: 8, rising to 64 at a "
            "vendor; 1 for Ollama and for a plain Python function.",
        ),
    ] = None,
    batch_size: Annotated[
        int | None, flag("--batch-size", "N", "Requests in one batch of an hf: model. Default: 8.")
    ] = None,
    retries: Annotated[
        int | None, flag("--retries", "N", "Further attempts after a passing fault. Default: 8.")
    ] = None,
    timeout: Annotated[
        float | None, flag("--timeout", "SECONDS", "How long to wait for one answer. Default: 300.")
    ] = None,
    rate_limit: Annotated[
        float | None, flag("--rate-limit", "N", "The most requests a minute, for each candidate.")
    ] = None,
    token_limit: Annotated[
        float | None, flag("--token-limit", "N", "The most tokens a minute, for each candidate.")
    ] = None,
    require: o.Require = None,
    prefer: o.Prefer = None,
    margin: o.Margin = None,
    by: o.By = None,
    data: Annotated[
        str | None, flag("--data", "PATH", "The items of the benchmark that TARGET names.")
    ] = None,
    id_: Annotated[str | None, flag("--id", "COLUMN", "The items' ids.")] = None,
    input_: Annotated[str | None, flag("--input", "COLUMN", "The requests.")] = None,
    reference: Annotated[str | None, flag("--reference", "COLUMN", "The right answers.")] = None,
    separator: Annotated[
        str | None, flag("--separator", "TEXT", "What separates several right answers in one cell.")
    ] = None,
    cluster: o.Cluster = None,
    weight: o.Weight = None,
    column: o.Column = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    delimiter: o.Delimiter = None,
    header_row: o.HeaderRow = None,
    decimal: o.Decimal = None,
    as_json: o.Json = False,
    outcomes: o.Outcomes = None,
    predictions: Annotated[
        Path | None,
        flag("--predictions", "DIR", "Write each candidate's patches for SWE-bench's harness."),
    ] = None,
    project: o.ProjectFolder = None,
) -> None:
    """Run candidates on your requests and say which to pick.

    Answers are stored as they arrive, so running again only asks for what is missing.
    """
    from ownbench.api.report import check_outcomes_path
    from ownbench.cli.output import Screen, command
    from ownbench.core.text import count
    from ownbench.decision.caveats import LEFT_TO_VOTES
    from ownbench.decision.results import Comparison
    from ownbench.files.decoding import read_text
    from ownbench.running.forecast import Preview
    from ownbench.views import terminal_preview
    from ownbench.views.terminal import text

    if prompt and prompt_file:
        raise InputError("--prompt and --prompt-file are both given.", "Keep one.")
    if outcomes:
        check_outcomes_path(outcomes)
    params = o.typed_pairs(param, "--param") | o.given(
        max_tokens=max_tokens, temperature=temperature
    )
    for_judges = o.given(
        rubric=o.file_or_text(rubric),
        instructions=o.file_or_text(judge_prompt),
        allow_own_family=allow_own_family or None,
    )
    screen = Screen()
    with screen.working():
        work: Callable[..., Comparison | Preview] = ownbench.preview if dry_run else ownbench.run
        result = work(
            target,
            model or (),
            data=data,
            scorer=scorer,
            scorer_options=o.typed_pairs(scorer_option, "--scorer-option") | for_judges,
            judges=judge or (),
            prompt=read_text(prompt_file) if prompt_file else prompt,
            system=system,
            columns=o.columns(
                column, id=id_, input=input_, reference=reference, cluster=cluster, weight=weight
            ),
            by=by or (),
            separator=separator,
            settings=o.given(
                base_url=base_url,
                api_key_env=api_key_env,
                params=params,
                concurrency=concurrency,
                batch_size=batch_size,
                retries=retries,
                timeout=timeout,
                rate_limit=rate_limit,
                token_limit=token_limit,
            ),
            protocol=o.given(
                shots=shots,
                cot=cot,
                mode=mode,
                answer=answer,
                shuffle=shuffle,
                normalise=normalise,
                chat_template=chat_template,
                seed=seed,
                split=split,
                revision=revision,
            ),
            repeats=repeats,
            limit=limit,
            fresh=fresh,
            budget=budget,
            batch=batch,
            until_decided=until_decided,
            half=half,
            override=override,
            decision=o.decision(require, prefer, margin),
            read=o.read_options(sheet, encoding, delimiter, header_row, decimal),
            project=project,
            progress=screen,
        )
    if isinstance(result, Preview):
        screen.present(result, terminal_preview.preview(result), as_json)
        screen.note("Next: the same command without --dry-run.")
        return
    for_votes = bool(result.run and result.run.scorer["name"] == "votes")
    if for_votes and not as_json:
        sizes = count(len(result.scores), "candidate"), count(len(result.outcomes.items), "item")
        said = f"{result.name}: {sizes[0]} on {sizes[1]}, ready for people's votes."
        others = [warning for warning in result.warnings if warning != LEFT_TO_VOTES]
        screen.present(result, text(said), False, others)
    else:
        screen.show(result, as_json)
    if outcomes:
        screen.write_outcomes(result, outcomes)
    if predictions:
        files = ownbench.write_predictions(result, predictions)
        screen.note(f"Wrote {', '.join(map(str, files))}.")
        step = "grade them with SWE-bench's harness, then `ownbench compare` its reports."
    elif for_votes:
        step = f"`{command('serve', result.name, '--vote', project=project)}` collects the votes."
    elif result.judge and not result.judge.corrected:
        step = f"`{command('judge', result.name, project=project)}` has people check the judge."
    else:
        step = f"`{command('report', project=project)}` writes a page to share."
    screen.finish(result, step)


def demo(
    folder: Annotated[
        Path, Argument(metavar="[DIR]", help="Where to put the demo project.")
    ] = Path("ownbench-demo"),
    model: o.Models = None,
    base_url: o.BaseUrl = None,
    api_key_env: o.ApiKeyEnv = None,
    as_json: o.Json = False,
) -> None:
    """See it all work, with no key.

    Routes 60 model-written support requests with two small local models and a keyword router.
    With -m, your own models take the place of the local ones, and torch is not needed.
    """
    from ownbench.cli.output import Screen

    screen = Screen()
    with screen.working():
        settings = o.given(base_url=base_url, api_key_env=api_key_env)
        result = ownbench.demo(folder, model or (), settings=settings, progress=screen)
    screen.show(result, as_json)
    if result.complete and not (as_json or model):
        sealed = ownbench.compare("support", project=folder / "sealed")
        screen.note("The same requests as a benchmark of your own, on its sealed half:")
        screen.show(sealed, as_json, verdict_only=True)
    screen.finish(
        result,
        f"open {folder / 'report.html'}, then try your own file with "
        "`ownbench run FILE -m MODEL -m MODEL`.",
    )
