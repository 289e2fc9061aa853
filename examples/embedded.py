"""Plays Bluff against two bots, with no server and no network: python examples/embedded.py"""

import asyncio
from tempfile import TemporaryDirectory

from google.protobuf.duration_pb2 import Duration

import facedown
from facedown_api import v1 as pb


async def move(host: facedown.Host, view: pb.MatchView, token: str) -> None:
    if pb.COMMAND_PLAY in view.you.prompt.commands:
        honest = [card for card in view.you.hand if card.rank == view.bluff.called_rank]
        cards = (honest or view.you.hand[:1])[: view.you.prompt.max_cards]
        play = pb.PlayRequest(match_id=view.match_id, turn=view.turn, cards=cards)
        await host.play(play, token=token)
    else:
        await host.pass_(pb.PassRequest(match_id=view.match_id, turn=view.turn), token=token)


async def main(database: str) -> None:
    # Zero means no clocks, and bots that do not pause to seem human.
    zero = Duration()
    options = pb.MatchOptions(
        bluff=pb.BluffOptions(),
        seats=3,
        play_time=zero,
        respond_time=zero,
        match_time=zero,
        bot_delay=zero,
    )
    players = [pb.Player(name="Ann"), pb.Player(bot=pb.Bot()), pb.Player(bot=pb.Bot())]

    async with facedown.Host.open(database) as host:
        created = await host.create_match(pb.CreateMatchRequest(options=options, players=players))
        view, token = created.view, created.seat_tokens[0].token
        watch = pb.WatchMatchRequest(match_id=view.match_id)
        async for message in host.watch_match(watch, token=token):
            view = message.update.view  # Empty in a heartbeat.
            if view.you.HasField("prompt"):
                await move(host, view, token)
        print(view.seats[view.result.winners[0] - 1].player.name, "wins")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        asyncio.run(main(f"sqlite:///{folder}/facedown.db"))
