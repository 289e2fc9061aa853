"""What is known of a match after some of its events."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from facedown.kit import Decision, Draw, Game, Seat
from facedown.match.envelope import Envelope, envelope_for, envelope_type, name_of_game
from facedown.match.instants import MINUTE, SECOND, Instant, Span, micros
from facedown.match.registry import edition_of
from facedown_api import v1 as pb

LOBBY_LIFE = 30 * MINUTE
LATE = 2 * SECOND
"""A deadline that is more overdue than this was missed by the service, not by a player."""


@dataclass(frozen=True, eq=False, repr=False)
class Setup:
    """All that the first event fixes for good."""

    created: pb.Event
    match_id: str
    game_name: str
    options: pb.MatchOptions
    play_time: Span
    respond_time: Span
    match_time: Span
    bot_delay: Span
    seed: bytes
    commitment: bytes
    fixed_seed: bool
    app: str
    """Empty for a match that no app owns."""
    reference: str
    created_at: Instant
    rated: bool
    notify_after: Span | None
    forfeit_after: int
    """Zero for never."""
    bank_increment: Span | None
    """None for a match with no time bank."""
    encoded: dict[object, tuple[object, Any]] = field(default_factory=dict)
    """Parts of views, each with the value that it was made from. They are the encoding's, and
    kept here so that they last exactly as long as the match."""

    @classmethod
    def of(cls, created: pb.Event, at: Instant) -> "Setup":
        body = created.created
        owner = next((s.owner for s in created.secrets if s.HasField("owner")), pb.Owner())
        return cls(
            created=created,
            match_id=body.match_id,
            game_name=name_of_game(body.options),
            options=body.options,
            play_time=micros(body.options.play_time),
            respond_time=micros(body.options.respond_time),
            match_time=micros(body.options.match_time),
            bot_delay=micros(body.options.bot_delay),
            seed=created.secrets[0].seed,
            commitment=body.commitment,
            fixed_seed=body.fixed_seed,
            app=owner.app,
            reference=owner.reference,
            created_at=at,
            rated=body.options.rated,
            forfeit_after=body.options.forfeit_after_timeouts,
            bank_increment=micros(body.options.time_bank.increment)
            if body.options.HasField("time_bank")
            else None,
            notify_after=(
                micros(body.options.notify_after) if body.options.HasField("notify_after") else None
            ),
        )

    @cached_property
    def game(self) -> Game[Any]:
        """Refuses if it is not installed. A match that was read from its summary needs none."""
        return edition_of(self.created.created)

    @cached_property
    def envelope(self) -> Envelope:
        return envelope_for(self.game)

    @cached_property
    def sends_text(self) -> bool:
        return envelope_type(self.game_name).sends_text

    @property
    def forked_from(self) -> pb.ForkOrigin | None:
        body = self.created.created
        return body.forked_from if body.HasField("forked_from") else None

    @property
    def imported_from(self) -> str:
        return self.created.created.imported_from

    @property
    def hides_secrets_after(self) -> bool:
        """From all but its app. With a fixed seed, another table may be playing the same deal."""
        return self.fixed_seed or self.options.keep_secrets

    @property
    def is_app_only(self) -> bool:
        return self.rated or self.options.app_only

    @cached_property
    def ends_on_restart(self) -> bool:
        return self.game.ends_on_restart(self.envelope.options_in(self.options))


@dataclass(frozen=True)
class Player:
    name: str
    external_id: str
    bot: str
    """The bot that moves for this seat; empty while a person does."""
    tokens_from: int
    """Seat tokens issued at this version or later are good."""
    tokens_at: Instant
    """The time of that version: the joining, or the latest revocation."""
    joined: int
    """The version at which this player sat down."""
    left: bool = False
    replaced: bool = False
    """Whether the app put this player in, in place of another."""
    timeouts: int = 0
    missed: int = 0
    """Time-outs in a row. They are counted only where they can forfeit the seat."""
    forfeited: bool = False
    moved_from: Seat = 0
    """If free seats were dropped and this player filled a gap: the seat that their tokens name."""


class Departure(NamedTuple):
    """A person's going during play, by leaving or by being replaced."""

    seat: Seat
    player: Player
    version: int


class TurnClock(NamedTuple):
    """The clock of one turn."""

    turn: int
    started_at: Instant
    """Later by any time that outages took."""
    deadline: Instant | None
    renewals: int = 0
    """How often an outage has moved the deadline so far that its players should be told again."""
    opened_at: Instant = 0
    """It never moves, so it tells this turn from one of its number that the database has lost."""
    may_lapse: bool = False
    """Several seats were asked to respond, so one that lets it go by may well be there."""


class Answer(NamedTuple):
    """A seat's move in a sealed turn."""

    request: pb.ActRequest | None
    """None for the move of a time-out."""
    made_by: pb.Mover.ValueType


@dataclass(frozen=True)
class Lobby:
    entropy: tuple[bytes, ...] = ()
    state: Any = None
    """In a fork, the game's state that play will start from."""
    creator: Seat = 0
    """That of the first person who was seated as the match was created, until they go."""
    creator_left: bool = False
    anyone_left: bool = False
    heir: Seat = 0
    """Who took over from a host that was away, until they go."""


class Pause(NamedTuple):
    since: Instant
    until: Instant


@dataclass(frozen=True, repr=False)
class Playing:
    state: Any
    """The game's own state."""
    draw: Draw
    started_by_host: bool
    started_at: Instant
    match_deadline: Instant | None
    decision: Decision
    """As of the last whole update. If it is sealed, its seats are all that are in play."""
    clock: TurnClock
    banks: tuple[Span, ...] = ()
    """Each seat's, as the turn began."""
    pause: Pause | None = None
    asked: tuple[Seat, ...] = ()
    """In a sealed turn, the seats that the game asks."""
    answers: Mapping[Seat, Answer] = field(default_factory=dict)
    """Those to a sealed turn that the holder of this state knows of. No event has them yet."""


class Copying(Playing):
    """A fork's replay of its ancestors, before it has a lobby. No match rests in this phase."""


class Shown(NamedTuple):
    """What a game showed when its match ended, encoded."""

    public: bytes
    """A field of MatchView."""
    private: Sequence[bytes]
    """Each seat's You."""


@dataclass(frozen=True, repr=False)
class Finished:
    state: Any
    """The game's last state. None if play never started, or if `shown` stands in for it."""
    result: pb.Result
    shown: Shown | None = None
    """Set when the match was read from its summary."""


Phase = Lobby | Playing | Finished


@dataclass(frozen=True)
class Match:
    setup: Setup
    seats: tuple[Player | None, ...]
    phase: Phase
    version: int
    updated_at: Instant
    settled: bool
    """False between the events of one update, when nobody is to move."""
    restarted_at: Instant = 0
    """Outages before this have been made up for, or came before the match."""
    lobby_deadline: Instant = 0
    departed: Mapping[str, int] = field(default_factory=dict)
    """The external id of each player who has left a seat, and the version at which they first
    joined. The events still name them."""
    departures: tuple[Departure, ...] = ()
    """In their order."""
    seat_changes: int = 0
    """How many joins, replacements, revocations and pauses there have been."""
    statistics: Mapping[tuple[str, Seat], int] = field(default_factory=dict)
    """What each seat has done, under the game's headings. Only a rated match counts them."""
    code_changes: int = 0
    """How many times the host has changed the join code."""
    host_revoked_at: Instant = 0

    @property
    def host_tokens_at(self) -> Instant:
        """The time that a host token must name."""
        return self.host_revoked_at or self.setup.created_at

    @property
    def id(self) -> str:
        return self.setup.match_id

    @property
    def mark(self) -> int:
        """Tells this version from one of the same number that the database has lost. It is the
        latest event's time, which is public and which erasure leaves alone."""
        return self.updated_at

    @property
    def finished(self) -> bool:
        return isinstance(self.phase, Finished)

    @property
    def free_seats(self) -> list[Seat]:
        return [seat for seat, player in enumerate(self.seats, 1) if not player]

    @property
    def players(self) -> dict[Seat, Player]:
        return {seat: player for seat, player in enumerate(self.seats, 1) if player}

    @property
    def waiting_for(self) -> tuple[Seat, ...]:
        phase = self.phase
        if type(phase) is not Playing or not self.settled:
            return ()
        seats, answered = phase.decision.seats, phase.answers
        return tuple(seat for seat in seats if seat not in answered) if answered else seats

    @property
    def sealed_turn(self) -> Playing | None:
        phase = self.phase
        return phase if isinstance(phase, Playing) and phase.decision.sealed else None

    @property
    def people_awaited(self) -> dict[Seat, Player]:
        players = self.players
        return {seat: players[seat] for seat in self.waiting_for if not players[seat].bot}

    def seat_for(self, named: Seat) -> Seat:
        """Where the player sits whose tokens name that seat."""
        if named <= len(self.seats):
            return named
        return next((s for s, player in self.players.items() if player.moved_from == named), named)

    def seat_of(self, external_id: str) -> Seat:
        """The first that the person with that id still holds, or 0."""
        held = (s for s, p in self.players.items() if p.external_id == external_id and not p.bot)
        return next(held, 0) if external_id else 0

    @property
    def host_seat(self) -> Seat:
        """Who runs a lobby that has no app, as its players see it. 0 if nobody does."""
        if not isinstance(self.phase, Lobby) or self.setup.app:
            return 0
        if self.phase.heir or not self.phase.creator_left:
            return self.phase.heir or self.phase.creator
        people = [(player.joined, seat) for seat, player in self.players.items() if not player.bot]
        return min(people)[1] if people else 0
