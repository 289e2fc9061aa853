"""uvicorn, as one part of our process and on our event loop."""

import asyncio
from collections.abc import Generator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from facedown.server.addresses import Address
from facedown.server.tls import Tls


class _Guest(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Generator[None]:
        yield  # Signals are for whoever owns the process.


class HttpServer:
    def __init__(self, app: ASGIApp, address: Address, tls: Tls | None) -> None:
        self._socket = address.bind()
        self.address = address._replace(port=self._socket.getsockname()[1])
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=0.7,  # type: ignore[arg-type]
            ssl_certfile=tls and str(tls.certificate),
            ssl_keyfile=tls and str(tls.key),
        )
        self._server = _Guest(config)
        self._serving: asyncio.Task[None] | None = None

    async def start(self) -> None:
        self._serving = asyncio.create_task(self._server.serve([self._socket]))
        while not (self._server.started or self._serving.done()):
            await asyncio.sleep(0.005)

    async def stop(self) -> None:
        self._server.should_exit = True
        if self._serving:
            await self._serving
        self._socket.close()
