"""One place for a server: the process that is there now, its link to Postgres, and its line."""

import asyncio
import signal
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from unittest import mock

from tests import servers
from tests.chaos.line import Line
from tests.chaos.link import Link

_PLANTER = [sys.executable, "-P", str(Path(__file__).with_name("planted.py"))]
_MOST_STARTS = 10


class Node:
    def __init__(self, database_url, history, bug):
        self.link = Link(database_url)
        self.line = None
        """None while no server is here."""
        self.busy = asyncio.Lock()
        """Held by the fault that is working on this node."""
        self.client_fault = ""
        """What its clients are to do wrong: "stall" or "cancel"."""
        self.client_struck = asyncio.Event()
        self._history = history
        self._command = [*_PLANTER, bug] if bug else servers.FACEDOWN
        self._server = None

    async def __aenter__(self):
        await self.link.__aenter__()
        return self

    async def __aexit__(self, *_):
        await self.kill()
        await self.link.__aexit__()

    async def start(self):
        """Tries again as a supervisor would, since a server exits if it finds Postgres down."""
        for tries_left in reversed(range(_MOST_STARTS)):
            with mock.patch.object(servers, "FACEDOWN", self._command):
                self._server = servers.ServerProcess(self.link.url, "--no-rate-limits")
            try:
                await asyncio.to_thread(self._server.ready)
            except AssertionError:
                if not tries_left:
                    raise
                await self.kill()
            else:
                self.line = Line(self._server.address)
                return

    def signal(self, number):
        self._server.process.send_signal(number)

    async def terminate(self):
        if status := await asyncio.to_thread(self._server.stop):
            self._history.surprises.append(f"A server met SIGTERM with exit status {status}.")
        await self.kill()

    async def kill(self):
        if self._server:
            self.signal(signal.SIGCONT)
            self._server.kill()
            self._history.output += self._server.log
        line, self.line, self._server = self.line, None, None
        if line:
            await line.close()

    def metrics(self):
        with closing(HTTPConnection("127.0.0.1", self._server.http_port, timeout=30)) as http:
            http.request("GET", "/metrics")
            return http.getresponse().read().decode()
