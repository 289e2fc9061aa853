"""How a table knows whom its host has muted."""

from facedown.match.state import Match, Player


def marks_of(match: Match, player: Player) -> set[int]:
    """The versions at which the player joined, now and first. They are muted if either is."""
    return {player.joined, match.departed.get(player.external_id, player.joined)}
