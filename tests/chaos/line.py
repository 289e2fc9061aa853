"""All the clients' wire work, by either door."""

import asyncio
import itertools
from contextlib import aclosing, contextmanager

import grpc

from facedown_client import FacedownError
from facedown_client._multiplex import MultiplexTransport
from facedown_client._transport import AioTransport
from tests.wire import Wire, refused_by

PASSING = ("UNAVAILABLE", "RESOURCE_EXHAUSTED")


class Failed(Exception):
    """A refusal is the service's last word. After any other failure, the outcome is unknown."""

    def __init__(self, reason, message="", *, refused=False):
        super().__init__(reason)
        self.reason, self.message, self.refused = reason, message, refused


class Line:
    """To one server. Each call or watch takes the other door than the last, as a retry may."""

    def __init__(self, address):
        self._doors = [_Unary(address), _Multiplexed(address)]
        self._turns = itertools.cycle(self._doors)

    def call(self, request, token):
        return next(self._turns).call(request, token)

    def watch(self, request, token):
        return next(self._turns).watch(request, token)

    async def close(self):
        for door in self._doors:
            await door.close()


class _Multiplexed:
    """All calls on one stream: the SDK's transport, without its retries."""

    def __init__(self, address):
        self._transport = MultiplexTransport(AioTransport(address, tls=False))

    async def call(self, request, token):
        rpc = type(request).__name__.removesuffix("Request")
        with self._failures():
            return await self._transport.call(rpc, request, token)

    async def watch(self, request, token):
        with self._failures():
            async with aclosing(self._transport.stream("WatchMatch", request, token)) as messages:
                async for message in messages:
                    yield message

    async def close(self):
        await self._transport.close()

    @contextmanager
    def _failures(self):
        try:
            yield
        except FacedownError as error:
            if error.reason == error.code.name and error.reason != "INTERNAL":
                raise Failed("connection lost") from None
            raise Failed(
                error.reason, error.message, refused=error.code.name not in PASSING
            ) from None


class _Unary:
    """One RPC for each call. Cancelling a task hangs its call up."""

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
    return Failed(why.reason, why.message, refused=why.code not in PASSING)
