"""What an app may do, as the rules of a state machine. A new feature adds its rules here."""

import secrets
from functools import wraps

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
)

import facedown
from facedown.access.token_secrets import TokenSecrets
from facedown.core import audit
from facedown.core.feature import Features
from facedown.core.projections import Projector
from facedown.features.ratings.ratings import Ratings
from facedown.match.instants import SECOND
from facedown_api import v1 as pb
from tests.apps import BOT, everything_in
from tests.features.together.club import Club, Table, person
from tests.wire import options, some_move

GAMES = ("bluff", "bluffit", "liars_dice")
PEOPLE = 5
POOLS = ("", "spring")
people, seats, numbers = st.integers(0, PEOPLE - 1), st.integers(1, 3), st.integers(0, 99)
players = st.one_of(people.map(person), people.map(person), st.just(BOT))
tables = {
    "game": st.sampled_from(GAMES),
    "seated": st.permutations([*map(person, range(PEOPLE)), BOT]),
    "free": st.sampled_from([0, 0, 1]),
    "rated": st.sampled_from([True, True, False]),
    "timed": st.booleans(),
    "pool": st.sampled_from(POOLS),
}


def step(method):
    @wraps(method)
    def run(self, **drawn):
        self.loop.run_until_complete(method(self, **drawn))

    return run


def at_a_table(ended=False, **strategies):
    """A rule for one of the tables that have ended, or of those that have not."""

    def decorate(method):
        async def at_one(self, which, **drawn):
            if found := [table for table in self.club.tables if table.ended == ended]:
                await method(self, found[which % len(found)], **drawn)

        at_one.__name__ = method.__name__
        return rule(which=numbers, **strategies)(step(at_one))

    return decorate


class Together(RuleBasedStateMachine):
    def __init__(self, loop, url):
        super().__init__()
        self.loop, self.club = loop, Club(url)
        self.call = self.club.call
        loop.run_until_complete(self.club.start())

    def teardown(self):
        try:
            for who in range(PEOPLE):
                self.look_up(who=who)
            self.read_changes()
        finally:
            self.loop.run_until_complete(self.club.nodes[0].stop())

    def _add(self, made, rated=False):
        seated = {seat.seat: seat.player for seat in made.view.seats if seat.HasField("player")}
        people = {
            seat: each.external_id for seat, each in seated.items() if not each.HasField("bot")
        }
        tokens = {each.seat: each.token for each in made.seat_tokens}
        self.club.tables.append(Table(made.view.match_id, rated, people, tokens))

    async def _create(self, game, seated, free, rated, timed, pool):
        clocks = {"play_time": 60, "respond_time": 60, "match_time": 200} if timed else {}
        asked = options(
            game, 3, rated=rated, notify_after=0, bot_delay=20, talk="TALK_TEXT", **clocks
        )
        asked.rating_pool = pool if rated else ""
        request = pb.CreateMatchRequest(options=asked, players=seated[: 3 - free])
        self._add(await self.call(request), rated)

    first = initialize(**tables)(step(_create))
    create = rule(**tables)(step(_create))

    @rule(who=people)
    @step
    async def find(self, who):
        asked = options("bluffit", 2, rated=True, bot_delay=20)
        search = pb.FindMatchRequest(options=asked, player=person(who), bots_after={})
        found = (await self.call(search)).found
        seat = found.view.you.seat
        held = {seat: person(who).external_id}, {seat: found.seat_token}
        self.club.tables.append(Table(found.view.match_id, True, *held))

    @at_a_table(who=people)
    async def join(self, table, who):
        if joined := await self.call(pb.JoinMatchRequest(match_id=table.id, player=person(who))):
            table.people[joined.view.you.seat] = person(who).external_id
            table.tokens[joined.view.you.seat] = joined.seat_token

    @rule(seat=seats, start=st.booleans())
    @step
    async def manage_the_lobbies(self, seat, start):
        for table in [table for table in self.club.tables if not table.ended]:
            if await self.call(pb.RemovePlayerRequest(match_id=table.id, seat=seat)):
                table.see_off(seat, during_play=False)
            if start:
                await self.call(pb.StartMatchRequest(match_id=table.id))

    @at_a_table(seat=seats)
    async def leave(self, table, seat):
        if token := table.tokens.get(seat):
            table.see_off(seat, await self.club.is_in_play(table))
            assert await self.call(pb.LeaveMatchRequest(match_id=table.id), token)
            assert not await self.call(pb.GetMatchRequest(match_id=table.id), token)

    @at_a_table(seat=seats, player=players)
    async def replace(self, table, seat, player):
        swap = pb.ReplacePlayerRequest(match_id=table.id, seat=seat, player=player)
        if replaced := await self.call(swap):
            table.see_off(seat, during_play=True)
            table.replacements.add(seat)
            if replaced.seat_token:
                table.people[seat], table.tokens[seat] = player.external_id, replaced.seat_token

    @at_a_table(who=people, revoke=st.booleans())
    async def issue_a_link(self, table, who, revoke):
        id, before = person(who).external_id, (await self.club.view(table)).version
        asked = {"external_id": id, "revoke_existing": revoke, "link_time": {"seconds": 60}}
        issued = await self.call(pb.IssueSeatTokenRequest(match_id=table.id, **asked))
        assert bool(issued) == (id in table.people.values())
        if issued:
            opened = await self.call(pb.OpenSeatLinkRequest(link=issued.link))
            assert opened.view.version == before + revoke
            table.tokens[issued.seat] = opened.seat_token

    @at_a_table(moves=st.sampled_from([3, 40, 40]))
    async def play(self, table, moves):
        for _ in range(moves):
            if not (waiting_for := (await self.club.view(table)).waiting_for):
                return
            if token := next(filter(None, map(table.tokens.get, waiting_for)), None):
                assert await self.call(some_move(await self.club.view(table, token)), token)
            else:
                await self.club.advance(20)

    @at_a_table(seat=seats, moderate=st.booleans())
    async def talk(self, table, seat, moderate):
        """People say their own ids, so that erasure must find those too."""
        at = {"match_id": table.id}
        say = pb.SayRequest(**at, text=table.people.get(seat))
        if seat in table.tokens and (said := await self.call(say, table.tokens[seat])):
            table.said += 1
            if moderate:
                await self.call(pb.RemoveMessageRequest(**at, message_id=said.message.message_id))
                await self.call(pb.MuteSeatRequest(**at, seat=seat))
                assert not await self.call(say, table.tokens[seat])
        assert len((await self.call(pb.WatchTableRequest(**at), first=True)).messages) == table.said

    @at_a_table(seat=seats)
    async def move_by_text(self, table, seat):
        at, token = {"match_id": table.id}, table.tokens.get(seat)
        if token and (told := await self.call(pb.GetTextRequest(**at), token)).your_turn:
            assert await self.call(
                pb.MoveByTextRequest(**at, version=told.version, give_up=True), token
            )

    @at_a_table(resume=st.booleans())
    async def pause(self, table, resume):
        at = {"match_id": table.id}
        if await self.call(pb.PauseMatchRequest(**at, lasts={"seconds": 15})) and resume:
            assert not (await self.call(pb.ResumeMatchRequest(**at))).view.HasField("paused_until")
            for token in table.tokens.values():
                assert await self.call(pb.ReclaimSeatRequest(**at), token)

    @rule(seated=st.permutations(range(PEOPLE)), rated=st.booleans())
    @step
    async def hold_a_tournament(self, seated, rated):
        asked = options("bluffit", 2, rated=rated, bot_delay=20)
        terms = {"match_options": asked, "swiss": {"rounds": 1}, "players": map(person, seated[:2])}
        made = await self.call(pb.CreateTournamentRequest(**terms))
        at = {"tournament_id": made.tournament.tournament_id}
        await self.call(pb.JoinTournamentRequest(**at, player=person(seated[2])))
        await self.call(pb.LeaveTournamentRequest(**at, player=3))
        await self.call(pb.StartTournamentRequest(**at))
        await self.club.direct()
        [drawn] = (await self.call(pb.GetTournamentRequest(**at))).tournament.rounds[0].tables
        table = Table(drawn.match_id, rated)
        for seat, player in enumerate(drawn.players, 1):
            news = await self.call(
                pb.WatchTournamentRequest(**at), made.player_tokens[player - 1], first=True
            )
            table.people[seat] = person(seated[player - 1]).external_id
            table.tokens[seat] = news.seat.seat_token
        self.club.tables.append(table)
        self.club.tournaments[table.id] = at

    @at_a_table(ended=True)
    async def correct(self, table):
        if (at := self.club.tournaments.pop(table.id, None)) and not table.void:
            await self.club.direct()
            assert await self.call(pb.CorrectResultRequest(**at, match_id=table.id, places=[1, 1]))
            news = await self.call(pb.ListTournamentNewsRequest(page_size=100))
            assert any(each.end and each.tournament_id in at.values() for each in news.entries)

    @rule()
    @step
    async def call_a_tournament_off(self):
        await self.call(pb.CreateTournamentRequest(match_options=options(), knockout={}))
        for each in (
            await self.call(pb.ListTournamentsRequest(status="TOURNAMENT_STATUS_OPEN"))
        ).tournaments:
            assert await self.call(pb.EndTournamentRequest(tournament_id=each.tournament_id))

    @at_a_table()
    async def end(self, table):
        assert await self.call(pb.EndMatchRequest(match_id=table.id))

    @rule(seconds=st.sampled_from([1, 70, 210]))
    @step
    async def wait(self, seconds):
        await self.club.advance(seconds)

    @rule(away=st.sampled_from([0, 5, 3600]))
    @step
    async def restart(self, away):
        await self.club.restart(after=away)
        await self.club.advance(0)

    @at_a_table(ended=True, version=numbers, who=people)
    async def look_back(self, table, version, who):
        at = {"match_id": table.id}
        facedown.verify((await self.call(pb.ExportMatchRequest(**at))).record)
        watched = await self.call(pb.WatchMatchRequest(**at, after_version=0))
        replayed = await self.call(pb.ReplayMatchRequest(**at))
        assert watched.update.view.result == replayed.update.view.result
        await self.call(pb.ReviewMatchRequest(**at, seat=1))
        for token in table.tokens.values():
            assert not await self.call(pb.RematchRequest(**at), token)
        if fork := await self.call(
            pb.ForkMatchRequest(**at, version=version, players=[person(who)])
        ):
            self._add(fork)

    @at_a_table(ended=True)
    async def delete(self, table):
        assert await self.call(pb.DeleteMatchRequest(match_id=table.id))
        self.club.tables.remove(table)
        self.club.changes.append((pb.CHANGE_KIND_DELETED, table.id))

    @at_a_table(ended=True)
    async def bring_back(self, table):
        """The record comes in as if from another site."""
        if not table.imported:
            record = (await self.call(pb.ExportMatchRequest(match_id=table.id))).record
            record.match_id = record.events[0].created.match_id = f"far-{len(self.club.changes)}"
            id = (await self.call(pb.ImportMatchRequest(record=record))).view.match_id
            copy = Table(id, False, dict(table.people), went=[*table.went], ended=True)
            copy.imported, copy.void = True, table.void
            self.club.tables.append(copy)
            self.club.changes.append((pb.CHANGE_KIND_IMPORTED, id))

    @rule(which=numbers)
    @step
    async def void_a_match(self, which):
        if self.club.tables:
            table = self.club.tables[which % len(self.club.tables)]
            table.void = bool(await self.call(pb.VoidResultsRequest(match_ids=[table.id])))

    @rule(who=people)
    @step
    async def ban_a_cheat(self, who):
        id = person(who).external_id
        await self._end_tournament_tables_of(id)
        for table in (each for each in self.club.tables if not each.ended):
            in_play = await self.club.is_in_play(table)
            for seat in [seat for seat, each in table.people.items() if each == id]:
                table.see_off(seat, in_play)
        await self.call(pb.BanPlayerRequest(external_id=id))
        assert not await self.call(pb.CreateMatchRequest(options=options(), players=[person(who)]))
        for game in GAMES:
            assert id not in str(await self.call(pb.ListRatingsRequest(game=game)))
        await self.call(pb.BanPlayerRequest(external_id=id, lift=True))

        await self.club.read_results()
        await self.call(pb.VoidResultsRequest(external_id=id))
        self.club.void(id)
        for table in self.club.tables:
            table.void |= (
                id in table.sat and (await self.club.view(table)).status != pb.MATCH_STATUS_LOBBY
            )

    @at_a_table()
    async def revoke_the_host(self, table):
        old, new = [
            (await self.call(pb.RevokeHostTokenRequest(match_id=table.id))).host_token for _ in "ab"
        ]
        ask = pb.GetMatchRequest(match_id=table.id)
        assert await self.call(ask, new) and not await self.call(ask, old)

    @rule()
    @step
    async def rotate_the_secret(self):
        club, held = self.club, []
        await club.store.keys.rotate(secrets.token_bytes(32), club.clock.now() + SECOND)
        await club[TokenSecrets].keep_up()
        for table in club.tables:
            ask = pb.GetMatchRequest(match_id=table.id)
            for seat, old in table.tokens.items():
                table.tokens[seat] = (await self.call(ask, old)).new_token
                held.append((ask, old))
        await club.advance(1)
        assert not any([await self.call(*each) for each in held])

    async def _end_tournament_tables_of(self, external_id):
        """Or the tournament would see them out of it first."""
        for table in self.club.tables:
            if table.id in self.club.tournaments and external_id in table.sat:
                await self.call(pb.EndMatchRequest(match_id=table.id))
        await self.club.read_results()

    @rule(who=people)
    @step
    async def erase(self, who):
        erasure = pb.ErasePlayerRequest(external_id=person(who).external_id)
        export = pb.ExportPlayerRequest(external_id=erasure.external_id)
        exported = {each.match_id for each in (await self.call(export)).matches}
        assert exported >= {each.id for each in self.club.tables if export.external_id in each.sat}
        await self._end_tournament_tables_of(erasure.external_id)
        for match_id in (await self.call(erasure)).unfinished_match_ids:
            await self.call(pb.EndMatchRequest(match_id=match_id))
        await self.club.read_results()
        assert not (await self.call(erasure)).unfinished_match_ids
        self.club.forget(erasure.external_id)
        dump = everything_in(self.club.url)
        assert erasure.external_id.encode() not in dump and person(who).name.encode() not in dump

    @rule()
    @step
    async def rebuild(self):
        async def everything():
            asked = [pb.ListMatchesRequest(page_size=100), pb.ListTurnsRequest(page_size=100)]
            asked += [pb.ListTalkRequest(page_size=100)]
            asked += [pb.ListRatingsRequest(game=game) for game in GAMES]
            asked += [
                pb.ListMatchesRequest(external_id=person(n).external_id) for n in range(PEOPLE)
            ]
            return [await self.call(request) for request in (*asked, pb.ListGamesRequest())]

        await self.club[Ratings].finish_rebuilding()
        await self.club.advance(0)
        await everything()  # Reading may give clocks their time back, which brings notices.
        await self.club.advance(0)
        before = await everything()
        await self.club[Features].rebuild()
        async for match_id in audit.all_matches(self.club.store):
            await self.club[Projector].rebuild(match_id)
        assert await everything() == before

    @invariant()
    @step
    async def results_are_the_models(self):
        await self.club.read_results()

    @rule(who=people)
    @step
    async def look_up(self, who):
        id = person(who).external_id
        sat_at = {table.id for table in self.club.tables if id in table.sat}
        assert await self.club.history_of(id) == sat_at
        await self.club[Ratings].finish_rebuilding()
        expected = self.club.ratings_of(id)
        for pool in POOLS:
            whose = {"external_id": id, "rating_pool": pool}
            for each in (await self.call(pb.GetPlayerRequest(**whose))).ratings:
                skill, matches = expected.pop((each.game, pool))
                assert (each.skill, each.uncertainty) == pytest.approx(skill)
                past = await self.call(pb.ListRatingHistoryRequest(**whose, game=each.game))
                assert each.matches == matches == len(past.changes)
        assert not expected

    @rule()
    @step
    async def read_changes(self):
        await self.club.read_results()
        request, read = pb.ListChangesRequest(page_size=7), []
        while (page := await self.call(request)).changes:
            read += [(each.kind, each.match_id) for each in page.changes]
            request.cursor = page.next_cursor
        voided = {id for kind, id in read if kind == pb.CHANGE_KIND_VOIDED}
        assert all((table.id in voided) == table.void for table in self.club.tables)
        others = (pb.CHANGE_KIND_VOIDED, pb.CHANGE_KIND_ERASED)
        assert [each for each in read if each[0] not in others] == self.club.changes
