"""How a command ends: with its result, or with one line and a non-zero exit."""

import asyncio
import sys
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar

import typer

from facedown.games.refusal import Refusal
from facedown.server.addresses import CannotServe
from facedown_client import FacedownError
from facedown_store import StoreError

T = TypeVar("T")


def fail(message: str) -> NoReturn:
    print(f"facedown: {printable(message)}", file=sys.stderr)
    raise typer.Exit(1)


def printable(text: str) -> str:
    """Text from files, servers and databases must not steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except (FacedownError, Refusal) as error:
        fail(error.message)
    except (StoreError, CannotServe) as error:
        fail(str(error))
    except BrokenPipeError:
        raise  # Typer ends quietly when the reader of a pipe has had enough.
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def run(work: Coroutine[Any, Any, T]) -> T:
    with one_line_errors():
        return asyncio.run(work)
