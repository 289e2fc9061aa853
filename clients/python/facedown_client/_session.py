"""Makes calls and streams outlast lost replies, restarts and frozen servers.

The rules:
- Every attempt sends the same request. A move is identified by its seat and turn, and any other
  change by the `request_id` filled in here, so the server applies it once.
- Only failures that say nothing about the request are retried: UnavailableError, on the next
  address, and a limit whose advised wait fits in the time left.
- A stream resumes after the last update that it delivered, so none is lost or repeated.
"""

import asyncio
import random
import time
import uuid
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from datetime import UTC, datetime
from typing import Any, TypeVar, cast

from google.protobuf.message import Message
from grpc import StatusCode

from facedown_api import v1 as pb
from facedown_client._errors import (
    FacedownError,
    ResourceExhaustedError,
    UnavailableError,
    error_for,
)
from facedown_client._transport import Transport

Response = TypeVar("Response", bound=Message)

# A healthy stream has a heartbeat every 15 s.
SILENCE = 40.0
# One attempt gets this share of the timeout, so that a frozen server cannot use it all up.
ATTEMPT_SHARE = 1 / 3
FIRST_PAUSE = 0.02
LONGEST_PAUSE = 0.25


class Backoff:
    """The time left for one call, or for one outage of a stream."""

    def __init__(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self._pause = FIRST_PAUSE

    @property
    def left(self) -> float:
        return self._deadline - time.monotonic()

    async def wait(self, at_least: float = 0) -> bool:
        """Pauses before another attempt, or returns False if there is no time for one."""
        pause = at_least + self._pause * random.uniform(0.5, 1)
        self._pause = min(self._pause * 2, LONGEST_PAUSE)
        if pause >= self.left:
            return False
        await asyncio.sleep(pause)
        return True


class Session:
    def __init__(
        self,
        transports: Sequence[Transport],
        api_key: str | None,
        timeout: float,
        resume_timeout: float,
    ) -> None:
        self.api_key = api_key
        self._transports = transports
        self._current = 0
        self._timeout = timeout
        self._resume_timeout = resume_timeout
        self._clock_offset: float | None = None
        self._closed = False

    async def call(
        self, request: Message, reply: type[Response], token: str | None = None, wait: float = 0
    ) -> Response:
        """`wait` is how long the server may rightly hold the call, on top of the timeout."""
        _fill_request_id(request)
        method, token = reply.__name__.removesuffix("Response"), self._credential(token)
        backoff = Backoff(self._timeout + wait)
        while True:
            transport = self._transport()
            try:
                async with asyncio.timeout(min(self._timeout * ATTEMPT_SHARE + wait, backoff.left)):
                    response = await transport.call(method, request, token)
            except (FacedownError, TimeoutError) as error:
                await self._recover(error, transport, backoff)
            else:
                self._note_time(response)
                return cast(Response, response)

    async def follow(
        self, request: pb.WatchMatchRequest | pb.ReplayMatchRequest, token: str | None = None
    ) -> AsyncGenerator[pb.WatchMatchResponse | pb.ReplayMatchResponse, None]:
        """Yields each response that holds an update, until the match's last."""
        method, token = type(request).__name__.removesuffix("Request"), self._credential(token)
        backoff = None
        while True:
            transport = self._transport()
            # Only a watch that starts from a version may have nothing to say at first.
            may_idle = method == "WatchMatch" and request.HasField("after_version")
            silence = SILENCE if may_idle else self._timeout * ATTEMPT_SHARE
            try:
                async with aclosing(transport.stream(method, request, token)) as responses:
                    while (response := await _next_within(silence, responses)) is not None:
                        backoff, silence = None, SILENCE
                        self._note_time(response)
                        if response.HasField("update"):
                            request.after_version = response.update.view.version
                            yield response
                return
            except (FacedownError, TimeoutError) as error:
                # An address that has never answered is more likely wrong than restarting.
                answered = self._clock_offset is not None
                backoff = backoff or Backoff(self._resume_timeout if answered else self._timeout)
                await self._recover(error, transport, backoff)

    async def updates(
        self, request: pb.WatchMatchRequest | pb.ReplayMatchRequest, token: str | None = None
    ) -> AsyncGenerator[pb.Update, None]:
        async with aclosing(self.follow(request, token)) as responses:
            async for response in responses:
                yield response.update

    def server_time(self) -> datetime:
        if self._clock_offset is None:
            return datetime.now(UTC)
        return datetime.fromtimestamp(time.monotonic() + self._clock_offset, UTC)

    async def close(self) -> None:
        self._closed = True
        for transport in self._transports:
            await transport.close()

    def _transport(self) -> Transport:
        if self._closed:
            raise closed_error()
        return self._transports[self._current]

    def _credential(self, token: str | None) -> str:
        credential = (token or self.api_key or "").strip()
        if not (credential.isascii() and credential.isprintable()):
            reason = "INVALID_TOKEN" if token else "INVALID_KEY"
            message = "The credential holds characters that no token or API key has."
            raise error_for(StatusCode.UNAUTHENTICATED, message, reason)
        return credential

    async def _recover(
        self, error: FacedownError | TimeoutError, transport: Transport, backoff: Backoff
    ) -> None:
        """Returns when it is time for another attempt, or raises if there is to be none."""
        if isinstance(error, TimeoutError):
            error = error_for(StatusCode.DEADLINE_EXCEEDED, "it did not answer in time")
        if isinstance(error, UnavailableError):
            # Calls that fail together move on one address between them, not one each.
            if self._transport() is transport:
                self._current = (self._current + 1) % len(self._transports)
            if not await backoff.wait():
                raise self._unreachable(error) from None
        elif isinstance(error, ResourceExhaustedError) and error.retry_after is not None:
            if not await backoff.wait(at_least=error.retry_after):
                raise error
        else:
            raise error

    def _unreachable(self, error: FacedownError) -> FacedownError:
        if error.reason != error.code.name:
            return error  # The server gave a reason and a sentence of its own.
        addresses = ", ".join(transport.address for transport in self._transports)
        cause = "connection refused" if "Connection refused" in error.message else error.message
        return error_for(error.code, f"Cannot reach a Facedown server at {addresses}: {cause}.")

    def _note_time(self, response: Any) -> None:
        # A reply can only be late, so the largest offset seen is the truest.
        offset = response.server_time.ToNanoseconds() / 1e9 - time.monotonic()
        if self._clock_offset is None or offset > self._clock_offset:
            self._clock_offset = offset


def closed_error() -> FacedownError:
    return FacedownError(StatusCode.CANCELLED, "CANCELLED", "The client is closed.")


def _fill_request_id(request: Any) -> None:
    if getattr(request, "request_id", None) == "":
        request.request_id = str(uuid.uuid4())


async def _next_within(seconds: float, responses: AsyncGenerator[Any, None]) -> Any:
    async with asyncio.timeout(seconds):
        return await anext(responses, None)
