"""BanPlayer. The ban is stored first, so that no later call seats the player as they are seen out.

A call that was checked just before it may still seat them, so they are seen out once more.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from facedown.access import permissions
from facedown.access.credentials import Caller
from facedown.core import labels
from facedown.core.paging import Unreadable, reading
from facedown.core.receipts import Changes
from facedown.features.bans.bans import FOR_EVER, Bans
from facedown.features.matchmaking.tickets import Tickets
from facedown.features.tournaments.director import Director
from facedown.kit import Refusal
from facedown.match import lifecycle
from facedown.match.draft import Draft
from facedown.match.instants import DAY, SECOND, Instant, micros
from facedown.match.players import clean_reason
from facedown.runtime.clock import DatabaseClock
from facedown.runtime.tasks import HostTasks
from facedown_api import v1 as pb
from facedown_store import Store

_LONGEST = 36_500 * DAY
_AGAIN_AFTER = 10 * SECOND


@dataclass
class Banning:
    store: Store
    clock: DatabaseClock
    tasks: HostTasks
    changes: Changes
    bans: Bans
    tickets: Tickets
    director: Director

    async def ban_player(
        self, caller: Caller, request: pb.BanPlayerRequest
    ) -> pb.BanPlayerResponse:
        app, who = permissions.require_player(caller, request.external_id), request.external_id
        if request.lift:
            await self.bans.lift(app, who)
            return pb.BanPlayerResponse()
        await self.bans.ban(app, who, self._end_of(request), clean_reason(request.reason))
        see_out = partial(self._see_out, caller, who)
        again = partial(self.tasks.soon, "seeing a banned player out", see_out)
        self.clock.call_at(self.clock.now() + _AGAIN_AFTER, again)
        await see_out()
        return pb.BanPlayerResponse(ban=await self.bans.ban_of(app, who))

    def _end_of(self, request: pb.BanPlayerRequest) -> Instant:
        if not request.HasField("until"):
            return FOR_EVER
        if not 0 < (until := micros(request.until)) - self.clock.now() <= _LONGEST:
            raise Refusal(
                pb.ERROR_REASON_INVALID_FIELD,
                "until must be within the next 100 years. To end a ban, set lift.",
            )
        return until

    async def _see_out(self, caller: Caller, who: str) -> None:
        if not await self.bans.ban_of(app := caller.app, who):
            return
        await self.tickets.end_searches(app, who)
        await self.director.remove(app, who)
        for status in pb.MATCH_STATUS_LOBBY, pb.MATCH_STATUS_PLAYING:
            theirs = labels.player(app, who), labels.app_match(app, status=status)
            async for match_id in labels.all_with(self.store, *theirs):
                await self._unseat(caller, match_id, who)

    async def _unseat(self, caller: Caller, match_id: str, external_id: str) -> None:
        """An update has one cause, and an unrated match may seat one player more than once."""
        began = self.clock.now()

        def leave_one(draft: Draft) -> None:
            match = draft.match
            for seat, player in match.players.items():
                if player.external_id != external_id or match.finished:
                    continue
                if not player.bot:
                    return lifecycle.leave(draft, seat)
                if lifecycle.may_return(match, player) and player.tokens_at < began:
                    return lifecycle.issue_token(draft, seat, revoke_existing=True)
            return None

        with suppress(Unreadable), reading():
            while (await self.changes.once(caller, match_id, None, leave_one)).events:
                pass
