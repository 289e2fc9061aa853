"""Whether the database is there. While it is not, calls fail at once and do not queue for it."""

import time
from collections.abc import Awaitable, Callable

from facedown.host.faults import log
from facedown_store import StoreError

PULSE_SECONDS = 0.25
_LONG_SECONDS = 5


class Pulse:
    def __init__(self) -> None:
        self.up = True
        self.on_change: list[Callable[[], Awaitable[None]]] = []
        self._heard_at = time.monotonic()

    @property
    def long_down(self) -> bool:
        return not self.up and time.monotonic() - self._heard_at > _LONG_SECONDS

    def hear(self) -> None:
        """A commit shows that the database is there, even if a probe is stuck behind reads."""
        self._heard_at = time.monotonic()

    async def take(self, probe: Callable[[], Awaitable[object]]) -> None:
        asked_at = time.monotonic()
        if self.up and asked_at - self._heard_at < PULSE_SECONDS:
            return
        try:
            await probe()
        except StoreError as error:
            if self.up and self._heard_at < asked_at:
                log.error("the database is down", extra={"cause": str(error)})
                await self._become(up=False)
        else:
            self.hear()
            if not self.up:
                log.warning("the database is back")
                await self._become(up=True)

    async def _become(self, *, up: bool) -> None:
        self.up = up
        for listener in self.on_change:
            await listener()
