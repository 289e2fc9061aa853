"""All that the clients sent and received, and what the servers left behind.

Replies are kept as bytes, which take a fraction of the room of parsed messages.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import psycopg
from google.protobuf.message import Message

from facedown.match.viewers import Viewer
from facedown_api import v1 as pb

MOVES = (pb.PlayRequest, pb.PassRequest, pb.ChallengeRequest, pb.ClaimRequest)


class Attempt(NamedTuple):
    """One try at one call. It has a reply, or a refusal, or else an unknown outcome."""

    viewer: Viewer
    request: Message
    reply: bytes | None = None
    refusal: str = ""
    message: str = ""

    @property
    def response(self):
        name = type(self.request).__name__.replace("Request", "Response")
        return getattr(pb, name).FromString(self.reply)


@dataclass
class Watched:
    """One viewer's updates, over however many streams it took to get them."""

    viewer: Viewer
    received: list[bytes] = field(default_factory=list)
    requests: list[pb.WatchMatchRequest] = field(default_factory=list)

    @property
    def updates(self):
        return map(pb.Update.FromString, self.received)


@dataclass
class MatchHistory:
    id: str = ""
    app: bool = False
    commitment: bytes = b""
    entropy: bytes | None = None
    attempts: list[Attempt] = field(default_factory=list)
    watches: list[Watched] = field(default_factory=list)

    def answered(self, kinds):
        return [a for a in self.attempts if isinstance(a.request, kinds) and a.reply is not None]

    def updates(self):
        """Every update that anyone got, as a reply or on a stream, and who got it."""
        for attempt in self.answered(MOVES):
            yield attempt.viewer, attempt.response.update
        for attempt in self.answered((pb.CreateMatchRequest, pb.JoinMatchRequest)):
            yield attempt.viewer, pb.Update(view=attempt.response.view)
        for watched in self.watches:
            for update in watched.updates:
                yield watched.viewer, update


@dataclass
class History:
    matches: list[MatchHistory] = field(default_factory=list)
    feed: MatchHistory = field(default_factory=MatchHistory)
    """The app's calls to ListResults."""
    commands: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    """Why calls and streams had to be tried again."""
    credentials: set[str] = field(default_factory=set)
    surprises: list[str] = field(default_factory=list)
    """What went wrong in the run itself, such as a refusal that no fault can excuse."""
    output: str = ""
    """The servers' logs and metrics."""
    events: dict[str, list[pb.Event]] = field(default_factory=lambda: defaultdict(list))
    placed: list[str] = field(default_factory=list)
    """The matches in the stored feed of results, in order."""

    def read_database(self, url):
        """With plain SQL, so that a fault in the store's own reads cannot hide anything."""
        with psycopg.connect(url) as connection:
            for match_id, data in connection.execute(
                "SELECT stream_id, data FROM facedown_events ORDER BY stream_id, version"
            ):
                self.events[match_id].append(pb.Event.FromString(data))
            rows = connection.execute(
                "SELECT id FROM facedown_streams WHERE position IS NOT NULL ORDER BY position"
            )
            self.placed = [match_id for (match_id,) in rows]

    def stored(self):
        """Each match that a client was told of, with its events in the final database."""
        return [(match, self.events.get(match.id, [])) for match in self.matches if match.id]

    def results(self):
        pages = self.feed.answered(pb.ListResultsRequest)
        return [result for page in pages for result in page.response.results]
