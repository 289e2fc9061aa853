"""A client for commands that talk to a server."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from tempfile import TemporaryDirectory

from facedown.host.engine import Engine
from facedown.server.addresses import Address
from facedown.server.server import serving
from facedown_client import AsyncClient


@asynccontextmanager
async def connect(server: str | None) -> AsyncIterator[AsyncClient]:
    """With no server named, one is started in this process and thrown away afterwards."""
    async with AsyncExitStack() as stack:
        if server is None:
            folder = stack.enter_context(TemporaryDirectory(prefix="facedown-"))
            engine = await Engine.open(f"sqlite:///{folder}/throwaway.db")
            running = await stack.enter_async_context(serving(engine, Address("127.0.0.1", 0)))
            server = str(running.grpc)
        yield await stack.enter_async_context(AsyncClient(server, timeout=10))
