import asyncio

import pytest
from sqlalchemy import create_engine, delete, select, update
from typer.testing import CliRunner

from facedown.cli.commands import app
from facedown_api import v1 as pb
from facedown_store.tables import events, labels, streams
from tests.world import World

PLAYERS = [pb.Player(external_id=name) for name in ("ann", "bob", "cy")]


class Database:
    """Holds an open lobby, a timed match, a finished and erased one, and a deleted one."""

    def __init__(self, url):
        self.url = url
        self.engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
        asyncio.run(self._fill(World(url)))

    async def _fill(self, world):
        wire, key = (await world.start()).wire, await world.key()
        lobby = await wire.create("bluffit", 4, PLAYERS, key, visibility=pb.VISIBILITY_PUBLIC)
        await wire(pb.RemovePlayerRequest(match_id=lobby.id, seat=2), key)
        playing, finished, deleted = [
            await wire.create("bluff", 3, PLAYERS, key, play_time=60, respond_time=60)
            for _ in range(3)
        ]
        await playing.move(3)
        for table in (finished, deleted):
            await table.abort()
        await wire(pb.ErasePlayerRequest(external_id="ann"), key)
        await wire(pb.DeleteMatchRequest(match_id=deleted.id), key)
        await world.close()
        self.lobby, self.playing, self.finished = lobby.id, playing.id, finished.id

    def run(self, command):
        return CliRunner().invoke(
            app, ["db", command, "--database", self.url], catch_exceptions=False
        )

    def sql(self, statement):
        with self.engine.begin() as connection:
            result = connection.execute(statement)
            return set(result) if result.returns_rows else None

    def derived(self):
        return self.sql(select(labels)), self.sql(select(streams.c.id, streams.c.due_at))


@pytest.fixture
def database(database_url):
    yield (made := Database(database_url))
    made.engine.dispose()


def row(match_id, version):
    return (events.c.stream_id == match_id) & (events.c.version == version)


def test_rebuild_restores_labels_and_due_times_exactly(database):
    before = database.derived()
    assert len(before[0]) > 20 and sum(due is not None for _, due in before[1]) == 2
    database.sql(delete(labels).where(labels.c.stream_id != database.finished))
    database.sql(update(labels).values(label="stale/" + labels.c.label))
    database.sql(update(streams).values(due_at=None))
    database.sql(update(streams).values(due_at=1).where(streams.c.id == database.finished))

    done = database.run("rebuild")
    assert (done.exit_code, done.stdout) == (0, "Rebuilt the listings of 3 matches.\n")
    assert database.derived() == before


def test_check_names_each_corrupted_row_and_rebuild_leaves_those_matches_alone(database):
    done = database.run("check")
    assert (done.exit_code, done.stdout) == (0, "Verified 3 matches.\n")

    [(data,)] = database.sql(select(events.c.data).where(row(database.playing, 6)))
    dealt = pb.Event.FromString(data)
    dealt.secrets[0].cards.cards[0].rank += 1
    database.sql(
        update(events).values(data=dealt.SerializeToString()).where(row(database.playing, 6))
    )
    database.sql(update(events).values(data=b"\xff").where(row(database.finished, 2)))
    assert database.run("check").stdout == "Verified 1 match; 2 wrong.\n"
    database.sql(delete(events).where(row(database.lobby, 5)))

    before = database.derived()
    for command in ("check", "rebuild"):
        done = database.run(command)
        assert done.exit_code == 1 and done.stdout.endswith(" 0 matches; 3 wrong.\n")
        assert f"{database.playing}: Event 6 (bluff.dealt) is wrong" in done.stderr
        assert f"{database.finished}: Event 2 cannot be decoded." in done.stderr
        assert f"{database.lobby}: Its events stop at 4 of 5." in done.stderr
    assert database.derived() == before


def test_a_database_that_is_not_there_is_not_called_sound(sqlite_url):
    done = CliRunner().invoke(app, ["db", "check", "--database", sqlite_url])
    assert (done.exit_code, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
