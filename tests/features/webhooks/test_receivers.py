import asyncio
import logging
import socket
import ssl
import struct
from base64 import b64encode
from contextlib import asynccontextmanager, closing

import httpx
import pytest
import uvloop

from facedown.features.webhooks import receivers as module
from facedown.features.webhooks.hooks import Webhook
from facedown.features.webhooks.payloads import trial_payload
from facedown.features.webhooks.receivers import Receivers
from tests.deploy.proxies import Certificate
from tests.receiver import Receiver

OK = b"HTTP/1.1 200 OK\r\n"
ELSEWHERE = "hooks.invalid"
"""Only a test's own proxy is ever asked for it."""


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


async def failures_at(url, tries=1):
    webhook = Webhook("hook", "acme", url, b"secret", None, 0, 0, 0, None, None, {}, {}, ())
    receivers = Receivers()
    sent = [await receivers.send(webhook, trial_payload(0), 0) for _ in range(tries)]
    await receivers.close()
    return [failure.why for failure in sent if failure]


@asynccontextmanager
async def proxy_to(receiver, greet):
    """A proxy that joins every caller to the receiver. Gives its address, and what was asked."""
    asked = []

    async def copy(reader, writer):
        with closing(writer):
            while data := await reader.read(2**16):
                writer.write(data)

    async def join(reader, writer):
        asked.append(await greet(reader, writer))
        from_receiver, to_receiver = await asyncio.open_connection(*receiver.address.split(":"))
        both = copy(reader, to_receiver), copy(from_receiver, writer)
        await asyncio.gather(*both, return_exceptions=True)

    async with await asyncio.start_server(join, "127.0.0.1", 0) as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", asked


async def socks5(reader, writer):
    asked = b""
    for reply in b"\5\2", b"\1\0", b"\5\0\0\1" + bytes(6):  # Log in; welcome; connected.
        asked += await reader.read(1000)
        writer.write(reply)
    return asked


async def tunnel(reader, writer):
    asked = await reader.readuntil(b"\r\n\r\n")
    writer.write(OK + b"\r\n")
    return asked


@pytest.fixture
def secure_receiver(tmp_path, monkeypatch):
    Certificate(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "chain-and-key.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "chain.pem"))
    with closing(Receiver(tls)) as running:
        yield running


@pytest.mark.parametrize("hangs_up", [False, True])
@pytest.mark.parametrize(
    "rest",
    [
        b"\r\n",
        b"content-length: 10\r\n\r\nok",
        b"transfer-encoding: chunked\r\n\r\n2\r\nok\r\n",
        b"transfer-encoding: chunked\r\n\r\nno chunk\r\n",
    ],
)
async def test_the_status_alone_decides(receiver, rest, hangs_up):
    receiver.raw, receiver.hangs_up = OK + rest, hangs_up
    assert await failures_at(receiver.url, tries=2) == []
    receiver.raw = b"HTTP/1.1 410 Gone\r\n" + rest
    assert await failures_at(receiver.url) == ["HTTP 410, so it is paused"]


async def test_a_receiver_that_writes_past_its_length_spoils_one_answer_at_most(receiver):
    receiver.raw = OK + b"content-length: 2\r\n\r\nokay\r\n"
    assert len(await failures_at(receiver.url, tries=8)) <= 1


async def test_a_connection_is_used_again(receiver, monkeypatch):
    monkeypatch.setattr(module, "_SECONDS_FOR_BODY", 60)
    receiver.raw = OK + b"content-length: 2\r\n\r\nok"
    assert (await failures_at(receiver.url, tries=3), receiver.connections) == ([], 1)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("NO_PROXY", "localhost,[::1]"),
        ("NO_PROXY", "fd00::/8"),
        ("ALL_PROXY", "socks5://127.0.0.1:41001"),
        ("ALL_PROXY", "socks://127.0.0.1:41001"),
        ("HTTPS_PROXY", "http://127.0.0.1:port"),
        ("SSL_CERT_FILE", "/no/such/file"),
    ],
)
async def test_a_variable_that_is_not_about_a_url_does_not_stop_it(
    receiver, monkeypatch, name, value
):
    monkeypatch.setenv("HTTP_PROXY", receiver.address)
    monkeypatch.setenv(name, value)
    assert await failures_at(f"http://{ELSEWHERE}/hooks") == await failures_at(receiver.url) == []
    # Only a proxy is sent the whole URL.
    assert [each.path for each in receiver.got] == [f"http://{ELSEWHERE}/hooks", "/hooks"]


async def test_a_socks_proxy_is_used_and_its_password_is_not_logged(receiver, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    async with proxy_to(receiver, socks5) as (address, asked):
        monkeypatch.setenv("ALL_PROXY", f"socks5://ann:hush@{address}")
        assert await failures_at(f"http://{ELSEWHERE}/hooks") == []
    assert b"hush" in asked[0] and ELSEWHERE.encode() in asked[0] and len(receiver.got) == 1
    assert "hush" not in caplog.text


async def test_https_goes_through_a_tunnel_and_is_still_verified(secure_receiver, monkeypatch):
    async with proxy_to(secure_receiver, tunnel) as (address, asked):
        monkeypatch.setenv("HTTPS_PROXY", f"http://{address}")
        monkeypatch.setenv("NO_PROXY", "[::1]")
        [why] = await failures_at(f"https://{ELSEWHERE}/hooks")
    assert asked[0].startswith(f"CONNECT {ELSEWHERE}:443 ".encode())
    assert "Hostname mismatch" in why


async def test_a_receiver_on_loopback_is_trusted_by_ssl_cert_file_too(secure_receiver):
    assert await failures_at(secure_receiver.url) == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ALL_PROXY", "socks4://ann:hush@127.0.0.1:41001"),
        ("HTTPS_PROXY", "http://ann:hush@127.0.0.1:port"),
        ("SSL_CERT_FILE", "/no/such/file"),
    ],
)
async def test_a_variable_that_cannot_be_used_is_named(receiver, monkeypatch, name, value):
    monkeypatch.setenv("ALL_PROXY", f"http://{receiver.address}")
    monkeypatch.setenv(name, value)
    [why] = await failures_at(f"https://{ELSEWHERE}/hooks")
    assert name in why and "hush" not in why


async def test_an_embedders_log_has_its_own_requests_and_no_webhooks_url(receiver, caplog):
    caplog.set_level(logging.DEBUG)
    receiver.status, receiver.headers = 308, {"location": "/hooks/?key=hush"}
    await failures_at(f"http://ann:hush@{receiver.address}/hooks?key=hush")
    [got] = receiver.got
    assert got.path == "/hooks?key=hush"
    assert got.headers["Authorization"] == f"Basic {b64encode(b'ann:hush').decode()}"
    assert "hush" not in caplog.text

    async with httpx.AsyncClient() as own:
        await own.post(f"{receiver.url}?own", content=b"{}")
    assert f"{receiver.url}?own" in caplog.text


def reset_next(listener):
    """As a port forwarder may, when nothing is behind it."""
    with listener.accept()[0] as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def test_a_connection_reset_as_soon_as_it_is_made_is_a_failure_like_any_other():
    async def send_to(listener, passes):
        """The reset comes after that many passes of uvloop, on which servers run."""
        loop = asyncio.get_running_loop()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/hooks"
        webhook = Webhook("hook", "acme", url, b"secret", None, 0, 0, 0, None, None, {}, {}, ())
        receivers, knocked = Receivers(), asyncio.Event()
        loop.add_reader(listener, knocked.set)
        sending = asyncio.create_task(receivers.send(webhook, trial_payload(0), 0))
        await knocked.wait()
        for _ in range(passes):
            await asyncio.sleep(0)
        reset_next(listener)
        loop.remove_reader(listener)
        failure = await sending
        await receivers.close()
        return failure

    with socket.create_server(("127.0.0.1", 0)) as listener:
        failures = [uvloop.run(send_to(listener, passes)) for passes in range(5)]
    causes = {failure.why.partition(":")[0] for failure in failures}
    assert causes <= {"cannot connect", "the exchange failed"}
