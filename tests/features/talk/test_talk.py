"""What is said, who hears it, and what becomes of it."""

import asyncio
from uuid import uuid4

import pytest
from sqlalchemy import select

import facedown
from facedown.features.talk import schema, speaking
from facedown.features.talk.hosts import AbsentHosts
from facedown.features.talk.presence import Presence, Present
from facedown.features.talk.rooms import Rooms
from facedown.features.webhooks.hooks import Webhooks
from facedown.kit import unpack
from facedown_api import v1 as pb
from facedown_client import AsyncClient, InvalidArgumentError
from tests.apps import everything_in
from tests.servers import facedown as run
from tests.wire import Table, options, reason, refusal, until
from werewolf import werewolf_pb2 as wolf

TEXT = {"talk": "TALK_TEXT"}


async def say(table, seat, text=None, **more):
    request = pb.SayRequest(match_id=table.id, text=text, **more)
    return (await table.wire(request, table.tokens[seat])).message


def listen(table, seat=0, cursor=""):
    request = pb.WatchTableRequest(match_id=table.id, cursor=cursor)
    return table.wire(request, table.tokens[seat] if seat else table.host)


async def heard(stream, count):
    texts = []
    while len(texts) < count:
        texts += [message.text for message in (await stream.read()).messages]
    return texts


async def so_far(table, seat=0, cursor=""):
    news = await (stream := listen(table, seat, cursor)).read()
    stream.cancel()
    return news


async def test_talk_has_one_order_on_every_server_and_moves_no_version(any_world):
    table = await any_world.wire.create(**TEXT)
    other = Table((await any_world.start()).wire, table.created)
    before, streams = await table.view(), [listen(table), listen(other, 2)]
    for number, where in enumerate([table, other] * 2):
        assert (await say(where, number + 1, f"No. {number}")).version == before.version
    for stream in streams:
        assert await heard(stream, 4) == [f"No. {number}" for number in range(4)]
    assert await table.view() == before


async def test_a_retry_is_stored_once_and_a_cursor_resumes_after_a_restart(any_world):
    table, once = await any_world.wire.create(**TEXT), {"request_id": str(uuid4())}
    first = await say(table, 1, "Hello", **once)
    cursor = (await so_far(table)).cursor
    await any_world.restart(table)
    assert await say(table, 1, "Hello", **once) == first
    assert await reason(say(table, 1, "Goodbye", **once)) == "REQUEST_ID_REUSED"
    await say(table, 2, reaction="REACTION_LIAR")
    assert [each.text for each in (await so_far(table, 0, cursor)).messages] == ["Liar!"]
    assert await reason(so_far(table, 0, "0" * 24)) == "HISTORY_LOST"


async def test_a_table_takes_only_the_talk_that_it_was_given(world):
    silent, curt = await world.wire.create(), await world.wire.create(talk="TALK_REACTIONS")
    assert await reason(say(silent, 1, reaction="REACTION_LIAR")) == "TALK_NOT_ALLOWED"
    assert (await refusal(say(curt, 1, "Hello"))).message == "This table takes only reactions."
    assert (await say(curt, 1, reaction="REACTION_GOOD_GAME")).text == "Good game"


async def test_text_is_one_clean_line_within_its_limits_and_reaches_no_log(
    world, monkeypatch, caplog
):
    caplog.set_level("DEBUG", "facedown")
    table = await world.wire.create(**TEXT)
    assert (await say(table, 2, " <b>zebra\n\u202e\x1b ")).text == "<b>zebra"
    for text in ("", "\u200b", "x" * 281):
        assert await reason(say(table, 1, text)) == "INVALID_FIELD"
    for _ in range(5):
        await say(table, 1, "x" * 280)
    assert (await refusal(say(table, 1, "More"))).retry_after == 10
    await world.advance(10)
    monkeypatch.setattr(speaking, "MOST_OF_A_SEAT", 6)
    await say(table, 1, "More")
    assert await reason(say(table, 1, "More")) == "TOO_MANY_MESSAGES"
    assert "zebra" not in caplog.text


async def test_talk_goes_on_for_a_while_after_the_end_and_is_replayed_in_its_place(world, tmp_path):
    table = await world.wire.create(players=[pb.Player(name="Ann")], **TEXT)
    await say(table, 1, "Anyone?")
    await world.wire(pb.StartMatchRequest(match_id=table.id), table.host)
    await table.abort()
    await say(table, 1, "[b]Bye")
    await world.advance(600)
    assert await reason(say(table, 1, "Still here")) == "TALK_NOT_ALLOWED"
    assert len([news async for news in listen(table)]) == 1

    facedown.verify((await world.wire(pb.ExportMatchRequest(match_id=table.id))).record)
    told = await asyncio.to_thread(run, "replay", table.id, "--server", world.nodes[0].address)
    places = [told.stdout.index(each) for each in ("Anyone?", "starts play", "no winner", "[b]Bye")]
    assert places == sorted(places)


async def test_the_host_mutes_a_player_and_removes_a_message(world):
    table = await world.wire.create(**TEXT)
    rude, stream, at = await say(table, 2, "Rude"), listen(table, 1), {"match_id": table.id}
    await stream.read()
    await world.wire(pb.MuteSeatRequest(**at, seat=2), table.host)
    await world.wire(pb.RemoveMessageRequest(**at, message_id=rude.message_id), table.host)
    assert await reason(say(table, 2, "Ruder")) == "MUTED"
    while not (news := await stream.read()).removed_message_ids:
        pass
    assert (news.removed_message_ids, news.muted_seats) == ([rude.message_id], [2])
    assert b"Rude" not in everything_in(world.url)
    await world.wire(pb.MuteSeatRequest(**at, seat=2, lift=True), table.host)
    await say(table, 2, "Sorry")


async def test_a_mute_follows_an_apps_player_who_joins_again_and_spares_the_next_in_the_seat(acme):
    async def join(who):
        return await acme(pb.JoinMatchRequest(**at, player={"external_id": who}))

    def speak(joined):
        return acme.world.wire(pb.SayRequest(**at, text="Hello"), joined.seat_token)

    created = await acme(pb.CreateMatchRequest(options=options("bluff", 4, **TEXT)))
    at = {"match_id": created.view.match_id}
    rude = await join("rude")
    await acme(pb.MuteSeatRequest(**at, seat=1))
    await acme.world.wire(pb.LeaveMatchRequest(**at), rude.seat_token)
    polite, rude = await join("polite"), await join("rude")

    assert (await speak(polite)).message.seat == 1
    assert await reason(speak(rude)) == "MUTED"
    assert (await acme(pb.WatchTableRequest(**at)).read()).muted_seats == [2]
    await acme(pb.MuteSeatRequest(**at, seat=2, lift=True))
    assert (await speak(rude)).message.seat == 2


async def test_nobody_else_can_tell_that_the_wolves_have_spoken(acme):
    table = await acme.create("werewolf", 7, [pb.Player()] * 7, **TEXT)
    views = [await table.view(seat) for seat in range(1, 8)]
    wolves = [v.you.seat for v in views if unpack(v.you.plugin).own.role == wolf.ROLE_WOLF]
    villager = next(seat for seat in range(1, 8) if seat not in wolves)
    assert views[wolves[0] - 1].you.channels.names == ["wolves"]
    assert await reason(say(table, villager, "Hi", channel="wolves")) == "TALK_NOT_ALLOWED"
    assert await reason(say(table, wolves[0], "Hi")) == "TALK_NOT_ALLOWED"

    plot = await say(table, wolves[0], "Take 3", channel="wolves")
    assert [*(await so_far(table, wolves[1])).messages] == [plot]
    for seat in (villager, 0):
        news = await so_far(table, seat)
        assert not (news.messages or news.cursor)
        assert await reason(so_far(table, seat, plot.message_id)) == "HISTORY_LOST"
    replaced = await acme(pb.ReplacePlayerRequest(match_id=table.id, seat=wolves[1]))
    table.tokens[wolves[1]] = replaced.seat_token
    assert not (await so_far(table, wolves[1])).messages
    assert not (await acme(pb.ListTalkRequest())).entries
    await table.abort()
    assert [each.message for each in (await acme(pb.ListTalkRequest())).entries] == [plot]


async def test_an_app_gets_talk_by_feed_and_webhook_until_it_is_erased_or_deleted(
    any_acme, receiver
):
    acme, world = any_acme, any_acme.world
    await world[Webhooks].add("hook", "acme", receiver.url, b"s" * 24)
    table = await acme.create(**TEXT)
    await say(table, 1, "Aardvark")
    await say(table, 2, "Badger")
    page = await acme(pb.ListTalkRequest(page_size=1))
    [second] = (await acme(pb.ListTalkRequest(cursor=page.next_cursor))).entries
    assert (second.external_id, second.message.text) == ("user-bo", "Badger")
    await until(lambda: len(receiver.got) == 2)
    assert [each.json["type"] for each in receiver.got] == ["talk.said"] * 2
    rude = (await say(table, 2, "Rude")).message_id
    await acme(pb.RemoveMessageRequest(match_id=table.id, message_id=rude))
    assert (await acme(pb.ListTalkRequest())).entries[-1].removed_message_id == rude

    await table.abort()
    await (stream := listen(table, 2)).read()
    await acme(pb.ErasePlayerRequest(external_id="user-ann"))
    while not (await stream.read()).removed_message_ids:
        pass
    dump = everything_in(world.url)
    assert b"Aardvark" not in dump and b"Annabel" not in dump and b"Badger" in dump
    await acme(pb.DeleteMatchRequest(match_id=table.id))
    assert b"Badger" not in everything_in(world.url)


async def test_a_long_talk_comes_in_pages(world):
    table = await world.wire.create(**TEXT)
    for number in range(120):
        await say(table, 1 + number % 4, str(number))
        world.clock.jump(1)
    assert await heard(listen(table), 120) == [*map(str, range(120))]


async def test_a_leaver_hears_no_more(world):
    table = await world.wire.create(**TEXT)
    await (stream := listen(table, 2)).read()
    await world.wire(pb.LeaveMatchRequest(match_id=table.id), table.tokens[2])
    assert await reason(heard(stream, 1)) == "TOKEN_REVOKED"


async def presence(world, table):
    for node in [*world.nodes, *world.nodes]:
        await node.engine[Rooms].keep_up()
    return (await so_far(table, 1)).connected_seats


async def test_presence_spans_servers_outlasts_a_reload_and_ends_with_a_dead_server(
    world, monkeypatch
):
    table = await world.wire.create()
    other = Table((await world.start()).wire, table.created)
    rooms, streams = world[Rooms], [listen(other, 2), listen(other, 3), listen(other)]
    for stream in streams:
        await stream.read()
    assert await presence(world, table) == [1, 2, 3] and (await so_far(table, 1)).watchers == 1

    streams[0].cancel()
    await until(lambda: rooms.open[table.id].leaving)
    assert await presence(world, table) == [1, 2, 3]
    world.clock.jump(3.5)
    assert await presence(world, table) == [1, 3]

    monkeypatch.setattr(rooms.presence, "write", lambda changed: asyncio.sleep(0))
    world.clock.jump(4.5)
    assert await presence(world, table) == [1]


async def test_start_passes_on_when_the_host_has_been_away_for_a_minute(world):
    table = await world.wire.create(players=[pb.Player()])
    await table.join()
    await so_far(table, 1)
    await (guest := listen(table, 2)).read()
    start = pb.StartMatchRequest(match_id=table.id)
    assert await reason(world.wire(start, table.tokens[2])) == "HOST_REQUIRED"

    async def has_passed():
        world.clock.jump(31)
        await world[Rooms].keep_up()
        await world[AbsentHosts].pass_on()
        return (await table.view()).host_seat == 2

    await until(has_passed)
    await world.wire(start, table.tokens[2])
    guest.cancel()
    await table.abort()
    facedown.verify((await world.wire(pb.ExportMatchRequest(match_id=table.id))).record)


async def test_the_sdk_talks_and_moderates(server):
    async with AsyncClient(server.address) as client:
        match = await client.create_match("bluffit", ["Ann", "Bo"], seats=2, talk="Text")
        ann, bo = match.seats
        said = await ann.say(reaction="Liar!")
        await match.mute(1)
        news = await anext(bo.watch_table())
        assert ([*news.messages], news.muted_seats) == ([said], [1])
        await match.remove_message(said.message_id)
        assert (await match.pause("1h")).HasField("paused_until")
        assert not (await match.resume()).HasField("paused_until")
        with pytest.raises(InvalidArgumentError, match="good_game"):
            await bo.say(reaction="gg")


async def test_a_servers_writes_of_presence_may_overlap(world):
    """As when an outage has delayed one."""
    await asyncio.gather(*(world[Presence].write({"m": Present({1}, 2)}) for _ in range(20)))
    assert len(await world.store.database.rows(select(schema.presence))) == 1
