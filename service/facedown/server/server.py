"""A running server: the doors, open on one host."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import NamedTuple

from facedown.core.dispatch import Dispatcher
from facedown.engine import Engine
from facedown.runtime.faults import log
from facedown.runtime.network import is_loopback
from facedown.server.addresses import Address
from facedown.server.grpc.port import GrpcServer
from facedown.server.http.port import HttpServer
from facedown.server.http.site import operators_site, site
from facedown.server.metrics import Metrics
from facedown.server.open_files import connections_for_each
from facedown.server.tls import Tls

_OPERATORS_CONNECTIONS = 16


class Running(NamedTuple):
    engine: Engine
    grpc: Address | None = None
    http: Address | None = None
    metrics: Address | None = None


@asynccontextmanager
async def serving(
    engine: Engine,
    grpc: Address | None,
    http: Address | None = None,
    *,
    tls: Tls | None = None,
    trusted_proxies: int = 0,
    cors_origins: Sequence[str] = (),
    metrics: Metrics | None = None,
    metrics_at: Address | None = None,
) -> AsyncIterator[Running]:
    """Takes the engine over, and closes it on leaving."""
    servers: dict[str, GrpcServer | HttpServer] = {}
    try:
        most = connections_for_each(bool(grpc) + bool(http))
        if grpc:
            servers["grpc"] = GrpcServer(engine[Dispatcher], grpc, tls, trusted_proxies, most)
        if http:
            app = site(engine, trusted_proxies, cors_origins)
            servers["http"] = HttpServer(app, http, tls, most)
        if metrics and metrics_at:
            app = operators_site(engine[Dispatcher], metrics)
            servers["metrics"] = HttpServer(app, metrics_at, None, _OPERATORS_CONNECTIONS)
        # Only now, since a server that cannot listen must not count as being up.
        await engine.start()
        for name, server in servers.items():
            await server.start()
            if not (tls or name == "metrics" or is_loopback(server.address.host)):
                log.warning(
                    "serving beyond loopback without TLS: tokens and cards travel in the clear",
                    extra={"address": str(server.address)},
                )
        yield Running(engine, **{name: server.address for name, server in servers.items()})
    finally:
        await engine.drain()  # First, or the servers would wait for streams that never end.
        await asyncio.gather(*(server.stop() for server in servers.values()), engine.close())
