"""The database answers reads, and refuses writes or connections."""

import asyncio
import secrets
from functools import partial

import psycopg
import pytest

from facedown.runtime.health import DatabaseHealth
from facedown_api import v1 as pb
from facedown_store import StoreError, TooManyConnections, open_store
from scripts.postgres import Cluster
from tests.faults.evidence import causes, once_available
from tests.faults.replicated import configure
from tests.faults.test_database_outage import CUT_OFF, WELL, health_is
from tests.wire import reason, until
from tests.world import World


def count_probes(store, monkeypatch):
    probes, probe = [], store.database.probe

    async def counted(*arguments, **options):
        probes.append(None)
        return await probe(*arguments, **options)

    monkeypatch.setattr(store.database, "probe", counted)
    return probes


async def test_a_read_only_spell_is_an_outage_after_which_everything_works(launch):
    with Cluster(fsync=False) as cluster:
        server = await launch(cluster.url())
        table = await server.wire.create()

        await configure(cluster, "default_transaction_read_only", "on")
        await until(partial(health_is, CUT_OFF, server))
        assert await reason(table.view()) == "STORE_UNAVAILABLE"
        with pytest.raises(StoreError, match="it is read-only"):
            await open_store(cluster.url())
        assert server.log.count("the database is down") == 1 and "read-only" in server.log

        await configure(cluster, "default_transaction_read_only", "off")
        await until(partial(health_is, WELL, server))
        assert (await table.move()).view.turn == 2


async def test_connections_made_in_a_read_only_spell_do_not_outlast_it(world, sql):
    key = await world.key()
    table = await world.wire.create(key=key)
    [(name,)] = sql("SELECT current_database()")
    alter = f"ALTER DATABASE {name} SET default_transaction_read_only"
    with psycopg.connect(world.url, autocommit=True) as admin:
        admin.execute(f"{alter} = on")
        admin.execute("""
            SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE datname = current_database() AND application_name = 'facedown'
        """)
        await until(lambda: not world.nodes[0].engine[DatabaseHealth].up)
        admin.execute(f"{alter} = off")

    await once_available(table.abort)
    assert len((await world.wire(pb.ListResultsRequest(), key)).results) == 1
    await world.wire(pb.DeleteMatchRequest(match_id=table.id), key)


async def test_a_full_sqlite_file_is_down_until_there_is_room(sqlite_url, caplog, monkeypatch):
    world = World(sqlite_url)
    try:
        node = await world.start()
        health, database = node.engine[DatabaseHealth], node.store.database

        async def allow_pages(count):
            pragma = f"PRAGMA max_page_count = {count}"
            await database._on_thread(lambda: database._connection.execute(pragma).fetchall())

        async def refused():
            [outcome] = await asyncio.gather(world.wire.create(), return_exceptions=True)
            return isinstance(outcome, Exception)

        await allow_pages(1)  # The file may not grow, and its rows may still change.
        await until(refused)
        await until(lambda: not health.up)
        probes = count_probes(node.store, monkeypatch)
        await until(lambda: len(probes) > 3)
        assert not health.up
        [(event, cause)] = causes(caplog)
        assert event == "the database is down" and "disk is full" in cause

        await allow_pages(10**6)
        assert (await once_available(world.wire.create)).id
    finally:
        await world.close()


async def test_writes_that_keep_failing_between_good_probes_do_not_flood_the_log(world, caplog):
    with psycopg.connect(world.url, autocommit=True) as admin:
        admin.execute("""
            CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                RAISE disk_full USING MESSAGE = 'No space left on device';
            END $$;
            CREATE TRIGGER refuse BEFORE INSERT ON facedown_labels
                FOR EACH ROW EXECUTE FUNCTION refuse()
        """)
    health, changes = world.nodes[0].engine[DatabaseHealth], []
    become = health._become
    health._become = lambda up: changes.append(up) or become(up=up)

    async def flapped():
        assert await reason(world.wire.create()) == "STORE_UNAVAILABLE"
        return changes.count(False) > 11

    await until(flapped)
    assert 0 < len(causes(caplog)) <= 10
    assert "No space left" in causes(caplog)[0][1]


async def test_reads_that_fill_the_pool_do_not_make_the_database_down(world, monkeypatch):
    node = world.nodes[0]
    probes = count_probes(node.store, monkeypatch)
    with psycopg.connect(world.url) as rival:
        rival.execute("LOCK facedown_keys")
        reads = asyncio.gather(*(node.store.keys.list() for _ in range(30)), return_exceptions=True)
        await until(lambda: len(probes) > 1)
        assert node.engine[DatabaseHealth].up and not reads.done()
    await reads


@pytest.fixture
def limited(postgres_url):
    """The URL of a role that may have 4 connections."""
    role = f"limited_{secrets.token_hex(4)}"
    with psycopg.connect(postgres_url, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {role} LOGIN PASSWORD 'pw' CONNECTION LIMIT 4")
        admin.execute(f"GRANT ALL ON SCHEMA public TO {role}")
        yield f"{postgres_url}{'&' if '?' in postgres_url else '?'}user={role}&password=pw"
        admin.execute(f"DROP OWNED BY {role}; DROP ROLE {role}")


@pytest.mark.empty_database
async def test_a_server_keeps_within_its_roles_connection_limit(limited, launch):
    server = await launch(limited)
    tables = await asyncio.gather(*(server.wire.create() for _ in range(20)))
    answers = await asyncio.gather(*(table.move(3) for table in tables))
    assert {answer.view.turn for answer in answers} == {4}
    [line] = server.log.splitlines()
    assert "connection limit for this role is 4" in line and "--database-connections" in line
    server.kill()


@pytest.mark.empty_database
async def test_the_flag_counts_all_of_a_servers_connections(limited, launch, monkeypatch):
    monkeypatch.setenv("FACEDOWN_DATABASE_CONNECTIONS", "3")
    server = await launch(limited)
    with psycopg.connect(limited):
        tables = await asyncio.gather(*(server.wire.create() for _ in range(20)))
        await asyncio.gather(*(table.move() for table in tables))
        with pytest.raises(TooManyConnections, match="too many connections for role"):
            await open_store(limited)
    assert server.log == ""
    server.kill()


async def test_a_refused_connection_is_overload_and_no_outage(world, caplog, limited):
    with psycopg.connect(world.url, autocommit=True) as admin:
        role = psycopg.conninfo.conninfo_to_dict(limited)["user"]
        admin.execute(f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}")
        admin.execute(f"ALTER ROLE {role} CONNECTION LIMIT -1")
        world.url = limited
        node = await world.start()
        admin.execute(f"ALTER ROLE {role} CONNECTION LIMIT 1")
        listings = [node.wire(pb.ListMatchesRequest()) for _ in range(40)]
        outcomes = await asyncio.gather(*listings, return_exceptions=True)

    codes = {each.code().name for each in outcomes if isinstance(each, Exception)}
    assert codes == {"RESOURCE_EXHAUSTED"}
    assert node.engine[DatabaseHealth].up
    [(event, cause)] = causes(caplog)
    assert "connection limit" in event and "too many connections for role" in cause
    await node.stop()
