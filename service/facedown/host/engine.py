"""Wires the host's parts together on one store, and closes them."""

from functools import partial

from facedown.host.cache import Cache
from facedown.host.chores import Chores
from facedown.host.clock import Clock
from facedown.host.credentials import Credentials
from facedown.host.dispatch import Dispatcher
from facedown.host.results import Results
from facedown.host.runner import Runner
from facedown.host.service import Service
from facedown.host.signer import Signer
from facedown.host.timers import SWEEP_SECONDS, Timers
from facedown.host.watchers import CHECK_SECONDS, Watchers
from facedown_store import Store, open_store


class Engine:
    def __init__(self, store: Store, signer: Signer, clock: Clock, require_key: bool) -> None:
        chores = Chores()
        self.cache = Cache(10_000)
        runner = Runner(store, self.cache, clock, signer)
        watchers = Watchers(store, self.cache, runner, clock, chores, 256)
        credentials = Credentials(signer, store)
        results = Results(store, chores)
        self.timers = Timers(store, runner, clock, chores)
        runner.after_append += [self.timers.note, results.note]
        self.service = Service(
            store, clock, signer, credentials, runner, watchers, results, chores, require_key
        )
        self.dispatcher = Dispatcher(self.service)

    @classmethod
    async def open(
        cls, url: str, *, require_key: bool = False, clock: Clock | None = None
    ) -> "Engine":
        store = await open_store(url)
        try:
            clock = clock or Clock()
            await clock.set_by(store)
            return cls(store, Signer(await store.secret()), clock, require_key)
        except BaseException:
            await store.close()
            raise

    async def start(self) -> None:
        """Begins the work that nobody asks for."""
        service = self.service
        every, watchers = service.chores.every, service.watchers
        await self.timers.start()
        service.store.listen(watchers.hint)
        every(SWEEP_SECONDS, "sweeping due times", self.timers.sweep)
        every(SWEEP_SECONDS, "placing results", service.results.place)
        every(CHECK_SECONDS, "checking watched matches", watchers.check_heads)
        every(CHECK_SECONDS, "sending heartbeats", watchers.send_heartbeats)
        every(1, "checking watchers' keys", watchers.check_keys)
        every(1, "setting the clock", partial(service.clock.set_by, service.store))
        every(300, "trimming the cache", self.cache.drop_unused)

    async def drain(self) -> None:
        """Refuses new calls, lets those under way finish, and then ends every stream."""
        await self.service.chores.close(patience=1.5)
        self.timers.stop()
        self.service.watchers.end_all()

    async def close(self) -> None:
        await self.drain()
        await self.service.store.close()
