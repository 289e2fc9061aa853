import socket

import pytest

from facedown_api import v1 as pb
from tests.servers import failure_of
from tests.wire import Wire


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
