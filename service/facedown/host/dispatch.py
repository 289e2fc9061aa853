"""What every call goes through, whichever door it came by."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from google.protobuf.message import Message

from facedown.games.refusal import Refusal
from facedown.host.credentials import App, Caller
from facedown.host.faults import refusal_for, shutting_down, store_unavailable
from facedown.host.meter import Meter
from facedown.host.operations import Operation
from facedown.host.pulse import Pulse
from facedown.host.service import Service
from facedown.match.instants import SECOND


class Dispatcher:
    """Identifies the caller, stamps the reply, and lets no error out but a Refusal."""

    def __init__(self, service: Service, pulse: Pulse, meter: Meter) -> None:
        self._service = service
        self._pulse = pulse
        self._meter = meter

    async def call(
        self, operation: Operation, request: Message, bearer: str | App, address: str = ""
    ) -> Any:
        answer = self._answer(operation, request, bearer, address)
        if not operation.changes:
            return await answer
        try:
            return await asyncio.shield(self._service.chores.start(answer))
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise shutting_down() from None  # It was the change that was cancelled, by closing.

    async def stream(
        self, operation: Operation, request: Message, bearer: str | App, address: str = ""
    ) -> AsyncGenerator[Any]:
        try:
            caller = await self._admit(operation, bearer, address)
            with self._service.limiter.stream(caller):
                responses = operation.function(self._service, caller, request)
                async with aclosing(responses):
                    async for response in responses:
                        yield self._stamped(response)
        except Exception as error:
            raise self._refusal(error, operation) from None

    async def _answer(
        self, operation: Operation, request: Message, bearer: str | App, address: str
    ) -> Any:
        try:
            caller = await self._admit(operation, bearer, address)
            return self._stamped(await operation.function(self._service, caller, request))
        except Exception as error:
            raise self._refusal(error, operation) from None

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

    def _stamped(self, response: Any) -> Any:
        time = response.server_time
        time.seconds, micros = divmod(self._service.clock.now(), SECOND)
        time.nanos = micros * 1000
        return response
