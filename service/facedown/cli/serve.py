"""`facedown serve`."""

import asyncio
import shutil
import signal
import sys
from typing import Annotated

import typer

from facedown.cli import options
from facedown.cli.console import run
from facedown.host.engine import Engine
from facedown.server.addresses import Address
from facedown.server.server import Running, serving
from facedown_store import StoreError


def serve(
    database: options.Database = None,
    grpc: Annotated[
        str, typer.Option(envvar="FACEDOWN_GRPC", metavar="HOST:PORT", help="Where to serve gRPC.")
    ] = "127.0.0.1:50051",
    require_key: Annotated[
        bool,
        typer.Option(
            "--require-key", envvar="FACEDOWN_REQUIRE_KEY", help="Let only apps create matches."
        ),
    ] = False,
) -> None:
    """Host matches until interrupted."""
    run(
        _serve(options.database_url(database), options.address(grpc, "--grpc"), require_key),
        StoreError,
    )


async def _serve(url: str, address: Address, require_key: bool) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    async with serving(await Engine.open(url, require_key=require_key), address) as running:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
        print(_welcome(running), flush=True)
        await stop.wait()


def _welcome(running: Running) -> str:
    command = sys.argv[0] if shutil.which(sys.argv[0]) else "facedown"
    return (
        f"Facedown is serving.\n"
        f"  database  {running.engine.service.store.description}\n"
        f"  gRPC      {running.grpc}\n"
        f"Watch a match:  {command} demo --server {running.grpc}"
    )
