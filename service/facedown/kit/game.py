"""What a game must provide for Facedown to host it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Generic, Literal, NamedTuple, Self, TypeVar

from google.protobuf.message import Message

from facedown.kit.bot import Bot
from facedown.kit.choices import Choice
from facedown.kit.draw import Draw
from facedown.kit.encoder import Encoder
from facedown.kit.events import Event, Events
from facedown.kit.layout import Zone
from facedown.kit.review import Hindsight
from facedown.kit.seats import Names, Seat
from facedown_api import v1 as pb

State = TypeVar("State")

NAME = re.compile("[a-z][a-z0-9_]{0,31}")
"""Of a game, a bot or a preset."""
MOST_SEATS = 100


class Kind(Enum):
    """Which of the match's clocks a decision runs on: `play_time` or `respond_time`."""

    PLAY = auto()
    RESPOND = auto()


class Decision(NamedTuple):
    """Who is to move. Turns count up from 1, and a seat moves at most once in each."""

    turn: int
    seats: tuple[Seat, ...]
    """Several seats share a turn by moving at the same time. List those that have yet to."""
    kind: Kind = Kind.PLAY
    sealed: bool = False
    """Nobody learns who is asked, or who has moved. The moves are all decided when the turn ends,
    and their events' bodies go only to the seats that made them."""
    out: tuple[Seat, ...] = ()
    """In a sealed turn: the seats that everyone knows to be out of play, which it does not wait
    for."""


class Won(NamedTuple):
    """The game is over. With no winners it is a draw, or if all are one team, a loss."""

    winners: tuple[Seat, ...]


class Channel(NamedTuple):
    """Where a seat may speak, and the seats that then hear it. Nobody else can tell that it did."""

    name: str
    readers: tuple[Seat, ...]


TABLE = Channel("", ())
"""Everyone hears what is said here, spectators too."""


class Clocks(NamedTuple):
    """A game's default times, in seconds. Zero is no limit."""

    play: int = 30
    respond: int = 30
    match: int = 0


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class _Essentials(Generic[State]):
    """All that a first game needs."""

    name: str
    """In the API, and of the entry point: lower-case letters, digits and underscores."""
    title: str
    seat_counts: range
    options: type[Message]
    """The game's other messages are in this one's .proto file, or in those that it imports."""
    actions: tuple[type[Message], ...]

    new: Callable[[int, Any], State]
    """The state before the first event, from the number of seats and the options. It refuses
    options that the game cannot be played with."""
    start: Callable[[State, Draw], Events]
    pending: Callable[[State], Decision | Won]
    prompt: Callable[[State, Seat], Iterable[Choice]]
    """Every move of a seat that is to move. An action that is not listed is refused."""
    decide: Callable[[State, Seat, Any, Draw], Events]
    """What an action causes: at least one event."""
    settle: Callable[[State, Draw], Events] = lambda state, draw: ()
    """What follows by itself. It is called after `start` and each move, until it gives nothing."""
    on_timeout: Callable[[State, Seat, Draw], Message]
    """The action of a seat whose time has run out."""
    evolve: Callable[[State, Event], State]
    """The state after an event. It never validates or draws."""
    standings: Callable[[State], Sequence[pb.SeatResult]]
    """How each seat stands, in seat order. It is also asked of a match that is cut short."""

    view: Callable[[State], Message]
    """What everyone sees."""
    private: Callable[[State, Seat], Message | None] = lambda state, seat: None
    """What one seat alone sees."""
    tell: Callable[[Any, Names], Iterable[str]] = lambda message, names: ()
    """Plain sentences for any one message: a view, a private view, an event's body or a secret."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class _Presentation:
    """How it is shown to people."""

    description: str = ""
    """How it is played, in a few sentences, for someone who is about to sit down."""
    rules: str = ""
    """The whole rules as plain text, with an empty line between paragraphs."""
    layout: Callable[[Any, Names], Iterable[Zone]] | None = None
    """What lies on the table for a view, a private view or an event's body."""
    tell_event: Callable[[Event, Any, Names], Iterable[str]] | None = None
    """In place of `tell` for events, where a sentence needs the body and the secrets together.
    It is also given the view after the event's update."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class _Hosting:
    """How its matches are run."""

    clocks: Clocks = Clocks()  # noqa: RUF009 - immutable
    presets: Mapping[str, Callable[[int], Message]] = field(default_factory=dict)
    """Named options, each made for a number of seats."""
    bots: Mapping[str, type[Bot]] = field(default_factory=dict)
    """By name. "normal" takes over a seat that is left, and plays at random unless it is here."""
    channels: Callable[[Any, Seat], Iterable[Channel]] | None = None
    """Where a seat may speak in that state. By default, and before and after play, at the TABLE."""
    keep_secrets: bool = False
    """Its secrets stay secret after a match, from all but the app that owns it."""
    ends_on_restart: Callable[[Any], bool] = lambda options: False
    """Whether a match with these options ends when the service restarts."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class _Analysis(Generic[State]):
    """For reviews, statistics and training."""

    played_for: Literal["wins", "score", None] = None
    """What `simulate` ranks by. Default: the score, if its standings have one."""
    statistics: tuple[str, ...] = ()
    """The headings under which a replay counts what each seat did."""
    counted_in: Callable[[State, Event], Iterable[tuple[str, Seat]]] = lambda state, event: ()
    """Which of those an event adds one to, and for whom, given the state before it."""
    hindsight: Callable[[State, Seat, Iterator[Event], Names], Hindsight] = lambda *_: Hindsight()
    """A seat's move in a finished match, from the state before it and the events from its own on.
    Read no further than you need."""
    columns: tuple[str, ...] = ()
    """The game's own, in the table of moves. `hindsight` fills them."""
    encoder: type[Encoder] | None = None
    """The game in numbers, which makes it an environment of `facedown.rl`."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class _Editions:
    """For a game that has been released."""

    edition: int = 1
    """Raise it for any change that would alter an old match, and keep the old game as `previous`.
    A match is played, folded and verified by the edition that it was created under."""
    previous: "Game[Any] | None" = None
    needed_for: Callable[[Any], bool] = lambda options: True
    """Whether a new match with these options needs this edition. If not, it gets `previous`, and
    older software can still read it. An edition does not inherit this from `previous`."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Game(_Editions, _Analysis[State], _Hosting, _Presentation, _Essentials[State]):
    """One edition of a game: pure functions over an immutable state of its own.

    A game knows seat numbers, and no players or time. The functions that give events may be
    generators. Their callers collect all the events before they apply any, so `state` is the one
    from before the first, and a Refusal raised halfway changes nothing.
    """

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __post_init__(self) -> None:
        if not NAME.fullmatch(self.name) or self.name == "plugin":
            raise ValueError(f"a game's name matches {NAME.pattern}, and is not 'plugin'")
        seats = self.seat_counts
        gapless = isinstance(seats, range) and seats and seats.step == 1
        if not (gapless and seats[0] >= 1 and seats[-1] <= MOST_SEATS):
            raise ValueError(f"seat_counts is a range with no gaps, within 1 to {MOST_SEATS}")
        if not _all_subclasses([self.options], Message):
            raise ValueError("options is a message's class, such as Options")
        if not (isinstance(self.actions, tuple) and _all_subclasses(self.actions, Message)):
            raise ValueError("actions is a tuple of messages' classes, such as (Move,)")
        if not _all_subclasses(self.bots.values(), Bot):
            raise ValueError("each of the bots is a subclass of Bot, and not an instance")
        if self.encoder and not _all_subclasses([self.encoder], Encoder):
            raise ValueError("encoder is a subclass of Encoder, and not an instance")
        if not all(map(callable, self.presets.values())):
            raise ValueError("each of the presets is a function from a number of seats to options")
        if not all(map(NAME.fullmatch, self.presets)):
            raise ValueError(f"the name of each of the presets matches {NAME.pattern}")
        if isinstance(self.statistics, str):
            raise ValueError('statistics is a tuple of headings, such as ("bids",)')
        if isinstance(self.columns, str) or not all(map(NAME.fullmatch, self.columns)):
            raise ValueError(f"columns is a tuple of names that match {NAME.pattern}")
        if self.edition <= (self.previous.edition if self.previous else 0):
            raise ValueError("an edition is at least 1, and higher than that of `previous`")
        if self.previous and self.needed_for is self.previous.needed_for:
            # `replace` copied it, and most matches would never get this edition's rules.
            object.__setattr__(self, "needed_for", _Editions.needed_for)
        if self.previous and self.previous.name != self.name:
            raise ValueError("`previous` is an earlier edition of the game of the same name")


def _all_subclasses(values: Iterable[object], base: type) -> bool:
    return all(isinstance(value, type) and issubclass(value, base) for value in values)
