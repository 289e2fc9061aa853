"""Builds a view up from what its viewer may know. Nothing here copies state and blanks it."""

from facedown.games.cards import Seat
from facedown.match.clocks import lobby_deadline
from facedown.match.instants import timestamp, timestamp_if
from facedown.match.state import Finished, Lobby, Match, Player, Playing
from facedown.match.viewers import Viewer
from facedown_api import v1 as pb

_STATUS = {
    Lobby: pb.MATCH_STATUS_LOBBY,
    Playing: pb.MATCH_STATUS_PLAYING,
    Finished: pb.MATCH_STATUS_FINISHED,
}


def status_of(match: Match) -> pb.MatchStatus.ValueType:
    return _STATUS[type(match.phase)]


def view_for(viewer: Viewer, match: Match) -> pb.MatchView:
    view = public_view(match)
    add_private(view, viewer, match)
    return view


def public_view(match: Match) -> pb.MatchView:
    setup, phase = match.setup, match.phase
    view = pb.MatchView(
        match_id=setup.match_id,
        version=match.version,
        status=status_of(match),
        options=setup.options,
        seats=[_seat(seat, player) for seat, player in enumerate(match.seats, 1)],
        commitment=setup.commitment,
        fixed_seed=setup.fixed_seed,
        create_time=timestamp(setup.created_at),
    )
    match phase:
        case Lobby():
            view.lobby_deadline.CopyFrom(timestamp(lobby_deadline(match)))
        case Playing() if match.settled:
            view.MergeFrom(
                pb.MatchView(
                    turn=phase.decision.turn,
                    waiting_for=phase.decision.seats,
                    turn_start_time=timestamp(phase.clock.started_at),
                    turn_deadline=timestamp_if(phase.clock.deadline),
                    match_deadline=timestamp_if(phase.match_deadline),
                )
            )
        case Finished():
            view.result.CopyFrom(phase.result)
    if (table := _table(match)) is not None:
        getattr(view, setup.game.name).CopyFrom(setup.game.table(table))
    return view


def add_private(view: pb.MatchView, viewer: Viewer, match: Match) -> None:
    if viewer.seat:
        view.you.CopyFrom(you(match, viewer.seat))
    if viewer.app:
        view.reference = match.setup.reference
        for seat, player in match.players.items():
            view.seats[seat - 1].player.external_id = player.external_id
    if viewer.all_cards and _table(match) is not None:
        for seat in match.players:
            own = you(match, seat)
            view.hands.add(seat=seat, cards=own.hand)
            view.face_down.add(seat=seat, cards=own.face_down)


def you(match: Match, seat: Seat) -> pb.You:
    game, table = match.setup.game, _table(match)
    if table is None:
        return pb.You(seat=seat)
    own = game.private(table, seat)
    if seat in match.waiting_for:
        own.prompt.CopyFrom(game.prompt(table, seat))
    return own


def _table(match: Match) -> object:
    return None if isinstance(match.phase, Lobby) else match.phase.table


def _seat(seat: Seat, player: Player | None) -> pb.Seat:
    if not player:
        return pb.Seat(seat=seat)
    bot = pb.Bot(name=player.bot) if player.bot else None
    return pb.Seat(seat=seat, player=pb.Player(name=player.name, bot=bot), left=player.left)
