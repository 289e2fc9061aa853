"""How a table knows whom its host has muted."""

from facedown.kit import Seat
from facedown.match.state import Match


def marks_of(match: Match, seat: Seat) -> set[int]:
    """The versions at which the player joined, now and first. They are muted if either is."""
    player = match.players[seat]
    return {player.joined, match.departed.get(player.external_id, player.joined)}
