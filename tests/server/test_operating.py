import asyncio
import base64
import json
import socket
import ssl
import subprocess

import psycopg
import pytest
from prometheus_client.parser import text_string_to_metric_families

from facedown.features.privacy.deletion import Deletion
from facedown.match.instants import SECOND
from facedown.runtime.network import is_loopback
from facedown_api import v1 as pb
from facedown_client import AsyncClient, UnavailableError
from tests.servers import WITH_METRICS, failure_of, get
from tests.wire import Wire, reason, until


@pytest.fixture
def certificate(tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -days 1".split()  # noqa: SIM905
    extension = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        [*command, *extension, "-out", cert, "-keyout", key], check=True, capture_output=True
    )
    return cert, key


async def test_metrics_count_the_work_and_logs_hold_no_secret(serve, postgres_url):
    server = serve(postgres_url, *WITH_METRICS)
    async with Wire(server.address) as wire:
        table = await wire.create(respond_time=0.1)
        stream = table.watch()
        await stream.read()
        await table.move()
        while (await stream.read()).update.view.turn < 3:
            pass
        assert await reason(table.send(1, pb.PassRequest(match_id=table.id))) == "TURN_REQUIRED"
        text = get(server.metrics_url)

        with psycopg.connect(postgres_url) as connection:
            [(data,)] = connection.execute("SELECT data FROM facedown_events WHERE version = 1")
            connection.execute("UPDATE facedown_events SET data = data || %s", [b"\xff"])
        assert await reason(table.view(at_version=1)) == "INTERNAL"
    assert server.stop() == 0

    figures = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert figures["facedown_calls_total", "Play"] == 1
    assert figures["facedown_refusals_total", "TURN_REQUIRED", "Pass"] == 1
    assert figures["facedown_commit_seconds_count",] == 3
    assert figures["facedown_commit_batch_size_sum",] == 3
    assert figures["facedown_timer_lateness_seconds_count",] == 1
    assert figures["facedown_streams",] == figures["facedown_database_up",] == 1

    entries = [json.loads(line) for line in server.log.splitlines()]
    assert [entry["event"] for entry in entries] == ["internal error", "stopping"]
    assert entries[0]["type"] == "DecodeError"
    seed = pb.Event.FromString(data).secrets[0].seed
    password = psycopg.conninfo.conninfo_to_dict(postgres_url).get("password", "no password")
    hidden = [table.id, table.host, seed.hex(), base64.b64encode(seed).decode(), f":{password}@"]
    assert [secret for secret in hidden if secret in text + server.log] == []


@pytest.mark.parametrize(
    ("encoding", "newline"), [("ascii", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
async def test_both_doors_serve_tls_and_nothing_else_however_the_files_were_saved(
    serve, sqlite_url, certificate, tmp_path, encoding, newline
):
    cert, _ = certificate
    for file in certificate:
        file.with_suffix(".txt").write_text(file.read_text(), encoding, newline=newline)
    server = serve(
        sqlite_url, "--tls-cert", str(tmp_path / "cert.txt"), "--tls-key", str(tmp_path / "key.txt")
    )

    for address in server.address, f"127.0.0.1:{server.http_port}":
        async with AsyncClient(address, tls=cert.read_bytes()) as client:
            assert (await client.create_match("bluff")).view.status == pb.MATCH_STATUS_LOBBY
    async with AsyncClient(server.address, timeout=0.5) as client:
        with pytest.raises(UnavailableError):
            await client.create_match("bluff")
    assert get(f"{server.url}/readyz", ssl.create_default_context(cafile=cert)) == "ready\n"


def test_one_file_may_join_a_key_and_a_certificate_that_each_have_a_byte_order_mark(
    serve, sqlite_url, certificate, tmp_path, monkeypatch
):
    cert, key = certificate
    parts = [file.read_text().encode("utf-8-sig") for file in (key, cert)]
    (tmp_path / "both.pem").write_bytes(b"".join(parts))
    monkeypatch.setenv("HOME", str(tmp_path))
    server = serve(sqlite_url, "--tls-cert", "~/both.pem", "--tls-key", "~/both.pem")
    assert get(f"{server.url}/readyz", ssl.create_default_context(cafile=cert)) == "ready\n"


@pytest.mark.parametrize(
    ("make_key", "on", "off"),
    [
        ("x509 -in cert.pem", "--grpc", "--http"),
        ("genpkey -algorithm RSA", "--http", "--grpc"),
        ("pkey -in key.pem -aes256 -passout pass:secret", "--grpc", "--http"),
        ("pkey -in key.pem -outform DER", "--http", "--grpc"),
    ],
    ids=["a certificate", "another's", "encrypted", "DER"],
)
def test_a_bad_key_gets_one_line(sqlite_url, certificate, tmp_path, make_key, on, off):
    subprocess.run(["openssl", *make_key.split(), "-out", "bad"], cwd=tmp_path, check=True)
    files = ["--tls-cert", str(certificate[0]), "--tls-key", str(tmp_path / "bad")]
    line = failure_of("--database", sqlite_url, on, "127.0.0.1:0", off, "off", *files)
    assert "its own unencrypted private key" in line


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_missing_key_gets_one_line(sqlite_url, certificate, workers):
    ports = ["--grpc", "off", "--http", "127.0.0.1:0", "--workers", workers]
    files = ["--tls-cert", str(certificate[0]), "--tls-key", "nowhere.pem"]
    assert "nowhere.pem: No such file" in failure_of("--database", sqlite_url, *ports, *files)


def test_a_taken_http_port_gets_one_line(serve, sqlite_url):
    taken = f"127.0.0.1:{serve(sqlite_url).http_port}"
    assert taken in failure_of("--database", sqlite_url, "--grpc", "127.0.0.1:0", "--http", taken)


async def test_serving_beyond_loopback_without_tls_is_warned_of(world, monkeypatch, caplog):
    assert not is_loopback("0.0.0.0") and "without TLS" not in caplog.text
    monkeypatch.setattr("facedown.server.server.is_loopback", lambda host: False)
    await world.start()
    assert "without TLS" in caplog.text


async def test_retention_deletes_finished_matches_only(any_world):
    key = await any_world.key()
    finished, playing = await any_world.wire.create(key=key), await any_world.wire.create()
    await finished.abort()

    await any_world.start(retention=SECOND // 1000)

    async def only_the_unfinished_is_left():
        await any_world[Deletion].delete_old_matches()
        return await any_world.store.scan() == [playing.id]

    await until(only_the_unfinished_is_left)
    [entry] = (await any_world.wire(pb.ListResultsRequest(), key)).results
    assert (entry.match_id, entry.deleted) == (finished.id, True)


async def test_one_port_can_serve_everything(serve, sqlite_url):
    server = serve(sqlite_url, "--grpc", "off")
    assert server.port == server.http_port
    async with Wire(server.address) as wire:
        assert (await (await wire.create()).move()).view.turn == 2
    assert get(f"{server.url}/livez") == "alive\n"


@pytest.mark.parametrize("said", [b"", b"GET / HT"])
async def test_silent_connections_beyond_the_limit_on_files_do_not_shut_others_out(
    serve, sqlite_url, said
):
    server = serve(sqlite_url, files=256)
    async with Wire(server.address) as wire:
        table = await wire.create()
        silent = [socket.create_connection(("127.0.0.1", server.http_port)) for _ in range(280)]
        for each in silent:
            each.sendall(said)
        await table.move()
        assert await asyncio.to_thread(get, f"{server.url}/livez") == "alive\n"
    assert server.log == ""
    for each in silent:
        each.close()
