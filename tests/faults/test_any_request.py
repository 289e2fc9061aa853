"""Whatever is sent to any RPC, the answer is never INTERNAL or UNKNOWN.

FACEDOWN_TEST_EXAMPLES sets how many requests each RPC gets, for a longer search.
"""

import asyncio
import os
from collections import Counter

import grpc
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from facedown.access.credentials import create_key
from facedown_api import v1 as pb
from facedown_store import open_store
from tests.faults import arbitrary
from tests.wire import options

EXAMPLES = int(os.environ.get("FACEDOWN_TEST_EXAMPLES", 12))
IN_THE_LOBBY = {"JoinMatch", "StartMatch", "RemovePlayer", "RenameSeat"}
AFTER_THE_END = {"Rematch", "ExportMatch", "ReplayMatch", "ErasePlayer", "DeleteMatch"}
AFTER_THE_END |= {"ReviewMatch", "ForkMatch", "ImportMatch"}
BY_A_SEAT = {
    "Play",
    "Pass",
    "Challenge",
    "Claim",
    "Act",
    "LeaveMatch",
    "Rematch",
    "Say",
    "ReclaimSeat",
    "GetText",
    "MoveByText",
    "RenameSeat",
}
READS = {"GetMatch", "WatchMatch", "ListMatches", "ListResults", "ExportMatch", "ReplayMatch"}
READS |= {"FindMatch", "ListTurns", "ListRatings", "GetPlayer", "OpenSeatLink", "ReviewMatch"}
GAMES = ["bluff", "bluffit", "liars_dice"]
ONLY_IN = {
    "Pass": ["bluff"],
    "Claim": ["bluffit"],
    "MoveByText": ["bluffit"],
    "Act": ["liars_dice"],
}
ONLY_IN |= dict.fromkeys(["Play", "Challenge"], ("bluff", "bluffit"))
WAITS = {"WatchMatch", "ListResults", "ListTurns", "ListTalk", "WatchTable", "ListTournamentNews"}
WAITS |= {"ListChanges"}
READS |= {"ListRatingHistory", "ExportPlayer", "ImportMatch", "VoidResults"}
READS |= WAITS | {"GetText", "GetTournament", "WatchTournament", "ListTournaments"}


class Target:
    """One RPC, and a match in which a good call to it would succeed, so that bad ones get far."""

    def __init__(self, wire, method, reals):
        self.wire, self.method, self.rpc, self.reals = wire, method, method.name, dict(reals)
        self.codes = Counter()
        self._matches = 0

    async def prepare(self):
        rpc = self.rpc
        self._matches += 1
        games = ONLY_IN.get(rpc, GAMES)
        game = games[self._matches % len(games)]
        key = None if rpc in ("Rematch", "RenameSeat") else self.reals["key"]
        players = [pb.Player(external_id=f"p{seat}" if key else "") for seat in range(4)]
        table = await self.wire.create(
            game, 4, players[: 2 if rpc in IN_THE_LOBBY else 4], key, talk="TALK_TEXT"
        )
        view = await self._advance(table)
        prompt, seat = view.you.prompt, view.you.seat
        self.reals |= {
            "match_id": table.id,
            "join_code": table.code,
            "host": table.host,
            "seat": table.tokens[seat],
            "other_seat": table.tokens[2 if seat == 1 else 1],
        }
        good = {
            "match_id": table.id,
            "turn": view.turn,
            "seat": 1,
            "version": view.version,
            "cards": view.you.hand[:1],
            "card": next(iter(prompt.claimable_cards), None),
            "target_seat": next(iter(prompt.target_seats), 0),
            "action": prompt.actions[0].action if prompt.actions else None,
            "options": options(game),
            "external_id": "p0",
            "game": game,
            "text": "play 1" if rpc == "MoveByText" else "Hello",
            "message_id": await self._message(table),
            "link": await self._link(table),
        } | ({"match_id": "", "join_code": table.code} if rpc == "JoinMatch" else {})
        if rpc == "BanPlayer":
            good["external_id"] = "a cheat"
        if rpc == "ImportMatch":
            good["record"] = (await self.wire(pb.ExportMatchRequest(match_id=table.id), key)).record
            good["record"].match_id = good["record"].events[0].created.match_id = "elsewhere"
        if "Tournament" in rpc or rpc == "CorrectResult":
            good |= await self._tournament(key)
        self._good = {name: good[name] for name in good if name in self._fields}

    async def _tournament(self, key):
        terms = {"match_options": options("bluffit", 2, bot_delay=0), "swiss": {"rounds": 1}}
        made = await self.wire(pb.CreateTournamentRequest(**terms, players=[{"bot": {}}] * 2), key)
        good = {"tournament_id": made.tournament.tournament_id}
        if self.rpc == "CorrectResult":
            await self.wire(pb.StartTournamentRequest(**good), key)
            *_, last = [each async for each in self.wire(pb.WatchTournamentRequest(**good), key)]
            good |= {"match_id": last.tournament.rounds[0].tables[0].match_id, "places": [1, 2]}
        return terms | good | ({"player": 1} if self.rpc == "LeaveTournament" else {})

    async def _message(self, table):
        if self.rpc != "RemoveMessage":
            return ""
        said = await self.wire(pb.SayRequest(match_id=table.id, text="Hi"), table.tokens[1])
        return said.message.message_id

    async def _link(self, table):
        if self.rpc != "OpenSeatLink":
            return ""
        issue = pb.IssueSeatTokenRequest(match_id=table.id, seat=1, link_time={"seconds": 600})
        return (await self.wire(issue, self.reals["key"])).link

    async def _advance(self, table):
        if self.rpc in AFTER_THE_END:
            await table.abort()
        if self.rpc.upper() not in ("PLAY", "PASS", "CHALLENGE", "CLAIM", "ACT"):
            return await table.view(1)
        command = pb.Command.Value(f"COMMAND_{self.rpc.upper()}")
        while command not in (view := await table.mover()).you.prompt.commands:
            await table.move()
        return view

    @property
    def _fields(self):
        return self.method.input_type.fields_by_name

    def attempts(self):
        """Each is some fields to change in a good request, bytes to add to it, and its headers."""
        one, some = (
            f(self.method.input_type) for f in (arbitrary.one_field_of, arbitrary.fields_of)
        )
        right, nothing, unchanged = st.just(self.right_headers), st.just(b""), st.just({})
        return st.one_of(
            st.tuples(one, nothing, right),
            st.tuples(some, nothing, right),
            st.tuples(some, nothing, arbitrary.credentials | st.just([])),
            st.tuples(unchanged, nothing, arbitrary.odd_headers),
            st.tuples(unchanged | st.none(), st.binary(), right),
        )

    @property
    def right_headers(self):
        return [["Bearer ", arbitrary.Real("seat" if self.rpc in BY_A_SEAT else "key")]]

    async def attempt(self, changes, added, headers):
        """With None for `changes`, the added bytes are all that is sent."""
        data = b""
        if changes is not None:
            request_type = getattr(pb, self.method.input_type.name)
            changes = arbitrary.resolved(changes, self.reals)
            request = request_type(**{k: v for k, v in self._good.items() if k not in changes})
            for whole in {"options", "record"} & changes.keys() if len(changes) == 1 else ():
                getattr(request, whole).CopyFrom(self._good[whole])
            request.MergeFrom(request_type(**changes))
            data = request.SerializeToString()
        await self.send([data + added], headers)

    async def send(self, messages, headers):
        metadata = [("authorization", "".join(h)) for h in arbitrary.resolved(headers, self.reals)]
        # On the wire every kind of call is a two-way stream, and as one it can carry anything.
        rpc = self.wire.channel.stream_stream(
            f"/{self.method.containing_service.full_name}/{self.rpc}"
        )
        # gRPC itself never answers a call that should have a message and has none.
        patience = 0.2 if self.rpc in WAITS or not messages else 30
        call = rpc(iter(messages), metadata=metadata, timeout=patience)
        try:
            await call.read()
            code = "OK" if self.method.server_streaming else (await call.code()).name
        except grpc.aio.AioRpcError as error:
            code = error.code().name
        call.cancel()
        assert code not in ("INTERNAL", "UNKNOWN", "UNIMPLEMENTED", "UNAVAILABLE"), self.rpc
        self.codes[code] += 1
        if code == "OK" and messages and self.rpc not in READS:
            await self.prepare()


def search(target, loop):
    @seed(5)
    @settings(
        max_examples=EXAMPLES,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(target.attempts())
    def is_answered(attempt):
        asyncio.run_coroutine_threadsafe(target.attempt(*attempt), loop).result()

    is_answered()


async def real_values(wire, url):
    store = await open_store(url)
    (_, key), (_, other_key) = [await create_key(store, app) for app in ("acme", "rival")]
    await store.close()
    ended, other = [await wire.create(key=key) for _ in range(2)]
    await ended.abort()
    return {
        "key": key,
        "other_key": other_key,
        "stranger": other.tokens[1],
        "other_match_id": other.id,
        "cursor": (await wire(pb.ListResultsRequest(), key)).next_cursor,
        "page_token": (await wire(pb.ListMatchesRequest(page_size=1), key)).next_page_token,
    }


async def test_no_request_to_any_rpc_is_answered_with_internal_or_unknown(launch, postgres_url):
    server = await launch(postgres_url, "--no-rate-limits")
    reals = await real_values(server.wire, postgres_url)

    for method in (method for service in pb.SERVICES for method in service.methods):
        target = Target(server.wire, method, reals)
        await target.prepare()
        await target.attempt({}, b"", target.right_headers)
        assert target.codes["OK"], f"a good call did not get past the checks of {method.name}"
        await asyncio.gather(
            target.send([], []), asyncio.to_thread(search, target, asyncio.get_running_loop())
        )

    assert '"error"' not in server.log
