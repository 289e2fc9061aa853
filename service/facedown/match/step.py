"""One command's worth of a match, from which each viewer's update is made."""

from collections.abc import Iterable, Iterator, Sequence

from facedown.match.fold import evolve
from facedown.match.state import Match
from facedown.match.view import add_private, public_view
from facedown.match.viewers import Viewer, event_for
from facedown_api import v1 as pb


class Step:
    """The events of one command, whole, and the match after them."""

    def __init__(self, events: Sequence[pb.Event], match: Match) -> None:
        self.events = events
        self.match = match
        self._public: pb.MatchView | None = None
        self._updates: dict[Viewer, pb.Update] = {}

    def update_for(self, viewer: Viewer) -> pb.Update:
        """Built once for each kind of viewer, and shared: copy it, and never change it."""
        update = self._updates.get(viewer)
        if update is None:
            self._public = self._public or public_view(self.match)
            events = [event_for(viewer, event) for event in self.events]
            update = self._updates[viewer] = pb.Update(events=events, view=self._public)
            add_private(update.view, viewer, self.match)
        return update


def steps(events: Iterable[pb.Event], match: Match | None = None, after: int = 0) -> Iterator[Step]:
    """Folds the events, and gives those later than version `after` as the commands made them."""
    gathered: list[pb.Event] = []
    for event in events:
        match = evolve(match, event)
        if match.version > after:
            gathered.append(event)
            if match.settled:
                yield Step(gathered, match)
                gathered = []
