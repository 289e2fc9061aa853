"""A table's talk in the database."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection, delete, func, insert, select, text, update

from facedown.access.permissions import not_found
from facedown.features.talk.schema import as_text, entries, numbers_in, tables
from facedown.kit import Seat
from facedown.match.instants import Instant
from facedown.match.state import Match
from facedown.match.talk import REACTIONS
from facedown.runtime.clock import DatabaseClock
from facedown_api import v1 as pb
from facedown_store import Database, Unstorable
from facedown_store.tables import streams

T = TypeVar("T")

MESSAGE, REMOVAL, FORFEIT = "message", "removal", "forfeit"
_OPEN = text("""
    INSERT INTO facedown_talk_tables (stream_id) VALUES (:id) ON CONFLICT (stream_id) DO NOTHING
""")


class Line(NamedTuple):
    """One entry of a table's talk."""

    stream_id: str
    id: str
    kind: str
    seat: Seat
    readers: str | None
    created_at: Instant
    data: bytes
    """A TalkMessage. That of a removal has only the id of the one that it removes."""
    app: str | None = None
    external_id: str | None = None
    speaker: int = 0
    position: int = 0
    feed_position: int | None = None

    @property
    def message(self) -> pb.TalkMessage:
        message = pb.TalkMessage.FromString(self.data)
        message.text = REACTIONS.get(message.reaction, message.text)
        return message

    def is_for(self, seat: Seat, match: Match) -> bool:
        if self.readers is None:
            return self.kind != FORFEIT
        return seat in match.players and match.players[seat].joined in numbers_in(self.readers)


class TableHead(NamedTuple):
    length: int = 0
    last_id: str | None = None
    muted: frozenset[int] = frozenset()
    host_seen: bool = False


LINES = select(*(entries.c[field] for field in Line._fields))


class LockedTable:
    """A table's talk, within the transaction that has locked it."""

    def __init__(self, connection: Connection, match_id: str, finished: bool = False) -> None:
        self._connection, self._id = connection, match_id
        if finished:  # It must not be deleted meanwhile.
            its = select(streams.c.deleted).where(streams.c.id == match_id)
            if connection.scalar(its.with_for_update(read=True)):
                raise not_found()
        connection.execute(_OPEN, {"id": match_id})
        row = select(tables).where(tables.c.stream_id == match_id).with_for_update()
        self.head = _head_in(connection.execute(row).one())

    def find(self, id: str) -> Line | None:
        its = LINES.where(entries.c.id == id, entries.c.stream_id == self._id)
        return next(map(Line._make, self._connection.execute(its)), None)

    def times_of(self, speaker: int, last: int) -> tuple[int, list[Instant]]:
        """How many messages a player has said, and when they said the last few, the latest
        first."""
        its = (
            entries.c.stream_id == self._id,
            entries.c.speaker == speaker,
            entries.c.kind == MESSAGE,
        )
        count = self._connection.scalar(select(func.count()).where(*its)) or 0
        latest = select(entries.c.created_at).where(*its).order_by(entries.c.position.desc())
        return count, list(self._connection.scalars(latest.limit(last)))

    def add(self, *lines: Line) -> None:
        placed = enumerate(lines, self.head.length + 1)
        rows = [line._replace(position=position)._asdict() for position, line in placed]
        self._connection.execute(insert(entries), rows)
        self.head = self.head._replace(length=self.head.length + len(lines), last_id=lines[-1].id)
        self._set(length=self.head.length, last_id=self.head.last_id)

    def remove(self, line: Line, now: Instant, *, erasing: bool = False) -> None:
        """Blanks a message, and once tells its readers so."""
        message = line.message
        was_there, message.removed = line.kind == MESSAGE and not message.removed, True
        for field in ("text", "reaction", "name") if erasing else ("text", "reaction"):
            message.ClearField(field)
        blanked = {
            "data": message.SerializeToString(),
            "external_id": None if erasing else line.external_id,
        }
        self._connection.execute(update(entries).where(entries.c.id == line.id).values(blanked))
        if was_there:
            data = pb.TalkMessage(message_id=line.id).SerializeToString()
            self.add(Line(self._id, f"{line.id}x", REMOVAL, 0, line.readers, now, data, line.app))

    def mute(self, marks: Collection[int]) -> None:
        self._set(muted=as_text(marks))

    def see_host(self) -> None:
        self._set(host_seen=True)

    def _set(self, **values: object) -> None:
        self._connection.execute(
            update(tables).where(tables.c.stream_id == self._id).values(values)
        )


@dataclass
class TalkStore:
    database: Database
    clock: DatabaseClock

    async def change(self, match: Match, work: Callable[[LockedTable], T]) -> T:
        def locked(connection: Connection) -> T:
            # A retry may find its work done, by a commit that no standby has.
            self.database.confirm_earlier_commits(connection)
            return work(LockedTable(connection, match.id, match.finished))

        return await self.database.transact(locked)

    async def heads(self, match_ids: Collection[str]) -> dict[str, TableHead]:
        query = select(tables).where(self.database.among_ids(tables.c.stream_id))
        return {row[0]: _head_in(row) for row in await self.database.rows(query, ids=[*match_ids])}

    async def read(self, match_id: str, after: int, limit: int) -> list[Line]:
        later = LINES.where(entries.c.stream_id == match_id, entries.c.position > after)
        rows = await self.database.rows(later.order_by(entries.c.position).limit(limit))
        return list(map(Line._make, rows))

    async def find(self, match_id: str, id: str) -> Line | None:
        its = LINES.where(entries.c.id == id, entries.c.stream_id == match_id)
        return next(map(Line._make, await self.database.rows(its)), None) if is_id(id) else None

    async def said_to(self, seat: Seat, match: Match, *, everything: bool) -> list[pb.TalkMessage]:
        said: list[pb.TalkMessage] = []
        after = 0
        while match.setup.options.talk and (lines := await self.read(match.id, after, 1000)):
            after = lines[-1].position
            theirs = (line for line in lines if everything or line.is_for(seat, match))
            said += (line.message for line in theirs if line.kind == MESSAGE)
        return said

    async def erase(self, app: str, external_id: str) -> None:
        theirs = LINES.where(entries.c.app == app, entries.c.external_id == external_id)

        def erase_some(connection: Connection) -> bool:
            if first := connection.execute(theirs.limit(1)).first():
                table = LockedTable(connection, first.stream_id)
                here = theirs.where(entries.c.stream_id == first.stream_id).order_by(
                    entries.c.position
                )
                for row in connection.execute(here.with_for_update()).all():
                    table.remove(Line._make(row), self.clock.now(), erasing=True)
            return first is not None

        with suppress(Unstorable):
            while await self.database.transact(erase_some):
                pass


def delete_talk(connection: Connection, match_id: str) -> None:
    for table in tables, entries:
        connection.execute(delete(table).where(table.c.stream_id == match_id))


def is_id(text: str) -> bool:
    return text.isascii() and text.isalnum()


def _head_in(row: Sequence[Any]) -> TableHead:
    _, length, last_id, muted, host_seen = row
    return TableHead(length, last_id, numbers_in(muted), bool(host_seen))
