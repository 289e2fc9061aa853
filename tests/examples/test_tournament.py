"""The example's bots play on the test's clock, so the test chooses the moments of its death."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

from facedown_api import v1 as pb
from tests.wire import until

EXAMPLE = Path(__file__).parents[2] / "examples" / "tournament.py"


async def test_a_tournament_that_is_killed_twice_records_each_result_once(world, tmp_path):
    key, path = await world.key("cup"), tmp_path / "cup.db"
    await (await world.wire.create(key=key)).abort()  # The app's, but no part of the tournament.

    @contextmanager
    def backend():
        command = [sys.executable, EXAMPLE, path, world.nodes[0].address]
        environment = os.environ | {"FACEDOWN_KEY": key}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as child:
            try:
                yield child
            finally:
                child.kill()

    def recorded():
        with closing(sqlite3.connect(path)) as db:
            return db.execute("SELECT match_id, winner FROM results ORDER BY number").fetchall()

    async def matches():
        return (await world.wire(pb.ListMatchesRequest(game="bluffit"), key)).views

    async def play_until(condition):
        async def step():
            await world.advance(0.25)
            return condition()

        await until(step)

    async def first_round_is_on():
        return len(await matches()) == 4

    with backend():
        await until(first_round_is_on)
    await world.advance(60)  # The whole first round ends while the backend is dead.
    assert recorded() == []
    with backend():
        await play_until(lambda: len(recorded()) >= 5)
    assert len(recorded()) < 7
    with backend() as last:
        await play_until(lambda: last.poll() is not None)
        said = last.stdout.read()

    played = {view.match_id: view for view in await matches()}
    assert len(played) == 7
    assert sorted(recorded()) == sorted(
        (id, view.seats[view.result.winners[0] - 1].player.name) for id, view in played.items()
    )
    assert said.endswith(f"{recorded()[-1][1]} wins the tournament\n")
