"""Callers that give up halfway, thousands of times."""

import asyncio
import gc
import random

import pytest

from facedown.access.limits import Limiter, Limits
from facedown.core.cache import Cache, CachedMatch
from facedown.core.timers import Timers
from facedown.core.watch import Watch
from facedown_api import v1 as pb
from tests.faults.evidence import events_in, history
from tests.servers import both_ports
from tests.wire import some_move, until

pytestmark = [both_ports, pytest.mark.usefixtures("port")]

SESSIONS = """
    SELECT state FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = 'facedown'
"""
MOST_SESSIONS = 6 + 9 + 2  # Queries, appends and hints.


async def test_thousands_of_cancelled_calls_and_streams_leave_nothing_behind(world, sql):
    await world.nodes[0].stop()
    node = await world.start(limits=Limits(per_caller=False))
    key, wire, engine = await world.key(), node.wire, node.engine
    tables = [await wire.create("bluffit", key=key) for _ in range(10)]
    tasks, chance, cancelled = len(asyncio.all_tasks()), random.Random(17), []

    async def hang_up_on(call):
        await asyncio.sleep(chance.random() ** 2 / 20)  # The moment of the fault.
        cancelled.append(call.cancel())

    async def pester(table):
        for _ in range(22):
            view = await table.mover()
            reading = table.watch()
            await reading.read()
            calls = [
                reading,
                wire(some_move(view), table.tokens[view.you.seat]),
                wire(pb.GetMatchRequest(match_id=table.id, at_version=1)),
                wire(pb.ListMatchesRequest(page_size=1), key),
                *(wire(pb.ListResultsRequest(wait={"seconds": 60}), key) for _ in range(2)),
                *(table.watch(after_version=view.version) for _ in range(6)),
                table.watch(1, after_version=0),
            ]
            await asyncio.gather(*map(hang_up_on, calls))

    await asyncio.gather(*map(pester, tables))
    assert sum(cancelled) > 2000  # 2,200 of the calls never end by themselves, on any machine.
    await until(lambda: engine[Limiter].streams == 0)

    for table in tables:
        last = await table.abort()
        versions = [event.version for event in events_in(await history(table))]
        assert versions == [*range(1, last.version + 1)]
    await until(lambda: len(asyncio.all_tasks()) <= tasks)
    assert (len(node.engine[Cache]), len(node.engine[Timers]), engine[Limiter].streams) == (0, 0, 0)
    gc.collect()
    ids = {table.id for table in tables}
    kept = [each.live if type(each) is Watch else each for each in gc.get_objects()]
    assert not [each for each in kept if type(each) is CachedMatch and each.id in ids]
    await until(lambda: set(sql(SESSIONS)) == {("idle",)})
    assert len(sql(SESSIONS)) <= MOST_SESSIONS
    await node.stop()
    await until(lambda: not sql(SESSIONS))
