"""Every door works through nginx and HAProxy, as deploy/ configures them."""

import asyncio
import re
import secrets
import struct
from contextlib import AsyncExitStack, aclosing

import grpc
import httpx
import psycopg
import pytest
from websockets import ConnectionClosed, InvalidStatus, connect

from facedown.core.feeds import LONGEST_WAIT_SECONDS
from facedown.server.http.websocket_door import PATH as MULTIPLEX
from facedown_api import v1 as pb
from facedown_api.v1.service_pb2_grpc import MatchServiceStub
from facedown_client import AsyncClient
from scripts.programs import find_or_install
from tests.deploy.proxies import FILES, Certificate, proxying
from tests.servers import WITH_METRICS, ServerProcess, get
from tests.wire import reason, refused_by, some_move, until, updates_to

API = "/facedown.v1.MatchService"
STREAMS_PER_CALLER = 3
END_OF_STREAM = 2
"""The flag of a Connect stream's last frame, which holds any error."""


@pytest.fixture(scope="module", params=FILES)
def name(request):
    find_or_install(request.param)
    return request.param


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return Certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def servers(postgres_server):
    """Shared by the tests that stop neither, since starting them takes most of the time."""
    database = f"facedown_test_{secrets.token_hex(6)}"
    url = re.sub(r"^(\w+://[^/?]*)[^?]*", rf"\1/{database}", postgres_server)
    flags = ["--trusted-proxies", "1", "--max-streams-per-caller", str(STREAMS_PER_CALLER)]
    with psycopg.connect(postgres_server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {database}")
        started = [ServerProcess(url, *flags, *WITH_METRICS) for _ in range(2)]
        try:
            yield [server.ready() for server in started]
        finally:
            for server in started:
                server.kill()
            connection.execute(f"DROP DATABASE {database} WITH (FORCE)")


@pytest.fixture
async def proxy(name, servers, certificate, tmp_path):
    await until(lambda: not any(map(streams_on, servers)))
    with proxying(name, servers, certificate, tmp_path) as running:
        yield running


def streams_on(server):
    return float(re.search(r"(?m)^facedown_streams (.+)", get(server.metrics_url))[1])


def https(proxy):
    context = proxy.certificate.context()
    return httpx.AsyncClient(base_url=proxy.url, verify=context, trust_env=False, timeout=60)


def websocket_to(proxy, **more):
    url, context = f"wss://{proxy.address}{MULTIPLEX}", proxy.certificate.context()
    return connect(url, ssl=context, proxy=None, open_timeout=60, close_timeout=0.1, **more)


async def test_grpc_carries_moves_a_watch_and_the_reason_of_a_refusal(proxy):
    async with proxy.wire() as wire:
        table = await wire.create()
        watch = table.watch()
        await watch.read()
        version = (await table.move(3)).view.version
        assert (await updates_to(version, watch))[-1].view.version == version
        assert await reason(wire.view("nope")) == "MATCH_NOT_FOUND"


async def test_a_multiplex_stream_carries_megabytes(proxy):
    call = pb.Call(tag=1, token="x" * 50_000, get_request={"match_id": "nope"})
    async with proxy.wire() as wire:
        stream = MatchServiceStub(wire.channel).Multiplex()
        for _ in range(60):
            await stream.write(pb.MultiplexRequest(calls=[call]))
            [reply] = (await stream.read()).replies
            assert reply.error.reason
        await stream.write(pb.MultiplexRequest(calls=[pb.Call(tag=2, list_games_request={})]))
        assert (await stream.read()).replies[0].games_listed.games


async def test_the_websocket_opens_for_our_own_pages_and_no_others(proxy):
    async with proxy.wire() as wire, websocket_to(proxy, origin=proxy.url) as websocket:
        table = await wire.create()
        view = await table.mover()
        call = pb.Call(tag=1, token=table.tokens[view.you.seat], play_request=some_move(view))
        await websocket.send(pb.MultiplexRequest(calls=[call]).SerializeToString())
        [reply] = pb.MultiplexResponse.FromString(await websocket.recv()).replies
        assert reply.update.view.turn == 2
    with pytest.raises(InvalidStatus, match="403"):
        await websocket_to(proxy, origin="https://other.example")


async def connect_updates(response):
    unread = b""
    async for piece in response.aiter_raw():
        unread += piece
        while len(unread) >= (end := 5 + int.from_bytes(unread[1:5])):
            if unread[0] == END_OF_STREAM:
                assert unread[5:end] == b"{}"
                return
            message, unread = pb.WatchMatchResponse.FromString(unread[5:end]), unread[end:]
            if message.HasField("update"):
                yield message.update


async def test_a_connect_stream_gives_each_update_as_it_happens(proxy):
    async with proxy.wire() as wire, https(proxy) as client:
        table = await wire.create()
        request = pb.WatchMatchRequest(match_id=table.id).SerializeToString()
        body = struct.pack(">BI", 0, len(request)) + request
        headers = {"content-type": "application/connect+proto"}
        async with (
            client.stream("POST", f"{API}/WatchMatch", content=body, headers=headers) as response,
            aclosing(connect_updates(response)) as updates,
        ):
            assert (await anext(updates)).view.turn == 1
            await table.move()
            assert (await anext(updates)).view.turn == 2
            ended = await table.abort()
            assert [update.view.version async for update in updates] == [ended.version]


async def test_the_web_table_is_public_and_the_metrics_are_not(proxy):
    async with https(proxy) as client:
        assert "<html" in (await client.get("/")).text
        for path in ("/metrics", "/metrics?a", "/metrics/", "/%6detrics", "/metrics%0A"):
            assert (await client.get(path)).status_code == 404, path


async def test_each_address_has_its_own_allowance_whatever_it_claims(proxy):
    async def admits(address, claimed):
        more = {"local_addr": (address, 0), "additional_headers": {"x-forwarded-for": claimed}}
        websocket = await held.enter_async_context(websocket_to(proxy, **more))
        try:
            await websocket.send(b"")
            await websocket.recv()
        except ConnectionClosed as closed:
            assert closed.rcvd.reason == "TOO_MANY_STREAMS"
            return False
        return True

    async with AsyncExitStack() as held:
        claims = [f"192.0.2.{n}" for n in range(2 * STREAMS_PER_CALLER + 1)]
        assert False in [await admits("127.0.0.1", claimed) for claimed in claims]
        assert await admits("127.0.0.2", "127.0.0.1")


async def test_a_grpc_caller_cannot_claim_another_address_either(proxy):
    async with proxy.wire() as wire:
        request, held = pb.WatchMatchRequest(match_id=(await wire.create()).id), []
        watch = MatchServiceStub(wire.channel).WatchMatch
        with pytest.raises(grpc.aio.AioRpcError) as caught:
            for n in range(2 * STREAMS_PER_CALLER + 1):
                held.append(watch(request, metadata=[("x-forwarded-for", f"192.0.2.{n}")]))
                await held[-1].read()
        assert refused_by(caught.value).reason == "TOO_MANY_STREAMS"


async def test_a_match_carries_on_when_the_server_that_streams_it_stops(
    name, serve, postgres_url, certificate, tmp_path
):
    flags = ["--trusted-proxies", "1", *WITH_METRICS]
    starts = [asyncio.to_thread(serve, postgres_url, *flags) for _ in range(2)]
    pair = await asyncio.gather(*starts)
    with proxying(name, pair, certificate, tmp_path) as proxy:
        client = AsyncClient(proxy.address, tls=certificate.pem, timeout=60)
        async with client, proxy.wire() as wire:
            table = await wire.create()
            seats = {n: client.seat(table.id, token) for n, token in table.tokens.items()}

            async def move():
                [number, *_] = (await client.get_match(table.id)).waiting_for
                view = await seats[number].view()
                return (await seats[number].move(view, some_move(view))).view.version

            async with aclosing(seats[1].watch(after_version=0)) as watch:
                seen = [(await anext(watch)).view.version]
                await move()
                [streaming] = filter(streams_on, pair)
                stopping = asyncio.create_task(asyncio.to_thread(streaming.stop))
                await move()
                assert await stopping == 0
                for _ in range(4):
                    last = await move()
                while seen[-1] < last:
                    seen.append((await anext(watch)).view.version)
            stored = await updates_to(last, table.watch(1, after_version=0))
    assert seen == [update.view.version for update in stored]


@pytest.mark.parametrize(
    ("program", "setting"),
    [
        ("nginx", "client_body_timeout"),
        ("nginx", "grpc_read_timeout"),
        ("nginx", "proxy_read_timeout"),
        ("haproxy", "timeout client"),
        ("haproxy", "timeout server"),
    ],
)
def test_a_proxy_waits_longer_than_a_server_does(program, setting):
    """Read from the file, since seeing it would take a minute."""
    [seconds] = re.findall(rf"(?m)^ +{setting} (\d+)s", FILES[program].read_text())
    assert int(seconds) >= LONGEST_WAIT_SECONDS + 10


async def test_the_calls_that_name_one_match_go_to_one_server(proxy, servers):
    def counts():
        pages = [get(server.metrics_url) for server in servers]
        return [float(re.search(r'calls_total{rpc="ListGames"} (.*)', page)[1]) for page in pages]

    async def shares_of(matches):
        before = counts()
        for match in matches:
            named = [("facedown-match", match)] * bool(match)
            await MatchServiceStub(wire.channel).ListGames(pb.ListGamesRequest(), metadata=named)
        return sorted(now - then for now, then in zip(counts(), before, strict=True))

    async with proxy.wire() as wire:
        assert await shares_of(["abc"] * 30) == [0, 30]
        assert 0 not in await shares_of([f"match{n}" for n in range(30)])
        assert 0 not in await shares_of([""] * 30)
