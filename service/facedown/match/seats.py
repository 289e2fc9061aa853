"""The fold of who sits where. It needs no game."""

from facedown.kit import Seat, replace, with_seat
from facedown.match.events import external_id_in, newcomer_in
from facedown.match.instants import Instant
from facedown.match.state import Departure, Match, Player
from facedown_api import v1 as pb


def seats_after(match: Match, event: pb.Event, version: int, at: Instant) -> Match:
    match event.WhichOneof("body"):
        case "player_joined":
            return _admit(match, event.player_joined.seat, _newcomer(event, version, at))
        case "player_replaced":
            seat = event.player_replaced.seat
            timeouts = match.players[seat].timeouts
            newcomer = replace(_newcomer(event, version, at), replaced=True, timeouts=timeouts)
            return _admit(_see_off(match, seat, version, during_play=True), seat, newcomer)
        case "player_left":
            seat, bot = event.player_left.seat, event.player_left.bot.name
            gone = replace(match.players[seat], left=True, forfeited=event.player_left.forfeited)
            stand_in = replace(gone, bot=bot) if bot else None
            return replace(
                _see_off(match, seat, version, during_play=bool(bot)),
                seats=with_seat(match.seats, seat, stand_in),
                code_changes=match.code_changes + event.player_left.new_join_code,
            )
        case "player_returned":
            seat = event.player_returned.seat
            back = replace(match.players[seat], bot="", left=False, forfeited=False, missed=0)
            departures = tuple(
                each for each in match.departures if each.player.joined != back.joined
            )
            return _admit(replace(match, departures=departures), seat, back)
        case "started" if event.started.dropped_free_seats:
            count = len(match.players)
            movers = (
                replace(p, moved_from=seat) for seat, p in match.players.items() if seat > count
            )
            return replace(match, seats=tuple(each or next(movers) for each in match.seats[:count]))
        case "player_renamed":
            seat = event.player_renamed.seat
            return _admit(match, seat, replace(match.players[seat], name=event.player_renamed.name))
        case "host_token_revoked":
            return replace(match, host_revoked_at=at, seat_changes=match.seat_changes + 1)
        case "paused":
            return replace(match, seat_changes=match.seat_changes + 1)
        case "seat_token_issued" if event.seat_token_issued.revoked_existing:
            seat = event.seat_token_issued.seat
            renewed = replace(match.players[seat], tokens_from=version, tokens_at=at)
            return _admit(match, seat, renewed)
    return match


def _newcomer(event: pb.Event, version: int, at: Instant) -> Player:
    new = newcomer_in(event)
    return Player(new.name, external_id_in(event), new.bot.name, version, at, joined=version)


def _admit(match: Match, seat: Seat, player: Player) -> Match:
    seats = with_seat(match.seats, seat, player)
    return replace(match, seats=seats, seat_changes=match.seat_changes + 1)


def _see_off(match: Match, seat: Seat, version: int, *, during_play: bool) -> Match:
    player = match.players[seat]
    if player.external_id:
        match = replace(match, departed={player.external_id: player.joined, **match.departed})
    if during_play and not player.bot:
        match = replace(match, departures=(*match.departures, Departure(seat, player, version)))
    return match
