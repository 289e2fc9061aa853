"""`facedown db`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from types import MappingProxyType

import typer

from facedown.cli.console import progress_bar
from facedown.core import audit
from facedown.core.feature import Features
from facedown.core.projections import Projector
from facedown.match.records.record import RecordError
from facedown.printing import complain, counted
from facedown_store import Store


@dataclass
class Commands:
    """Look after the database."""

    store: Store
    features: Features
    projector: Projector

    may_migrate = MappingProxyType({"upgrade": True})

    async def upgrade(self) -> None:
        """Bring the schema up to date, for servers that run with --no-migrate."""
        print(f"The schema at {self.store.description} is up to date.")

    async def check(self) -> None:
        """Verify every stored match, finished or not. Safe while servers run."""
        for warning in self.store.warnings:
            complain(f"warning: {warning}")
        await _each_match(self.store, partial(audit.check, self.store), "Checking", "Verified")

    async def rebuild(self) -> None:
        """Make every listing, summary, due time and rating again. Safe while servers run."""
        await self.features.rebuild()
        rebuild_one = self.projector.rebuild
        await _each_match(self.store, rebuild_one, "Rebuilding", "Rebuilt the listings of")


async def _each_match(
    store: Store, work: Callable[[str], Awaitable[None]], doing: str, did: str
) -> None:
    good = bad = 0
    with progress_bar() as bar:
        task = bar.add_task(doing, total=None)
        async for match_id in audit.all_matches(store):
            try:
                await work(match_id)
                good += 1
            except RecordError as error:
                complain(f"match {match_id}: {error}")
                bad += 1
            bar.advance(task)
    print(f"{did} {counted(good)}" + (f"; {bad} wrong." if bad else "."))
    if bad:
        raise typer.Exit(1)
