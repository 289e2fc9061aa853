"""The flags that several commands share."""

from typing import Annotated

import platformdirs
import typer

from facedown.server.addresses import Address

Database = Annotated[
    str | None,
    typer.Option(
        envvar="FACEDOWN_DATABASE",
        metavar="URL",
        help="A postgresql:// or sqlite:/// URL.",
        show_default="a SQLite file in your data folder",
    ),
]


def database_url(given: str | None) -> str:
    return given or f"sqlite:///{platformdirs.user_data_path('facedown') / 'facedown.db'}"


def address(text: str, flag: str) -> Address:
    try:
        return Address.parse(text)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint=flag) from None
