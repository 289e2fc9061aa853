"""Bots for Bluff."""

from facedown.bots.bot import Bot
from facedown.games.commands import MoveRequest
from facedown_api import v1 as pb


class Normal(Bot):
    """Mostly honest, and the more suspicious the less room its own hand leaves for a claim."""

    def choose(self, view: pb.MatchView) -> MoveRequest:
        table, you = view.bluff, view.you
        true = [card for card in you.hand if card.rank == table.called_rank]
        if pb.COMMAND_PLAY in you.prompt.commands:
            false = [card for card in you.hand if card.rank != table.called_rank]
            lies = self.random.choice([0, 0, 0, 1] if true else [1, 1, 2])
            cards = true + self.random.sample(false, min(lies, len(false)))
            return pb.PlayRequest(cards=cards[: you.prompt.max_cards])
        play = table.last_play
        room = len(view.seats) - len(true) - play.count
        going_out = table.hand_sizes[play.seat - 1] == 0
        if going_out or room < 0 or self.random.random() < 0.4 / (room + 1):
            return pb.ChallengeRequest()
        return pb.PassRequest()
