"""The database goes away under a running server, and comes back."""

import asyncio
import http.client
from functools import partial

import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from facedown_api import v1 as pb
from scripts.postgres import Cluster
from tests.faults.evidence import history
from tests.wire import refusal, some_move, until

WELL = {"": "SERVING", "liveness": "SERVING", "/readyz": 200, "/livez": 200}
CUT_OFF = {"": "NOT_SERVING", "liveness": "SERVING", "/readyz": 503, "/livez": 200}
UNAVAILABLE = ("STORE_UNAVAILABLE", "UNAVAILABLE")


@pytest.fixture
def stopped():
    with Cluster(fsync=False) as cluster:
        yield cluster.create_database(), partial(cluster.stop, "immediate"), cluster.start


@pytest.fixture
def frozen(proxy):
    return proxy.url, proxy.freeze, proxy.thaw


@pytest.fixture
def outage(request, proxy):
    """A database's URL, what takes it away, and what brings it back."""
    return request.getfixturevalue(request.param)


def http_status(server, path):
    connection = http.client.HTTPConnection("127.0.0.1", server.http_port, timeout=30)
    try:
        connection.request("GET", path)
        return connection.getresponse().status
    finally:
        connection.close()


async def health_is(expected, server):
    stub, said = health_pb2_grpc.HealthStub(server.wire.channel), {}
    for name in expected:
        if name.startswith("/"):
            said[name] = await asyncio.to_thread(http_status, server, name)
        else:
            reply = await stub.Check(health_pb2.HealthCheckRequest(service=name))
            said[name] = reply.ServingStatus.Name(reply.status)
    return said == expected


@pytest.mark.parametrize("outage", ["stopped", "frozen"], indirect=True)
async def test_a_server_says_that_its_database_is_away_and_recovers_by_itself(outage, launch):
    url, take_away, bring_back = outage
    server = await launch(url)
    table = await server.wire.create()
    await table.move(2)
    view = await table.mover()
    seat, move = view.you.seat, some_move(view)
    assert await health_is(WELL, server)

    take_away()
    caught_out = await asyncio.gather(refusal(table.send(seat, move)), refusal(table.view()))
    assert {refused[:2] for refused in caught_out} == {UNAVAILABLE}
    await until(partial(health_is, CUT_OFF, server))
    # Were each of these to wait for the database, the test would run out of time.
    for _ in range(25):
        for call in (
            table.send(seat, move),
            server.wire.create(),
            server.wire(pb.ListMatchesRequest()),
            table.watch().read(),
        ):
            assert (await refusal(call))[:2] == UNAVAILABLE

    bring_back()
    await until(partial(health_is, WELL, server))
    answer = await table.send(seat, move)
    assert answer.view.turn == view.turn + 1
    assert (await history(table, seat))[-1] == answer
    assert "the database is down" in server.log and "the database is back" in server.log
    assert "internal error" not in server.log
