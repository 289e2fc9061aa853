"""Turns names, codes and the SDK's other friendly arguments into protobuf values."""

import re
import typing
from collections.abc import Iterable, Sequence
from typing import TypeAlias
from urllib.parse import unquote, urlsplit

from google.protobuf.any_pb2 import Any
from google.protobuf.message import Message
from grpc import StatusCode

from facedown_api import v1 as pb
from facedown_client._errors import error_for

Visibility: TypeAlias = str | pb.Visibility.ValueType
Status: TypeAlias = str | pb.MatchStatus.ValueType


def bot(level: str = "normal", *, name: str = "") -> pb.Player:
    """One of the bots that the server runs, for a list of players."""
    return pb.Player(name=name, bot=pb.Bot(name=as_name(level)))


def as_name(written: str) -> str:
    """The name of a game, a bot or an option: "King's Cup" is kings_cup."""
    if not isinstance(written, str):
        raise TypeError(f"Give a name as text, not {written!r}.")
    return re.sub(r"[\s-]+", "_", re.sub("['\u2019]", "", written.strip().lower()))


def one_of(names: Iterable[str]) -> str:
    """For advice: "a, b or c"."""
    *first, last = [*names] or [""]
    return f"{', '.join(first)} or {last}" if first else last


def as_id(given: str | int) -> str:
    """A site's own id for a player or a season, which is often a number."""
    return str(given) if isinstance(given, int) else given


def as_player(player: str | pb.Player) -> pb.Player:
    return pb.Player(name=player) if isinstance(player, str) else player


def as_players(players: str | pb.Player | Iterable[str | pb.Player]) -> list[pb.Player]:
    """Text is one name, as a name may hold a comma."""
    return list(map(as_player, [players] if isinstance(players, str | pb.Player) else players))


def as_join_code(pasted: str) -> str:
    """The code in a link to the web table. The server reads any spelling of a code itself."""
    return pasted and _subject_of(pasted, "join")


def as_match_id(pasted: str) -> str:
    return pasted and _subject_of(pasted, "match", "replay").strip().lower()


def _subject_of(pasted: str, *pages: str) -> str:
    """What a link to one of those pages names. Any other text is left for the server to judge."""
    try:
        # The fragment is an address in its turn, to which mail and chat programs add a query.
        _, page, subject, *_ = urlsplit(urlsplit(pasted.strip()).fragment).path.split("/")
    except ValueError:
        return pasted
    return unquote(subject) if subject and page.lower() in pages else pasted


def as_addresses(given: str | Sequence[str]) -> list[str]:
    addresses = [address.strip() for address in ([given] if isinstance(given, str) else given)]
    if not addresses or not all(addresses):
        raise ValueError("Give at least one address, such as '127.0.0.1:50051'.")
    for address in addresses:
        if address.lower().startswith(("http://", "https://")):
            raise ValueError(
                f"Give the server's gRPC address as HOST:PORT, not the link {address!r}. "
                "For TLS, add tls=True."
            )
    return addresses


def as_any(message: Message) -> Any:
    """Equal messages give equal bytes, by which a server knows a move or its retry."""
    if isinstance(message, Any):
        return message
    packed = Any()
    packed.Pack(message, deterministic=True)
    return packed


def as_enum(written: str | int | None, enum: typing.Any) -> typing.Any:
    """A value of one of the API's enums, which may be given by the last words of its name."""
    if not isinstance(written, str):
        return written or 0
    names = enum.keys()
    prefix = names[0].removesuffix("UNSPECIFIED")
    name = prefix + as_name(written).upper().rstrip("!").removeprefix(prefix)
    if name not in names:
        *most, last = (known.removeprefix(prefix).lower() for known in names[1:])
        what = prefix.split("_")[-2].title()
        message = f"{what} is {', '.join(most)} or {last}, not {written!r}."
        raise error_for(StatusCode.INVALID_ARGUMENT, message, "INVALID_FIELD")
    return enum.Value(name)
