"""The HTTP port, on our event loop. uvicorn speaks HTTP/1.1 and WebSocket, and http2.py HTTP/2."""

import asyncio
import logging
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.server import ServerState

from facedown.core.feature import LARGEST_MESSAGE
from facedown.runtime.faults import log, log_fault
from facedown.server.addresses import Address
from facedown.server.http.connections import IDLE_SECONDS, Connections
from facedown.server.http.http2 import PREFACE, Flusher, Http2
from facedown.server.tls import Tls

_UVICORN: dict[str, Any] = {
    "interface": "asgi3",
    "http": "h11",  # httptools sets no limit on the size of headers.
    "h11_max_incomplete_event_size": 2**16,
    "timeout_keep_alive": IDLE_SECONDS,
    "ws": "websockets-sansio",
    "ws_max_size": LARGEST_MESSAGE,
    "ws_per_message_deflate": False,  # A compressed size would depend on the cards.
    "proxy_headers": False,
    "log_config": None,
}
# The kernel notices a client that has vanished.
_PROBES = {
    "TCP_KEEPIDLE": 60,
    "TCP_KEEPINTVL": 5,
    "TCP_KEEPCNT": 4,
    "TCP_USER_TIMEOUT": 80_000,  # No probe is sent while a heartbeat is unacknowledged.
}
_HANDSHAKE_SECONDS = 5
_SWEEP_SECONDS = 5
_SECONDS_TO_STOP = 0.7
_ACCEPTED_AT_ONCE = 64


class HttpServer:
    def __init__(
        self, app: ASGIApp, address: Address, tls: Tls | None, most_connections: int
    ) -> None:
        self._app = app
        self._tls = tls and tls.context()
        self._most = most_connections
        self._socket = address.bind()
        self._socket.setblocking(False)
        _probe_peers(self._socket)
        self.address = address._replace(port=self._socket.getsockname()[1])
        self._loop = asyncio.get_running_loop()
        self._connections = Connections()
        self._flusher = Flusher()
        self._opening: dict[asyncio.Task[None], None] = {}
        self._config, self._state = uvicorn.Config(self._answer, **_UVICORN), ServerState()
        self._config.load()
        self._sweeping: asyncio.Task[None] | None = None
        logging.getLogger("uvicorn.error").setLevel(logging.ERROR)  # It warns of each bad request.

    async def start(self) -> None:
        self._loop.add_reader(self._socket.fileno(), self._accept)
        self._sweeping = asyncio.Task(self._sweep())

    async def stop(self) -> None:
        self._loop.remove_reader(self._socket.fileno())
        self._socket.close()
        # Without TLS a connection opens at once. If that were cancelled, uvloop would close it
        # without telling a request that had already begun on it.
        for task in filter(None, (self._sweeping, *(self._opening if self._tls else ()))):
            task.cancel()
        if self._opening:
            await asyncio.wait(self._opening, timeout=_SECONDS_TO_STOP / 2)
        transports = [each.transport for each in self._connections.open.values()]
        if self._state.tasks:
            await asyncio.wait(self._state.tasks, timeout=_SECONDS_TO_STOP / 2)
        for transport in transports:
            if not transport.is_closing():
                cast(Any, transport.get_protocol()).shutdown()
        deadline = self._loop.time() + _SECONDS_TO_STOP / 2
        while self._loop.time() < deadline and not all(each.is_closing() for each in transports):
            await asyncio.sleep(0.01)
        for transport in transports:
            transport.abort()
        for task in self._state.tasks:
            task.cancel()
        await asyncio.sleep(0)

    def _accept(self) -> None:
        for _ in range(_ACCEPTED_AT_ONCE):
            try:
                accepted, _ = self._socket.accept()
            except (BlockingIOError, ConnectionError):
                return
            except OSError as error:  # As when the process is out of files.
                log.error("the HTTP port cannot take connections", extra={"cause": str(error)})
                self._loop.remove_reader(self._socket.fileno())  # The next sweep tries again.
                return
            is_full = len(self._connections.open) + len(self._opening) >= self._most
            if is_full and not self._connections.make_room():
                accepted.close()
                return
            self._opening[task := asyncio.Task(self._open(accepted))] = None
            task.add_done_callback(self._opening.pop)
            if is_full:
                return  # The file that was given up is free only in the next round.

    async def _open(self, accepted: socket.socket) -> None:
        with suppress(OSError):
            await self._loop.connect_accepted_socket(
                lambda: _Undecided(self._connections, self._protocol_for),
                accepted,
                ssl=self._tls,
                ssl_handshake_timeout=_HANDSHAKE_SECONDS if self._tls else None,
            )

    def _protocol_for(self, first_bytes: bytes) -> asyncio.Protocol:
        if first_bytes.startswith(PREFACE):
            return Http2(self._answer, self._state.tasks, self._flusher)
        http1: Callable[..., asyncio.Protocol] = self._config.http_protocol_class
        return http1(config=self._config, server_state=self._state, app_state={})

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = self._connections.begin_request(peer := scope["client"])
        try:
            await self._app(scope, receive, send)
        except OSError:
            pass  # The caller has gone.
        except Exception as error:  # Its text, which uvicorn would log, may quote a card.
            log_fault(error, "answering over HTTP")
        finally:
            if connection:
                self._connections.end_request(peer, connection)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            self._connections.close_expired()
            self._loop.add_reader(self._socket.fileno(), self._accept)
            for transport in (each.transport for each in self._connections.open.values()):
                if not transport.is_closing() and isinstance(
                    protocol := transport.get_protocol(), Http2
                ):
                    protocol.drop_unread_answers()


class _Undecided(asyncio.Protocol):
    """A connection, until its first bytes say which protocol it speaks."""

    def __init__(
        self, connections: Connections, choose: Callable[[bytes], asyncio.Protocol]
    ) -> None:
        self._connections = connections
        self._choose = choose
        self._heard = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if peer := transport.get_extra_info("peername"):
            self._connections.add(peer[:2], self._transport)
        else:
            transport.close()

    def data_received(self, data: bytes) -> None:
        self._heard += data
        if not PREFACE.startswith(self._heard):
            protocol = self._choose(self._heard)
            self._transport.set_protocol(protocol)
            protocol.connection_made(self._transport)
            protocol.data_received(self._heard)

    def shutdown(self) -> None:
        self._transport.close()


def _probe_peers(listener: socket.socket) -> None:
    """Connections inherit these. Some systems lack some of them."""
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for name, value in _PROBES.items():
        with suppress(AttributeError, OSError):
            listener.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
