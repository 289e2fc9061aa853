"""Puts one server under one load, and measures it from outside."""

import json
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.processes import Server, cpu_seconds, facedown_server, megabytes, started
from scripts.postgres import Cluster

PEER = Path(__file__).parent / "peer"
LONGEST_RUN_SECONDS = 300


class Figures(NamedTuple):
    moves_per_second: float
    server_us: float
    """CPU per move."""
    postgres_us: float
    p50_ms: float
    p99_ms: float
    megabytes: float


def facedown(
    cluster: Cluster, door: str, tables: int, seconds: float, pace: float = 0, spectators: int = 0
) -> Figures:
    flags = {
        "door": door,
        "tables": tables,
        "seconds": seconds,
        "pace": pace,
        "spectators": spectators,
    }
    with facedown_server(cluster.create_database()) as server:
        load = [sys.executable, "-m", "benchmarks.load", server.address]
        return _measure(cluster, server, load + [f"--{name}={to}" for name, to in flags.items()])


def boardgame_io(cluster: Cluster, tables: int, seconds: float, *, in_memory: bool) -> Figures:
    with _peer_server([] if in_memory else [cluster.create_database()]) as server:
        load = ["node", str(PEER / "load.cjs"), server.address, str(tables), str(seconds)]
        return _measure(cluster, server, load)


@contextmanager
def _peer_server(url: list[str]) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["env", "NODE_ENV=production", "node", str(PEER / "server.cjs"), str(port), *url]
    with started(command) as server:
        yield server


def _measure(cluster: Cluster, server: Server, command: list[str]) -> Figures:
    def sample() -> tuple[float, float, float]:
        return time.perf_counter(), cpu_seconds(server.pid), cpu_seconds(cluster.pid)

    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as load:
        assert load.stdout
        limit = threading.Timer(LONGEST_RUN_SECONDS, load.kill)
        limit.start()
        try:
            if load.stdout.readline() != "measuring\n":
                raise RuntimeError(f"the load failed: {command}")
            before = sample()
            line = load.stdout.readline()
            after, memory = sample(), megabytes(server.pid)
        finally:
            limit.cancel()
            load.kill()
    latencies = sorted(json.loads(line))
    moves = len(latencies)
    seconds, server_cpu, postgres_cpu = (
        end - start for start, end in zip(before, after, strict=True)
    )
    return Figures(
        moves_per_second=moves / seconds,
        server_us=server_cpu / moves * 1e6,
        postgres_us=postgres_cpu / moves * 1e6,
        p50_ms=latencies[moves // 2] * 1e3,
        p99_ms=latencies[moves * 99 // 100] * 1e3,
        megabytes=memory,
    )
