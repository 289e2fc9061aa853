"""A running server: the doors, open on one host."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from facedown.host.engine import Engine
from facedown.host.operations import MATCH_SERVICE
from facedown.server.addresses import Address, CannotServe
from facedown.server.grpc_door import add_match_service

GRPC_OPTIONS = (
    # Left on, a second server would bind a taken port in silence and get half of its calls.
    ("grpc.so_reuseport", 0),
    # Clients may ping a quiet stream without being cut off.
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
    ("grpc.keepalive_permit_without_calls", 1),
    # And we ping them, so that a vanished client does not hold its streams for ever.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.keepalive_timeout_ms", 20_000),
)


class Running(NamedTuple):
    engine: Engine
    grpc: Address


@asynccontextmanager
async def serving(engine: Engine, address: Address) -> AsyncIterator[Running]:
    """Takes the engine over, and closes it on leaving."""
    async with AsyncExitStack() as stack:
        stack.push_async_callback(engine.close)
        server = grpc.aio.server(options=GRPC_OPTIONS)
        add_match_service(engine.dispatcher, server)
        checks = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(checks, server)
        await checks.set(MATCH_SERVICE.full_name, health_pb2.HealthCheckResponse.SERVING)
        names = (MATCH_SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME)
        reflection.enable_server_reflection(names, server)
        bound = _listen(server, address)

        # Only now, since a start-up ends some matches, and one that fails must not.
        await engine.start()
        await server.start()
        stack.push_async_callback(server.stop, 1)
        stack.push_async_callback(engine.drain)
        yield Running(engine, bound)


def _listen(server: grpc.aio.Server, address: Address) -> Address:
    # gRPC does not say why it cannot bind, and writes to standard error, so try it ourselves first.
    address.bind().close()
    try:
        return address._replace(port=server.add_insecure_port(str(address)))
    except RuntimeError:
        raise CannotServe(f"Cannot listen on {address}.") from None
