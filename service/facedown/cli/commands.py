"""The table of commands."""

from importlib.metadata import version
from typing import Annotated

import typer

from facedown.cli.demo import demo
from facedown.cli.keys import keys
from facedown.cli.serve import serve

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    # A pretty traceback can show locals, and locals can hold cards and passwords.
    pretty_exceptions_enable=False,
)
app.command()(serve)
app.command()(demo)
app.add_typer(keys, name="keys")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"facedown {version('facedown')}")
        raise typer.Exit


@app.callback()
def facedown(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Host, play and replay matches of Bluff and BLUFFIT."""
