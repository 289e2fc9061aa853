"""Queries run on SQLAlchemy's pool. Appends have bare connections, and take one round trip."""

from collections.abc import Callable, Sequence

import psycopg
from psycopg.errors import DeadlockDetected, LockNotAvailable, SerializationFailure
from sqlalchemy import ARRAY, ColumnElement, Connection, Text, any_, bindparam
from sqlalchemy.ext.asyncio import create_async_engine

from facedown_store.database import ENGINE_OPTIONS, Database, Refused
from facedown_store.errors import Disconnected, StoreError
from facedown_store.postgres import batch
from facedown_store.postgres.connection import BoundedConnection, explain
from facedown_store.postgres.hints import Hints
from facedown_store.urls import PostgresUrl
from facedown_store.values import Append

_MAX_IDLE = 9

# The idle time-out frees the locks of a server that froze in mid-transaction.
_BEGIN = """
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL lock_timeout = '2s';
    SET LOCAL idle_in_transaction_session_timeout = '3s';
    SELECT set_config('synchronous_commit', 'on', true)
    WHERE current_setting('synchronous_commit') = 'off'
"""
_BEGIN_MIGRATION = f"""
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL lock_timeout = 0;
    SET LOCAL statement_timeout = 0;
    SET LOCAL idle_in_transaction_session_timeout = '30s';
    SELECT pg_advisory_xact_lock({int.from_bytes(b"facedown")})
"""


class Postgres(Database):
    def __init__(self, url: PostgresUrl) -> None:
        engine = create_async_engine(
            "postgresql+psycopg://",
            async_creator=lambda: BoundedConnection.to(url),
            use_native_hstore=False,
            **ENGINE_OPTIONS,
        )
        super().__init__(url.description, engine)
        self._url = url
        self._hints = Hints(url)
        self._idle: list[BoundedConnection] = []

    async def open(self) -> None:
        self._idle.append(await self._connect())

    async def _connect(self) -> BoundedConnection:
        connection = await BoundedConnection.to(self._url)
        connection.adapters.register_dumper(batch.Array, batch.ArrayDumper)
        return connection

    async def commit(self, appends: Sequence[Append], *, wait: bool) -> Refused:
        arguments = [wait, *batch.arguments(appends)]
        stream_ids = {append.stream_id for append in appends}
        try:
            conflicts, locked = await self._call(arguments)
        except (LockNotAvailable, DeadlockDetected, SerializationFailure):
            return Refused(locked=stream_ids)
        except psycopg.Error as error:
            failure = self.explain(error)
            if isinstance(failure, Disconnected):
                await self._close_idle()  # Whatever ended one has probably ended them all.
            raise failure from None
        self._hints.announce(stream_ids.difference(conflicts, locked))
        return Refused(set(conflicts), set(locked))

    async def _call(self, arguments: Sequence[object]) -> tuple[list[str], list[str]]:
        connection = self._idle.pop() if self._idle else await self._connect()
        try:
            cursor = await connection.execute(batch.CALL, arguments, binary=True)
            [(conflicts, locked)] = await cursor.fetchall()
        except BaseException:
            await connection.close()
            raise
        if self._closed or len(self._idle) >= _MAX_IDLE:
            await connection.close()
        else:
            self._idle.append(connection)
        return conflicts, locked

    def listen(self, on_change: Callable[[Sequence[str]], None]) -> None:
        self._hints.listen(on_change)

    def among_ids(self, column: ColumnElement[str]) -> ColumnElement[bool]:
        return column == any_(bindparam("ids", type_=ARRAY(Text)))

    def begin(self, connection: Connection) -> None:
        connection.exec_driver_sql(_BEGIN)

    def begin_migration(self, connection: Connection) -> None:
        driver = connection.connection.driver_connection
        assert isinstance(driver, BoundedConnection)
        driver.patience = None
        connection.exec_driver_sql(_BEGIN_MIGRATION)

    def explain(self, error: BaseException) -> StoreError:
        return explain(error, self._url)

    async def close(self) -> None:
        await self._hints.close()
        await super().close()
        await self._close_idle()

    async def _close_idle(self) -> None:
        while self._idle:
            await self._idle.pop().close()
