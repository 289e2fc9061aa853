import asyncio
import shutil

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from facedown.server.addresses import Address, CannotServe
from facedown_api import v1 as pb
from tests.servers import WITH_METRICS, failure_of, get
from tests.wire import Table, Wire, reason, until


def figure(server, name, **labels):
    families = text_string_to_metric_families(get(server.metrics_url))
    samples = (s for family in families for s in family.samples if s.name == name)
    return sum(s.value for s in samples if s.labels.items() >= labels.items())


def workers_of(server):
    return psutil.Process(server.process.pid).children()


def listens_on(worker, port):
    return any(c.laddr.port == port and c.status == "LISTEN" for c in worker.net_connections())


async def test_workers_share_the_ports_are_summed_replaced_and_drained(serve, postgres_url):
    server = serve(postgres_url, "--workers", "2", *WITH_METRICS)
    first, second = workers_of(server)
    wires = [Wire(f"127.0.0.1:{port}") for port in (server.port, server.http_port) * 20]
    table = await wires[0].create(bluff={"end_on_restart": True})
    watches = [Table(wire, table.created).watch() for wire in wires]
    await asyncio.gather(*(watch.read() for watch in watches))
    for worker in first, second:
        taken = {c.laddr.port for c in worker.net_connections() if c.status == "ESTABLISHED"}
        assert taken >= {server.port, server.http_port}
    moved = (await table.move()).view
    assert {(await watch.read()).update.view.version for watch in watches} == {moved.version}
    await until(lambda: figure(server, "facedown_streams") == len(watches))
    await until(lambda: figure(server, "facedown_call_seconds_count", rpc="Play") == 1)
    calls = figure(server, "facedown_calls_total")
    assert calls > len(watches) and figure(server, "facedown_database_up") == 1

    first.kill()
    [new] = await until(lambda: [w for w in workers_of(server) if w not in (first, second)])
    await until(
        lambda: listens_on(new, server.http_port) and figure(server, "facedown_streams") < 40
    )
    assert figure(server, "facedown_calls_total") == calls
    assert "a worker died" in server.log

    async with Wire(server.address) as wire:
        watch = Table(wire, table.created).watch()
        assert (await watch.read()).update.view.status == pb.MATCH_STATUS_PLAYING
        stopping = asyncio.create_task(asyncio.to_thread(server.stop))
        assert await reason(watch.read()) == "SHUTTING_DOWN"
    assert await stopping == 0
    assert not second.is_running() and not new.is_running()
    await asyncio.gather(*(wire.channel.close() for wire in wires))


async def test_metrics_and_replacements_outlast_the_temporary_folder(
    serve, sqlite_url, tmp_path_factory, monkeypatch
):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(folder))
    server = serve(sqlite_url, "--workers", "2", *WITH_METRICS)
    async with Wire(server.address) as wire:
        await wire.create()
    shutil.rmtree(folder)
    await until(lambda: figure(server, "facedown_calls_total") == 1)

    old = workers_of(server)
    for worker in old:
        worker.kill()
    await until(lambda: len(set(workers_of(server)) - set(old)) == 2)
    await until(lambda: all(listens_on(each, server.http_port) for each in workers_of(server)))
    assert figure(server, "facedown_calls_total") == 1
    assert server.stop() == 0


async def test_workers_do_not_outlive_their_parent_or_share_a_port_with_another_server(
    serve, sqlite_url
):
    server = serve(sqlite_url, "--workers", "2")
    workers, flags = workers_of(server), ["--database", sqlite_url, "--workers", "2"]
    assert "in use" in failure_of(*flags, "--grpc", server.address, "--http", "off")
    assert "in use" in failure_of(
        *flags, "--grpc", "off", "--http", f"127.0.0.1:{server.http_port}"
    )
    server.kill()
    await until(lambda: all(not w.is_running() or w.status() == "zombie" for w in workers))


def test_a_database_that_workers_cannot_open_gets_one_line(tmp_path):
    (tmp_path / "notes").write_text("not a database, " * 20)
    flags = ["--database", f"sqlite:///{tmp_path}/notes", "--grpc", "127.0.0.1:0", "--http", "off"]
    assert "not a SQLite database" in failure_of(*flags, "--workers", "2")


def test_a_port_is_refused_to_another_server_even_before_the_workers_listen():
    with Address("127.0.0.1", 0).reserved() as shared:
        with pytest.raises(CannotServe, match="in use"), shared._replace(shared=False).reserved():
            pass
        shared.bind().close()
