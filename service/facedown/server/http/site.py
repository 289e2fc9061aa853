"""What the HTTP port answers: the API in four protocols, the web table and health."""

import asyncio
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from google.rpc import code_pb2
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from facedown.core.dispatch import Dispatcher
from facedown.core.long_reads import LongReads
from facedown.host import Host, engine_of
from facedown.runtime.parts import Parts
from facedown.server.callers import check_proxy_count
from facedown.server.grpc.silent_calls import LONGEST_SILENCE_SECONDS
from facedown.server.http.connect_door import ConnectDoor
from facedown.server.http.grpc_door import CONTENT_TYPES, Http2Door
from facedown.server.http.origins import origins_in
from facedown.server.http.websocket_door import WebSocketDoor
from facedown.server.metrics import Metrics

WEB_TABLE = Path(__file__).parents[1] / "static"

_ASCII = bytes(range(128)) + b"?" * 128
"""No header that we read has other bytes, and the libraries fail on some."""
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
    "x-accel-buffering": "no",  # Or nginx would hold a stream's updates back.
}
_API_HEADERS = _HEADERS | {
    "content-encoding": "identity",
    "cache-control": "no-cache, no-transform",
}
"""Middleware and proxies leave such a response alone. Its compressed size would tell of cards."""


def asgi(host: Host, *, trusted_proxies: int = 0, cors_origins: Sequence[str] = ()) -> ASGIApp:
    """The HTTP port's application, to mount in FastAPI or Starlette.

    The host may be opened later, as in your lifespan. The keywords are those of `facedown serve`.
    """
    if isinstance(cors_origins, str):
        raise TypeError(f"Give a list of origins, such as [{cors_origins!r}].")
    check_proxy_count(trusted_proxies)
    origins = origins_in(cors_origins)
    site_of = lru_cache(maxsize=1)(
        lambda engine: site(engine, trusted_proxies, origins, own_server=False)
    )

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await site_of(engine_of(host))(scope, receive, send)

    return app


def site(
    engine: Parts,
    trusted_proxies: int,
    cors_origins: Sequence[str],
    *,
    own_server: bool = True,
) -> ASGIApp:
    dispatcher = engine[Dispatcher]
    grpc = Http2Door(dispatcher, trusted_proxies)
    websocket = WebSocketDoor(dispatcher, trusted_proxies, cors_origins, own_server=own_server)
    connect = ConnectDoor(dispatcher, engine[LongReads], trusted_proxies)
    pages = _pages(dispatcher, connect, cors_origins)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return
        path, headers = (
            scope["path"].removeprefix(scope.get("root_path", "")),
            dict(scope["headers"]),
        )
        if scope["type"] == "websocket":
            await websocket(path, headers, scope, receive, send)
        elif headers.get(b"content-type") in CONTENT_TYPES and _has_trailers(scope):
            await grpc(path, headers, scope, receive, send)
        else:
            readable = [(name, value.translate(_ASCII)) for name, value in scope["headers"]]
            await pages({**scope, "headers": readable}, _impatient(receive), send)

    return app


def operators_site(dispatcher: Dispatcher, metrics: Metrics) -> ASGIApp:
    """Health and metrics. The HTTP port has no metrics, since any proxy would publish them."""

    async def figures(request: Request) -> Response:
        return Response(await metrics.text(), media_type=CONTENT_TYPE_LATEST)

    return Starlette(routes=[*_checks(dispatcher), Route("/metrics", figures)])


def _impatient(receive: Receive) -> Receive:
    """A caller who falls silent in the middle of its request is taken to have gone."""
    patience: float | None = LONGEST_SILENCE_SECONDS

    async def receive_in_time() -> Message:
        nonlocal patience
        try:
            message = await asyncio.wait_for(receive(), patience)
        except TimeoutError:
            return {"type": "http.disconnect"}
        patience = patience if message.get("more_body") else None
        return message

    return receive_in_time


def _has_trailers(scope: Scope) -> bool:
    return scope["http_version"] == "2" and "http.response.trailers" in scope.get("extensions", ())


def _pages(dispatcher: Dispatcher, connect: ASGIApp, cors_origins: Sequence[str]) -> ASGIApp:
    api = CORSMiddleware(
        _with_advice(connect),
        allow_origins=cors_origins,
        allow_methods=["POST"],
        allow_headers=["*"],
        expose_headers=["grpc-status", "grpc-message", "grpc-status-details-bin"],
        max_age=7200,
    )
    web_table = CORSMiddleware(StaticFiles(directory=WEB_TABLE, html=True), cors_origins)
    others = Starlette(routes=[*_checks(dispatcher), Mount("/", web_table)])
    services = {rpc.service for rpc in dispatcher.rpcs.values()}
    return Starlette(
        routes=[
            *(Mount(f"/{service}", _with_headers(api, _API_HEADERS)) for service in services),
            Mount("/", _with_headers(others, _HEADERS)),
        ]
    )


def _checks(dispatcher: Dispatcher) -> list[BaseRoute]:
    async def liveness(request: Request) -> Response:
        return PlainTextResponse("alive\n")

    async def readiness(request: Request) -> Response:
        if dispatcher.tasks.closing:
            return PlainTextResponse("stopping\n", 503)
        if not dispatcher.health.up:
            return PlainTextResponse("the database cannot be reached, or takes no writes\n", 503)
        return PlainTextResponse("ready\n")

    return [Route("/livez", liveness), Route("/readyz", readiness)]


def _with_advice(door: ASGIApp) -> ASGIApp:
    """For the kinds of gRPC that the door does not speak, of which it would say nothing."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        kind = Headers(scope=scope).get("content-type", "").lower()
        if kind.startswith("application/grpc-web-text"):
            advice = (
                "grpc-web-text is not served. Use binary gRPC-Web (mode=grpcweb) for single calls, "
                "and Connect or the WebSocket for streams."
            )
        elif kind.startswith("application/grpc") and not kind.startswith("application/grpc-web"):
            advice = (
                "gRPC takes protobuf over HTTP/2, with trailers. Otherwise use Connect or gRPC-Web."
            )
        else:
            prefix, _, _ = scope["root_path"].rpartition("/")
            unprefixed = scope["path"].removeprefix(prefix)
            return await door({**scope, "path": unprefixed}, receive, send)
        status = {"grpc-status": str(code_pb2.UNIMPLEMENTED), "grpc-message": advice}
        return await PlainTextResponse(f"{advice}\n", 415, status)(scope, receive, send)

    return app


def _with_headers(inner: ASGIApp, headers: dict[str, str]) -> ASGIApp:
    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(headers)
            await send(message)

        await inner(scope, receive, send_with_headers)

    return app
