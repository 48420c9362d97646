"""The page's files and its requests, all below an address that holds a secret token."""

import json
import secrets
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from partwise.annotating import views
from partwise.annotating.export import export_data
from partwise.annotating.workbench import Command, ConflictError, Workbench
from partwise.runtime.errors import PartwiseError, check_choice, collected_warnings

_LARGEST_REQUEST = 100_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def application(bench: Workbench, token: str, port: int) -> ASGIApp:
    def shown(item: Any) -> dict[str, Any]:
        return {"item": item and views.item_view(bench, item)}

    def edit(values: Any) -> dict[str, Any]:
        change, item = bench.apply(Command.of(values))
        return {"change": change, **shown(item)}

    def listing(values: Any) -> dict[str, Any]:
        query, status = (str(values.get(key, "")) for key in ("query", "status"))
        return views.list_view(bench, query, status, _number(values, "start"))

    def start_audit(_: Any) -> dict[str, Any]:
        bench.project.set("audit", {"is_wanted": True})
        return views.audit_view(bench)

    routes = [
        _route("GET", "status", lambda _: views.status_view(bench)),
        _route("POST", "next", lambda _: shown(bench.next())),
        _route("POST", "open", lambda values: shown(bench.open(_number(values, "item")))),
        _route("POST", "edit", edit),
        _route("GET", "list", listing),
        _route("GET", "progress", lambda _: views.progress_view(bench)),
        _route("GET", "audit", lambda _: views.audit_view(bench)),
        _route("POST", "audit", start_audit),
        _route("GET", "data", lambda values: _data(bench, values.get("format"))),
        _route("GET", "model", lambda _: _model(bench)),
        Mount("/", _PageFiles(directory=Path(__file__).with_name("page"), html=True)),
    ]
    return _Guard(Starlette(routes=[Mount(f"/{token}", routes=routes)]), token, port)


class _PageFiles(StaticFiles):
    def file_response(self, full_path: Any, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        if str(full_path).endswith(".js"):  # Windows may call it plain text, which runs no module.
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


class _Guard:
    """Another site in the same browser can send requests here, but knows no token. It could also
    point its own name at this machine, so the Host must be ours.
    """

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = [f"{name}:{port}" for name in ("127.0.0.1", "localhost")]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers, given = Headers(scope=scope), scope["path"].removeprefix("/").partition("/")[0]
        host = headers.get("host")
        is_ours = host in self._hosts and headers.get("origin") in (None, f"http://{host}")
        if is_ours and secrets.compare_digest(given.encode(errors="replace"), self._token):
            await self._app(scope, receive, with_headers)
        else:
            refusal = PlainTextResponse("Open the address that `partwise annotate` printed.", 403)
            await refusal(scope, receive, with_headers)


def _route(method: str, name: str, answer: Callable[[Any], Any]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            values = await _body(request) if method == "POST" else request.query_params
            found = await run_in_threadpool(answer, values)
        except PartwiseError as error:
            return _json({"error": str(error)}, 409 if isinstance(error, ConflictError) else 400)
        return found if isinstance(found, Response) else _json(found)

    return Route(f"/api/{name}", endpoint, methods=[method])


async def _body(request: Request) -> dict[str, Any]:
    content = b""
    async for chunk in request.stream():
        if len(content := content + chunk) > _LARGEST_REQUEST:
            raise PartwiseError("this request is too large")
    try:
        return dict(json.loads(content))
    except (ValueError, TypeError, RecursionError):
        raise PartwiseError("this request is no JSON object") from None


def _number(values: Any, key: str) -> int:
    if not (
        str(text := values.get(key, 0)).isascii() and str(text).isdigit() and len(str(text)) < 18
    ):
        raise PartwiseError(f"{key} must be a whole number")
    return int(text)


def _json(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


def _data(bench: Workbench, format: str) -> Response:
    check_choice("the format", format, bench.task.formats)
    with tempfile.TemporaryDirectory() as folder, collected_warnings() as warnings:
        path = Path(folder, f"data{bench.task.formats[format]}")
        export_data(bench.project, str(path), format, "utf-8", False)
        return _download(path.read_bytes(), warnings)


def _model(bench: Workbench) -> Response:
    number, model = bench.models.latest
    if model is None or not number:
        raise PartwiseError("there is no model from this project yet; accept some items first")
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.pw"))
        return _download(path.read_bytes(), [])


def _download(content: bytes, warnings: list[str]) -> Response:
    headers = {"Partwise-Warning": quote("; ".join(warnings))}
    return Response(content, headers=headers, media_type="application/octet-stream")
