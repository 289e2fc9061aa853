"""One table's play, the same over either door and the same as the peer's load."""

import asyncio
import random
import time
from collections.abc import Callable
from typing import Protocol

from facedown_api import v1 as pb
from facedown_client import MoveRequest

SEATS = 4
CREATE = pb.CreateMatchRequest(
    options=pb.MatchOptions(seats=SEATS, bluff=pb.BluffOptions()), players=[pb.Player()] * SEATS
)
Heard = Callable[[pb.Update], None]


class Door(Protocol):
    async def create(self, request: pb.CreateMatchRequest) -> pb.CreateMatchResponse: ...

    def watch(self, match_id: str, seat: int, token: str, heard: Heard) -> None: ...

    def send(self, seat: int, token: str, request: MoveRequest) -> None: ...


class Table:
    """A move counts once every seat and spectator has received its own view of it."""

    def __init__(self, door: Door, latencies: list[float], spectators: int, pace: float) -> None:
        self._door = door
        self._latencies = latencies
        self._viewers = SEATS + spectators
        self._pace = pace
        self._request = pb.CreateMatchRequest()
        self._request.CopyFrom(CREATE)
        if pace or spectators:  # Clocks stay on, but a table must outlast the seating of the rest.
            self._request.options.respond_time.seconds = 300
            self._request.options.play_time.seconds = 300
        self.seated = asyncio.Event()

    async def play_for_ever(self, all_seated: asyncio.Event) -> None:
        wait = self._pace * random.random()
        while True:
            created = await self._door.create(self._request)
            match_id = created.view.match_id
            tokens = {held.seat: held.token for held in created.seat_tokens}
            self._expect()
            for seat in range(1, self._viewers + 1):
                self._door.watch(match_id, seat, tokens.get(seat, ""), self._hear)
            view = await self._all_heard
            self.seated.set()
            await all_seated.wait()
            while view is not None:
                if wait:
                    await asyncio.sleep(wait)
                self._expect()
                sent = time.perf_counter()
                self._door.send(view.you.seat, tokens[view.you.seat], next_move(view))
                view = await self._all_heard
                took = time.perf_counter() - sent
                self._latencies.append(took)
                wait = max(self._pace - took, 0)

    def _expect(self) -> None:
        self._missing = self._viewers
        self._prompted: pb.MatchView | None = None
        self._all_heard: asyncio.Future[pb.MatchView | None] = asyncio.Future()

    def _hear(self, update: pb.Update) -> None:
        view = update.view
        if view.you.HasField("prompt"):
            self._prompted = view
        self._missing -= 1
        if not self._missing:
            self._all_heard.set_result(self._prompted)


def next_move(view: pb.MatchView) -> MoveRequest:
    match_id, turn = view.match_id, view.turn
    if not view.bluff.HasField("last_play"):
        cards = view.you.hand[: random.randint(1, 2)]
        return pb.PlayRequest(match_id=match_id, turn=turn, cards=cards)
    answer = pb.ChallengeRequest if random.random() < 0.25 else pb.PassRequest
    return answer(match_id=match_id, turn=turn)
