"""Bluff's events. A hidden card goes in a secret, and never in the body."""

from collections.abc import Sequence

from facedown.games.cards import Cards, Seat, card_messages, cards_from, secret_cards
from facedown.games.commands import Challenge, Command, Pass, Play
from facedown_api import v1 as pb


def dealt(hands: Sequence[Cards], first_seat: Seat) -> pb.Event:
    return pb.Event(
        bluff=pb.BluffEvent(dealt=pb.Dealt(hand_size=len(hands[0]), first_seat=first_seat)),
        secrets=[secret_cards(seat, hand, shown_to=[seat]) for seat, hand in enumerate(hands, 1)],
    )


def rank_called(rank: int) -> pb.Event:
    return pb.Event(bluff=pb.BluffEvent(rank_called=pb.RankCalled(rank=rank)))


def cards_played(seat: Seat, cards: Cards) -> pb.Event:
    return pb.Event(
        bluff=pb.BluffEvent(cards_played=pb.CardsPlayed(seat=seat, count=len(cards))),
        secrets=[secret_cards(seat, cards, shown_to=[seat])],
    )


def play_passed(seat: Seat) -> pb.Event:
    return pb.Event(bluff=pb.BluffEvent(play_passed=pb.PlayPassed(seat=seat)))


def play_challenged(seat: Seat, target: Seat, shown: Cards, truthful: bool) -> pb.Event:
    body = pb.PlayChallenged(
        seat=seat, target_seat=target, shown=card_messages(shown), truthful=truthful
    )
    return pb.Event(bluff=pb.BluffEvent(play_challenged=body))


def pile_taken(seat: Seat, pile: Cards) -> pb.Event:
    return pb.Event(
        bluff=pb.BluffEvent(pile_taken=pb.PileTaken(seat=seat, count=len(pile))),
        secrets=[secret_cards(seat, pile, shown_to=[seat])],
    )


def command_of(event: pb.Event) -> Command | None:
    match event.bluff.WhichOneof("kind"):
        case "cards_played" if event.secrets:
            return Play(cards_from(event.secrets[0].cards.cards))
        case "play_passed":
            return Pass()
        case "play_challenged":
            return Challenge(event.bluff.play_challenged.target_seat)
    return None
