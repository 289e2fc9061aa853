"""An event loop on its own thread, which lets blocking code drive the asynchronous client."""

import asyncio
import concurrent.futures
import threading
from collections.abc import AsyncGenerator, Coroutine, Generator
from contextlib import suppress
from typing import Any, TypeVar

from facedown_client._session import closed_error

T = TypeVar("T")


class LoopThread:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._stopping = asyncio.Event()
        # Held while work is handed over, so that none arrives after the loop's last turn.
        # Reentrant, because the garbage collector may close an iterator at any point.
        self._lock = threading.RLock()
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name="facedown", daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._stopping.wait())

    def _submit(self, work: Coroutine[Any, Any, T]) -> concurrent.futures.Future[T] | None:
        with self._lock:
            if self._closed:
                work.close()
                return None
            return asyncio.run_coroutine_threadsafe(work, self._loop)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Waits for the result. Ctrl-C cancels the work."""
        future = self._submit(work)
        if future is None:
            raise closed_error()
        try:
            # In slices, since an unbounded wait is deaf to Ctrl-C on Windows.
            while not future.done():
                with suppress(TimeoutError):
                    future.exception(timeout=0.25)
            return future.result()
        except concurrent.futures.CancelledError:
            raise closed_error() from None
        finally:
            with suppress(RuntimeError):  # The loop has closed, and the work with it.
                future.cancel()

    def iterate(self, items: AsyncGenerator[T, None]) -> Generator[T, None, None]:
        """Dropping the generator closes `items`, and so cancels its call."""
        running = asyncio.Lock()

        async def step() -> T | None:
            async with running:
                return await anext(items, None)

        async def finish() -> None:
            async with running:  # After Ctrl-C, a cancelled step may still be unwinding.
                await items.aclose()

        try:
            while (item := self.run(step())) is not None:
                yield item
        finally:
            self._submit(finish())

    def close(self, last: Coroutine[Any, Any, None]) -> None:
        """Runs `last`, cancels whatever else is running, and ends the thread."""
        with self._lock:
            finished = self._submit(last)
            self._closed = True
        if finished is not None:
            try:
                finished.result()
            finally:
                self._loop.call_soon_threadsafe(self._stopping.set)
                self._thread.join()
