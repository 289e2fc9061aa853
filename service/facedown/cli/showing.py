"""Shows one record on the web table, from a server that is thrown away afterwards."""

import asyncio
import webbrowser
from tempfile import TemporaryDirectory

from starlette.types import Receive, Scope, Send

from facedown.access import credentials
from facedown.access.credentials import App, Caller, create_key
from facedown.engine import Engine
from facedown.features.imports.importing import Importing
from facedown.server.addresses import Address
from facedown.server.http.port import HttpServer
from facedown.server.http.site import site
from facedown_api import v1 as pb
from facedown_store import Store

_APP = "replay"
_MOST_CONNECTIONS = 100


async def show_in_browser(record: pb.Record, version: int, seat: int) -> None:
    with TemporaryDirectory(prefix="facedown-") as folder:
        engine = await Engine.open(f"sqlite:///{folder}/replay.db")
        try:
            asked = pb.ImportMatchRequest(record=record)
            view = (await engine[Importing].import_match(Caller(App(_APP)), asked)).view
            _, key = await create_key(engine[Store], _APP, credentials.Scope.READ)
            await _serve(engine, key, f"#/replay/{view.match_id}/{version}/{seat}")
        finally:
            await engine.close()


async def _serve(engine: Engine, key: str, page: str) -> None:
    """The page reads as the match's app, which may see every card of any match."""
    pages = site(engine, trusted_proxies=0, cors_origins=())

    async def as_the_app(scope: Scope, receive: Receive, send: Send) -> None:
        headers = [*scope["headers"], (b"authorization", f"Bearer {key}".encode())]
        await pages({**scope, "headers": headers}, receive, send)

    server = HttpServer(as_the_app, Address("127.0.0.1", 0), None, _MOST_CONNECTIONS)
    try:
        await engine.start()
        await server.start()
        link = f"http://{server.address}/{page}"
        print(f"The replay is at {link}. Ctrl+C stops it.", flush=True)
        await asyncio.to_thread(webbrowser.open, link)
        await asyncio.Future()
    finally:
        await engine.drain()
        await server.stop()
