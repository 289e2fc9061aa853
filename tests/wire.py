"""A bare gRPC client with none of the SDK's retries in the way."""

import asyncio
from typing import NamedTuple

import grpc
import pytest
from google.protobuf.duration_pb2 import Duration
from google.rpc import error_details_pb2, status_pb2

from facedown.match.envelope import is_built_in
from facedown_api import v1 as pb
from facedown_client._rpcs import RPCS


class Refused(NamedTuple):
    reason: str
    code: str
    message: str
    retry_after: float | None = None


def refused_by(error):
    status = status_pb2.Status.FromString(error.trailing_metadata()["grpc-status-details-bin"])
    info, retry = error_details_pb2.ErrorInfo(), error_details_pb2.RetryInfo()
    assert status.details[0].Unpack(info)
    advised = status.details[-1].Unpack(retry)
    wait = retry.retry_delay.ToNanoseconds() / 1e9 if advised else None
    return Refused(info.reason, error.code().name, error.details(), wait)


async def refusal(call):
    with pytest.raises(grpc.aio.AioRpcError) as caught:
        await call
    return refused_by(caught.value)


async def reason(call):
    return (await refusal(call)).reason


async def until(condition, seconds=60, every=0.01):
    """Waits for a condition, which may be a coroutine function, and gives its value."""
    async with asyncio.timeout(seconds):
        while True:
            value = condition()
            if value := await value if asyncio.iscoroutine(value) else value:
                return value
            await asyncio.sleep(every)


def options(game="bluff", seats=4, **more):
    """Untimed unless asked, so that a slow machine cannot time a test's seat out."""
    chosen = {game: {}} if is_built_in(game) else {"plugin": {"game": game}}
    more = {"play_time": 0, "respond_time": 0, "match_time": 0, **chosen, **more}
    for name in (
        "play_time",
        "respond_time",
        "match_time",
        "bot_delay",
        "notify_after",
        "lobby_time",
    ):
        if more.get(name) is not None:
            more[name] = Duration(seconds=int(more[name]), nanos=round(more[name] % 1 * 1e9))
    return pb.MatchOptions(seats=seats, **more)


def some_move(view):
    """A legal move from the view alone, chosen so that matches are short and see challenges."""
    prompt, ids = view.you.prompt, {"match_id": view.match_id, "turn": view.turn}
    if prompt.actions:
        return pb.ActRequest(action=prompt.actions[0].action, **ids)
    if pb.COMMAND_PLAY in prompt.commands:
        return pb.PlayRequest(cards=view.you.hand[: prompt.max_cards], **ids)
    if prompt.target_seats and view.turn % 7 == 4:
        return pb.ChallengeRequest(target_seat=prompt.target_seats[0], **ids)
    if pb.COMMAND_PASS in prompt.commands:
        return pb.PassRequest(**ids)
    return pb.ClaimRequest(card=prompt.claimable_cards[-1], **ids)


class Wire:
    def __init__(self, address):
        self.channel = grpc.aio.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)])

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.channel.close()

    def __call__(self, request, token=None):
        """The RPC that takes this type of request: await it, or iterate it if it streams."""
        its = RPCS[type(request).__name__.removesuffix("Request")]
        kind = self.channel.unary_stream if its.gives_stream else self.channel.unary_unary
        rpc = kind(its.path, its.request.SerializeToString, its.response.FromString)
        return rpc(request, metadata=[("authorization", f"Bearer {token}")] if token else None)

    async def create(self, game="bluff", seats=4, players=None, key=None, request=(), **more):
        players = [pb.Player()] * seats if players is None else players
        asked = pb.CreateMatchRequest(
            options=options(game, seats, **more), players=players, **dict(request)
        )
        return Table(self, await self(asked, key))

    async def view(self, match_id, token=None, **more):
        return (await self(pb.GetMatchRequest(match_id=match_id, **more), token)).view


class Table:
    """A created match, and every token of it."""

    def __init__(self, wire, created):
        self.wire = wire
        self.created = created
        self.id = created.view.match_id
        self.host = created.host_token
        self.code = created.join_code
        self.tokens = {held.seat: held.token for held in created.seat_tokens}

    async def view(self, seat=0, **more):
        return await self.wire.view(self.id, self.tokens[seat] if seat else self.host, **more)

    def watch(self, seat=0, **more):
        token = self.tokens[seat] if seat else self.host
        return self.wire(pb.WatchMatchRequest(match_id=self.id, **more), token)

    async def join(self, **more):
        joined = await self.wire(pb.JoinMatchRequest(join_code=self.code, **more))
        self.tokens[joined.view.you.seat] = joined.seat_token
        return joined

    async def mover(self):
        """The view of the first seat that is to move."""
        return await self.view((await self.view()).waiting_for[0])

    async def send(self, seat, request):
        return (await self.wire(request, self.tokens[seat])).update

    async def move(self, times=1):
        for _ in range(times):
            view = await self.mover()
            update = await self.send(view.you.seat, some_move(view))
        return update

    async def finish(self):
        view = await self.view()
        while view.waiting_for:
            seat = view.waiting_for[0]
            view = view if view.you.seat == seat else await self.view(seat)
            view = (await self.send(seat, some_move(view))).view
        return view

    async def abort(self):
        return (await self.wire(pb.EndMatchRequest(match_id=self.id), self.host)).view


async def updates(stream):
    return [message.update async for message in stream if message.HasField("update")]


async def updates_to(version, stream):
    seen = []
    while not seen or seen[-1].view.version < version:
        if (message := await stream.read()).HasField("update"):
            seen.append(message.update)
    stream.cancel()
    return seen


async def play_out(seat):
    """Makes every move of one of the SDK's seats."""
    async for view in seat.turns():
        await seat.move(view, some_move(view))
