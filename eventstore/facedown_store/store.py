"""The store's operations, which are the same on every database."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Executable,
    bindparam,
    case,
    exists,
    false,
    func,
    literal,
    select,
    tuple_,
    union,
)

from facedown_store import amendments, feeds, tables
from facedown_store.database import CONNECTIONS, FEWEST_CONNECTIONS, Database
from facedown_store.errors import StoreError, Unstorable
from facedown_store.keys import Keys
from facedown_store.migrations import Extensions, Migrate, ensure_schema
from facedown_store.postgres.database import Postgres
from facedown_store.sqlite import Sqlite
from facedown_store.tables import bigint, events, storable, streams, summaries
from facedown_store.urls import SqliteUrl, parse_url
from facedown_store.values import (
    Append,
    FeedEntry,
    Head,
    Listed,
    Projections,
    Rewrite,
    StoredEvent,
)
from facedown_store.writer import Writer

_LAST = 2**63 - 1
_LIMIT = bindparam("limit", type_=BigInteger)
_UNDELETED = streams.c.deleted == false()

_EVENTS = select(events.c.version, events.c.type, events.c.data, events.c.receipt).where(
    events.c.stream_id == bindparam("id")
)
_RANGE = _EVENTS.where(
    events.c.version > bindparam("after"), events.c.version <= bindparam("up_to")
)
_READ = _RANGE.order_by(events.c.version)
_READ_AND_ONE = union(_RANGE, _EVENTS.where(events.c.version == bindparam("also"))).order_by(
    "version"
)
_RECEIPTS = select(events.c.receipt, events.c.version).where(
    events.c.stream_id == bindparam("id"), events.c.receipt.is_not(None)
)
_SUMMARY = select(summaries.c.data).where(summaries.c.stream_id == streams.c.id).scalar_subquery()
_HEADS = select(
    streams.c.id,
    streams.c.head,
    streams.c.mark,
    streams.c.revision,
    case((streams.c.closed_at.is_not(None), _SUMMARY)),
).where(_UNDELETED)
_UNSUMMARISED = (
    select(summaries.c.stream_id)
    .where(summaries.c.stream_id > bindparam("after"), summaries.c.data.is_(None))
    .order_by(summaries.c.stream_id)
    .limit(_LIMIT)
)
_DUE = (
    select(streams.c.id, streams.c.due_at)
    .where(streams.c.due_at <= bindparam("time"))
    .order_by(streams.c.due_at, streams.c.id)
    .limit(_LIMIT)
)
_SCAN = (
    select(streams.c.id)
    .where(streams.c.id > bindparam("after"), _UNDELETED)
    .order_by(streams.c.id)
    .limit(_LIMIT)
)
_CLOSED = (
    select(streams.c.id)
    .where(streams.c.closed_at < bindparam("time"), _UNDELETED)
    .order_by(streams.c.closed_at, streams.c.id)
    .limit(_LIMIT)
)
_FEED = (
    select(streams.c.position, streams.c.id, streams.c.deleted)
    .where(streams.c.feed_id == bindparam("feed"), streams.c.position > bindparam("after"))
    .order_by(streams.c.position)
    .limit(_LIMIT)
)
_FEED_LENGTH = select(func.max(streams.c.position)).where(streams.c.feed_id == bindparam("feed"))
_TOMBSTONE = select(streams.c.deleted, streams.c.feed_id).where(streams.c.id == bindparam("id"))


async def open_store(
    url: str,
    *,
    migrate: Migrate = True,
    extensions: Extensions = MappingProxyType({}),
    or_standby: bool = False,
    connections: int = CONNECTIONS,
    max_waiting: int = 10_000,
    on_commit: Callable[[int, float], None] | None = None,
) -> "Store":
    """Open the store at a postgres:// or sqlite:/// URL.

    With `or_standby`, a read-only host will do if the URL has no other. `connections` is the most
    that are open to Postgres at once. `on_commit` is told each batch's size, and the seconds that
    it took.
    """
    if not isinstance(connections, int) or connections < FEWEST_CONNECTIONS:
        raise StoreError(
            f"Facedown needs at least {FEWEST_CONNECTIONS} database connections, "
            f"not {connections!r}."
        )
    parsed = parse_url(url)
    database = (
        Sqlite(parsed)
        if isinstance(parsed, SqliteUrl)
        else Postgres(parsed, connections, or_standby=or_standby)
    )
    try:
        await database.open()
        await ensure_schema(database, extensions, migrate=migrate)
        warnings = await database.warnings()
    except BaseException:
        await database.close()
        raise
    return Store(database, warnings, max_waiting, on_commit)


class Store:
    """Made by `open_store`. Any operation may raise Unavailable, within a few seconds."""

    def __init__(
        self,
        database: Database,
        warnings: list[str],
        max_waiting: int,
        on_commit: Callable[[int, float], None] | None,
    ) -> None:
        self.description = database.description
        self.warnings = warnings
        """What is amiss in the database's set-up, a line each."""
        self.keys = Keys(database)
        self.database = database
        self._rows = database.rows
        self._writer = Writer(database, self.read, max_waiting, on_commit)
        self._heads = _HEADS.where(database.among_ids(streams.c.id))

    def append(self, append: Append) -> Awaitable[None]:
        """Resolves after the commit, or fails with Conflict, Unavailable or Overloaded.

        The append goes ahead whether or not the result is awaited.
        """
        return self._writer.append(append)

    async def read(
        self, stream_id: str, after: int = 0, up_to: int | None = None, *, also: int = 0
    ) -> list[StoredEvent]:
        """The events with `after < version <= up_to`; none if there is no such stream.

        The event of version `also` is read at the same instant, and comes in its order.
        """
        if not storable(stream_id):
            return []
        last = _LAST if up_to is None else bigint(up_to)
        query = _READ_AND_ONE if also and not after < also <= last else _READ
        rows = await self._rows(query, id=stream_id, after=bigint(after), up_to=last, also=also)
        return list(map(StoredEvent._make, rows))

    async def read_many(
        self, firsts: Mapping[str, int], count: int
    ) -> dict[str, list[StoredEvent]]:
        """Up to `count` events of each stream, from that version on, in one statement."""
        found: dict[str, list[StoredEvent]] = {stream_id: [] for stream_id in firsts}
        query, versions = self.database.ranges(), list(firsts.values())
        for row in await self._rows(query, ids=list(firsts), firsts=versions, count=count):
            found[row[0]].append(StoredEvent._make(row[1:]))
        return found

    async def receipts(self, stream_id: str) -> list[tuple[bytes, int]]:
        """Each of the stream's receipts, with its event's version."""
        return [(row[0], row[1]) for row in await self._rows(_RECEIPTS, id=stream_id)]

    async def heads(self, stream_ids: Iterable[str]) -> dict[str, Head]:
        """Unknown and deleted streams are left out."""
        ids = list(filter(storable, stream_ids))
        rows = await self._rows(self._heads, ids=ids) if ids else []
        return {row[0]: Head._make(row[1:]) for row in rows}

    async def find(
        self,
        labels: Sequence[str],
        *conditions: ColumnElement[bool],
        limit: int,
        before: Listed | None = None,
    ) -> list[Listed]:
        """Streams that have all the labels, newest first. Put the rarest label first."""
        if not labels:
            raise ValueError("A search needs at least one label.")
        if not all(map(storable, labels)) or (before and not storable(before.stream_id)):
            return []
        first = tables.labels
        query = (
            select(first.c.stream_id, first.c.created_at)
            .where(first.c.label == labels[0], *conditions)
            .order_by(first.c.created_at.desc(), first.c.stream_id.desc())
            .limit(_LIMIT)
        )
        for label in labels[1:]:
            other = tables.labels.alias()
            query = query.where(
                exists().where(other.c.stream_id == first.c.stream_id, other.c.label == label)
            )
        if before:
            bound = tuple_(
                literal(bigint(before.created_at), BigInteger), literal(before.stream_id)
            )
            query = query.where(tuple_(first.c.created_at, first.c.stream_id) < bound)
        return list(map(Listed._make, await self._search(query, limit=limit)))

    async def due(self, before: int, limit: int) -> list[tuple[str, int]]:
        """The id and due time of streams due at or before a time, earliest first."""
        return [
            (row[0], row[1]) for row in await self._rows(_DUE, time=bigint(before), limit=limit)
        ]

    async def scan(self, after: str = "", limit: int = 500) -> list[str]:
        """The ids of undeleted streams, in order."""
        return [row[0] for row in await self._rows(_SCAN, after=after, limit=limit)]

    async def latest(self, *, closed: bool, limit: int, before: Listed | None) -> list[Listed]:
        """Closed streams by when they closed, or open ones by when they began: the last first."""
        time = streams.c.closed_at if closed else streams.c.created_at
        among = streams.c.closed_at if closed else streams.c.due_at
        query = select(streams.c.id, time).where(among.is_not(None), _UNDELETED)
        if before:
            query = query.where(time <= before.created_at).where(
                (time < before.created_at) | (streams.c.id < before.stream_id)
            )
        query = query.order_by(time.desc(), streams.c.id.desc()).limit(_LIMIT)
        return list(map(Listed._make, await self._rows(query, limit=limit)))

    async def count_open(self, event_type: str) -> tuple[int, int]:
        """How many streams have a due time, and how many of those have an event of that type."""
        its = events.c.stream_id == streams.c.id, events.c.type == event_type
        first = select(events.c.version).where(*its).order_by(events.c.version).limit(1)
        counts = select(func.count(), func.count(first.scalar_subquery())).select_from(streams)
        [row] = await self._rows(counts.where(streams.c.due_at.is_not(None)))
        return row[0], row[1]

    async def unsummarised(self, after: str = "", limit: int = 500) -> list[str]:
        """The ids of closed streams that have no summary, in order."""
        return [row[0] for row in await self._rows(_UNSUMMARISED, after=after, limit=limit)]

    async def labels_of(self, stream_id: str) -> list[str]:
        query = select(tables.labels.c.label).where(tables.labels.c.stream_id == stream_id)
        return [row[0] for row in await self._rows(query)]

    async def closed_at(self, stream_id: str) -> int:
        """On the database's clock. 0 unless the stream is closed."""
        rows = await self._rows(select(streams.c.closed_at).where(streams.c.id == stream_id))
        return int(rows[0][0] or 0) if rows else 0

    async def closed_among(self, stream_ids: Collection[str]) -> dict[str, bool]:
        """Whether each is closed. Unknown and deleted streams are left out."""
        query = select(streams.c.id, streams.c.closed_at.is_not(None)).where(
            _UNDELETED, self.database.among_ids(streams.c.id)
        )
        return {row[0]: bool(row[1]) for row in await self._rows(query, ids=list(stream_ids))}

    async def require_storable(self, text: str) -> None:
        """Raises Unstorable if the database's encoding lacks one of its characters."""
        if not text.isascii():
            await self._rows(select(literal(text)))

    async def closed_before(self, time: int, limit: int) -> list[str]:
        """Undeleted streams that were closed before a time on the database's clock."""
        return [row[0] for row in await self._rows(_CLOSED, time=bigint(time), limit=limit)]

    async def now(self) -> int:
        """The database's own clock, which may step back. A probe gives the service's time."""
        [row] = await self._rows(select(tables.now))
        return int(row[0])

    async def secret(self) -> bytes:
        """32 random bytes, made once for this database."""
        [row] = await self._rows(select(tables.secret.c.secret))
        return bytes(row[0])

    async def upgraded_at(self) -> int:
        """When streams that had no marks were migrated; 0 if there were none."""
        [row] = await self._rows(select(tables.secret.c.upgraded_at))
        return int(row[0])

    async def place_closed(self) -> int:
        """Give closed streams their places in their feeds, and count them. Cheap if none wait."""
        return await feeds.place_closed(self.database)

    async def read_feed(self, feed: str, after: int, limit: int) -> list[FeedEntry]:
        """The entries after a position, deleted streams included. Each feed counts from 1."""
        if not storable(feed):
            return []
        rows = await self._rows(_FEED, feed=feed, after=bigint(after), limit=limit)
        return list(map(FeedEntry._make, rows))

    async def feed_length(self, feed: str) -> int:
        [row] = await self._rows(_FEED_LENGTH, feed=feed) if storable(feed) else [[0]]
        return int(row[0] or 0)

    async def rewrite(self, stream_ids: Collection[str], change: Rewrite) -> list[str]:
        """Change those of the streams that are closed, in one transaction, and name them."""
        return await self.database.transact(
            lambda connection: amendments.rewrite(connection, stream_ids, change)
        )

    async def project(self, stream_id: str, head: Head, projections: Projections) -> bool:
        """Store exactly these, unless the stream has grown or been rewritten since `head`."""
        return await self.database.transact(
            lambda connection: amendments.project(connection, stream_id, head, projections)
        )

    async def delete(self, stream_id: str, *also: Callable[[Connection, str], None]) -> None:
        """Leave only a tombstone of a stream, and do `also` in the same transaction.

        Conflict unless the stream is closed.
        """

        def delete(connection: Connection) -> None:
            for work in (amendments.tombstone, *also):
                work(connection, stream_id)

        await self.database.transact(delete)

    async def tombstone(self, stream_id: str) -> tuple[bool, str | None]:
        """Whether the stream was deleted, and the feed, if any, that it was closed with."""
        rows = await self._search(_TOMBSTONE, id=stream_id) if storable(stream_id) else []
        return (rows[0][0], rows[0][1]) if rows else (False, None)

    async def _search(self, query: Executable, **parameters: object) -> Sequence[Sequence[Any]]:
        """Text that the database cannot hold is in no row."""
        try:
            return await self._rows(query, **parameters)
        except Unstorable:
            return []

    async def close(self) -> None:
        """Finish the waiting appends and disconnect, in about two seconds at most."""
        await self._writer.close()
        await self.database.close()
