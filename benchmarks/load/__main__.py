"""Prints "measuring" after the warm-up, and then each move's latency in seconds, as a JSON list."""

import argparse
import asyncio
import gc
import json
import os

from benchmarks.load.doors import MultiplexDoor, UnaryDoor
from benchmarks.load.table import Table


async def main(given: argparse.Namespace) -> None:
    latencies: list[float] = []
    all_seated = asyncio.Event()
    gc.disable()  # The load's own pauses would be counted as the server's.
    async with asyncio.TaskGroup() as tasks:
        shared = MultiplexDoor(given.address, tasks) if given.door == "multiplex" else None
        for first in range(0, given.tables, 50):
            tables = [
                Table(
                    shared or UnaryDoor(given.address, tasks),
                    latencies,
                    given.spectators,
                    given.pace,
                )
                for _ in range(min(50, given.tables - first))
            ]
            for table in tables:
                tasks.create_task(table.play_for_ever(all_seated))
            for table in tables:
                await table.seated.wait()
        all_seated.set()
        await asyncio.sleep(given.warm_up)
        latencies.clear()
        print("measuring", flush=True)
        await asyncio.sleep(given.seconds)
        print(json.dumps(latencies), flush=True)
        os._exit(0)  # Closing thousands of streams politely would take longer than the run.


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address")
    parser.add_argument("--door", choices=["unary", "multiplex"], required=True)
    parser.add_argument("--tables", type=int, required=True)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--warm-up", type=float, default=2)
    parser.add_argument("--spectators", type=int, default=0)
    parser.add_argument("--pace", type=float, default=0, help="seconds between a table's moves")
    asyncio.run(main(parser.parse_args()))
