"""What goes into the store and comes out of it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple


class StoredEvent(NamedTuple):
    version: int
    type: str
    data: bytes
    receipt: bytes | None = None


class Append(NamedTuple):
    """One or more events, numbered on from `expected_version`, and what changes with them.

    Version 0 creates the stream. `created_at` is the stream's, and orders listings. `due_at`
    replaces the due time. Labels are dropped, then added. A closed stream takes no more appends
    and is never due; if it is closed with a `feed`, it gets a place in that feed.
    """

    stream_id: str
    expected_version: int
    events: Sequence[StoredEvent]
    created_at: int
    due_at: int | None = None
    add_labels: Collection[str] = ()
    drop_labels: Collection[str] = ()
    close: bool = False
    feed: str | None = None


class Listed(NamedTuple):
    stream_id: str
    head: int
    created_at: int


class FeedEntry(NamedTuple):
    position: int
    stream_id: str
    deleted: bool


class Key(NamedTuple):
    id: str
    app: str
    created_at: int
    revoked_at: int | None
