import asyncio
import socket

import psutil
import pytest
import uvloop
from starlette.responses import PlainTextResponse

from facedown.server.addresses import Address
from facedown.server.http.port import HttpServer
from tests.wire import Wire


@pytest.mark.parametrize("port", ["http"], indirect=True)
async def test_the_kernel_probes_each_connection_for_a_client_that_has_vanished(server):
    async with Wire(server.address) as wire:
        await wire.create()
        [accepted] = [
            each.fd
            for each in psutil.Process().net_connections()
            if each.raddr and each.laddr.port == server.running.http.port
        ]
        with socket.fromfd(accepted, socket.AF_INET, socket.SOCK_STREAM) as connection:
            assert connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL) == 5


@pytest.mark.parametrize("rounds", range(10))
def test_a_request_that_arrives_as_the_server_stops_is_answered_or_never_begun(rounds, caplog):
    """It stops after each number of the event loop's rounds, on the loop that `serve` uses."""
    begun = []

    async def app(scope, receive, send):
        begun.append(scope)
        await asyncio.sleep(0.01)
        await PlainTextResponse("Hello")(scope, receive, send)

    async def stop_meanwhile(client):
        server = HttpServer(app, Address("127.0.0.1", 0), None, most_connections=10)
        await server.start()
        client.connect(("127.0.0.1", server.address.port))
        client.sendall(b"GET / HTTP/1.1\r\nhost: here\r\n\r\n")
        for _ in range(rounds):
            await asyncio.sleep(0)
        await server.stop()

    with socket.socket() as client:
        uvloop.run(stop_meanwhile(client))
        assert not caplog.records
        assert not begun or client.recv(1000).startswith(b"HTTP/1.1 200")
