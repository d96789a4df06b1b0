"""Routes and guards. Every page and call lies under a person's private link."""

import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from ownbench.core.errors import InputError
from ownbench.core.language import Language, say
from ownbench.core.media import TYPES
from ownbench.features.labels.queue import Person
from ownbench.project.store import media_files
from ownbench.project.store.database import store_path
from ownbench.render.translation import shown_data, shown_in, shown_text
from ownbench.web.annotation.base import AnnotationPage, Origin, StaleClickError
from ownbench.web.browser.worker import Worker

AnyPage = AnnotationPage[Any]

_KINDS = {"js": "text/javascript", "css": "text/css", "html": "text/html"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src 'self' data:; media-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors "
    "'none'",
    "Cache-Control": "no-store",
    # The link is the key, so it goes to no other site; 'no-referrer' would blank Origin too.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# The decision page has its styles in it, and no script.
_REPORT_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
}
_NO_LINK = say("Open the private link that `ownbench serve` printed for you.")
# The fields of each action's JSON, and their types.
_CLICK = {"round": int, "item": str, "action": str}
_CLICK_OPTIONS = {"value": str, "note": str, "revision": int, "screen": str, "attempt": int}
_UNDO = {"item": str, "id": int}
_DISPUTES: dict[str, dict[str, type]] = {
    "dispute": {"run": int, "item": int, "reason": str},
    "settle": {"run": int, "item": int, "uphold": bool},
}


def _static(name: str) -> web.Response:
    if not (file := resources.files("ownbench.web") / "static" / name).is_file():
        raise web.HTTPNotFound
    return web.Response(text=file.read_text("utf-8"), content_type=_KINDS[name.split(".")[1]])


def _media(root: Path, name: str) -> web.FileResponse:
    """Serve an image or a clip. Only someone who was shown its item can know its name."""
    if (path := media_files.find(store_path(root).parent, name)) is None:
        raise web.HTTPNotFound
    return web.FileResponse(path, headers={"Content-Type": TYPES[path.suffix[1:]]})


def _report(page: AnyPage, language: str | None) -> web.Response:
    if (text := page.report("ar" if language == "ar" else "en")) is None:
        raise web.HTTPNotFound
    return web.Response(text=text, content_type="text/html", headers=_REPORT_HEADERS)


def _language(request: web.Request) -> Language:
    """Return the language that a request asks for first. The pages send that of their switch."""
    return "ar" if re.match(r"ar\b", request.headers.get("Accept-Language", "")) else "en"


def _guard(hosts: Collection[str]) -> Middleware:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        with shown_in(_language(request)):
            try:
                _check_source(request, hosts)
                response = await handler(request)
            except web.HTTPException as refusal:
                text = shown_text(_NO_LINK) if refusal.status == 404 else refusal.text
                response = web.Response(status=refusal.status, text=text)
            except InputError as error:
                response = web.json_response({"error": shown_data(error.message)}, status=409)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return guard


def make_app(
    page: AnyPage | None, worker: Worker, is_owner: Callable[[str], bool], hosts: Collection[str]
) -> web.Application:
    """Build the app. `is_owner` checks a token for the results; `hosts` may name the server."""

    async def asset(request: web.Request) -> web.Response:
        return _static(request.match_info["name"])

    app = web.Application(middlewares=[_guard(hosts)], client_max_size=2 << 20)
    app.add_routes([web.get(r"/static/{name:[a-z-]+\.(?:js|css)}", asset)])
    app.add_routes(_browser_routes(worker, is_owner))
    app.add_routes(_annotation_routes(page, worker.root) if page else [])
    return app


def _annotation_routes(page: AnyPage, root: Path) -> list[web.RouteDef]:
    def person(request: web.Request) -> Person:
        if found := page.roster.person(request.match_info["token"]):
            return found
        raise web.HTTPNotFound

    async def html(request: web.Request) -> web.Response:
        person(request)
        return _static("label.html")

    async def state(request: web.Request) -> web.Response:
        return web.json_response(page.state(person(request), request.query.get("item")))

    async def click(request: web.Request) -> web.Response:
        who = person(request)
        body = await _body_of(request, _CLICK, _CLICK_OPTIONS)
        value, note = body.get("value", ""), body.get("note", "")
        origin = Origin(**{key: body[key] for key in Origin._fields if key in body})
        try:
            after = page.click(
                who, body["round"], body["item"], body["action"], value, note, origin
            )
        except StaleClickError as error:
            refusal = {"error": shown_data(error.message), "state": page.state(who, error.item)}
            return web.json_response(refusal, status=409)
        return web.json_response(after)

    async def undo(request: web.Request) -> web.Response:
        who = person(request)
        body = await _body_of(request, _UNDO, {})
        return web.json_response(page.undo(who, body["item"], body["id"]))

    async def report(request: web.Request) -> web.Response:
        person(request)
        return _report(page, request.query.get("language"))

    async def media(request: web.Request) -> web.FileResponse:
        person(request)
        return _media(root, request.match_info["file"])

    return [
        web.get("/r/{token}", html),
        web.get("/r/{token}/report", report),
        web.get("/r/{token}/media/{file}", media),
        web.get("/r/{token}/state", state),
        web.post("/r/{token}/click", click),
        web.post("/r/{token}/undo", undo),
    ]


def _browser_routes(worker: Worker, is_owner: Callable[[str], bool]) -> list[web.RouteDef]:
    """Route the results for the owner alone, since raters must stay blind to the answers."""

    def admit(request: web.Request) -> None:
        if not is_owner(request.match_info["token"]):
            raise web.HTTPNotFound

    async def answer(
        request: web.Request, name: str, pairs: Sequence[tuple[str, str]]
    ) -> web.Response:
        status, body = await worker.ask(name, pairs, _language(request))
        return web.Response(status=status, body=body, content_type="application/json")

    async def html(request: web.Request) -> web.Response:
        admit(request)
        return _static("browse.html")

    async def read(request: web.Request) -> web.Response:
        admit(request)
        return await answer(request, request.match_info["name"], list(request.query.items()))

    async def dispute(request: web.Request) -> web.Response:
        admit(request)
        name = request.match_info["name"]
        body = await _body_of(request, _DISPUTES[name], {"revision": int})
        return await answer(request, name, [(key, str(value)) for key, value in body.items()])

    async def media(request: web.Request) -> web.FileResponse:
        admit(request)
        # The page may have been shown an item that has been sealed since.
        if (await worker.ask("media", [("file", request.match_info["file"])]))[0] != 200:
            raise web.HTTPNotFound
        return _media(worker.root, request.match_info["file"])

    return [
        web.get("/results/{token}", html),
        web.get("/results/{token}/media/{file}", media),
        web.get("/results/{token}/{name:history|run|items|item|diff}", read),
        web.post("/results/{token}/{name:dispute|settle}", dispute),
    ]


def _check_source(request: web.Request, hosts: Collection[str]) -> None:
    """Refuse a request from another site, made by a form or by pointing its own name here."""
    host = request.headers.get("Host", "").lower()
    try:
        known = urlsplit(f"//{host}").hostname in hosts
    except ValueError:
        known = False
    if not known:
        raise web.HTTPForbidden(
            text=shown_text(say("This address is not the server's. Add it with --allow-host."))
        )
    origin = request.headers.get("Origin")
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        raise web.HTTPForbidden(text=shown_text(say("Requests from other sites are refused.")))
    # No form can send JSON, and a script on another site may not without asking first.
    if request.method == "POST" and request.content_type != "application/json":
        raise web.HTTPUnsupportedMediaType(text="Send JSON.")


async def _body_of(
    request: web.Request, needed: Mapping[str, type], optional: Mapping[str, type]
) -> dict[str, Any]:
    """Read the known fields of an action, and refuse it if one is missing or of another type."""
    try:
        body = json.loads(await request.read())
    except (ValueError, RecursionError):
        body = None
    types = {**needed, **optional}
    if isinstance(body, dict) and needed.keys() <= body.keys():
        known = {key: value for key, value in body.items() if key in types}
        if all(isinstance(value, types[key]) for key, value in known.items()):
            return known
    raise web.HTTPBadRequest(text=f"This action needs: {', '.join(needed)}.")
