"""Whether a server's memory grows with the matches that it has finished."""

import asyncio

from benchmarks.processes import facedown_server, megabytes
from facedown_client import AsyncClient

TABLES = 20


async def _brief_match(client: AsyncClient) -> None:
    match = await client.create_match("bluff", ["Ann", "Bo", "Cy", "Di"])
    seat = match.seats[match.view.waiting_for[0] - 1]
    watch = seat.watch()
    view = (await anext(watch)).view
    await seat.play(view, view.you.hand[:1])
    await match.end()
    async for _ in watch:
        pass


async def megabytes_after(database_url: str, matches: int, every: int) -> dict[int, float]:
    """Each match is created, watched, played in once and ended."""

    async def table() -> None:
        for _ in range(every // TABLES):
            await _brief_match(client)

    memory = {}
    with facedown_server(database_url) as server:
        async with AsyncClient(server.address, timeout=60) as client:
            for finished in range(every, matches + 1, every):
                await asyncio.gather(*(table() for _ in range(TABLES)))
                memory[finished] = megabytes(server.pid)
    return memory
