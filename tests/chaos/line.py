"""All the clients' wire work. Another way of calling needs only a class with these methods."""

import asyncio
from contextlib import contextmanager

import grpc

from tests.wire import Wire, refused_by


class Failed(Exception):
    """A refusal is the service's last word. After any other failure, the outcome is unknown."""

    def __init__(self, reason, message="", *, refused=False):
        super().__init__(reason)
        self.reason, self.message, self.refused = reason, message, refused


class Line:
    """To one server, with one RPC for each call. Cancelling a task hangs its call up."""

    def __init__(self, address):
        self._wire = Wire(address)

    async def call(self, request, token):
        with self._rpc(request, token) as rpc:
            return await rpc

    async def watch(self, request, token):
        """Yields each WatchMatchResponse."""
        with self._rpc(request, token) as rpc:
            while (message := await rpc.read()) is not grpc.aio.EOF:
                yield message

    async def close(self):
        await self._wire.channel.close()

    @contextmanager
    def _rpc(self, request, token):
        rpc = self._wire(request, token)
        try:
            yield rpc
        except grpc.aio.AioRpcError as error:
            raise _failure(error) from None
        except asyncio.CancelledError:
            if asyncio.current_task().cancelling():
                raise
            raise Failed("connection lost") from None  # This is how a closed channel tells us.
        finally:
            rpc.cancel()


def _failure(error):
    if not (error.trailing_metadata() or {}).get("grpc-status-details-bin"):
        return Failed("connection lost")
    why = refused_by(error)
    passing = why.code in ("UNAVAILABLE", "RESOURCE_EXHAUSTED")
    return Failed(why.reason, why.message, refused=not passing)
