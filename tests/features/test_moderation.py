"""Voiding, bans and seasons."""

import pytest

from facedown.features.bans.bans import Bans
from facedown.features.ratings.ratings import Ratings
from facedown.features.ratings.skill import Skill, skills_after
from facedown_api import v1 as pb
from tests.apps import ANN, BO, CY, app_in, everything_in
from tests.compatibility.freeze import play
from tests.features.ratings.test_ratings import board, played
from tests.wire import options, reason, until

BAN_ANN = pb.BanPlayerRequest(external_id=ANN.external_id, reason="Marked cards")


async def skills(app, **more):
    await app.world[Ratings].finish_rebuilding()
    return {row.external_id: (row.skill, row.uncertainty) for row in await board(app, **more)}


def skills_from(*views):
    known = {}
    for view in views:
        ids = [seat.player.external_id for seat in view.seats]
        places = [seat.place for seat in view.result.seats]
        known |= zip(ids, skills_after([known.get(id, Skill()) for id in ids], places), strict=True)
    return {id: pytest.approx(tuple(skill)) for id, skill in known.items()}


async def history(app, *tables, **more):
    return [await app.view((await played(app, *each, **more))[0]) for each in tables]


async def test_ratings_become_what_they_would_have_been_without_a_result(any_acme):
    first, voided, last = await history(any_acme, (ANN, BO), (BO, CY), (CY, ANN, BO))
    assert await skills(any_acme) == skills_from(first, voided, last)
    for _ in range(2):
        done = await any_acme(pb.VoidResultsRequest(match_ids=[voided.match_id], reason="Fixed"))
        assert done.voided_count == 1 and await skills(any_acme) == skills_from(first, last)

    assert (await any_acme(pb.ExportMatchRequest(match_id=voided.match_id))).record.voided
    past = pb.ListRatingHistoryRequest(external_id=BO.external_id, game="bluffit")
    later, earlier = (await any_acme(past)).changes
    assert (later.match_id, earlier.match_id) == (last.match_id, first.match_id)
    assert (earlier.rating_before, earlier.rating_after) == (0, later.rating_before)


async def test_a_players_results_are_voided_though_deleted_or_still_in_play(acme):
    deleted, fair = await history(acme, (ANN, BO), (BO, CY))
    await acme(pb.DeleteMatchRequest(match_id=deleted.match_id))
    going = await acme.create(players=(ANN, CY), rated=True)
    assert (await acme(pb.VoidResultsRequest(external_id=ANN.external_id))).voided_count == 2
    await going.finish()
    assert await skills(acme) == skills_from(fair)


async def test_another_apps_match_is_not_voided(world, acme):
    [view] = await history(acme, (ANN, BO))
    rival = await app_in(world, "rival")
    assert await reason(rival(pb.VoidResultsRequest(match_ids=[view.match_id]))) == "APP_REQUIRED"
    assert await reason(acme(pb.VoidResultsRequest())) == "INVALID_FIELD"
    assert await skills(acme) == skills_from(view)


async def test_a_ban_empties_the_players_seats_and_searches_and_refuses_new_ones(world, acme):
    lobby, going = await acme.create(players=[ANN]), await acme.create()
    search = pb.FindMatchRequest(options=options("bluffit", 3), player=ANN)
    await (searching := acme(search)).read()
    await acme(BAN_ANN)

    assert not (await acme.view(lobby)).seats[0].HasField("player")
    assert (await acme.view(going)).seats[0].player.HasField("bot")
    assert await reason(going.view(1)) == "TOKEN_REVOKED"

    async def search_on():
        while await searching.read():
            pass

    await world.advance(1)
    assert await reason(search_on()) == "TICKET_REPLACED"
    for refused in (
        acme(search).read(),
        acme.create(),
        acme(pb.JoinMatchRequest(match_id=lobby.id, player=ANN)),
        acme(pb.ReplacePlayerRequest(match_id=going.id, seat=2, player=ANN)),
        acme(pb.CreateTournamentRequest(match_options=options(), knockout={}, players=[ANN])),
    ):
        assert await reason(refused) == "PLAYER_BANNED"
    await (await app_in(world, "rival")).create()


@pytest.mark.parametrize("lifted", [False, True])
async def test_a_player_who_is_seated_while_being_banned_is_seen_out(
    world, acme, monkeypatch, lifted
):
    async def then_ban(*given):
        await require_none(*given)
        await acme(BAN_ANN)

    lobby, require_none = await acme.create(players=[BO], seats=3), world[Bans].require_none
    monkeypatch.setattr(world[Bans], "require_none", then_ban)
    await acme(pb.JoinMatchRequest(match_id=lobby.id, player=ANN))
    if lifted:
        await acme(pb.BanPlayerRequest(external_id=ANN.external_id, lift=True))
    await world.advance(10)
    assert (await acme.view(lobby)).seats[1].HasField("player") == lifted


@pytest.mark.parametrize("ending", ["lifted", "over"])
async def test_a_banned_player_is_off_the_leaderboard_until_the_ban_ends(world, acme, ending):
    await played(acme, ANN, BO)
    before, end = await board(acme), {"seconds": world.clock.now() // 10**6 + 60}
    await acme(pb.BanPlayerRequest(external_id=ANN.external_id, until=end, reason="Rude"))
    assert [(row.external_id, row.position) for row in await board(acme)] == [(BO.external_id, 1)]
    ann = await acme(pb.GetPlayerRequest(external_id=ANN.external_id))
    assert (ann.ban.reason, ann.ratings[0].position) == ("Rude", 0)

    if ending == "lifted":
        await acme(pb.BanPlayerRequest(external_id=ANN.external_id, lift=True))
    else:
        world.clock.jump(60)
    assert await board(acme) == before
    await acme.create()


async def test_erasure_forgets_who_was_banned_and_why_but_lifts_no_ban(world, acme):
    await acme(BAN_ANN)
    await acme(pb.ErasePlayerRequest(external_id=ANN.external_id))
    assert not any(text in everything_in(world.url) for text in (b"user-ann", b"Marked"))
    assert await reason(acme.create()) == "PLAYER_BANNED"


async def test_everyone_sees_why_a_match_was_ended(acme):
    table = await acme.create()
    await acme(pb.EndMatchRequest(match_id=table.id, reason=" Two\naccounts "))
    assert (await table.view(2)).result.note == "Two accounts"


async def test_each_pool_has_its_own_ratings_and_a_leaderboard_may_ask_for_a_minimum(any_acme):
    acme, pool = any_acme, {"rating_pool": "Été 2027/1"}
    usual = await history(acme, (ANN, BO))
    season = await history(acme, (BO, CY), (ANN, BO), **pool)
    assert await skills(acme) == skills_from(*usual)
    assert await skills(acme, **pool) == skills_from(*season)
    [regular] = await board(acme, min_matches=2, **pool)
    assert (regular.external_id, regular.position) == (BO.external_id, 1)
    [own] = (await acme(pb.GetPlayerRequest(external_id=BO.external_id, **pool))).ratings
    assert (own.matches, own.rating_pool) == (2, pool["rating_pool"])


async def test_a_ban_keeps_an_erased_player_off_the_board_when_their_last_match_ends(acme):
    going = await acme.create("bluffit", 3, (BO, CY, ANN), rated=True, bot_delay=0)
    await acme(BAN_ANN)
    assert (await acme(pb.ErasePlayerRequest(external_id=ANN.external_id))).unfinished_match_ids
    await play(acme.world, going, moves=100)
    assert {row.external_id for row in await board(acme)} == {BO.external_id, CY.external_id}


async def test_a_voided_cheat_comes_last_in_a_tournament_that_has_ended(world, acme):
    cup = pb.CreateTournamentRequest(
        match_options=options("bluffit", 2), knockout={}, players=[ANN, BO]
    )
    at = {"tournament_id": (await acme(cup)).tournament.tournament_id}
    await acme(pb.StartTournamentRequest(**at))

    async def when(holds):
        async def found():
            await world.advance(1)
            now = (await acme(pb.GetTournamentRequest(**at))).tournament
            return holds(now) and now

        return await until(found)

    await when(lambda now: now.rounds)
    [match_id] = await until(acme.listed)
    await acme(pb.EndMatchRequest(match_id=match_id))
    assert (await when(lambda now: now.end)).standings[0].external_id == ANN.external_id

    await acme(pb.VoidResultsRequest(external_id=ANN.external_id))
    standings = (await acme(pb.GetTournamentRequest(**at))).tournament.standings
    assert [(each.external_id, each.points) for each in standings] == [
        (BO.external_id, 1),
        (ANN.external_id, 0),
    ]
    undoing = pb.CorrectResultRequest(**at, match_id=match_id, places=[1, 2])
    assert await reason(acme(undoing)) == "TOURNAMENT_STATE"
