"""`ownbench serve`: choose the page to serve, make each person's link, and listen."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from aiohttp import web

from ownbench.core.concurrency import run_blocking
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.options import takes
from ownbench.features.judge.api import calibrating
from ownbench.project.folder import Project
from ownbench.project.own.workbench import split_name, workbench
from ownbench.project.privacy import guarded
from ownbench.project.store import raters, runs, sets
from ownbench.project.store.database import Database, has_store, open_store
from ownbench.running.listening import Link, Listening
from ownbench.running.stored.resolve import find_run
from ownbench.web.annotation.base import opens
from ownbench.web.annotation.grading import GradingPage
from ownbench.web.annotation.labelling import LabellingPage
from ownbench.web.annotation.voting import voting_page
from ownbench.web.app import AnyPage, make_app
from ownbench.web.browser.worker import Worker
from ownbench.web.options import ServeOptions

OWNER = "owner"

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_EVERYWHERE = ("0.0.0.0", "::", "")


def _is_own_benchmark(name: str | None, root: Path) -> bool:
    """Whether the name, or the lack of one, points to one of the project's own benchmarks."""
    if not has_store(root):
        raise InputError(
            "there is nothing here to label or to browse yet.",
            "Start with `ownbench run FILE -m MODEL` or `ownbench sample LOG --into NAME`.",
        )
    with open_store(root) as db:
        own = sets.names(db)
    return split_name(name)[0] in own if name else len(own) == 1


def _run_to_open(name: str | None, root: Path) -> int | None:
    """The latest finished run of a benchmark or a file. With None the browser opens the history."""
    if not name:
        return None
    with open_store(root) as db:
        known = list(dict.fromkeys([*sets.names(db), *runs.names_by_id(db).values()]))
        if name in known:
            return next((run.id for run in runs.finished(db, name)), None)
        if Path(name).is_file() and (run := find_run(db, name, None)):
            return run.id if run.finished else None
    fix = did_you_mean(name, known) or "Start with `ownbench run FILE -m MODEL`."
    raise InputError(f"'{name}' is neither a benchmark nor a file that was run.", fix)


def _owner_token(db: Database, *, renew: bool) -> str:
    """Return the token that opens the results browser. There is one for the whole project."""
    return raters.token_for(db, "", OWNER, OWNER, renew=renew)


@guarded
@takes(ServeOptions)
def serve(options: ServeOptions) -> None:
    """Serve the web app until interrupted. `ready` is given each person's private link.

    The last link is the owner's, to the results browser. It is the only one if `name` is a run
    with nothing to label, or is left out where there are several benchmarks.

    With `grade`, people grade a run's answers instead of labelling items, to check the scorer
    that `metric` names. With `vote`, they pick the better of two candidates' answers, for `rank`.

    Named `raters` or `adjudicators` replace the earlier ones, whose links never work again.
    """
    name, people, renew = options.name, options.raters, options.new_links
    if options.vote and (options.grade or options.adjudicators):
        other = "--grade" if options.grade else "--adjudicator"
        raise InputError(f"--vote does not go with {other}.", "Leave one out.")
    if options.metric and not options.grade:
        raise InputError("--metric says which scorer people are to check.", "Add --grade.")
    with ExitStack() as stack:
        root = Project.find(options.project).root
        # First, so that a port in use changes nobody's link.
        listener = stack.enter_context(listen(options))
        page: AnyPage | None = None
        if options.vote:
            page = stack.enter_context(voting_page(name, root, people, new_links=renew))
        elif options.grade:
            judged = stack.enter_context(calibrating(name, root, scorer=options.metric))
            page = GradingPage(judged, people, new_links=renew)
        elif people or options.adjudicators or _is_own_benchmark(name, root):
            bench = stack.enter_context(workbench(name, root, changing=True))
            page = LabellingPage(bench, people, options.adjudicators, new_links=renew)
        run_app(page, None if page else _run_to_open(name, root), listener, root, options)


def run_app(
    page: AnyPage | None, run: int | None, listener: socket.socket, root: Path, options: Listening
) -> None:
    """Serve people's page, if there is one, and the results browser, which opens at `run`."""
    if page and page.roster.removed and options.progress:
        gone = ", ".join(f"{person} ({role})" for person, role in page.roster.removed)
        options.progress.note(
            f"No longer let in: {gone}. Their work stays; name one for a new link."
        )
    with open_store(root) as db, closing(Worker(root)) as worker:
        owner = _owner_token(db, renew=options.new_links)
        shown = next(iter(options.allow_hosts), options.host)
        address = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}"
        links = [
            Link(own.name, "adjudicator" if own.adjudicates else "rater", f"{address}/r/{token}")
            for token, own in (page.people if page else {}).items()
        ]
        start = f"?run={run}" if run else ""
        links.append(Link("results", OWNER, f"{address}/results/{owner}{start}"))
        hosts = {known.lower() for known in (*_LOOPBACK, options.host, *options.allow_hosts)}
        app = make_app(page, worker, partial(opens, db, owner), hosts)
        run_blocking(_serve(app, listener, lambda: options.ready(links)))


def listen(options: Listening) -> socket.socket:
    host, port = options.host, options.port
    if host in _EVERYWHERE and not options.allow_hosts:
        raise InputError(
            "the links need a name that raters can reach.", "Pass it with --allow-host."
        )
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}:{port} ({error.strerror}).", "Pick another --port."
        ) from None


async def _serve(
    app: web.Application, listener: socket.socket, ready: Callable[[], object]
) -> None:
    # No access log: the paths are the keys.
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        ready()
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()
