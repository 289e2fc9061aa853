"""`facedown keys`."""

import sys
from dataclasses import dataclass
from enum import StrEnum
from types import MappingProxyType
from typing import Annotated

import typer

from facedown.access.credentials import KEY_PREFIX, Scope, create_key
from facedown.cli import options
from facedown.kit import quoted
from facedown.printing import date, fail, print_columns
from facedown_store import Store


class ScopeName(StrEnum):
    READ = "read"
    PLAY = "play"
    FULL = "full"


@dataclass
class Commands:
    """Create, list and revoke apps' API keys."""

    store: Store

    may_migrate = MappingProxyType({"create": "if new"})

    async def create(
        self,
        app: Annotated[str, typer.Argument(help="The app's name. A new name makes a new app.")],
        scope: Annotated[
            ScopeName,
            typer.Option(
                case_sensitive=False,
                help="read gets no token and changes nothing. play cannot erase, ban or void.",
            ),
        ] = ScopeName.FULL,
    ) -> None:
        """Print a new key for an app. The app's other keys go on working."""
        key_id, key = await create_key(self.store, app, Scope[scope.name])
        print(
            f"Key {key_id} for {app}, in {self.store.description}. It cannot be shown again:",
            file=sys.stderr,
        )
        print(key)

    async def list(self) -> None:
        """List every key's id, app and scope."""
        keys = await self.store.keys.list()
        rows = [
            (key.id, key.app, date(key.created_at), date(key.revoked_at), key.scope) for key in keys
        ]
        print_columns([("ID", "APP", "CREATED", "REVOKED", "SCOPE"), *rows])

    async def revoke(
        self,
        key_id: Annotated[
            str, typer.Argument(help="The key, or its id from `facedown keys list`.")
        ],
    ) -> None:
        """Stop a key from working, on every server. The app keeps its matches."""
        key_id = options.text(key_id).strip().lower().removeprefix(KEY_PREFIX).partition("_")[0]
        if not (key_id.isalnum() and (key := await self.store.keys.revoke(key_id))):
            fail(f"No key has the id {quoted(key_id[:16])}. `facedown keys list` shows the ids.")
        print(f"Revoked key {key.id} of {key.app}.")
