"""A Bluff bot of your own, which runs unchanged in the simulator and against a server.

facedown simulate --bots examples.my_bot:Sceptic,baseline,baseline,baseline
python examples/my_bot.py [HOST:PORT]
"""

import sys
from collections import Counter

from facedown import Bot
from facedown_api import v1 as pb
from facedown_client import Client, MoveRequest, bot


class Sceptic(Bot):
    """Tells the truth when it can, and grows suspicious of whoever has been caught lying."""

    def __init__(self) -> None:
        self.caught: Counter[int] = Counter()

    def observe(self, update: pb.Update) -> None:
        for event in update.events:
            challenge = event.bluff.play_challenged
            if challenge.shown and not challenge.truthful:
                self.caught[challenge.target_seat] += 1

    def choose(self, view: pb.MatchView) -> MoveRequest:
        table, you = view.bluff, view.you
        if pb.COMMAND_PLAY in you.prompt.commands:
            true = [card for card in you.hand if card.rank == table.called_rank]
            return pb.PlayRequest(
                cards=true[: you.prompt.max_cards] or [self.random.choice(you.hand)]
            )
        seat = table.last_play.seat
        suspicion = min(0.1 + 0.05 * self.caught[seat], 0.5)
        if table.hand_sizes[seat - 1] == 0 or self.random.random() < suspicion:
            return pb.ChallengeRequest()
        return pb.PassRequest()


def main(address: str = "127.0.0.1:50051") -> None:
    with Client(address) as client:
        match = client.create_match("bluff", ["Sceptic", bot(), bot(), bot()], bot_delay=0)
        last = match.seats[0].autoplay(Sceptic())
        print("Place", last.result.seats[0].place, "of 4")


if __name__ == "__main__":
    main(*sys.argv[1:])
