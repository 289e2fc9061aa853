"""Background tasks that are kept alive while they run and can be ended together."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


class Tasks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.Task(work)  # Never eagerly, which would leave a batch with one append.
        self._running.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled():
            task.exception()  # Whoever wanted the outcome may have stopped waiting for it.

    async def finish(self, *, within: float) -> None:
        """Wait for the tasks, and for any that they start; cancel those that outlast the time."""
        clock = asyncio.get_running_loop().time
        deadline = clock() + within
        while self._running and clock() < deadline:
            await asyncio.wait(self._running, timeout=deadline - clock())
        for task in self._running:
            task.cancel()
        if self._running:
            await asyncio.wait(self._running, timeout=0.2)
