"""`facedown demo`: four players on the SDK, and a spectator who tells what they do."""

import asyncio
import random
from contextlib import suppress
from typing import Annotated

import typer
from rich.console import Console

from facedown.cli import options
from facedown.cli.connection import connect
from facedown.cli.console import run
from facedown_api import v1 as pb
from facedown_client import AsyncClient, AsyncSeat, MoveRequest, TurnOverError
from facedown_client.narration import narrate

PLAYERS = ("Ann", "Bo", "Cy", "Di")
SECONDS_PER_LINE = 0.04
# Careful Bluff can go on for hundreds of turns. From the first of these turns the players shed
# all they can, and from the second they stop challenging. Some hand then holds at most 13 cards,
# so the match is over four laps later, by turn 80.
HURRY_TURN = 20
TRUSTING_TURN = 46


def demo(
    game: options.GameName = options.Game.BLUFF,
    server: Annotated[
        str | None,
        typer.Option(
            envvar="FACEDOWN_SERVER",
            metavar="HOST:PORT",
            help="Play on this server, not a throwaway one.",
        ),
    ] = None,
    token: options.Token = None,
) -> None:
    """Play a whole match over gRPC, and narrate it as a spectator sees it."""
    run(_demo(game, server, token))


async def _demo(game: options.Game, server: str | None, token: str | None) -> None:
    async with connect(server or None, token) as client:
        match = await client.create_match(game.value, PLAYERS)
        tasks = [asyncio.create_task(_play(seat)) for seat in match.seats]
        tasks.append(asyncio.create_task(_spectate(client, match.match_id)))
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


async def _spectate(client: AsyncClient, match_id: str) -> None:
    console = Console()
    async for update in client.watch_match(match_id, after_version=0):
        for line in narrate(update, console.encoding):
            console.print(line, soft_wrap=True)
            if console.is_terminal:
                await asyncio.sleep(SECONDS_PER_LINE)


async def _play(seat: AsyncSeat) -> None:
    async for view in seat.turns():
        choose = _bluff_move if view.HasField("bluff") else _bluffit_move
        with suppress(TurnOverError):
            await seat.move(view, choose(view))


def _bluff_move(view: pb.MatchView) -> MoveRequest:
    table, hand, prompt = view.bluff, view.you.hand, view.you.prompt
    honest = [card for card in hand if card.rank == table.called_rank]
    hurried = view.turn >= HURRY_TURN
    if pb.COMMAND_PLAY in prompt.commands:
        count = prompt.max_cards if hurried else len(honest) or random.randint(1, 2)
        lies = [card for card in hand if card.rank != table.called_rank]
        random.shuffle(lies)
        return pb.PlayRequest(cards=(honest + lies)[: min(count, prompt.max_cards)])
    would_win = table.hand_sizes[table.last_play.seat - 1] == 0
    suspicious = random.random() < (0.15 if hurried else 0.4)
    if view.turn < TRUSTING_TURN and (would_win or suspicious):
        return pb.ChallengeRequest()
    return pb.PassRequest()


def _bluffit_move(view: pb.MatchView) -> MoveRequest:
    prompt = view.you.prompt
    if pb.COMMAND_PLAY in prompt.commands:
        return pb.PlayRequest(cards=[random.choice(view.you.hand)])
    strong = view.you.face_down[0].rank >= 6
    wanted = [
        one
        for one in view.bluffit.scoring_cards
        if not one.holder or (strong and one.holder in prompt.target_seats)
    ]
    best = max(wanted, key=lambda one: (one.card.rank, not one.holder))
    if best.holder:
        return pb.ChallengeRequest(target_seat=best.holder)
    return pb.ClaimRequest(card=best.card)
