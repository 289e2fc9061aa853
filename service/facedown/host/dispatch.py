"""What every call goes through, whichever door it came by."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing

from google.protobuf.message import Message

from facedown.games.refusal import Refusal
from facedown.host.credentials import App, Caller
from facedown.host.delivery import Answer, Delivery, Outlet
from facedown.host.faults import refusal_for, shutting_down, store_unavailable
from facedown.host.meter import Meter
from facedown.host.operations import Operation
from facedown.host.pulse import Pulse
from facedown.host.service import Service


class Dispatcher:
    """Identifies the caller, encodes the reply, and lets no error out but a Refusal."""

    def __init__(self, service: Service, pulse: Pulse, meter: Meter) -> None:
        self._service = service
        self._pulse = pulse
        self._meter = meter

    async def call(
        self, operation: Operation, request: Message, bearer: str | App, address: str = ""
    ) -> bytes:
        answering = self.answer(operation, request, bearer, address)
        if not operation.changes:
            return self.encoded(operation, await answering)
        try:
            answer = await asyncio.shield(self._service.chores.start(answering))
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise shutting_down() from None  # It was the change that was cancelled, by closing.
        return self.encoded(operation, answer)

    async def answer(
        self, operation: Operation, request: Message, bearer: str | App, address: str
    ) -> Answer:
        """For a door that runs changes as chores by itself. Any other uses `call`."""
        try:
            caller = await self._admit(operation, bearer, address)
            answer: Answer = await operation.function(self._service, caller, request)
        except Exception as error:
            raise self._refusal(error, operation) from None
        return answer

    async def stream(
        self,
        operation: Operation,
        request: Message,
        bearer: str | App,
        address: str = "",
        outlet: Outlet | None = None,
    ) -> AsyncGenerator[Delivery]:
        try:
            caller = (await self._admit(operation, bearer, address))._replace(outlet=outlet)
            with self._service.limiter.stream(caller):
                deliveries = operation.function(self._service, caller, request)
                async with aclosing(deliveries):
                    async for delivery in deliveries:
                        yield delivery
        except Exception as error:
            raise self._refusal(error, operation) from None

    def encoded(self, operation: Operation, answer: Answer) -> bytes:
        """The operation's own response message, stamped with the time."""
        return operation.encoding.of(answer, self._service.clock.now())

    async def _admit(self, operation: Operation, bearer: str | App, address: str) -> Caller:
        self._meter.called(operation.name)
        if self._service.chores.closing:
            raise shutting_down()
        if not self._pulse.up:
            raise store_unavailable()
        if isinstance(bearer, App):
            return Caller(bearer, address)
        return Caller(await self._service.credentials.identify(bearer), address)

    def _refusal(self, error: Exception, operation: Operation) -> Refusal:
        refusal = refusal_for(error, operation.name)
        if self._service.chores.closing and refusal.reason == "STORE_UNAVAILABLE":
            refusal = shutting_down()  # The store was closed under the call.
        self._meter.refused(operation.name, refusal.reason)
        return refusal
