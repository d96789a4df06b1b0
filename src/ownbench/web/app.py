"""Routes and guards. Every page and call lies under a person's private link."""

import json
from collections.abc import Collection
from importlib import resources
from typing import Any
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from ownbench.api.desk import Desk
from ownbench.api.grade_desk import GradeDesk
from ownbench.api.vote_desk import VoteDesk
from ownbench.core.errors import InputError
from ownbench.curation.queue import Person

_FILES = {"label.js": "text/javascript", "words.js": "text/javascript", "label.css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors "
    "'none'",
    "Cache-Control": "no-store",
    # The link is the key, so it goes to no other site; 'no-referrer' would blank Origin too.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_NO_LINK = "Open the private link that `ownbench serve` printed for you."


def _static(name: str, kind: str) -> web.Response:
    text = (resources.files("ownbench.web") / "static" / name).read_text("utf-8")
    return web.Response(text=text, content_type=kind)


def _guard(hosts: Collection[str]) -> Middleware:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            _check_source(request, hosts)
            response = await handler(request)
        except web.HTTPException as refusal:
            text = _NO_LINK if refusal.status == 404 else refusal.text
            response = web.Response(status=refusal.status, text=text)
        except InputError as error:
            response = web.json_response({"error": str(error)}, status=409)
        response.headers.update(_HEADERS)
        return response

    return guard


def make_app(desk: Desk | GradeDesk | VoteDesk, hosts: Collection[str]) -> web.Application:
    """`hosts` are the names that the server may be reached by."""

    def person(request: web.Request) -> Person:
        if found := desk.person(request.match_info["token"]):
            return found
        raise web.HTTPNotFound

    async def page(request: web.Request) -> web.Response:
        person(request)
        return _static("label.html", "text/html")

    async def asset(request: web.Request) -> web.Response:
        if (name := request.match_info["name"]) not in _FILES:
            raise web.HTTPNotFound
        return _static(name, _FILES[name])

    async def state(request: web.Request) -> web.Response:
        return web.json_response(desk.state(person(request)))

    async def click(request: web.Request) -> web.Response:
        who = person(request)
        return web.json_response(desk.click(who, *await _click_of(request)))

    async def undo(request: web.Request) -> web.Response:
        return web.json_response(desk.undo(person(request)))

    app = web.Application(middlewares=[_guard(hosts)], client_max_size=2 << 20)
    app.add_routes(
        [
            web.get("/static/{name}", asset),
            web.get("/r/{token}", page),
            web.get("/r/{token}/state", state),
            web.post("/r/{token}/click", click),
            web.post("/r/{token}/undo", undo),
        ]
    )
    return app


def _check_source(request: web.Request, hosts: Collection[str]) -> None:
    """Another site must not reach this one, by a form or by pointing its own name here."""
    host = request.headers.get("Host", "").lower()
    try:
        known = urlsplit(f"//{host}").hostname in hosts
    except ValueError:
        known = False
    if not known:
        raise web.HTTPForbidden(text="This address is not the server's. Add it with --allow-host.")
    origin = request.headers.get("Origin")
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        raise web.HTTPForbidden(text="Requests from other sites are refused.")
    # No form can send JSON, and a script on another site may not without asking first.
    if request.method == "POST" and request.content_type != "application/json":
        raise web.HTTPUnsupportedMediaType(text="Send JSON.")


async def _click_of(request: web.Request) -> tuple[int, str, str, str, str]:
    try:
        body: Any = json.loads(await request.read())
        item, action, value, note = (
            body["item"],
            body["action"],
            body.get("value", ""),
            body.get("note", ""),
        )
        if isinstance(body["round"], int) and all(
            isinstance(t, str) for t in (item, action, value, note)
        ):
            return body["round"], item, action, value, note
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise web.HTTPBadRequest(text="A click needs a round, an item and an action.")
