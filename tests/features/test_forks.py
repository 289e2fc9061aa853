"""ForkMatch and ReviewMatch."""

import asyncio
from dataclasses import replace
from itertools import repeat
from uuid import uuid4

import pytest

from benchmarks.playing import stalling_move
from facedown import Bot, review, verify
from facedown.access.limits import Limits, Rate
from facedown.match.registry import game_named
from facedown_api import v1 as pb
from facedown_client import AsyncClient, bot
from facedown_store.writer import LONGEST_SHARED
from tests.wire import Table, Wire, options, reason, some_move, updates

ANN = pb.Player(name="Ann")


async def ended(wire, moves=9, **more):
    """A table that was aborted, and each seat's last view before that."""
    table = await wire.create(**more)
    await table.move(moves)
    views = [await table.view(seat) for seat in table.tokens]
    await table.abort()
    return table, views


async def fork(wire, view, token=None, players=(ANN,) * 4, **more):
    at = {"match_id": view.match_id, "version": view.version}
    return Table(wire, await wire(pb.ForkMatchRequest(players=players, **at, **more), token))


async def record_of(table):
    return (await table.wire(pb.ExportMatchRequest(match_id=table.id), table.host)).record


@pytest.mark.parametrize("game", ["bluff", "bluffit"])
async def test_a_fork_is_played_on_any_server_and_outlives_its_parent(any_world, game):
    first, key = any_world.wire, await any_world.key()
    players = [pb.Player(name="Zed", external_id=f"zed{seat}") for seat in range(4)]
    parent, views = await ended(first, game=game, key=key, players=players, rated=True)
    request = {"request_id": str(uuid4()), "reference": "again"}
    table = await fork(first, views[0], key, **request)
    await first(pb.DeleteMatchRequest(match_id=parent.id), key)

    table.wire = (await any_world.start()).wire
    assert (await fork(table.wire, views[0], key, **request)).tokens == table.tokens
    for before in views:
        view = await table.view(before.you.seat)
        assert (view.you, getattr(view, game)) == (before.you, getattr(before, game))
        assert view.commitment not in (before.commitment, b"") and not view.options.rated
    last = await table.finish()
    assert last.forked_from == pb.ForkOrigin(match_id=parent.id, version=views[0].version)
    listing = await first(pb.ListMatchesRequest(reference="again"), key)
    assert [view.forked_from for view in listing.views] == [last.forked_from]
    record = (await first(pb.ExportMatchRequest(match_id=table.id), key)).record
    verify(record, commitment=last.commitment)
    assert "zed" not in str(record).lower()


async def test_only_a_finished_match_with_a_secret_seed_can_be_forked(world):
    wire, key = world.wire, await world.key()
    assert await reason(fork(wire, await (await wire.create()).view())) == "MATCH_NOT_FINISHED"
    _, [view, *_] = await ended(wire, key=key, request={"seed": b"duplicate"})
    assert await reason(fork(wire, view, key)) == "FORK_NOT_OFFERED"


async def test_a_fork_is_its_callers_and_private_unless_asked(world):
    wire, key = world.wire, await world.key()
    parent, [view, *_] = await ended(wire, visibility=pb.VISIBILITY_PUBLIC)
    mine = await fork(wire, view, parent.tokens[1])
    assert await reason(wire.view(mine.id)) == "MATCH_NOT_FOUND"
    assert await reason(wire.view(mine.id, parent.host)) == "WRONG_MATCH"
    apps = await fork(wire, view, key, visibility=pb.VISIBILITY_UNLISTED)
    assert (await wire.view(apps.id)).has_app and not (await mine.view()).has_app


async def test_a_fork_obeys_the_need_for_a_key_and_the_limit_on_creating(world):
    _, [view, *_] = await ended(world.wire)
    assert (
        await reason(fork((await world.start(require_key=True)).wire, view))
        == "CREDENTIAL_REQUIRED"
    )
    wire = (await world.start(limits=Limits(creating=Rate("creating", 1, 0.001)))).wire
    await fork(wire, view)
    assert await reason(fork(wire, view)) == "RATE_LIMITED"


@pytest.mark.parametrize(
    ("more", "why"),
    [
        ({"players": [ANN] * 5}, "INVALID_SEAT_COUNT"),
        ({"players": [ANN] * 2, "seats": [2, 2]}, "INVALID_FIELD"),
        ({"players": [ANN] * 2, "seats": [2]}, "INVALID_FIELD"),
        ({"players": [ANN], "seats": [5]}, "INVALID_SEAT"),
        ({"players": [pb.Player(bot={"name": "genius"})]}, "UNKNOWN_BOT"),
        ({"players": [pb.Player(external_id="ann")]}, "CREDENTIAL_REQUIRED"),
        ({"visibility": 9}, "INVALID_FIELD"),
    ],
)
async def test_players_that_cannot_be_seated_are_refused(server, more, why):
    async with Wire(server.address) as wire:
        _, [view, *_] = await ended(wire, 1)
        assert await reason(fork(wire, view, **more)) == why


async def test_friends_and_bots_take_the_free_seats_and_a_bot_knows_what_its_seat_had_seen(
    world, install
):
    class Witness(Bot):
        def __init__(self):
            self.seen = []

        def observe(self, update):
            self.seen += [(e.bluff, e.secrets) for e in update.events if e.HasField("bluff")]

        def choose(self, view):
            memories[view.you.seat] = list(self.seen)
            return some_move(view)

    memories, bluff = {}, game_named("bluff")
    install(bluff, previous=replace(bluff.previous, bots={"witness": Witness}))
    parent, views = await ended(world.wire, 12, bot_delay=1)
    [mover] = views[0].waiting_for
    host = 4 if mover != 4 else 3
    table = await fork(world.wire, views[0], players=[ANN], seats=[host])
    lobby = await table.view(host)
    assert (lobby.status, lobby.host_seat) == (pb.MATCH_STATUS_LOBBY, host)
    assert (lobby.bluff, lobby.you.hand) == (views[0].bluff, views[host - 1].you.hand)

    for seat in range(1, mover):
        if seat != host:
            assert (await table.join(entropy=b"ours")).view.you.seat == seat
    await world.wire(pb.StartMatchRequest(match_id=table.id, bot={"name": "witness"}), table.host)
    await world.advance(1)
    had_seen = Witness()
    for update in await updates(parent.watch(mover, after_version=0)):
        had_seen.observe(update)
    assert memories == {mover: had_seen.seen}
    await table.abort()
    verify(await record_of(table))


async def test_a_long_match_is_forked_and_reviewed_while_another_table_plays(world):
    wire, table = world.wire, await world.wire.create()
    parent = await wire.create(seats=3)
    for _ in range(450):
        view = await parent.mover()
        view = (await parent.send(view.you.seat, stalling_move(view))).view
    await parent.abort()
    asking = pb.ReviewMatchRequest(match_id=parent.id, seat=2)
    long, found, _ = await asyncio.gather(
        fork(wire, view, players=[ANN] * 3), wire(asking), table.move(5)
    )
    assert (await long.view()).bluff == view.bluff and view.version > LONGEST_SHARED
    found.ClearField("server_time")
    assert found == review(await record_of(parent), 2)


async def test_an_export_and_a_fork_do_not_wait_for_their_callers_review(world, monkeypatch):
    def endless(events, seat):
        begun.set()
        return repeat(None)

    wire, key, begun = world.wire, await world.key(), asyncio.Event()
    monkeypatch.setattr("facedown.features.records.records.reviewed_moves", endless)
    parent, [view, *_] = await ended(wire, 1, key=key)
    asking = asyncio.ensure_future(wire(pb.ReviewMatchRequest(match_id=parent.id, seat=1), key))
    try:
        async with asyncio.timeout(20):
            await begun.wait()
            await wire(pb.ExportMatchRequest(match_id=parent.id), key)
            await fork(wire, view, key)
    finally:
        asking.cancel()


async def test_a_review_is_for_those_who_may_see_every_card(world):
    wire, key = world.wire, await world.key()
    table, _ = await ended(wire, key=key, request={"seed": b"duplicate"})
    asking = pb.ReviewMatchRequest(match_id=table.id, seat=1)
    assert await reason(wire(asking, table.tokens[1])) == "APP_REQUIRED"
    assert (await wire(asking, key)).moves
    asking.match_id = (await wire.create()).id
    assert await reason(wire(asking)) == "MATCH_NOT_FINISHED"


async def test_the_sdk_finds_a_turning_point_and_plays_on_from_it(server):
    async with AsyncClient(server.address) as client:
        table = options("bluffit", 3, bot_delay=0, visibility=pb.VISIBILITY_PRIVATE)
        match = await client.create_match(table, [bot(), "Ann", bot()])
        [ann] = match.seats
        await ann.autoplay(game_named("bluffit").bots["easy"]())
        found = await client.review_match(match.match_id, token=ann.token)
        moment = next(m for m in found.moves if m.version == found.turning_points[0])

        players = {2: "Ann", 3: bot("hard"), 1: bot("hard")}
        again = await client.fork_match(match.match_id, moment.version, players, token=ann.token)
        [ann] = again.seats
        await ann.move(moment.turn, getattr(moment.advice, moment.advice.WhichOneof("request")))
        await ann.autoplay(game_named("bluffit").bots["hard"]())
        assert (await again.refresh()).result.winners
        own = await client.review_match(again.match_id, token=ann.token)
        assert (own.seat, own.moves[0].turn, own.moves[0].agrees) == (2, moment.turn, True)
