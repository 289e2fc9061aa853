"""An app's data, out and in: a player's export, the feed of changes, listings and imports."""

import asyncio
from hashlib import sha256

import pytest

import facedown
from facedown.features.privacy.deletion import Deletion
from facedown_api import v1 as pb
from facedown_client import AsyncClient
from tests.apps import ANN, BO, CY, app_in, everything_in
from tests.features.ratings.test_ratings import board, played
from tests.match.records import samples
from tests.wire import options, reason, updates


async def changes(app, **more):
    page = await app(pb.ListChangesRequest(**more))
    names = [pb.ChangeKind.Name(each.kind).removeprefix("CHANGE_KIND_") for each in page.changes]
    whats = [each.match_id or each.external_id_sha256 for each in page.changes]
    return [*zip(names, whats, strict=True)], page.next_cursor


def client_of(app, **more):
    return AsyncClient(app.world.nodes[-1].address, app.key, **more)


async def test_whatever_erasure_removes_the_export_had(any_world, any_acme):
    world, acme = any_world, any_acme

    def ann(name):
        return pb.Player(name=f"Ann#{name}", external_id=ANN.external_id)

    rated = await acme.create(players=(ann("rated"), BO), rated=True, notify_after=0)
    await world.advance(0)
    await rated.finish()
    lobby = await acme.create(players=[ann("lobby")], talk="TALK_TEXT")
    await world.wire(pb.SayRequest(match_id=lobby.id, text="Ann#said"), lobby.tokens[1])
    await acme(pb.RemovePlayerRequest(match_id=lobby.id, seat=1))
    await lobby.abort()
    cup = pb.CreateTournamentRequest(match_options=options(), knockout={}, players=[ann("cup")])
    await acme(pb.EndTournamentRequest(tournament_id=(await acme(cup)).tournament.tournament_id))
    await acme(pb.BanPlayerRequest(external_id=ANN.external_id, reason="Ann#banned"))
    held = [f"Ann#{each}" for each in ("rated", "lobby", "said", "cup", "banned")]
    assert all(each.encode() in everything_in(world.url) for each in held)

    async with client_of(acme) as client:
        export = await client.export_player(ANN.external_id)
        await client.erase_player(ANN.external_id)
        after = await client.export_player(ANN.external_id)
    assert b"Ann#" not in everything_in(world.url) and "Ann#" not in str(after)
    assert [each for each in held if each not in str(export)] == []
    assert export.ratings and export.rating_history and export.turn_notices
    assert BO.external_id not in str(export)


async def test_a_long_export_comes_in_pages_with_each_match_once(acme):
    ids = [table.id for table in await asyncio.gather(*(acme.create() for _ in range(105)))]
    assert (await acme(pb.ExportPlayerRequest(external_id=ANN.external_id))).next_page_token
    async with client_of(acme) as client:
        export = await client.export_player(ANN.external_id)
    assert [each.match_id for each in export.matches] == sorted(ids)


async def test_every_change_comes_once_and_in_order_however_the_feed_is_paged(any_world, any_acme):
    acme, first = any_acme, await any_acme.ended()
    await acme.results()
    await acme(pb.VoidResultsRequest(match_ids=[first.id]))
    second = await acme.ended()
    await acme(pb.ErasePlayerRequest(external_id=ANN.external_id))
    await acme(pb.DeleteMatchRequest(match_id=first.id))
    imported = await acme(pb.ImportMatchRequest(record=samples.played("bluff", 1)))

    everything, _ = await changes(acme)
    assert everything == [
        ("ENDED", first.id),
        ("VOIDED", first.id),
        ("ENDED", second.id),
        ("ERASED", sha256(ANN.external_id.encode()).hexdigest()),
        ("DELETED", first.id),
        ("IMPORTED", imported.view.match_id),
    ]
    cursor = ""
    for change in everything:
        page, cursor = await changes(acme, cursor=cursor, page_size=1)
        assert page == [change]

    waiting = asyncio.ensure_future(changes(acme, cursor=cursor, wait={"seconds": 60}))
    await acme(pb.DeleteMatchRequest(match_id=second.id))
    assert (await waiting)[0] == [("DELETED", second.id)]
    rival = await app_in(any_world, "rival")
    assert await reason(changes(rival, cursor=cursor)) == "INVALID_CURSOR"


async def test_listings_filter_by_the_start_of_a_reference_and_by_the_end(any_world, any_acme):
    ids, began = [], any_world.clock.now() // 10**6
    for reference in ("cup/1", "cup/2", "cup_3", "Cup/4", "c%/5"):
        ids.append((await any_acme.ended(request={"reference": reference})).id)
        any_world.clock.jump(10)
    await any_acme.create()
    assert await any_acme.listed(reference_prefix="cup/") == ids[1::-1]
    assert await any_acme.listed(reference_prefix="c%") == ids[4:]
    span = {"ended_after": {"seconds": began + 10}, "ended_before": {"seconds": began + 30}}
    assert await any_acme.listed(**span) == ids[2:0:-1]


async def test_an_imported_match_is_unrated_and_can_be_replayed_reviewed_and_forked(any_world):
    there, here = await app_in(any_world, "there"), await app_in(any_world, "here")
    table, _ = await played(there, ANN, BO, CY, talk="TALK_TEXT")
    await table.wire(pb.SayRequest(match_id=table.id, text="Good game"), table.tokens[1])
    record = (await there(pb.ExportMatchRequest(match_id=table.id))).record
    first, again = [await here(pb.ImportMatchRequest(record=record)) for _ in range(2)]

    view, at = first.view, {"match_id": first.view.match_id}
    assert (view.imported_from, view.options.rated, first.already_there) == (table.id, False, False)
    assert again.already_there and again.view == view
    assert await here.listed(external_id=ANN.external_id) == [view.match_id]
    assert await here.results() == await board(here) == []
    assert (await updates(here(pb.ReplayMatchRequest(**at))))[-1].view.result.winners
    assert (await here(pb.ReviewMatchRequest(**at, seat=1))).moves
    assert (await here(pb.ForkMatchRequest(**at, version=8, players=[CY]))).view.HasField(
        "forked_from"
    )
    back = (await here(pb.ExportMatchRequest(**at))).record
    facedown.verify(back)
    assert [said.text for said in back.talk] == ["Good game"]
    assert (await there(pb.ImportMatchRequest(record=record))).already_there

    await here(pb.DeleteMatchRequest(**at))
    assert await reason(here(pb.ImportMatchRequest(record=record))) == "MATCH_DELETED"


async def test_an_import_undoes_no_erasure_and_no_deletion_but_brings_back_what_aged_out(
    world, acme
):
    table, _ = await played(acme, ANN, BO, talk="TALK_TEXT")
    await table.wire(pb.SayRequest(match_id=table.id, text="My address"), table.tokens[1])
    record, other = (
        (await acme(pb.ExportMatchRequest(match_id=table.id))).record,
        await app_in(world, "other"),
    )
    silent = pb.Record(format_version=1, match_id=table.id, events=record.events)
    at = {"match_id": (await other(pb.ImportMatchRequest(record=silent))).view.match_id}
    await other(pb.ErasePlayerRequest(external_id=ANN.external_id))
    await other(pb.ImportMatchRequest(record=record))
    copy = (await other(pb.ExportMatchRequest(**at))).record
    assert not copy.talk

    await acme(pb.DeleteMatchRequest(match_id=table.id))
    assert await reason(acme(pb.ImportMatchRequest(record=copy))) == "MATCH_DELETED"

    old = await acme.ended()
    record = (await acme(pb.ExportMatchRequest(match_id=old.id))).record
    await world[Deletion]._delete(old.id, pb.CHANGE_KIND_AGED_OUT)
    assert (await acme(pb.ImportMatchRequest(record=record))).view.imported_from == old.id


async def test_an_import_leaves_out_a_player_who_was_erased_after_its_match(any_world):
    there, here, other = [await app_in(any_world, name) for name in ("there", "here", "other")]

    async def record_of_a_match():
        table, _ = await played(there, ANN, BO, talk="TALK_TEXT")
        for seat in 1, 2:
            await table.wire(
                pb.SayRequest(match_id=table.id, text=f"I am {seat}"), table.tokens[seat]
            )
        await any_world.advance(1)
        return (await there(pb.ExportMatchRequest(match_id=table.id))).record

    async def imported(app, record):
        id = (await app(pb.ImportMatchRequest(record=record))).view.match_id
        facedown.verify(copy := (await app(pb.ExportMatchRequest(match_id=id))).record)
        names = [each.player_joined.name for each in copy.events if each.HasField("player_joined")]
        is_listed = id in await app.listed(external_id=ANN.external_id)
        return names, [said.text for said in copy.talk], is_listed

    before = await record_of_a_match()
    await here(pb.ErasePlayerRequest(external_id=ANN.external_id))
    after = await record_of_a_match()

    assert await imported(here, before) == (["", BO.name], ["I am 2"], False)
    whole = [ANN.name, BO.name], ["I am 1", "I am 2"], True
    assert await imported(here, after) == await imported(other, before) == whole


async def test_a_voided_match_is_still_voided_once_imported(world, acme):
    table, _ = await played(acme, ANN, BO)
    await acme(pb.VoidResultsRequest(match_ids=[table.id]))
    record = (await acme(pb.ExportMatchRequest(match_id=table.id))).record
    here = await app_in(world, "here")
    id = (await here(pb.ImportMatchRequest(record=record))).view.match_id
    assert (await here(pb.ExportMatchRequest(match_id=id))).record.voided


async def test_a_record_that_does_not_verify_is_not_stored(acme):
    record = samples.played("bluff", 3)
    record.events[5].bluff.dealt.hand_size = 12
    for wrong in (record, pb.Record()):
        assert await reason(acme(pb.ImportMatchRequest(record=wrong))) == "INVALID_RECORD"
    assert await acme.listed() == []


@pytest.mark.parametrize("multiplex", [False, True])
async def test_a_record_that_is_larger_than_a_request_comes_in_parts(acme, multiplex):
    record = samples.played("bluff", 0)
    said = pb.TalkMessage(seat=1, text="🂡" * 280, version=6, time=record.events[-1].time)
    record.events[0].created.options.talk = pb.TALK_TEXT
    record.talk.extend([said] * 1000)
    assert record.ByteSize() > 2**20
    async with client_of(acme, multiplex=multiplex) as client:
        back = await client.export_match((await client.import_match(record)).view.match_id)
    assert len(back.talk) == 1000


async def test_copies_of_one_part_may_arrive_at_once(acme):
    part = pb.ImportMatchRequest(record=samples.played("bluff", 0), more=True)
    assert len(await asyncio.gather(*(acme(part) for _ in range(30)))) == 30
