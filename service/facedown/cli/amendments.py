"""Makes an app's changes to records that were exported earlier. It needs no game."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from google.protobuf.json_format import ParseDict

from facedown.match.events import external_id_in
from facedown.match.players import digest_of
from facedown.match.records.speakers import with_speakers
from facedown_api import v1 as pb

_SEATINGS = {"playerJoined", "playerReplaced"}


@dataclass
class Amendments:
    deleted: dict[str, int] = field(default_factory=dict)
    """In each of these, the value is the offset before which it applies."""
    voided: dict[str, int] = field(default_factory=dict)
    erased: dict[str, int] = field(default_factory=dict)
    has_repeats: bool = False
    """Whether a match may have several lines, of which the last is to stay."""

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def add(self, change: pb.Change, before: int) -> None:
        """A match that the server deletes for its age stays, as that is what an archive is for."""
        kinds = {
            pb.CHANGE_KIND_DELETED: self.deleted,
            pb.CHANGE_KIND_VOIDED: self.voided,
            pb.CHANGE_KIND_ERASED: self.erased,
        }
        if before and change.kind in kinds:
            kinds[change.kind][change.match_id or change.external_id_sha256] = before

    def made_to(self, lines: Callable[[], Iterable[bytes]]) -> Iterator[tuple[bytes, bytes]]:
        """Each line, and what takes its place."""
        ids = (json.loads(line)["matchId"] for line in lines()) if self.has_repeats else ()
        last, offset = {id: number for number, id in enumerate(ids)}, 0
        for number, line in enumerate(lines()):
            record = json.loads(line)
            id = record["matchId"]
            if offset < self.deleted.get(id, 0) or last.get(id, number) != number:
                yield line, b""
            else:
                if offset < self.voided.get(id, 0):
                    record["voided"] = True
                self._erase_from(record, offset)
                yield line, json.dumps(record, separators=(",", ":")).encode() + b"\n"
            offset += len(line)

    def _erase_from(self, record: dict[str, Any], offset: int) -> None:
        def is_erased(external_id: str) -> bool:
            return offset < self.erased.get(digest_of(external_id), 0)

        seatings = [event for event in record["events"] if event.keys() & _SEATINGS]
        theirs = [
            e for e in seatings if any(is_erased(s["externalId"]) for s in e.get("secrets", ()))
        ]
        if theirs and "talk" in record:
            seats = [
                e for e in record["events"] if e.keys() & {*_SEATINGS, "playerLeft", "started"}
            ]
            bare = ParseDict({"events": seats, "talk": record["talk"]}, pb.Record())
            for said, (_, seating) in zip(record["talk"], with_speakers(bare), strict=True):
                if is_erased(external_id_in(seating)):
                    for name in ("text", "reaction", "name"):
                        said.pop(name, None)
                    said["removed"] = True
        for event in theirs:
            del event["secrets"]
            event[min(event.keys() & _SEATINGS)].pop("name", None)
