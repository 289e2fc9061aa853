"""Puts the core and the features together on one store."""

from collections import Counter
from importlib import import_module
from typing import Any, Self

from facedown import features
from facedown.access.credentials import Credentials
from facedown.access.limits import Limits
from facedown.access.signing import Signer
from facedown.access.token_secrets import TokenSecrets
from facedown.core.feature import Feature, Features
from facedown.core.feeds import Feeds
from facedown.core.jobs import JOBS
from facedown.core.loader import Loader
from facedown.core.policy import Policy
from facedown.core.restarts import Restarts
from facedown.core.runner import Runner
from facedown.core.timers import Timers
from facedown.core.watchers import Watchers
from facedown.match.instants import Span
from facedown.match.registry import added_bots
from facedown.runtime.clock import DatabaseClock
from facedown.runtime.faults import log, shutting_down
from facedown.runtime.health import DatabaseHealth
from facedown.runtime.meter import Meter
from facedown.runtime.parts import Parts
from facedown.runtime.tasks import HostTasks
from facedown.runtime.tracing import Tracer, can_trace, exporters_wanted
from facedown_store import CONNECTIONS, Database, Store, open_store
from facedown_store.migrations import Migrate


def installed_features() -> dict[str, Feature]:
    modules = {name: f"{features.__name__}.{name}.feature" for name in features.NAMES}
    declared = {name: import_module(module).FEATURE for name, module in modules.items()}
    names = Counter(rpc.name for feature in declared.values() for rpc in feature.rpcs)
    if shared := [name for name, uses in names.items() if uses > 1]:
        raise TypeError(
            f"Host and the SDKs know an RPC by its name, and two are named {shared[0]}."
        )
    return declared


class Engine(Parts):
    @classmethod
    async def on_database(
        cls,
        url: str,
        *,
        migrate: Migrate = True,
        or_standby: bool = False,
        database_connections: int = CONNECTIONS,
        require_key: bool = False,
        retention: Span | None = None,
        limits: Limits | None = None,
        meter: Meter | None = None,
        clock: DatabaseClock | None = None,
    ) -> Self:
        """Writes nothing but migrations, and has no clock yet. It will do for an operator."""
        limits, meter, declared = limits or Limits(), meter or Meter(), installed_features()
        store = await open_store(
            url,
            migrate=migrate,
            extensions={name: each.schema for name, each in declared.items() if each.schema},
            or_standby=or_standby,
            connections=database_connections,
            max_waiting=limits.waiting_appends,
            on_commit=meter.committed,
        )
        try:
            signer, upgraded_at = Signer(await store.secret()), await store.upgraded_at()
            stored_secrets = await store.keys.token_secrets()
        except BaseException:
            await store.close()
            raise
        tasks, clock = HostTasks(), clock or DatabaseClock()
        secrets = TokenSecrets(stored_secrets, store, tasks, clock)
        engine = cls(
            {
                Store: store,
                Database: store.database,
                Signer: signer,
                HostTasks: tasks,
                TokenSecrets: secrets,
                Credentials: Credentials(secrets, store, tasks, upgraded_at),
                Policy: Policy(require_key, retention),
                Limits: limits,
                Meter: meter,
                Tracer: _tracer(),
                DatabaseClock: clock,
            }
        )
        engine[Features] = Features(declared, engine)
        return engine

    @classmethod
    async def open(cls, url: str, **settings: Any) -> Self:
        """Ready for calls. Raises StoreError unless the database takes writes."""
        added_bots()  # Loads every game and bot now: a faulty package is named, and no call waits.
        engine = await cls.on_database(url, **settings)
        try:
            for warning in engine[Store].warnings:
                log.warning(warning)
            await engine[DatabaseHealth].require_up()
        except BaseException:
            await engine[Store].close()
            raise
        engine[Runner].after_append += [engine[Timers].note, engine[Feeds].note]
        return engine

    async def start(self) -> None:
        """Begins the work that nobody asks for."""
        await self[Restarts].end_matches()
        await self[DatabaseHealth].begin_serving()
        await self[Timers].sweep()
        self[Database].listen(self[Loader].hint)
        of_features = (job for feature in self[Features].declared for job in feature.jobs)
        for seconds, work in (*JOBS, *of_features):
            self[HostTasks].every(seconds, work.__qualname__, self.bind(work))

    async def drain(self) -> None:
        """Refuses new calls, lets those under way finish, and then ends every stream."""
        self[HostTasks].closing = True
        self[Feeds].end_waits()
        await self[HostTasks].finish(within=1.2)
        self[Timers].stop()
        self[Watchers].end_all(shutting_down())

    async def close(self) -> None:
        await self.drain()
        await self[HostTasks].close()
        await self[Store].close()


def _tracer() -> Tracer:
    if not exporters_wanted():
        return Tracer()
    if not can_trace():
        log.warning("OTEL_ variables ask for traces, which need the extra facedown[otel]")
        return Tracer()
    from facedown.runtime.spans import OpenTelemetry

    return OpenTelemetry()
