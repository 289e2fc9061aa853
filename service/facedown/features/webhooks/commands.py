"""`facedown webhooks`."""

import builtins
import secrets
import sys
from dataclasses import dataclass
from types import MappingProxyType
from typing import Annotated

import typer

from facedown.access.credentials import app_named
from facedown.features.webhooks.hooks import Webhook, Webhooks
from facedown.features.webhooks.payloads import Payloads, trial_payload
from facedown.features.webhooks.receivers import Receivers, checked_url, secret_text, shown_url
from facedown.kit import listed, quoted
from facedown.printing import complain, fail, print_columns
from facedown_store import Store

Id = Annotated[str, typer.Argument(metavar="ID", help="From `facedown webhooks list`.")]
_SECRET_BYTES = 32


@dataclass
class Commands:
    """Push apps' results and turn notices to their own servers."""

    store: Store
    webhooks: Webhooks
    payloads: Payloads

    may_migrate = MappingProxyType({"add": "if new"})

    async def add(
        self,
        app: Annotated[str, typer.Argument(help="The app whose feeds it gets.")],
        url: Annotated[str, typer.Argument(help="Where to POST them.")],
        types: Annotated[
            builtins.list[str] | None,
            typer.Option(
                "--type",
                help="Send only this, such as match.ended. May be repeated.",
                show_default="all",
            ),
        ] = None,
    ) -> None:
        """Print a new webhook's secret. It is sent what happens from now on."""
        webhook_id, secret = secrets.token_hex(6), secrets.token_bytes(_SECRET_BYTES)
        wanted = [*dict.fromkeys(" ".join(types or ()).lower().replace(",", " ").split())]
        for unknown in (each for each in wanted if each not in self.payloads.types):
            fail(f"There is no type {quoted(unknown)}. Choose {listed(*self.payloads.types)}.")
        await self.store.place_closed()
        await self.webhooks.add(webhook_id, app_named(app).name, checked_url(url), secret, wanted)
        if all(key.app != app for key in await self.store.keys.list()):
            complain(f"warning: {app} has no API key. Check its name, unless it embeds the host.")
        print(f"Webhook {webhook_id} for {app}. Its secret is not shown again:", file=sys.stderr)
        print(secret_text(secret))

    async def list(self) -> None:
        """List every webhook, with how many entries it has yet to accept, and why."""
        rows = [
            (
                w.id,
                w.app,
                shown_url(w.url),
                w.backlog,
                w.failures,
                w.last_error or "-",
                ",".join(w.types or ["all"]),
            )
            for w in await self.webhooks.list()
        ]
        print_columns([("ID", "APP", "URL", "BACKLOG", "FAILURES", "LAST ERROR", "TYPES"), *rows])

    async def remove(self, webhook_id: Id) -> None:
        """Stop sending to a webhook, and forget it."""
        webhook = await self._find(webhook_id)
        await self.webhooks.remove(webhook.id)
        print(f"Removed webhook {webhook.id} of {webhook.app}.")

    async def test(self, webhook_id: Id) -> None:
        """Send a `webhook.test` from here. If it is accepted, the backlog is tried at once."""
        webhook, receivers, now = await self._find(webhook_id), Receivers(), await self.store.now()
        failure = await receivers.send(webhook, trial_payload(now), now)
        await receivers.close()
        if failure:
            fail(f"{shown_url(webhook.url)} did not accept it: {failure.why}.")
        await self.webhooks.retry_now(webhook)
        print(f"{shown_url(webhook.url)} accepted it.")

    async def rotate(self, webhook_id: Id) -> None:
        """Print a new secret. For a day, each message is signed with the old one as well."""
        webhook, secret = await self._find(webhook_id), secrets.token_bytes(_SECRET_BYTES)
        await self.webhooks.rotate(webhook, secret, await self.store.now())
        print(f"The new secret of webhook {webhook.id}. It is not shown again:", file=sys.stderr)
        print(secret_text(secret))

    async def skip(self, webhook_id: Id) -> None:
        """Give up on the entry that is blocking a webhook, and go on with the next."""
        webhook = await self._find(webhook_id)
        blocking = await self.payloads.next_for(webhook)
        if not (blocking and webhook.failures):
            fail(f"Nothing is blocking webhook {webhook.id}.")
        if not await self.webhooks.skip(webhook, blocking.places):
            fail("That entry has just been accepted, so nothing was skipped.")
        match_id = blocking.entry.data.get("matchId")
        about = f" of match {match_id}" if match_id else ""
        print(f"Skipped {blocking.id}, the {blocking.entry.type}{about}.")

    async def _find(self, given: str) -> Webhook:
        webhook_id = given.strip().lower()
        if not (webhook_id.isascii() and (webhook := await self.webhooks.get(webhook_id))):
            fail(f"No webhook has the id {quoted(given)}. `facedown webhooks list` has the ids.")
        return webhook
