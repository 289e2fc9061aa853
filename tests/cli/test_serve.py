import io
import os
import socket

import pytest
import typer
from loky.backend import context as loky_context

from facedown.cli import serve as command
from facedown.contest import series
from facedown.contest.schedule import Fixture
from facedown.server.addresses import Address
from facedown_api import v1 as pb
from tests.servers import failure_of
from tests.wire import Wire, options


@pytest.mark.empty_database
async def test_a_match_survives_kill_9_and_is_played_to_its_end(serve, database_url):
    first = serve(database_url)
    async with Wire(first.address) as wire:
        table = await wire.create()
        await table.move(5)
        before = await table.view(1)
    first.kill()

    async with Wire(serve(database_url).address) as table.wire:
        assert await table.view(1) == before
        assert (await table.finish()).result.reason == pb.END_REASON_WON


def test_a_second_server_on_a_taken_port_exits_and_names_it(serve, sqlite_url):
    first = serve(sqlite_url)
    line = failure_of("--database", sqlite_url, "--grpc", first.address)
    assert first.address in line and "in use" in line


def test_an_unreachable_database_gets_one_line_without_its_password():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
        line = failure_of("--database", f"postgres://ann:hunter2@127.0.0.1:{port}/games")
    assert str(port) in line and "hunter2" not in line


@pytest.mark.parametrize("url", ["mysql://localhost/games", "games.db"])
def test_a_url_of_no_known_store_says_which_are_known(url):
    assert "sqlite:///" in failure_of("--database", url)


@pytest.fixture
def read(monkeypatch):
    """The settings and the number of workers that some variables come to. No server starts."""
    started = []
    monkeypatch.setattr(command, "log_to_stderr", lambda level: None)
    monkeypatch.setattr(command, "serve_until_stopped", lambda s, _: started.append((s, 1)))
    monkeypatch.setattr(command, "serve_with_workers", lambda s, n, _: started.append((s, n)))
    app = typer.Typer()
    app.command()(command.serve)

    def read(**variables):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(f"FACEDOWN_{name}", value)
            typer.main.get_command(app).main([], standalone_mode=False)
        return started.pop()

    return read


TLS = {"TLS_CERT": "chain.pem", "TLS_KEY": "key.pem"}


@pytest.mark.parametrize(
    ("name", "typed", "clean"),
    [
        ("LOG_LEVEL", "INFO", "info"),
        ("LOG_LEVEL", "Warn ", "warning"),
        ("HTTP", "http://0.0.0.0:8000", "0.0.0.0:8000"),
        ("HTTP", "HTTP://[::1]:8000/", "[::1]:8000"),
        ("HTTP", " 0.0.0.0:8000\r", "0.0.0.0:8000"),
        ("HTTP", "OFF", "off"),
        ("GRPC", "Off ", "off"),
        ("GRPC", "grpc://0.0.0.0:9000", "0.0.0.0:9000"),
        ("METRICS", "http://0.0.0.0:9464/metrics", "0.0.0.0:9464"),
        ("WORKERS", "AUTO", "auto"),
        ("WORKERS", " 2\r", "2"),
        ("REQUIRE_KEY", "TRUE\r", "true"),
        ("MAX_STREAMS", " 5\r", "5"),
        (
            "CORS_ORIGIN",
            "https://a.example:443/, http://ü.example",
            "https://a.example,http://xn--tda.example",
        ),
    ],
)
def test_a_setting_as_people_type_it_is_the_same_as_a_clean_one(read, name, typed, clean):
    assert read(**{name: typed}) == read(**{name: clean})


def test_an_address_may_say_https_where_there_is_tls(read):
    settings, _ = read(HTTP="https://0.0.0.0:8443", METRICS="http://0.0.0.0:9464", **TLS)
    assert (settings.http, settings.metrics) == (Address("0.0.0.0", 8443), Address("0.0.0.0", 9464))


def test_a_files_name_may_have_space_around_it(read):
    assert read(TLS_CERT="chain.pem\r", TLS_KEY=" key.pem") == read(**TLS)


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"HTTP": "https://0.0.0.0:8443"}, "--tls-cert"),
        ({"HTTP": "http://0.0.0.0:8080", **TLS}, "https://"),
        ({"METRICS": "https://0.0.0.0:9464", **TLS}, "no TLS"),
        ({"HTTP": "http://0.0.0.0"}, "HOST:PORT"),
        ({"HTTP": "http://0.0.0.0:8080/cards"}, "no path"),
        ({"HTTP": "ftp://0.0.0.0:8080"}, "HOST:PORT"),
        ({"HTTP": "http://[::1:8080"}, "HOST:PORT"),
        ({"HTTP": "OFF", "GRPC": "Off"}, "at least one"),
        ({"LOG_LEVEL": "loud"}, "info, warning or error"),
        ({"CORS_ORIGIN": "https://*.a.example"}, "wildcard"),
    ],
)
def test_a_setting_that_cannot_be_meant_is_refused_with_the_cause(read, variables, cause):
    with pytest.raises(typer.BadParameter, match=cause):
        read(**variables)


@pytest.fixture
def container(monkeypatch):
    """Sets the quota of a container on 512 cores. A real one would take root to make."""
    quota, exists = "/sys/fs/cgroup/cpu.max", os.path.exists
    monkeypatch.setattr(os, "cpu_count", lambda: 512)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(512)))
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or exists(path))

    def limit(text):
        monkeypatch.setattr(loky_context, "open", lambda _: io.StringIO(text), raising=False)

    return limit


@pytest.mark.parametrize(("quota", "workers"), [("250000", 3), ("50000", 1), ("max", 256)])
def test_auto_workers_keep_to_a_containers_quota(read, container, quota, workers):
    container(f"{quota} 100000")
    assert read(WORKERS="auto")[1] == workers


def test_a_simulation_keeps_to_it_too(container, monkeypatch):
    container("100000 100000")
    monkeypatch.setattr(series, "ProcessPoolExecutor", lambda *_: pytest.fail("one core, no pool"))
    outcomes = series.on_all_cores(options(), [Fixture(1, 1, ["easy"] * 4)] * 100, "seed")
    assert next(outcomes).commands > 0
