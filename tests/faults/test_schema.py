"""Servers that meet a schema which is missing, being made, or newer than they are."""

import asyncio

import psycopg
import pytest

from tests.faults.evidence import facedown
from tests.servers import failure_of
from tests.wire import until

pytestmark = pytest.mark.empty_database

MIGRATION_LOCK = int.from_bytes(b"facedown")
WAITING = "SELECT pid FROM pg_stat_activity WHERE %s = ANY (pg_blocking_pids(pid))"


async def test_servers_that_start_together_migrate_once(launch, postgres_url, sql):
    # All three have found the database empty before any may begin.
    with psycopg.connect(postgres_url) as gate:
        gate.execute("SELECT pg_advisory_xact_lock(%s)", [MIGRATION_LOCK])
        starting = asyncio.gather(*(launch(postgres_url) for _ in range(3)))
        await until(lambda: len(sql(WAITING, gate.info.backend_pid)) == 3)
    servers = await starting

    table = await servers[0].wire.create()
    for server in servers:
        table.wire = server.wire
        await table.move()
    assert (await table.view()).turn == 4
    assert sql("SELECT count(*) FROM facedown_schema") == [(1,)]


async def test_a_server_that_may_not_migrate_waits_for_db_upgrade_and_refuses_a_newer_schema(
    launch, postgres_url, sql
):
    flags = ["--database", postgres_url, "--grpc", "127.0.0.1:0", "--http", "off"]
    assert "migrate it first" in failure_of(*flags, "--no-migrate")
    assert not sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")

    assert "up to date" in await facedown("db", "upgrade", "--database", postgres_url)
    table = await (await launch(postgres_url, "--no-migrate")).wire.create()
    assert (await table.move()).view.turn == 2

    sql("UPDATE facedown_schema SET version_num = '9999' RETURNING 1")
    assert "schema 9999, newer than" in failure_of(*flags)
    assert sql("SELECT version_num FROM facedown_schema") == [("9999",)]
