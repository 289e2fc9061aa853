"""How a table knows whom its host has muted."""

from facedown.access.signing import Signer
from facedown.kit import Seat
from facedown.match.state import Match


def marks_of(signer: Signer, match: Match, seat: Seat) -> set[int]:
    """A player is muted if any of these is.

    One is the version at which they joined. The other is a keyed hash of their external_id, so
    that they cannot shed a mute by leaving and joining again.
    """
    player = match.players[seat]
    if not player.external_id:
        return {player.joined}
    return {player.joined, int.from_bytes(signer.digest("mute", match.id, player.external_id)[:8])}
