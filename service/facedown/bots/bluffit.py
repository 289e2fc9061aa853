"""Bots for BLUFFIT."""

from facedown.bots.bot import Bot
from facedown.games.commands import MoveRequest
from facedown_api import v1 as pb


class Normal(Bot):
    """Spends strong cards on rich rounds, and challenges when that is worth more than a claim."""

    def choose(self, view: pb.MatchView) -> MoveRequest:
        you, at_stake = view.you, view.bluffit.scoring_cards
        if pb.COMMAND_PLAY in you.prompt.commands:
            wanted = at_stake[-1].card.rank + self.random.uniform(-4, 1)
            return pb.PlayRequest(cards=[min(you.hand, key=lambda c: abs(c.rank - wanted))])
        free = you.prompt.claimable_cards[-1]
        held = [scoring for scoring in at_stake if scoring.holder]
        if held and held[-1].card.rank * you.face_down[0].rank / 10 > free.rank:
            return pb.ChallengeRequest(target_seat=held[-1].holder)
        return pb.ClaimRequest(card=free)
