"""`ownbench serve`."""

import asyncio
import socket
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from aiohttp import web

from ownbench.api.desk import Desk, Link
from ownbench.api.grade_desk import GradeDesk
from ownbench.api.judge import calibrating
from ownbench.api.project import Folder
from ownbench.api.vote_desk import VoteDesk, vote_desk
from ownbench.api.workspace import workbench
from ownbench.core.errors import InputError
from ownbench.core.loops import run_blocking
from ownbench.web.app import make_app

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_EVERYWHERE = ("0.0.0.0", "::", "")


def serve(
    name: str | None = None,
    *,
    raters: Sequence[str] = (),
    adjudicators: Sequence[str] = (),
    grade: bool = False,
    vote: bool = False,
    host: str = "127.0.0.1",
    port: int = 8642,
    allow_hosts: Sequence[str] = (),
    new_links: bool = False,
    project: Folder = None,
    ready: Callable[[Sequence[Link]], object] = print,
) -> None:
    """Serve the labelling app until interrupted. `ready` is given each person's private link.

    With `grade`, people grade a judged run's answers instead of labelling items. With `vote`, they
    pick the better of two candidates' answers, for `rank`.
    """
    if vote and (grade or adjudicators):
        other = "--grade" if grade else "--adjudicator"
        raise InputError(f"--vote does not go with {other}.", "Leave one out.")
    if host in _EVERYWHERE and not allow_hosts:
        raise InputError(
            "the links need a name that raters can reach.", "Pass it with --allow-host."
        )
    with ExitStack() as stack:
        desk: Desk | GradeDesk | VoteDesk
        if vote:
            desk = stack.enter_context(vote_desk(name, project, raters, new_links=new_links))
        elif grade:
            judged = stack.enter_context(calibrating(name, project))
            desk = GradeDesk(judged, raters, new_links=new_links)
        else:
            bench = stack.enter_context(workbench(name, project, changing=True))
            desk = Desk(bench, raters, adjudicators, new_links=new_links)
        listener = stack.enter_context(_listen(host, port))
        shown = next(iter(allow_hosts), host)
        address = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}"
        links = [
            Link(
                person.name,
                "adjudicator" if person.adjudicates else "rater",
                f"{address}/r/{token}",
            )
            for token, person in desk.people.items()
        ]
        app = make_app(desk, {known.lower() for known in (*_LOOPBACK, host, *allow_hosts)})
        run_blocking(_serve(app, listener, lambda: ready(links)))


def _listen(host: str, port: int) -> socket.socket:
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
