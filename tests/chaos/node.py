"""One place for a server: the processes that are there now, their link, and the line to them."""

import asyncio
import signal
import sys
from contextlib import suppress
from pathlib import Path
from unittest import mock

import psutil

from tests import servers
from tests.chaos.databases import lasting_port
from tests.chaos.line import Line
from tests.chaos.link import Link

_PLANTER = [sys.executable, "-P", str(Path(__file__).with_name("planted.py"))]
_MOST_STARTS = 20


class Node:
    retries_by_itself = False

    def __init__(self, database, history, workers, bugs):
        self.link = Link(database)
        self.workers = workers
        self.ports = {"grpc_port": lasting_port(), "http_port": lasting_port()}
        self.grpc, self.http = (f"127.0.0.1:{port}" for port in self.ports.values())
        self.line = None
        """None while no server is here."""
        self.busy = asyncio.Lock()
        """Held by the fault that is working on this node."""
        self.client_fault = ""
        """What its clients are to do wrong: "stall" or "cancel"."""
        self.client_struck = asyncio.Event()
        self._database = database
        self._history = history
        self._command = [*_PLANTER, ",".join(bugs)] if bugs else servers.FACEDOWN
        self._server = None

    async def __aenter__(self):
        await self.link.__aenter__()
        return self

    async def __aexit__(self, *_):
        await self.kill()
        await self.link.aclose()

    async def start(self):
        """Tries again as a supervisor would, since a server exits if it finds Postgres down."""
        flags = ["--workers", str(self.workers), *servers.WITH_METRICS]
        for tries_left in reversed(range(_MOST_STARTS)):
            await asyncio.to_thread(self._database.ask, "SELECT")
            with mock.patch.object(servers, "FACEDOWN", self._command):
                self._server = servers.ServerProcess(self.link.url, *flags, **self.ports)
            try:
                await asyncio.to_thread(self._server.ready)
            except AssertionError:
                if not tries_left:
                    raise
                await self.kill()
                await asyncio.sleep(1)
            else:
                self.line = Line(self.grpc, self.http, self._history.doors)
                return

    def _children(self):
        with suppress(psutil.Error):
            return psutil.Process(self._server.process.pid).children()
        return []

    def listening_workers(self):
        def listens(worker):
            with suppress(psutil.Error):
                return any(each.status == psutil.CONN_LISTEN for each in worker.net_connections())
            return False

        return [*filter(listens, self._children())]

    def signal(self, number):
        children = self._children() if self._server.process.poll() is None else []
        self._server.process.send_signal(number)
        for child in children:
            with suppress(psutil.Error):
                child.send_signal(number)

    async def terminate(self):
        if status := await asyncio.to_thread(self._server.stop):
            self._history.surprises.append(f"A server met SIGTERM with exit status {status}.")
        await self._clear()

    async def kill(self):
        if self.line and (status := self._server.process.poll()) is not None:
            self._history.exits.append(status)
        await self._clear()

    async def _clear(self):
        if self._server:
            self.signal(signal.SIGKILL)
            self._server.kill()
            self._history.output.append(self._server.log)
        line, self.line, self._server = self.line, None, None
        if line:
            await line.close()

    def metrics(self):
        return servers.get(self._server.metrics_url)
