"""Brings the schema up to date, with a history of its own beside any of the user's.

Alembic's `op` and `context` are globals, which two stores opening at once would share. So there
is no env.py, and each revision's `upgrade` is handed its operations.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Literal

from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, inspect, text

from facedown_store.database import Database
from facedown_store.errors import SchemaError
from facedown_store.migrations import rights
from facedown_store.migrations.ddl import Extension, Migration

Extensions = Mapping[str, Extension]

_VERSIONS = text("SELECT name, version FROM facedown_extensions")
_STAMP = text("""
    INSERT INTO facedown_extensions (name, version) VALUES (:name, :version)
    ON CONFLICT (name) DO UPDATE SET version = excluded.version
""")


Migrate = bool | Literal["if new"]
"""Whether to bring a schema up to date. "if new" makes one, and leaves an older one as it is."""


async def ensure_schema(database: Database, extensions: Extensions, *, migrate: Migrate) -> None:
    scripts = ScriptDirectory(Path(__file__).parent)
    history = list(scripts.walk_revisions())[::-1]
    known = [None, *(script.revision for script in history)]

    def too_new(what: str) -> SchemaError:
        return SchemaError(
            f"The database at {database.description} has {what}; upgrade the program."
        )

    def steps_left(connection: Connection) -> Iterator[Migration]:
        """Each is to be run before the next is asked for, if any is."""
        if (revision := _revision(connection)) not in known:
            raise too_new(f"schema {revision}, newer than this program's {known[-1]}")
        for script in history[known.index(revision) :]:
            yield script.module.upgrade
            _context(connection).stamp(scripts, script.revision)
        versions: dict[str, int] = dict(connection.execute(_VERSIONS).all())
        present = set(inspect(connection).get_table_names())
        for name, (tables, migrations) in extensions.items():
            if (done := versions.get(name, 0)) > len(migrations):
                raise too_new(f"tables of {name} that are newer than this program's")
            if present & tables.tables.keys():
                yield from migrations[done:]
            if done < len(migrations) or tables.tables.keys() - present:
                yield partial(_create, tables)
                connection.execute(_STAMP, {"name": name, "version": len(migrations)})

    def upgrade(connection: Connection) -> None:
        try:
            database.begin_migration(connection)
            # Asked again under the lock: another server may have migrated while we waited.
            for step in steps_left(connection):
                with rights.for_new_tables(connection):
                    step(Operations(_context(connection)))
            connection.commit()
        finally:
            connection.invalidate()  # It has lost its time limits, so it must not be used again.

    # The first connection may take as long as the URL allows.
    if migrate == "if new":
        migrate = not await database.run(_revision, patience=None)
    if not await database.run(lambda connection: any(steps_left(connection)), patience=None):
        return
    if not migrate:
        raise SchemaError(
            f"The database at {database.description} has no schema, or lacks part of this "
            "program's; migrate it first, with `facedown db upgrade`."
        )
    await database.run(upgrade, patience=None)


def _revision(connection: Connection) -> str | None:
    return _context(connection).get_current_revision()


def _context(connection: Connection) -> MigrationContext:
    return MigrationContext.configure(connection, opts={"version_table": "facedown_schema"})


def _create(tables: MetaData, op: Operations) -> None:
    tables.create_all(op.get_bind())
