"""WatchTable."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass

from facedown.access import permissions
from facedown.access.credentials import Caller
from facedown.core.watch import Watch
from facedown.core.watchers import Watchers
from facedown.features.talk.mutes import marks_of
from facedown.features.talk.rooms import Room, Rooms
from facedown.features.talk.storage import MESSAGE, Line, LockedTable, TalkStore
from facedown.kit import Refusal
from facedown.match import talk
from facedown.runtime.clock import DatabaseClock
from facedown.runtime.faults import history_lost
from facedown_api import v1 as pb

_PAGE = 100
_HEARTBEAT_SECONDS = 15


@dataclass
class Watching:
    store: TalkStore
    rooms: Rooms
    watchers: Watchers
    clock: DatabaseClock

    async def watch_table(
        self, caller: Caller, request: pb.WatchTableRequest
    ) -> AsyncGenerator[pb.WatchTableResponse]:
        permissions.require_own_match(caller.credential, request.match_id)
        # The match is watched too, since that is what ends a stream whose right has gone.
        unheard, news = caller._replace(outlet=lambda update, head: True), asyncio.Event()
        async with self.watchers.watching(unheard, request.match_id) as watch:
            position = await self._position_of(request, watch)
            following = asyncio.Task(_follow(watch, news))
            try:
                with self.rooms.visiting(watch, news) as room:
                    await self.rooms.read_now(request.match_id)
                    if (
                        room.head
                        and not room.head.host_seen
                        and 0 < watch.viewer.seat == watch.start.host_seat
                    ):
                        await self.store.change(watch.start, LockedTable.see_host)
                    async with aclosing(
                        self._responses(watch, room, request.cursor, position)
                    ) as responses:
                        async for response in responses:
                            yield response
            finally:
                following.cancel()

    async def _responses(
        self, watch: Watch, room: Room, cursor: str, position: int
    ) -> AsyncGenerator[pb.WatchTableResponse]:
        """Only what the viewer can see decides when one is sent, or what it holds."""
        loop, news = asyncio.get_running_loop(), room.visitors[watch]
        last, heartbeat_at = None, 0.0
        while True:
            news.clear()
            watch.check()
            has_closed = talk.has_closed(watch.cached.match, self.clock.now())
            lines, position = await self._next_lines(watch, room, position)
            response, state = _response(lines[:_PAGE], cursor), _state_of(room, watch)
            cursor, response.more = response.cursor, len(lines) > _PAGE
            if response.more:
                position = lines[_PAGE - 1].position
            if lines or state != last or loop.time() >= heartbeat_at:
                response.MergeFrom(state)
                last, heartbeat_at = state, loop.time() + _HEARTBEAT_SECONDS
                yield response
            if not response.more:
                if has_closed:
                    return
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(heartbeat_at):
                        await news.wait()

    async def _next_lines(self, watch: Watch, room: Room, position: int) -> tuple[list[Line], int]:
        """All that are left for the viewer, or else more than a page; and how far they were
        read."""
        found: list[Line] = []
        while room.head and position < room.head.length and len(found) <= _PAGE:
            if room.recent and room.recent[0].position <= position + 1:
                lines = [line for line in room.recent if line.position > position]
            else:
                lines = await self.store.read(watch.cached.id, position, 2 * _PAGE)
            if not lines:
                raise history_lost()
            position = lines[-1].position
            found += (line for line in lines if line.is_for(watch.viewer.seat, watch.cached.match))
        return found, position

    async def _position_of(self, request: pb.WatchTableRequest, watch: Watch) -> int:
        if not request.cursor:
            return 0
        line = await self.store.find(request.match_id, request.cursor)
        if not (line and line.is_for(watch.viewer.seat, watch.cached.match)):
            raise history_lost()
        return line.position


async def _follow(watch: Watch, news: asyncio.Event) -> None:
    with suppress(Refusal):
        while True:
            if await watch.next():
                news.set()
    news.set()


def _response(lines: list[Line], cursor: str) -> pb.WatchTableResponse:
    return pb.WatchTableResponse(
        messages=[line.message for line in lines if line.kind == MESSAGE],
        removed_message_ids=[line.message.message_id for line in lines if line.kind != MESSAGE],
        cursor=lines[-1].id if lines else cursor,
    )


def _state_of(room: Room, watch: Watch) -> pb.WatchTableResponse:
    match, muted = watch.cached.match, room.head.muted if room.head else ()
    players = match.players.items()
    return pb.WatchTableResponse(
        connected_seats=[s for s, player in players if s in room.present.seats and not player.bot],
        watchers=room.present.watchers,
        muted_seats=[s for s, player in players if marks_of(match, player).intersection(muted)],
    )
