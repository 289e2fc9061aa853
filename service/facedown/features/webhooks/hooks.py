"""Where apps' feeds are pushed to, how far each has got, and which server is sending."""

import builtins
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Update,
    bindparam,
    delete,
    func,
    insert,
    or_,
    select,
    update,
)

from facedown.core.feature import Features, Feed
from facedown.features.webhooks.schema import webhooks
from facedown_store.database import Database
from facedown_store.feeds import length_of
from facedown_store.tables import storable

Places = Mapping[str, int]
"""A position in each feed, by `name_of` it."""

_AFRESH = {"holder": None, "not_before": 0, "failures": 0}
_PROGRESS = ("places", "not_before", "failures", "last_error")
_HELD = webhooks.c.holder == bindparam("held_by")


class Webhook(NamedTuple):
    id: str
    app: str
    url: str
    secret: bytes
    old_secret: bytes | None
    rotated_at: int
    not_before: int
    """When its holder's lease runs out, or after a failure, when to try again."""
    failures: int
    """In a row."""
    last_error: str | None
    types: Sequence[str] | None
    """Those that it is sent, if not all."""
    places: Places
    """How far it has been sent."""
    lengths: Places
    """How long its app's feeds were, at the one instant when this was read."""
    feeds: Collection[str]
    """Those that have any of its types."""

    @property
    def backlog(self) -> int:
        return sum(max(self.lengths[feed] - self.places[feed], 0) for feed in self.feeds)

    def wants(self, type: str) -> bool:
        return not self.types or type in self.types


def name_of(feed: Feed) -> str:
    return f"feed{feed.suffix}"


class Webhooks:
    def __init__(self, database: Database, features: Features) -> None:
        self._database = database
        self._types = {name_of(feed): {*feed.types} for feed in features.feeds()}
        self._lengths = {name_of(f): length_of(webhooks.c.app + f.suffix) for f in features.feeds()}
        # A feed that is newer than a webhook is sent from its beginning.
        places = {f: func.coalesce(webhooks.c.places[f].as_integer(), 0) for f in self._lengths}
        self._columns = [
            *(webhooks.c[each] for each in Webhook._fields[:-2]),
            *self._lengths.values(),
        ]
        self._among_ids = database.among_ids(webhooks.c.id)
        self._due = select(webhooks.c.id).where(
            (webhooks.c.not_before <= bindparam("now")) | _HELD,
            or_(*(places[feed] < length for feed, length in self._lengths.items())),
            ~self._among_ids,
        )
        self._unmoved = update(webhooks).where(
            webhooks.c.id == bindparam("webhook"),
            *(place == bindparam(f"was{index}") for index, place in enumerate(places.values())),
        )
        self._save = self._unmoved.where(_HELD).returning(*self._columns)

    async def add(
        self, id: str, app: str, url: str, secret: bytes, types: Sequence[str] = ()
    ) -> None:
        """It is sent what comes into the feeds from now on."""
        new = insert(webhooks).values(
            id=id, app=app, url=url, secret=secret, types=[*types] or None, rotated_at=0, **_AFRESH
        )
        its = webhooks.c.id == id

        def add(connection: Connection) -> None:
            if not connection.execute(select(webhooks.c.id).where(its)).first():
                connection.execute(new)
                added = self._read(connection.execute(select(*self._columns).where(its)).one())
                connection.execute(update(webhooks).where(its).values(places=added.lengths))

        await self._database.transact(add)

    async def list(self) -> builtins.list[Webhook]:
        query = select(*self._columns).order_by(webhooks.c.app, webhooks.c.id)
        return [self._read(row) for row in await self._database.rows(query)]

    async def backlog(self) -> int:
        return sum(webhook.backlog for webhook in await self.list())

    async def get(self, id: str) -> Webhook | None:
        query = select(*self._columns).where(webhooks.c.id == id)
        rows = await self._database.rows(query) if storable(id) else []
        return self._read(rows[0]) if rows else None

    async def remove(self, id: str) -> None:
        gone = delete(webhooks).where(webhooks.c.id == id)
        await self._database.write(gone)

    async def rotate(self, old: Webhook, secret: bytes, now: int) -> None:
        await self._write(_of(old).values(secret=secret, old_secret=old.secret, rotated_at=now))

    async def retry_now(self, webhook: Webhook) -> None:
        await self._write(_of(webhook, webhooks.c.holder.is_(None)).values(_AFRESH))

    async def skip(self, webhook: Webhook, places: Places) -> bool:
        """False if it has moved on meanwhile. Whoever is sending loses the lease."""
        move = self._unmoved.returning(webhooks.c.id)
        return bool(
            await self._write(move, **self._where_it_was(webhook), places=places, **_AFRESH)
        )

    async def claim(
        self, holder: str, now: int, until: int, *, but: Collection[str]
    ) -> builtins.list[Webhook]:
        """Leases all that have something to send, and that nobody else holds."""
        given = {"held_by": holder, "now": now, "ids": [*but]}
        if not await self._database.rows(self._due, **given):
            return []
        free = self._due.with_for_update(skip_locked=True).correlate(None)
        claim = update(webhooks).where(webhooks.c.id.in_(free)).returning(*self._columns)
        rows = await self._write(claim, **given, holder=holder, not_before=until)
        return [self._read(row) for row in rows]

    async def renew(self, holder: str, ids: Collection[str], until: int) -> set[str]:
        """Names those whose leases it still had."""
        renew = update(webhooks).where(_HELD, self._among_ids).returning(webhooks.c.id)
        rows = await self._write(renew, held_by=holder, ids=[*ids], not_before=until)
        return {row[0] for row in rows}

    async def save(
        self, before: Webhook, after: Webhook, holder: str, *, release: bool
    ) -> Webhook | None:
        """Stores its progress, and gives it as it now stands.

        None if the lease was lost, or if it is not where it was before, as after a restore.
        """
        rows = await self._write(
            self._save,
            **self._where_it_was(before),
            held_by=holder,
            holder=None if release else holder,
            **{field: getattr(after, field) for field in _PROGRESS},
        )
        return self._read(rows[0]) if rows else None

    def _where_it_was(self, webhook: Webhook) -> dict[str, object]:
        places = {f"was{index}": webhook.places[feed] for index, feed in enumerate(self._lengths)}
        return {"webhook": webhook.id, **places}

    def _read(self, row: Sequence[Any]) -> Webhook:
        *fields, types, places = row[: -len(self._lengths)]
        lengths = dict(zip(self._lengths, row[-len(self._lengths) :], strict=True))
        places = dict.fromkeys(lengths, 0) | (places or {})
        feeds = [feed for feed, its in self._types.items() if not types or its & {*types}]
        return Webhook._make([*fields, types, places, lengths, feeds])

    async def _write(self, change: Update, **given: object) -> Sequence[Sequence[Any]]:
        """Whatever is given under a column's name is set."""
        return await self._database.transact(
            lambda connection: connection.execute(change, given).all()
        )


def _of(webhook: Webhook, *conditions: ColumnElement[bool]) -> Update:
    return update(webhooks).where(webhooks.c.id == webhook.id, *conditions).returning(webhooks.c.id)
