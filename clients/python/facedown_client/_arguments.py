"""Turns the SDK's friendly arguments into protobuf values."""

from datetime import timedelta
from typing import Literal, TypeAlias

from google.protobuf.duration_pb2 import Duration
from grpc import StatusCode

from facedown_api import v1 as pb
from facedown_client._errors import error_for

Seconds = float | timedelta
Visibility: TypeAlias = Literal["unlisted", "public", "private"] | pb.Visibility.ValueType


def bot(level: str = "normal", *, name: str = "") -> pb.Player:
    """One of the server's built-in bots, for a list of players."""
    return pb.Player(name=name, bot=pb.Bot(name=level))


def as_player(player: str | pb.Player) -> pb.Player:
    return pb.Player(name=player) if isinstance(player, str) else player


def as_card(card: int | pb.Card) -> pb.Card:
    return pb.Card(rank=card) if isinstance(card, int) else card


def as_seconds(time: Seconds) -> float:
    return time.total_seconds() if isinstance(time, timedelta) else time


def as_duration(time: Seconds | None) -> Duration | None:
    if time is None:
        return None
    duration = Duration()
    try:
        duration.FromTimedelta(timedelta(seconds=as_seconds(time)))
    except (OverflowError, ValueError):
        message = f"{time} is not a usable number of seconds."
        raise error_for(StatusCode.INVALID_ARGUMENT, message, "INVALID_CLOCK") from None
    return duration


def as_visibility(visibility: Visibility | None) -> pb.Visibility.ValueType:
    if not isinstance(visibility, str):
        return visibility or pb.VISIBILITY_UNSPECIFIED
    if visibility not in ("unlisted", "public", "private"):
        message = f"Visibility is unlisted, public or private, not {visibility!r}."
        raise error_for(StatusCode.INVALID_ARGUMENT, message, "INVALID_FIELD")
    return pb.Visibility.Value(f"VISIBILITY_{visibility.upper()}")


def as_options(game: str | pb.MatchOptions, overrides: pb.MatchOptions) -> pb.MatchOptions:
    """A copy of the game's options in which each field set in `overrides` is replaced."""
    options = pb.MatchOptions()
    games = [field.name for field in options.DESCRIPTOR.oneofs_by_name["game"].fields]
    if isinstance(game, pb.MatchOptions):
        options.CopyFrom(game)
    elif game in games:
        getattr(options, game).SetInParent()
    else:
        message = f"There is no game {game!r}. Choose {' or '.join(games)}."
        raise error_for(StatusCode.INVALID_ARGUMENT, message, "GAME_REQUIRED")
    # Merging alone would mix two durations, and a zero would override nothing.
    for field, _ in overrides.ListFields():
        options.ClearField(field.name)  # type: ignore[arg-type]
    options.MergeFrom(overrides)
    return options
