"""Plays every seat of a match of Bluff: python examples/play.py [HOST:PORT]"""

import asyncio
import sys
from contextlib import suppress

from facedown_api import v1 as pb
from facedown_client import AsyncClient, AsyncSeat, TurnOverError


async def play(seat: AsyncSeat) -> None:
    async for view in seat.turns():
        with suppress(TurnOverError):  # A time-out moved first; wait for the next turn.
            if pb.COMMAND_PLAY in view.you.prompt.commands:
                await seat.play(view, view.you.hand[: view.you.prompt.max_cards])
            else:
                await seat.pass_(view)


async def main(address: str = "127.0.0.1:50051") -> None:
    async with AsyncClient(address) as client:
        match = await client.create_match("bluff", ["Ann", "Bo", "Cy"], seats=3)
        await asyncio.gather(*map(play, match.seats))
        view = await match.refresh()
        print(view.seats[view.result.winners[0] - 1].player.name, "wins")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
