"""Connections that never wait long, even on a peer that has frozen.

psycopg meets a cancellation by asking the server to stop and then waiting for its answer, which
a frozen server never gives. Shutting the socket down ends any wait at once.
"""

import asyncio
import contextlib
import socket
from typing import Any, Self

import psycopg
from psycopg.rows import TupleRow

from facedown_store.database import PATIENCE
from facedown_store.errors import Disconnected, StoreError, Unavailable
from facedown_store.urls import PostgresUrl


class BoundedConnection(psycopg.AsyncConnection[TupleRow]):
    patience: float | None = PATIENCE
    _cancelled = False

    @classmethod
    async def to(cls, url: PostgresUrl) -> Self:
        try:
            async with asyncio.timeout(PATIENCE):
                return await cls.connect(
                    url.conninfo,
                    autocommit=True,
                    prepare_threshold=None,
                    client_encoding="UTF8",
                    fallback_application_name="facedown",
                )
        except TimeoutError:
            reason = "it did not answer in time"
        except (psycopg.Error, UnicodeError) as error:
            reason = _first_line(error).rpartition("failed: ")[2].removeprefix("FATAL: ")
        raise Unavailable(f"Cannot connect to the database at {url.description}: {reason}.")

    async def wait(self, *args: Any, **kwargs: Any) -> Any:
        loop = asyncio.get_running_loop()
        watchdog = loop.call_later(self.patience, self._sever) if self.patience else None
        try:
            return await super().wait(*args, **kwargs)
        except psycopg.Error:
            if self._cancelled:
                raise asyncio.CancelledError from None
            raise
        finally:
            self._cancelled = False
            if watchdog:
                watchdog.cancel()

    async def cancel_safe(self, *, timeout: float = 0) -> None:
        self._cancelled = True
        self._sever()

    def _sever(self) -> None:
        with (
            contextlib.suppress(OSError, psycopg.Error),
            socket.socket(fileno=socket.dup(self.fileno())) as duplicate,
        ):
            duplicate.shutdown(socket.SHUT_RDWR)


def explain(error: BaseException, url: PostgresUrl) -> StoreError:
    """Only errors about the server or its set-up are quoted: the others can quote the data."""
    state = getattr(error, "sqlstate", None) or ""
    lost = state.startswith(("08", "57P", "25P03"))
    if lost or (not state and isinstance(error, psycopg.OperationalError | psycopg.InterfaceError)):
        return Disconnected(f"Lost the connection to the database at {url.description}.")
    trouble = f"Cannot use the database at {url.description}: {_first_line(error)}."
    if state.startswith(("25", "40", "53", "55", "57", "58")):
        return Unavailable(trouble)
    if state.startswith(("3F", "42")):
        return StoreError(trouble)
    return StoreError(f"The database refused the data ({type(error).__name__}).")


def _first_line(error: BaseException) -> str:
    return " ".join(str(error).partition("\n")[0].split()).rstrip(".")
