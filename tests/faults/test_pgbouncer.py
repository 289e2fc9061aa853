import asyncio

import pytest

from facedown_api import v1 as pb
from scripts.pgbouncer import pooled
from tests.faults.evidence import facedown, history, timeouts_in
from tests.wire import Table, updates


@pytest.mark.empty_database
async def test_two_servers_migrate_play_watch_and_time_out_behind_pgbouncer(launch, postgres_url):
    with pooled(postgres_url) as url:
        one, two = await asyncio.gather(launch(url), launch(url))

        here = await one.wire.create()
        there = Table(two.wire, here.created)
        watching = asyncio.create_task(updates(there.watch(1, after_version=0)))
        for table in (here, there) * 6:
            await table.move()
        assert (await here.finish()).result.reason == pb.END_REASON_WON
        assert await watching == await history(here, 1)

        # With its own server gone, only the other's sweep can find this clock.
        timed = await one.wire.create(play_time=1)
        assert await asyncio.to_thread(one.stop) == 0
        timed.wire = two.wire
        async for message in timed.watch(after_version=0):
            if timeouts := timeouts_in([message.update]):
                break
        assert (timeouts[0].seat, timeouts[0].turn) == (timed.created.view.waiting_for[0], 1)

        assert "Verified 2 matches." in await facedown("db", "check", "--database", url)
        assert await asyncio.to_thread(two.stop) == 0
    assert '"error"' not in one.log + two.log
