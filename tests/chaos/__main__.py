"""Plays matches on real servers under faults, then checks the six promises."""

import argparse
import asyncio
import os
import pickle
import signal
import sys
import tempfile
import time

# Postgres is restarted while calls are in flight, and gRPC's fork handlers would then crash the
# child before it became pg_ctl.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"

from scripts.postgres import Cluster
from tests.chaos.checkers import CHECKERS
from tests.chaos.figures import figures
from tests.chaos.history import History
from tests.chaos.plan import Plan
from tests.chaos.run import run

_BREACHES_SHOWN = 10


def main():
    plan = _plan()
    with Cluster(fsync=True) as cluster:
        history = asyncio.run(_run_aloud(plan, cluster))
    for name, count in figures(history).items():
        print(f"{name:32}{count:>10,}")
    kept = [_tell("the run itself", history.surprises)]
    kept += [_tell(checker.__name__, [*checker(history)]) for checker in CHECKERS]
    if all(kept):
        return 0
    with tempfile.NamedTemporaryFile(prefix="chaos-", suffix=".pickle", delete=False) as file:
        pickle.dump(history, file)
    return f"The history is in {file.name}"


def _plan():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    for name, meaning in {
        "seed": "chooses the tables and the faults",
        "commands": "the fewest moves to have accepted",
        "faults": "how many faults to inflict",
        "tables": "how many matches to keep in play",
        "match_seconds": "the limit on each match",
        "fault_seconds": "the longest freeze or stall",
        "most_seconds": "when to give up",
    }.items():
        flag, meaning = f"--{name.replace('_', '-')}", f"{meaning} (%(default)s)"
        parser.add_argument(flag, type=_count, default=getattr(Plan, name), help=meaning)
    return Plan(**vars(parser.parse_args()))


def _count(text):
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("must be a whole number, 0 or more")
    return int(text)


async def _run_aloud(plan, cluster):
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, asyncio.current_task().cancel)
    history, started = History(), time.monotonic()
    running = asyncio.create_task(run(plan, cluster, history))
    try:
        while not running.done():
            await asyncio.wait([running], timeout=15)
            progress = f"{history.commands:,} commands, {history.faults.total()} faults"
            print(f"{time.monotonic() - started:4.0f} s: {progress}", flush=True)
    finally:
        running.cancel()
        await asyncio.wait([running])
    return running.result()


def _tell(name, breaches):
    print(f"{name:32}{f'{len(breaches):,} WRONG' if breaches else 'ok':>10}", flush=True)
    for breach in breaches[:_BREACHES_SHOWN]:
        print(f"  {breach}")
    return not breaches


if __name__ == "__main__":
    try:
        sys.exit(main())
    except asyncio.CancelledError:
        sys.exit("Interrupted.")
