"""Who is looking, and which secrets that lets them keep."""

from typing import NamedTuple

from facedown.games.cards import Seat
from facedown_api import v1 as pb


class Viewer(NamedTuple):
    seat: Seat = 0
    app: bool = False
    """The app that owns the match."""
    all_cards: bool = False
    """Only ever for a finished match."""

    def may_see(self, secret: pb.Secret) -> bool:
        if secret.app:
            return self.app
        return self.all_cards or self.seat in secret.seats


SPECTATOR = Viewer()


def event_for(viewer: Viewer, event: pb.Event) -> pb.Event:
    """The one place where an event loses the secrets that are not the viewer's."""
    kept = [secret for secret in event.secrets if viewer.may_see(secret)]
    if len(kept) == len(event.secrets):
        return event
    copy = pb.Event()
    copy.CopyFrom(event)
    del copy.secrets[:]
    copy.secrets.extend(kept)
    return copy
