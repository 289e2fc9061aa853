"""The SDK's lobby, listing and app methods against the real server."""

import asyncio

import pytest

from facedown.access.credentials import create_key
from facedown_api import v1 as pb
from facedown_client import AsyncClient, FacedownError, bot
from tests.wire import options, play_out

GAMES = ["bluff", "bluffit"]


@pytest.fixture(params=[False, True], ids=["unary", "multiplex"])
def multiplex(request):
    return request.param


@pytest.fixture
async def client(server, multiplex):
    async with AsyncClient(server.address, multiplex=multiplex) as client:
        yield client


@pytest.fixture
async def app(server, multiplex):
    _, key = await create_key(server.store, "acme")
    async with AsyncClient(server.address, key, multiplex=multiplex) as client:
        yield client


async def play(seat):
    await play_out(seat)
    return await seat.view()


async def reason(call):
    with pytest.raises(FacedownError) as caught:
        await call
    return caught.value.reason


def names(view):
    return [seat.player.name for seat in view.seats]


@pytest.mark.parametrize("game", GAMES)
async def test_one_person_plays_bots_to_the_end(client, game):
    match = await client.create_match(options(game, 3), ["Ann", bot(), bot()], bot_delay=0)
    [seat] = match.seats
    assert (await play(seat)).result.reason == pb.END_REASON_WON

    events = [event async for update in match.watch(after_version=0) for event in update.events]
    movers = {(event.move.seat, event.move.made_by) for event in events if event.HasField("move")}
    assert movers == {(1, pb.MOVER_PLAYER), (2, pb.MOVER_BOT), (3, pb.MOVER_BOT)}


@pytest.mark.parametrize("game", GAMES)
async def test_a_table_joined_by_code_plays_to_the_end_and_meets_again(client, game):
    match = await client.create_match(options(game, 3), ["Ann"], visibility="private")
    heard = " ".join(match.join_code.lower().replace("0", "o"))
    assert names(await client.get_match(join_code=heard)) == ["Ann", "", ""]
    seats = [*match.seats, *[await client.join_match(heard, name) for name in ("Bo", "Cy")]]
    assert [seat.number for seat in seats] == [1, 2, 3]

    for view in await asyncio.gather(*map(play, seats)):
        assert view.result.reason == pb.END_REASON_WON

    again = [await seat.rematch() for seat in reversed(seats)]
    successor = await client.open_match(again[0].match_id, again[0].host_token)
    assert successor.view.status == pb.MATCH_STATUS_PLAYING
    assert names(successor.view) == ["Ann", "Bo", "Cy"]


async def test_a_host_runs_the_table(client):
    match = await client.create_match(options("bluff", 4, bot_delay=60), ["Ann", "Bo", "Cy"])
    ann, bo, cy = match.seats
    assert names(await match.remove_player(2)) == ["Ann", "", "Cy", ""]
    assert await reason(bo.view()) == "TOKEN_REVOKED"
    assert names(await match.add_bot(name="Hal")) == ["Ann", "Hal", "Cy", ""]
    assert names(await match.start()) == ["Ann", "Hal", "Cy", "Bot 4"]
    assert (await cy.leave()).seats[2].left
    assert (await match.end()).result.reason == pb.END_REASON_ABORTED
    assert (await ann.view()).result == match.view.result


async def test_an_app_runs_a_match_from_its_creation_to_its_deletion(app):
    ann = pb.Player(name="Ann", external_id="u1")
    match = await app.create_match(options("bluffit", 2), [ann, "Bo"], reference="final")
    [waiting] = (await app.list_matches(external_id="u1", waiting=True)).views
    assert waiting.reference == "final"

    token = await app.issue_seat_token(match.match_id, 1, revoke_existing=True)
    assert await reason(match.seats[0].view()) == "TOKEN_REVOKED"
    seats = [app.seat(match.match_id, token), match.seats[1]]
    page, last, _ = await asyncio.gather(app.list_results(wait=60), *map(play, seats))
    [result] = [ended.view.result for ended in page.results]
    assert (result.winners, result.seats) == (last.result.winners, last.result.seats)

    assert (await app.erase_player("u1")).erased_count == 1
    assert names(await match.refresh()) == ["", "Bo"]
    await app.delete_match(match.match_id)
    assert await reason(app.open_match(match.match_id)) == "MATCH_NOT_FOUND"


async def test_rejoin_gives_a_player_the_seat_that_they_hold(app):
    ann = pb.Player(external_id="u1")
    match = await app.create_match("bluff", ann)
    assert (await app.join_match(match.join_code, ann, rejoin=True)).number == 1
