"""Single-event appends to Postgres, each awaited before its stream's next: the store alone."""

import asyncio
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

from eventsourcing import persistence, postgres
from psycopg.conninfo import conninfo_to_dict

from facedown_store import Append, StoredEvent, open_store

EVENT = bytes(60)
STREAMS = 500
THREAD_COUNTS = (2, 4, 8, 16)


async def facedown_store(url: str, seconds: float) -> float:
    """Each append also moves the stream's due time, as a move does."""

    async def stream() -> int:
        stream_id, version = uuid.uuid4().hex[:20], 0
        while time.perf_counter() < started + seconds:
            event = StoredEvent(version + 1, "bluff.play_passed", EVENT)
            await store.append(Append(stream_id, version, [event], 0, time.time_ns() // 1000))
            version += 1
        return version

    store = await open_store(url)
    try:
        started = time.perf_counter()
        appended = await asyncio.gather(*(stream() for _ in range(STREAMS)))
        return sum(appended) / (time.perf_counter() - started)
    finally:
        await store.close()


def pyeventsourcing(url: str, seconds: float) -> float:
    """Its aggregate recorder, which keeps no global order, with the thread count that suits it."""
    return max(_with_threads(url, seconds, threads) for threads in THREAD_COUNTS)


def _with_threads(url: str, seconds: float, threads: int) -> float:
    def stream(_: int) -> int:
        stream_id, version = uuid.uuid4(), 0
        while time.perf_counter() < started + seconds:
            version += 1
            event = persistence.StoredEvent(stream_id, version, "bluff.play_passed", EVENT)
            recorder.insert_events([event])
        return version

    where = {key: str(value) for key, value in conninfo_to_dict(url).items()}
    login = (where[key] for key in ("dbname", "host", "port", "user", "password"))
    with postgres.PostgresDatastore(*login, pool_size=threads) as datastore:
        recorder = postgres.PostgresAggregateRecorder(datastore)
        recorder.create_table()
        started = time.perf_counter()
        with ThreadPoolExecutor(threads) as pool:
            return sum(pool.map(stream, range(threads))) / (time.perf_counter() - started)
