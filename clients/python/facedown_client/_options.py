"""Puts a game, its rules and the other choices for a match into one MatchOptions."""

from collections.abc import Mapping

from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode

from facedown_api import v1 as pb
from facedown_client._arguments import as_any, as_name, one_of
from facedown_client._durations import Seconds, as_duration
from facedown_client._errors import FacedownError, error_for
from facedown_client._games import pool_of, set_options
from facedown_client._session import Session

Rules = Mapping[str, object] | Message

_USUAL_SEATS = 4
_MOST_DAYS = 30
_ARMS = {field.name for field in pb.MatchOptions.DESCRIPTOR.oneofs_by_name["game"].fields}
_BUILT_IN = _ARMS - {"plugin"}


def game_name(options: pb.MatchOptions) -> str:
    """Empty if no game is chosen."""
    return options.plugin.game if options.HasField("plugin") else options.WhichOneof("game") or ""


def slow_clocks(days_per_move: float | None) -> pb.MatchOptions:
    """That long for every decision and for the lobby, and no limit on the match."""
    if days_per_move is None:
        return pb.MatchOptions()
    if not (isinstance(days_per_move, int | float) and 0 < days_per_move <= _MOST_DAYS):
        raise _invalid(f"days_per_move is a number above 0, up to 30, not {days_per_move!r}.")
    days = as_duration(days_per_move * 86_400)
    return pb.MatchOptions(
        play_time=days, respond_time=days, lobby_time=days, match_time=Duration()
    )


def as_time_bank(given: tuple[Seconds, Seconds] | None) -> pb.TimeBank | None:
    if given is None:
        return None
    if not (isinstance(given, tuple | list) and len(given) == 2):
        raise TypeError(
            f"time_bank is an initial time and an increment, such as (60, 2), not {given!r}."
        )
    return pb.TimeBank(initial=as_duration(given[0]), increment=as_duration(given[1]))


def as_options(game: str | pb.MatchOptions, *layers: pb.MatchOptions) -> pb.MatchOptions:
    """A copy of the game's options in which each field that a layer sets is replaced, in turn."""
    options = pb.MatchOptions()
    if isinstance(game, pb.MatchOptions):
        options.CopyFrom(game)
    elif (name := as_name(game)) in _BUILT_IN:
        getattr(options, name).SetInParent()
    else:
        options.plugin.game = name
    # Merging alone would mix two durations, and a zero would override nothing.
    for layer in layers:
        for field, _ in layer.ListFields():
            options.ClearField(field.name)  # type: ignore[arg-type]
        options.MergeFrom(layer)
    return options


async def set_rules(
    options: pb.MatchOptions, preset: str, rules: Rules | None, players: int, session: Session
) -> None:
    """Replaces the game's own options with a preset, and `rules` on top of it."""
    name, is_plugin = game_name(options), options.HasField("plugin")
    if not isinstance(rules, Mapping | Message | None):
        raise TypeError(f"rules is a mapping or a protobuf message, not {type(rules).__name__}.")
    if not name or (rules is None and not preset):
        return
    if is_plugin and isinstance(rules, Message) and not preset:
        options.plugin.options.CopyFrom(as_any(rules))
        return

    game = await _game_named(name, session) if preset or is_plugin else pb.GameInfo()
    if is_plugin:
        own = GetMessageClass(pool_of([game]).FindMessageTypeByName(game.options_type))()
    else:
        own = getattr(options, name)
    own.ParseFromString(_preset(game, preset, options.seats, players) if preset else b"")
    if isinstance(rules, Mapping):
        set_options(own, rules)
    elif rules is not None:
        wanted, given = own.DESCRIPTOR.full_name, rules.DESCRIPTOR.full_name
        if given != wanted:
            raise _invalid(f"The rules of {name} are a {wanted}, not a {given}.")
        own.MergeFromString(rules.SerializeToString())  # Its class may come from another pool.
    if is_plugin:
        options.plugin.options.CopyFrom(as_any(own))


async def _game_named(name: str, session: Session) -> pb.GameInfo:
    listing = await session.call(pb.ListGamesRequest(), pb.ListGamesResponse)
    games = {game.name: game for game in listing.games}
    if name not in games:
        raise _invalid(f"There is no game {name!r}. Choose {one_of(games)}.", "GAME_REQUIRED")
    return games[name]


def _preset(game: pb.GameInfo, written: str, seats: int, players: int) -> bytes:
    presets = {preset.name: preset.options for preset in game.presets}
    if as_name(written) not in presets:
        advice = f"Choose {one_of(presets)}." if presets else "It has none."
        raise _invalid(f"{game.title} has no preset {written!r}. {advice}")
    by_seats = presets[as_name(written)]
    seats = seats or max(min(max(_USUAL_SEATS, game.min_seats), game.max_seats), players)
    if seats not in by_seats:
        sizes = f"{min(by_seats, default=0)} to {max(by_seats, default=0)}"
        message = f"The preset {as_name(written)} takes {sizes} seats, not {seats}."
        raise _invalid(message, "INVALID_SEAT_COUNT")
    return by_seats[seats].value


def _invalid(message: str, reason: str = "INVALID_FIELD") -> FacedownError:
    return error_for(StatusCode.INVALID_ARGUMENT, message, reason)
