"""`facedown export`."""

import sys
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Annotated

import typer

from facedown.cli import options
from facedown.cli.archive import Archive
from facedown.cli.connection import connect
from facedown.cli.console import complain, counted, progress_bar, run
from facedown.match.records.record import json_line
from facedown_api import v1 as pb
from facedown_client import AsyncClient, NotFoundError


def export(
    match_id: Annotated[str | None, typer.Argument(help="A finished match.")] = None,
    all_: Annotated[
        bool,
        typer.Option(
            "--all",
            help="Export all of an app's finished matches as JSON Lines, with its key as --token. "
            "Run it again with the same --output to carry on where it stopped.",
        ),
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write to this file.", show_default="standard output"),
    ] = None,
    server: options.Server = options.LOCAL_SERVER,
    token: options.Token = None,
) -> None:
    """Write the record of a finished match: every event, every card and the seed."""
    if all_ == (match_id is not None):
        raise typer.BadParameter("give either a MATCH_ID or --all")
    run(_all(server, token, output) if match_id is None else _one(server, token, match_id, output))


async def _one(server: str, token: str | None, match_id: str, output: Path | None) -> None:
    async with connect(server, token) as client:
        line = json_line(await client.export_match(options.text(match_id)))
    if output:
        output.write_text(line)
    else:
        sys.stdout.write(line)


async def _all(server: str, token: str | None, output: Path | None) -> None:
    async with connect(server, token) as client:
        if output is None:
            async for _ in _pages(client, "", sys.stdout.write):
                sys.stdout.flush()
            return
        with Archive(output) as archive:
            async for cursor in _pages(client, archive.cursor, archive.write):
                archive.keep(cursor)
    print(f"Added {counted(archive.added)} to {output}.", file=sys.stderr)


async def _pages(
    client: AsyncClient, cursor: str, write: Callable[[str], object]
) -> AsyncIterator[str]:
    """Writes a page of records at a time, and gives the cursor after each."""
    with progress_bar() as bar:
        task, done = bar.add_task("Exporting", total=None), 0
        while (page := await client.list_results(cursor, page_size=50)).results:
            bar.update(task, total=done + len(page.results) + page.remaining)
            for ended in page.results:
                if record := await _record_of(client, ended):
                    write(json_line(record))
                done += 1
                bar.advance(task)
            cursor = page.next_cursor
            yield cursor


async def _record_of(client: AsyncClient, ended: pb.EndedMatch) -> pb.Record | None:
    try:
        return None if ended.deleted else await client.export_match(ended.match_id)
    except NotFoundError:
        complain(f"Match {ended.match_id} was deleted during the export, and is left out.")
        return None
