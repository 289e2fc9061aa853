"""The flags that several commands share."""

from enum import StrEnum
from typing import Annotated

import platformdirs
import typer

from facedown.server.addresses import Address


class Game(StrEnum):
    BLUFF = "bluff"
    BLUFFIT = "bluffit"


GameName = Annotated[Game, typer.Option(help="The game to play.")]
Database = Annotated[
    str | None,
    typer.Option(
        envvar="FACEDOWN_DATABASE",
        metavar="URL",
        help="A postgresql:// or sqlite:/// URL.",
        show_default="a SQLite file in your data folder",
    ),
]

LOCAL_SERVER = "127.0.0.1:50051"
Server = Annotated[
    str,
    typer.Option(
        envvar="FACEDOWN_SERVER",
        metavar="HOST:PORT",
        help="The server's gRPC address. Put https:// before it for TLS.",
    ),
]
Token = Annotated[
    str | None,
    typer.Option(envvar="FACEDOWN_TOKEN", help="A seat token, a host token or an API key."),
]


def text(argument: str) -> str:
    """An argument that is not valid in the locale's encoding could not go in a message."""
    return argument.encode(errors="replace").decode()


def database_url(given: str | None) -> str:
    return given or f"sqlite:///{platformdirs.user_data_path('facedown') / 'facedown.db'}"


def address(text: str, flag: str) -> Address:
    try:
        return Address.parse(text)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint=flag) from None
