"""Adds changes, in the transactions that make them.

A match's end is in the results feed already. Any other change is stored with that feed's length,
whose counter it locks. So it can be seen before any later result can, and the two make one order.
"""

import secrets
from collections.abc import Sequence

from sqlalchemy import Connection, insert, select

from facedown.features.changes.schema import changes
from facedown.match.instants import Instant
from facedown.match.players import digest_of
from facedown_api import v1 as pb
from facedown_store import Database
from facedown_store.feeds import take_places
from facedown_store.tables import streams

SUFFIX = "/changes"
IMPORTED = "/imported"
"""After its app's name, this is the feed that an imported match is closed with. Nobody reads it."""


def add_changes(connection: Connection, app: str, new: Sequence[pb.Change]) -> None:
    """A match has each kind of change once, however often it is added."""
    _add(connection, app, {f"{each.kind}-{each.match_id}": each for each in new})


def add_erasure(connection: Connection, app: str, external_id: str, at: Instant) -> None:
    change = pb.Change(kind=pb.CHANGE_KIND_ERASED, external_id_sha256=digest_of(external_id))
    _add(connection, app, {f"{_erasures_of(external_id)}{at:020}-{secrets.token_hex(10)}": change})


def _add(connection: Connection, app: str, by_id: dict[str, pb.Change]) -> None:
    after_result = take_places(connection, app, 0) - 1
    for known in connection.scalars(select(changes.c.id).where(changes.c.id.in_(by_id))).all():
        del by_id[known]
    if by_id:
        placed = enumerate(by_id.items(), take_places(connection, app + SUFFIX, len(by_id)))
        rows = [{"position": at, "id": id, "data": e.SerializeToString()} for at, (id, e) in placed]
        connection.execute(insert(changes).values(app=app, after_result=after_result), rows)


def add_deletion(kind: pb.ChangeKind.ValueType, connection: Connection, match_id: str) -> None:
    if feed := connection.scalar(select(streams.c.feed_id).where(streams.c.id == match_id)):
        add_changes(connection, app_of(feed), [pb.Change(kind=kind, match_id=match_id)])


def app_of(feed: str | None) -> str:
    """Whose match it is, by the feed that it was closed with."""
    return (feed or "").removesuffix(IMPORTED)


async def has_aged_out(database: Database, match_id: str) -> bool:
    its = changes.c.id == f"{pb.CHANGE_KIND_AGED_OUT}-{match_id}"
    return bool(await database.rows(select(changes.c.id).where(its)))


async def was_erased_after(database: Database, app: str, external_id: str, time: Instant) -> bool:
    theirs = _erasures_of(external_id)
    later = changes.c.id > f"{theirs}{time + 1:020}", changes.c.id < f"{theirs}~"
    return bool(await database.rows(select(changes.c.id).where(*later, changes.c.app == app)))


def _erasures_of(external_id: str) -> str:
    """How their ids begin. The time comes next."""
    return f"{pb.CHANGE_KIND_ERASED}-{digest_of(external_id)}-"
