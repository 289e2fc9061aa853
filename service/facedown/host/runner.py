"""The one path by which a match changes.

    lock -> cached state, or a fold -> plan -> append at the expected version -> publish

No server owns a match. The lock only spares this server from racing itself; the store's version
check is the arbiter. So cached state is a guess, which is safe to act on in two cases:

- a change is confirmed by its own append, and planned again if that conflicts;
- a refusal or a read is confirmed by asking the store for the head first.

Nothing is published before its append has committed. Callers run changes in a task that a hang-up
cannot cancel, so what is committed is always published.
"""

from collections.abc import Awaitable, Callable

from facedown.games.refusal import Refusal
from facedown.host import history, labels
from facedown.host.access import missing, not_found
from facedown.host.cache import Cache, Live
from facedown.host.clock import Clock
from facedown.host.faults import overloaded
from facedown.host.heads import Heads
from facedown.host.signer import Signer, is_match_id
from facedown.match.clocks import next_due
from facedown.match.draft import Draft
from facedown.match.instants import Instant
from facedown.match.lifecycle import conclude, resume
from facedown.match.state import Match
from facedown.match.step import Step, steps
from facedown_store import Append, Conflict, Store

Plan = Callable[[Live], Awaitable[Draft | Step]]
"""Gives a Draft to store, or a Step that is the answer as things stand, or raises a Refusal."""


class Runner:
    def __init__(
        self,
        store: Store,
        heads: Heads,
        cache: Cache,
        clock: Clock,
        signer: Signer,
        most_waiting: int,
    ) -> None:
        self._store = store
        self._heads = heads
        self._cache = cache
        self._clock = clock
        self._signer = signer
        self._most_waiting = most_waiting
        self.after_append: list[Callable[[Match, Instant | None], None]] = []
        """Told of each match that this server has appended to, and when it is next due."""

    def draft(self, live: Live) -> Draft:
        return resume(live.match, self._clock.now())

    async def create(self, draft: Draft, receipt: bytes | None) -> Step | None:
        """None if a match of that id exists already."""
        live = self._cache.hold(draft.match.id)
        try:
            async with live.lock:
                return None if live.known else await self._append(live, draft, receipt)
        except Conflict:
            return None
        finally:
            self._cache.release(live)

    async def run(self, match_id: str, plan: Plan, receipt: bytes | None = None) -> Step:
        live = self._cache.hold(match_id)
        live.commands += 1
        try:
            if live.commands > self._most_waiting:
                raise overloaded("That match")
            async with live.lock:
                return await self._run(live, plan, receipt)
        finally:
            live.commands -= 1
            self._cache.release(live)

    async def current(self, match_id: str, head: int | None = None) -> Match:
        live = self._cache.hold(match_id)
        try:
            await self.confirm(live, head)
            return live.match
        finally:
            self._cache.release(live)

    async def confirm(self, live: Live, head: int | None = None) -> None:
        """Brings a held match up to the store's head, which the caller may just have read."""
        if _may_rely_on(live):
            # Asked outside the lock, so that a crowd of readers does not hold up the players.
            head = head or await self._heads.of(live.id)
            if _may_rely_on(live) and live.match.version == head:
                return
        await self.refresh(live)

    async def refresh(self, live: Live) -> None:
        async with live.lock:
            await self._catch_up(live)

    async def _run(self, live: Live, plan: Plan, receipt: bytes | None) -> Step:
        confirmed = not _may_rely_on(live)
        if confirmed:
            await self._catch_up(live)
        while True:
            try:
                planned = await plan(live)
                if isinstance(planned, Draft):
                    return await self._append(live, planned, receipt)
                if confirmed or planned.events:
                    return planned
            except Conflict:
                pass
            except Refusal:
                if confirmed or not await self._catch_up(live):
                    raise
                confirmed = True
                continue
            await self._catch_up(live)
            confirmed = True

    async def _append(self, live: Live, draft: Draft, receipt: bytes | None) -> Step:
        step = conclude(draft)
        before, match = live.known, step.match
        added, dropped = labels.changes(before, match, self._signer)
        due = next_due(match)
        due_at = due.at if due else None
        *first, last = step.events
        await self._store.append(
            Append(
                live.id,
                expected_version=before.version if before else 0,
                events=[*map(history.stored, first), history.stored(last, receipt)],
                created_at=match.setup.created_at,
                due_at=due_at,
                add_labels=added,
                drop_labels=dropped,
                close=due is None,
                feed=(match.setup.app or None) if due is None else None,
            )
        )
        if receipt:
            live.receipts[receipt] = match.version
        live.publish(step)
        for listener in self.after_append:
            listener(match, due_at)
        return step

    async def _catch_up(self, live: Live) -> bool:
        """Folds and publishes what others have appended. True if anything changed."""
        if not is_match_id(live.id):
            raise not_found() if live.id else missing("match_id")
        known = live.known
        if known and not known.finished:
            # Our own last event is read too: its absence is how a deletion shows.
            rows = await self._store.read(live.id, after=known.version - 1)
            if rows:
                live.receipts.update((row.receipt, row.version) for row in rows if row.receipt)
                for step in steps(history.parsed(rows[1:]), known):
                    live.publish(step)
                if not live.match.finished:
                    return len(rows) > 1
                # It may have been erased since it ended, which only reading it whole will show.
            else:
                live.forget(not_found())
        rows = await self._store.read(live.id)
        live.known = await history.folded(history.parsed(rows))
        live.receipts = {row.receipt: row.version for row in rows if row.receipt}
        return True


def _may_rely_on(live: Live) -> bool:
    return live.known is not None and not live.known.finished
