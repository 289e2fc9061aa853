"""Wires the host's parts together on one store, and closes them."""

import asyncio
from functools import partial

from facedown.host.cache import Cache
from facedown.host.chores import Chores
from facedown.host.clock import Clock
from facedown.host.credentials import Credentials
from facedown.host.dispatch import Dispatcher
from facedown.host.faults import shutting_down, store_unavailable
from facedown.host.heads import Heads
from facedown.host.limits import Limiter, Limits
from facedown.host.meter import Meter
from facedown.host.pulse import PULSE_SECONDS, Pulse
from facedown.host.results import Results
from facedown.host.runner import Runner
from facedown.host.service import Service
from facedown.host.signer import Signer
from facedown.host.timers import SWEEP_SECONDS, Timers
from facedown.host.upkeep import delete_older_than
from facedown.host.watchers import CHECK_SECONDS, Watchers
from facedown.match.instants import Span
from facedown_store import Store, open_store


class Engine:
    def __init__(
        self,
        store: Store,
        signer: Signer,
        clock: Clock,
        pulse: Pulse,
        meter: Meter,
        limits: Limits,
        require_key: bool,
    ) -> None:
        chores = Chores()
        self.pulse = pulse
        self.drained = asyncio.Event()
        self.cache = Cache(limits.cached_matches)
        heads = Heads(store, chores)
        runner = Runner(store, heads, self.cache, clock, signer, limits.waiting_per_match)
        self.timers = Timers(store, runner, clock, chores, meter)
        self.service = Service(
            store=store,
            clock=clock,
            signer=signer,
            credentials=Credentials(signer, store),
            runner=runner,
            watchers=Watchers(store, self.cache, runner, clock, chores, limits.watch_buffer),
            results=Results(store, chores),
            limiter=Limiter(limits, clock),
            chores=chores,
            require_key=require_key,
        )
        runner.after_append += [self.timers.note, self.service.results.note]
        self.dispatcher = Dispatcher(self.service, pulse, meter)

    @classmethod
    async def open(
        cls,
        url: str,
        *,
        require_key: bool = False,
        migrate: bool = True,
        limits: Limits | None = None,
        meter: Meter | None = None,
        clock: Clock | None = None,
    ) -> "Engine":
        limits, meter, clock, pulse = (
            limits or Limits(),
            meter or Meter(),
            clock or Clock(),
            Pulse(),
        )

        def committed(appends: int, seconds: float) -> None:
            pulse.hear()
            meter.committed(appends, seconds)

        store = await open_store(
            url, migrate=migrate, max_waiting=limits.waiting_appends, on_commit=committed
        )
        try:
            await clock.set_by(store)
            signer = Signer(await store.secret())
        except BaseException:
            await store.close()
            raise
        return cls(store, signer, clock, pulse, meter, limits, require_key)

    async def start(self) -> None:
        """Begins the work that nobody asks for."""
        service = self.service
        every, watchers = service.chores.every, service.watchers
        await self.timers.start()
        service.store.listen(watchers.hint)
        every(PULSE_SECONDS, "taking the database's pulse", self._take_pulse)
        every(SWEEP_SECONDS, "sweeping due times", self.timers.sweep)
        every(SWEEP_SECONDS, "placing results", service.results.place)
        every(CHECK_SECONDS, "checking watched matches", watchers.check_heads)
        every(CHECK_SECONDS, "sending heartbeats", watchers.send_heartbeats)
        every(1, "checking watchers' keys", watchers.check_keys)
        every(5, "setting the clock", partial(service.clock.set_by, service.store))
        every(300, "trimming the cache", self.cache.drop_unused)

    def retain(self, span: Span, every: float = 5) -> None:
        """From now on, deletes each finished match once it is that old."""
        delete = partial(delete_older_than, self.service.store, span)
        self.service.chores.every(every, "deleting old matches", delete)

    async def drain(self) -> None:
        """Refuses new calls, lets those under way finish, and then ends every stream."""
        await self.service.chores.close(patience=1.2)
        self.timers.stop()
        self.service.watchers.end_all(shutting_down())
        self.drained.set()

    async def close(self) -> None:
        await self.drain()
        await self.service.store.close()

    async def _take_pulse(self) -> None:
        await self.pulse.take(self.service.store.now)
        if self.pulse.long_down:
            # Only this server may be cut off, and its watchers can resume on another.
            self.service.watchers.end_all(store_unavailable())
