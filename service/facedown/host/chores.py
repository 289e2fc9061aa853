"""The host's background work."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from facedown.host.faults import refusal_for

T = TypeVar("T")


class Chores:
    """Owns every task that the host starts, so that none is lost and closing leaves none."""

    def __init__(self) -> None:
        self._jobs: set[asyncio.Task[Any]] = set()
        self._routines: list[asyncio.Task[None]] = []
        self.closing = False

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """The task runs to its end even if whoever waits for it goes away."""
        # Not create_task: an embedder's loop may start those eagerly, before we have returned.
        task = asyncio.Task(work)
        self._jobs.add(task)
        task.add_done_callback(self._done)
        return task

    def soon(self, name: str, work: Callable[[], Awaitable[object]]) -> None:
        """For work that nobody waits for, and that a routine will make up for if it fails."""
        if not self.closing:
            self.start(_quietly(name, work))

    def every(self, seconds: float, name: str, work: Callable[[], Awaitable[object]]) -> None:
        async def routine() -> None:
            while True:
                await asyncio.sleep(seconds)
                await _quietly(name, work)

        self._routines.append(asyncio.create_task(routine(), name=f"facedown: {name}"))

    async def at_rest(self) -> None:
        while self._jobs:
            await asyncio.wait(self._jobs)

    async def close(self, patience: float) -> None:
        self.closing = True
        for routine in self._routines:
            routine.cancel()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.at_rest(), patience)
        for job in self._jobs:
            job.cancel()
        await asyncio.gather(*self._routines, *self._jobs, return_exceptions=True)

    def _done(self, task: asyncio.Task[Any]) -> None:
        self._jobs.discard(task)
        if not task.cancelled():
            task.exception()  # Marks it as seen, or asyncio would log its text.


async def _quietly(name: str, work: Callable[[], Awaitable[object]]) -> None:
    try:
        await work()
    except Exception as error:
        refusal_for(error, name)
