"""What the summary of a match of BLUFFIT counts. Nobody claims a card, so nothing is a bluff."""

from collections.abc import Iterator

from facedown.games.bluffit.state import Bluffit
from facedown.games.cards import Seat
from facedown.games.game import CHALLENGES_LOST, CHALLENGES_WON
from facedown_api import v1 as pb

FEATS = (CHALLENGES_WON, CHALLENGES_LOST)


def feats_in(state: Bluffit, event: pb.Event) -> Iterator[tuple[str, Seat]]:
    if event.bluffit.HasField("challenge_settled"):
        challenge = event.bluffit.challenge_settled
        won = challenge.winner == challenge.seat
        yield CHALLENGES_WON if won else CHALLENGES_LOST, challenge.seat
