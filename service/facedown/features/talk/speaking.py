"""Say, MuteSeat and RemoveMessage."""

import secrets
from dataclasses import dataclass

from facedown.access import permissions
from facedown.access.credentials import Caller
from facedown.access.signing import Signer
from facedown.core import receipts
from facedown.core.loader import Loader
from facedown.features.talk.mutes import marks_of
from facedown.features.talk.rooms import Rooms
from facedown.features.talk.schema import as_text
from facedown.features.talk.storage import MESSAGE, Line, LockedTable, TalkStore, is_id
from facedown.kit import Refusal, Seat
from facedown.match import lifecycle, talk
from facedown.match.instants import SECOND, Instant, timestamp
from facedown.match.state import Match
from facedown.runtime.clock import DatabaseClock
from facedown_api import v1 as pb

MOST_OF_A_SEAT = 500
BURST, BURST_TIME = 5, 10 * SECOND


@dataclass
class Speaking:
    store: TalkStore
    rooms: Rooms
    loader: Loader
    signer: Signer
    clock: DatabaseClock

    async def say(self, caller: Caller, request: pb.SayRequest) -> pb.SayResponse:
        token = permissions.require_seat_token(caller, request.match_id)
        text = talk.words_in(request)
        name = receipts.request_id_of(request) if request.request_id else secrets.token_bytes(16)
        id = self._id("message", token.match_id, str(token.seat), name)
        match = await self.loader.current(token.match_id)
        try:
            line = self._line(id, match, permissions.viewer_of(caller, match).seat, text, request)
        except Refusal:
            # It may have been said when it still could be.
            if not (stored := request.request_id and await self.store.find(match.id, id)):
                raise
        else:
            marks = marks_of(match, match.players[line.seat])
            stored = await self.store.change(match, lambda table: _add_once(table, line, marks))
            self.rooms.announce(match.id)
        first = pb.TalkMessage.FromString(stored.data)
        is_same = (first.text, first.reaction) == (text, request.reaction) or first.removed
        if not (is_same and first.channel == request.channel):
            raise receipts.reused()
        return pb.SayResponse(message=stored.message)

    async def mute_seat(self, caller: Caller, request: pb.MuteSeatRequest) -> pb.MuteSeatResponse:
        def mute(table: LockedTable) -> None:
            table.mute(table.head.muted - marks if request.lift else table.head.muted | marks)

        match = await self._hosted(caller, request.match_id)
        marks = marks_of(match, lifecycle.player_in(match, request.seat))
        await self.store.change(match, mute)
        self.rooms.announce(match.id)
        return pb.MuteSeatResponse()

    async def remove_message(
        self, caller: Caller, request: pb.RemoveMessageRequest
    ) -> pb.RemoveMessageResponse:
        def remove(table: LockedTable) -> None:
            line = table.find(request.message_id) if is_id(request.message_id) else None
            if not line or line.kind != MESSAGE:
                raise Refusal(pb.ERROR_REASON_MESSAGE_NOT_FOUND, "This match has no such message.")
            table.remove(line, self.clock.now())

        match = await self._hosted(caller, request.match_id)
        await self.store.change(match, remove)
        self.rooms.announce(match.id)
        return pb.RemoveMessageResponse()

    async def _hosted(self, caller: Caller, match_id: str) -> Match:
        permissions.require_own_match(caller.credential, match_id)
        match = await self.loader.current(match_id)
        permissions.require_host(caller, match)
        return match

    def _id(self, *origin: str | bytes) -> str:
        return self.signer.digest("talk", *origin)[:12].hex()

    def _line(self, id: str, match: Match, seat: Seat, text: str, request: pb.SayRequest) -> Line:
        now, player = self.clock.now(), match.players[seat]
        channel = talk.channel_for(match, seat, request, now)
        message = pb.TalkMessage(
            message_id=id,
            seat=seat,
            name=player.name,
            text=text,
            reaction=request.reaction,
            channel=channel.name,
            version=match.version,
            time=timestamp(now),
        )
        joined = (match.players[each].joined for each in {seat, *channel.readers})
        readers = as_text(joined) if channel.name or channel.readers else None
        whose = match.setup.app or None, player.external_id or None, player.joined
        return Line(match.id, id, MESSAGE, seat, readers, now, message.SerializeToString(), *whose)


def _add_once(table: LockedTable, line: Line, marks: set[int]) -> Line:
    if stored := table.find(line.id):
        return stored
    if marks & table.head.muted:
        raise Refusal(pb.ERROR_REASON_MUTED, "The host has muted you.")
    _require_room(*table.times_of(line.speaker, BURST), line.created_at)
    table.add(line)
    return line


def _require_room(count: int, latest: list[Instant], now: Instant) -> None:
    if count >= MOST_OF_A_SEAT:
        raise Refusal(
            pb.ERROR_REASON_TOO_MANY_MESSAGES,
            f"You have said your limit of {MOST_OF_A_SEAT} things in this match.",
        )
    if len(latest) == BURST and (wait := (latest[-1] + BURST_TIME - now) / SECOND) > 0:
        raise Refusal(
            pb.ERROR_REASON_RATE_LIMITED,
            f"You are talking too fast. Try again in {wait:.1f} s.",
            retry_after=wait,
        )
