"""ImportMatch. The match's id follows from its record, so a retry finishes what was cut off."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from facedown.access import permissions
from facedown.access.credentials import Caller
from facedown.access.limits import Limiter
from facedown.access.signing import Signer, is_match_id
from facedown.core import codec, labels
from facedown.core.loader import Loader
from facedown.core.long_reads import LongReads
from facedown.features.changes.log import (
    IMPORTED,
    add_changes,
    app_of,
    has_aged_out,
    was_erased_after,
)
from facedown.features.imports.adoption import adopt, check_shape, erase_from, fingerprint, talk_of
from facedown.features.imports.uploads import Uploads
from facedown.features.ratings.ledger import Ledger
from facedown.features.talk.storage import Line, LockedTable, TalkStore
from facedown.kit import Refusal
from facedown.match.encoding.views import view_for
from facedown.match.events import external_id_in
from facedown.match.instants import micros
from facedown.match.records.record import RecordError
from facedown.match.records.verifying import verified_steps
from facedown.match.state import Match
from facedown.match.viewers import Viewer
from facedown.runtime.throttle import in_slots
from facedown_api import v1 as pb
from facedown_store import Append, Conflict, Store


@dataclass
class Importing:
    store: Store
    signer: Signer
    limiter: Limiter
    loader: Loader
    long_reads: LongReads
    uploads: Uploads
    talk: TalkStore
    ledger: Ledger

    async def import_match(
        self, caller: Caller, request: pb.ImportMatchRequest
    ) -> pb.ImportMatchResponse:
        app = permissions.require_app(caller)
        self.limiter.spend(self.limiter.limits.creating, caller)
        if request.more:
            await self.uploads.keep(app, request)
            return pb.ImportMatchResponse()
        async with self.long_reads.whole.front(caller.name):
            try:
                match_id, is_new = await self._import(
                    caller, await self.uploads.whole(app, request)
                )
            except RecordError as error:
                raise Refusal(pb.ERROR_REASON_INVALID_RECORD, str(error)) from None
        view = view_for(Viewer(app=True), await self.loader.current(match_id))
        return pb.ImportMatchResponse(view=view, already_there=not is_new)

    async def _import(self, caller: Caller, record: pb.Record) -> tuple[str, bool]:
        """The match's id, and whether it is new."""
        check_shape(record)
        earlier_ids = record.match_id, record.events[0].created.imported_from
        for earlier in filter(is_match_id, earlier_ids):
            is_gone = await has_aged_out(self.store.database, earlier)
            if not is_gone and await self._has(caller.app, earlier):  # It was exported from here.
                return earlier, False
        match_id = self.signer.match_id("import", caller.app, fingerprint(record))
        is_new = not await self._has(caller.app, match_id)
        adopt(record, caller.app, match_id)
        await self._leave_out_the_erased(caller.app, record)
        slot = partial(self.long_reads.throttle.slot, caller.name)
        async for step in in_slots(slot, verified_steps(record)):
            match = step.match
        if is_new:
            if lines := [*talk_of(record, match)]:
                await self.talk.change(match, partial(_add_once, lines))
            if record.voided:
                await self.ledger.void(caller.app, [match_id], reason="")
            with suppress(Conflict):
                await self.store.append(self._append_of(record, match))
        change = pb.Change(kind=pb.CHANGE_KIND_IMPORTED, match_id=match_id)
        await self.store.database.transact(partial(add_changes, app=caller.app, new=[change]))
        return match_id, is_new

    async def _has(self, app: str, match_id: str) -> bool:
        """An old copy must not bring back a match that was deleted."""
        deleted, feed = await self.store.tombstone(match_id)
        if deleted and app_of(feed) == app:
            raise Refusal(
                pb.ERROR_REASON_MATCH_DELETED, "The app had that match, and it was deleted."
            )
        return app_of(feed) == app

    async def _leave_out_the_erased(self, app: str, record: pb.Record) -> None:
        """An erasure covers every match that had ended by then, wherever it was played."""
        ended_at = micros(record.events[-1].time)
        for external_id in {*map(external_id_in, record.events)} - {""}:
            if await was_erased_after(self.store.database, app, external_id, ended_at):
                erase_from(record, external_id)

    def _append_of(self, record: pb.Record, match: Match) -> Append:
        return Append(
            match.id,
            expected_version=0,
            events=[*map(codec.stored, record.events)],
            mark=match.mark,
            created_at=match.setup.created_at,
            add_labels=labels.labels_of(match, self.signer),
            close=True,
            feed=match.setup.app + IMPORTED,
            summary=codec.summary(match),
        )


def _add_once(lines: list[Line], table: LockedTable) -> None:
    if not table.head.length:
        table.add(*lines)
