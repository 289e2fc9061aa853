"""What it takes a server to keep up with another, and to look a little way back."""

import asyncio

import pytest

from benchmarks import long_match
from benchmarks.playing import stalling_move
from facedown.access.credentials import Credentials
from facedown.core.cache import KEPT_EVERY
from facedown.core.jobs import JOBS
from facedown.core.loader import Loader
from facedown.core.watchers import Watchers
from facedown_api import v1 as pb
from facedown_store import Conflict, Store
from tests.wire import Table, reason, updates_to


def calls_of(store, name, monkeypatch):
    """The answer to each of the store's calls of that name from now on, or its error."""
    answers, method = [], getattr(store, name)

    async def noted(*arguments, **more):
        [answer] = await asyncio.gather(method(*arguments, **more), return_exceptions=True)
        answers.append(answer)
        if isinstance(answer, Exception):
            raise answer
        return answer

    monkeypatch.setattr(store, name, noted)
    return answers


@pytest.fixture
async def pair(any_world, monkeypatch):
    """Two servers, the second of which hears only the hints that a test gives it."""
    monkeypatch.setattr("facedown_store.postgres.database.Postgres.listen", lambda *_: None)
    monkeypatch.setattr("facedown.engine.JOBS", [j for j in JOBS if j.work != Watchers.check_heads])
    return any_world.nodes[0], await any_world.start()


async def test_all_hinted_matches_catch_up_in_one_statement(pair, monkeypatch):
    mover, follower = pair
    tables = [await mover.wire.create() for _ in range(8)]
    watches = [Table(follower.wire, table.created).watch() for table in tables]
    await asyncio.gather(*(watch.read() for watch in watches))
    moved = [(await table.move(3)).view.version for table in tables]
    reads = calls_of(follower.store, "read_many", monkeypatch)

    follower.engine[Loader].hint([table.id for table in tables])
    for version, watch in zip(moved, watches, strict=True):
        assert len(await updates_to(version, watch)) == 3
    assert len(reads) == 1


async def test_a_command_reads_the_news_that_was_hinted_and_meets_no_conflict(pair, monkeypatch):
    mover, follower = pair
    table = await follower.wire.create()
    await Table(mover.wire, table.created).move()
    follower.engine[Loader].hint([table.id])
    appends = calls_of(follower.store, "append", monkeypatch)
    await table.abort()
    assert appends == [None]


async def test_a_command_with_no_hint_is_planned_again_after_its_conflict(pair, monkeypatch):
    mover, follower = pair
    table = await follower.wire.create()
    await Table(mover.wire, table.created).move()
    appends = calls_of(follower.store, "append", monkeypatch)
    assert sum((await table.abort()).bluff.hand_sizes) < 52
    assert [type(each) for each in appends] == [Conflict, type(None)]


async def test_an_append_that_a_catch_up_overtakes_is_published_once(pair, monkeypatch):
    _, node = pair
    table, append = await node.wire.create(), node.store.append
    watch = table.watch()
    await watch.read()

    async def overtaken(asked):
        await append(asked)
        await node.engine[Loader].current(table.id)

    monkeypatch.setattr(node.store, "append", overtaken)
    made = [(await table.move()).view.version for _ in range(2)]
    assert [update.view.version for update in await updates_to(made[-1], watch)] == made


async def test_a_match_that_is_far_behind_catches_up_in_several_reads(pair, monkeypatch):
    mover, follower = pair
    monkeypatch.setattr("facedown.core.loader._MOST_AT_ONCE", 5)
    table = await follower.wire.create()
    watch = table.watch()
    await watch.read()
    last = await Table(mover.wire, table.created).move(12)
    assert (await table.view()).version == last.view.version
    assert len(await updates_to(last.view.version, watch)) == 12


async def test_looking_a_little_way_back_reads_little_of_a_long_match(world, monkeypatch):
    engine, wire = world.nodes[0].engine, world.wire
    match = await long_match.stored(engine, 1_000)
    tokens = [
        {"seat": s, "token": engine[Credentials].seat_token(match, s, 99)} for s in match.players
    ]
    table = Table(wire, pb.CreateMatchResponse(view={"match_id": match.id}, seat_tokens=tokens))
    await table.view()
    reads = calls_of(engine[Store], "read", monkeypatch)

    for _ in range(2 * KEPT_EVERY):
        view = await table.mover()
        seat, move = view.you.seat, stalling_move(view)
        update = await table.send(seat, move)
        assert await table.send(seat, move) == update
        assert await reason(table.send(seat % 4 + 1, move)) == "STALE_TURN"
        resumed = table.watch(seat, after_version=update.view.version - 3)
        assert (await updates_to(update.view.version, resumed))[-1] == update
    assert 0 < max(map(len, reads)) < 3 * KEPT_EVERY
