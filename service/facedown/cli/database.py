"""Commands that work on the database itself.

They are the public async methods of a part. Each is given `--database`, and runs on an engine
that is never started. The part's `may_migrate` says which may create or migrate a database.
"""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any

import typer

from facedown.cli import options
from facedown.cli.console import run
from facedown.engine import Engine
from facedown.printing import fail
from facedown.runtime.clock import DatabaseClock
from facedown_store import Reading, Store, StoreError
from facedown_store.database import FEWEST_CONNECTIONS
from facedown_store.migrations import Migrate
from facedown_store.urls import SqliteUrl, parse_url

_DATABASE = inspect.Parameter(
    "database", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=options.Database
)


def command_group(name: str, part: type) -> typer.Typer:
    group = typer.Typer(name=name, help=part.__doc__, no_args_is_help=True, add_completion=False)
    for method in vars(part).values():
        if inspect.iscoroutinefunction(method) and not method.__name__.startswith("_"):
            migrate = getattr(part, "may_migrate", {}).get(method.__name__, False)
            group.command()(_command(method, migrate))
    return group


def _command(method: Callable[..., Awaitable[None]], migrate: Migrate) -> Callable[..., None]:
    async def on_engine(database: str | None, **given: object) -> None:
        engine = await Engine.on_database(
            options.database_url(database) if migrate else _existing_url(database),
            migrate=migrate,
            or_standby=True,
            database_connections=FEWEST_CONNECTIONS,
        )
        try:
            now = await engine[Store].now()
            engine[DatabaseClock].follow(Reading(now, now, 0, ()), seconds_taken=0)
            await engine.bind(method)(**given)
        finally:
            await engine.close()

    def command(**given: Any) -> None:
        run(on_engine(**given), StoreError)

    _, *parameters = inspect.signature(method).parameters.values()
    vars(command)["__signature__"] = inspect.Signature([*parameters, _DATABASE])
    command.__annotations__ = {each.name: each.annotation for each in (*parameters, _DATABASE)}
    command.__name__, command.__doc__ = method.__name__, method.__doc__
    return command


def _existing_url(database: str | None) -> str:
    """Merely opening a SQLite path would make a file there, however it was mistyped."""
    url = options.database_url(database)
    if isinstance(parsed := parse_url(url), SqliteUrl) and not parsed.path.exists():
        fail(f"There is no database at {parsed.path}. Check --database or FACEDOWN_DATABASE.")
    return url
