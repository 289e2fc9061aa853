"""Tells an update in short lines, to any viewer of either game. Not part of the public API.

Names come from strangers. They reach a line only through `plain`, and lines are assembled as
rich Text and never parsed, so a name can carry neither markup nor an escape code.
"""

import unicodedata
from collections.abc import Iterable, Iterator

from rich.text import Text

from facedown_api import v1 as pb

_FACES = {1: "A", 11: "J", 12: "Q", 13: "K"}
_SUITS = {pb.SUIT_CLUBS: "♣", pb.SUIT_DIAMONDS: "♦", pb.SUIT_HEARTS: "♥", pb.SUIT_SPADES: "♠"}
_SUIT_LETTERS = {"♣": "c", "♦": "d", "♥": "h", "♠": "s"}
_SEAT_COLOURS = ("cyan", "magenta", "green", "yellow", "blue")
_GAMES = {"bluff": "Bluff", "bluffit": "BLUFFIT"}
_FINAL_ROUND = 11
_NO_WINNER = {
    pb.END_REASON_TIME_LIMIT: "time ran out",
    pb.END_REASON_ABORTED: "the host ended it",
    pb.END_REASON_EXPIRED: "it expired",
    pb.END_REASON_SERVER_RESTART: "the server restarted",
    pb.END_REASON_EVENT_LIMIT: "it reached the limit on events",
}
# Emoji and several scripts need these two format characters. The rest can reorder or hide text.
_JOINERS = "\u200c\u200d"


def narrate(update: pb.Update, encoding: str = "utf-8") -> Iterator[Text]:
    """Lines that `encoding` can carry. An update with no events is told as where things stand."""
    view = update.view
    lines = (line for event in update.events for line in _event(event, view))
    for line in lines if update.events else summary(view):
        yield encodable(line, encoding)


def summary(view: pb.MatchView) -> Iterator[Text]:
    """Where a match stands, for someone who has just arrived."""
    taken = [name(view, seat.seat) for seat in view.seats if seat.HasField("player")]
    yield _line(_game(view.options), f" for {len(view.seats)}: ", _listed(taken, "nobody yet"), ".")
    if view.HasField("result"):
        yield from _result(view.result, view)
    elif view.status == pb.MATCH_STATUS_LOBBY:
        yield _line("Play has not started.")
    elif view.HasField("bluff"):
        rank, pile = rank_name(view.bluff.called_rank), _count(view.bluff.pile_size, "card")
        yield _line("The rank is ", (rank, "bold"), f", and the pile has {pile}.")
    elif view.HasField("bluffit"):
        yield _round(view.bluffit.round, [one.card for one in view.bluffit.scoring_cards])
    if view.you.hand:
        yield _line("Your hand: ", cards(view.you.hand))


def plain(text: str) -> str:
    """`text` without the characters that a terminal would obey."""
    hidden = ("Cc", "Cf", "Cs", "Zl", "Zp")
    return "".join(c for c in text if c in _JOINERS or unicodedata.category(c) not in hidden)


def encodable(line: Text, encoding: str) -> Text:
    """Swaps one character for one, which leaves the styles in place."""

    def fit(character: str) -> str:
        return (
            character if character.encode(encoding, "ignore") else _SUIT_LETTERS.get(character, "?")
        )

    fitted = line.copy()
    fitted.plain = "".join(map(fit, line.plain))
    return fitted


def name(view: pb.MatchView, seat: int) -> Text:
    """Who sits in a seat, with its number if another has the same name."""
    names = {one.seat: plain(one.player.name).strip() for one in view.seats}
    label = names.get(seat, "")
    if label and list(names.values()).count(label) > 1:
        label += f" (seat {seat})"
    return _in_seat_colour(label, seat)


def rank_name(rank: int) -> str:
    """A rank of Bluff. BLUFFIT's 1 is no ace."""
    return _FACES.get(rank, str(rank))


def card(one: pb.Card) -> Text:
    if one.special:
        return Text(f"{one.rank}({plain(one.special)})", "bold")
    if one.suit not in _SUITS:
        return Text(str(one.rank), "bold")
    red = one.suit in (pb.SUIT_DIAMONDS, pb.SUIT_HEARTS)
    return Text(rank_name(one.rank) + _SUITS[one.suit], "bold red" if red else "bold")


def cards(some: Iterable[pb.Card]) -> Text:
    return Text(" ").join(map(card, some))


def _event(event: pb.Event, view: pb.MatchView) -> Iterator[Text]:
    match event.WhichOneof("body"):
        case "bluff":
            yield from _bluff(event, view)
        case "bluffit":
            yield from _bluffit(event, view)
        case "created":
            options = event.created.options
            yield _line((f"A match of {_game(options)} for {options.seats}.", "bold"))
        case "player_joined":
            joined = event.player_joined
            who = _in_seat_colour(plain(joined.name).strip(), joined.seat)
            bot = f" ({plain(joined.bot.name)} bot)" if joined.HasField("bot") else ""
            yield _line(who, f"{bot} takes seat {joined.seat}.")
        case "player_left":
            left = event.player_left
            how = " is removed by the host" if left.removed else " leaves"
            after = "a bot plays on" if left.HasField("bot") else "the seat is free"
            yield _line(name(view, left.seat), f"{how}, and {after}.")
        case "seat_token_issued" if event.seat_token_issued.revoked_existing:
            yield _line((f"Seat {event.seat_token_issued.seat} has a new token.", "dim"))
        case "started":
            yield _line("The host starts play." if event.started.by_host else "Play begins.")
        case "clock_restarted":
            yield _line(("The service was away, so the clock starts again.", "dim"))
        case "ended":
            yield from _result(event.ended.result, view)


def _bluff(event: pb.Event, view: pb.MatchView) -> Iterator[Text]:
    body = event.bluff
    match body.WhichOneof("kind"):
        case "dealt":
            first = name(view, body.dealt.first_seat)
            yield _line(f"Each seat gets {body.dealt.hand_size} cards. ", first, " plays first.")
            for hand in _secret_cards(event):
                yield _line("  ", name(view, hand.seat), " holds ", cards(hand.cards))
        case "rank_called":
            yield _line((f"The rank is {rank_name(body.rank_called.rank)}.", "bold"))
        case "cards_played":
            laid = body.cards_played
            claim = f" lays {_count(laid.count, 'card')} as {rank_name(view.bluff.called_rank)}"
            yield _move(event, name(view, laid.seat), claim, _aside(event))
        case "play_passed":
            yield _move(event, name(view, body.play_passed.seat), " passes")
        case "play_challenged":
            turned = body.play_challenged
            verdict = ("the truth", "green") if turned.truthful else ("a bluff", "bold red")
            who, whom = name(view, turned.seat), name(view, turned.target_seat)
            shown = cards(turned.shown)
            yield _move(event, who, " challenges ", whom, ", who shows ", shown, ": ", verdict)
        case "pile_taken":
            taken = body.pile_taken
            pile = f" takes the pile of {taken.count}"
            yield _line("  ", name(view, taken.seat), pile, _aside(event), ".")


def _bluffit(event: pb.Event, view: pb.MatchView) -> Iterator[Text]:
    body = event.bluffit
    match body.WhichOneof("kind"):
        case "round_opened":
            yield _round(body.round_opened.round, body.round_opened.scoring_cards)
        case "card_played":
            yield _move(event, name(view, body.card_played.seat), " lays a card", _aside(event))
        case "card_claimed":
            claimed = body.card_claimed
            yield _move(event, name(view, claimed.seat), " claims the ", card(claimed.card))
        case "challenge_settled":
            duel = body.challenge_settled
            who, whom = name(view, duel.seat), name(view, duel.target_seat)
            outcome = (" and wins", "green") if duel.winner == duel.seat else (" and loses", "red")
            yield _move(event, who, " challenges ", whom, " for the ", card(duel.card), outcome)
            seen = [
                _line(name(view, s.seat), " has ", cards(s.cards)) for s in _secret_cards(event)
            ]
            if seen:
                yield _line("  ", _listed(seen), ".")
        case "round_scored":
            scored = body.round_scored
            yield _line("  Scored: ", _seat_cards(scored.won, view), ".")
            if scored.spent:
                yield _line("  Spent: ", _seat_cards(scored.spent, view), ".")


def _result(result: pb.Result, view: pb.MatchView) -> Iterator[Text]:
    if result.winners:
        verb = " wins!" if len(result.winners) == 1 else " share the win!"
        yield _line(_listed(name(view, seat) for seat in result.winners), (verb, "bold"))
    else:
        why = f": {_NO_WINNER[result.reason]}" if result.reason in _NO_WINNER else ""
        yield _line((f"The match ends with no winner{why}.", "bold"))
    for seat in sorted(result.seats, key=lambda seat: seat.place):
        notes = [
            seat.HasField("score") and _count(seat.score, "point"),
            seat.HasField("cards_left") and f"{_count(seat.cards_left, 'card')} left",
            seat.timeouts > 0 and _count(seat.timeouts, "time-out"),
            seat.left and "left the table",
        ]
        standing = ", ".join(note for note in notes if isinstance(note, str))
        yield _line(f"  {seat.place}. ", name(view, seat.seat), f": {standing}")


def _round(number: int, at_stake: Iterable[pb.Card]) -> Text:
    title = "The final round" if number == _FINAL_ROUND else f"Round {number}"
    return _line((f"{title} is for ", "bold"), cards(at_stake), ".")


def _move(event: pb.Event, *parts: str | Text | tuple[str, str]) -> Text:
    late = " (out of time)" if event.move.made_by == pb.MOVER_TIMEOUT else ""
    return _line("  ", *parts, (late, "dim"), ".")


def _aside(event: pb.Event) -> Text:
    """The event's hidden cards in brackets, if this viewer may see them."""
    hidden = [one for secret in _secret_cards(event) for one in secret.cards]
    return _line(" [", cards(hidden), "]") if hidden else Text()


def _secret_cards(event: pb.Event) -> list[pb.SeatCards]:
    return [secret.cards for secret in event.secrets if secret.HasField("cards")]


def _seat_cards(pairs: Iterable[pb.SeatCard], view: pb.MatchView) -> Text:
    return _listed((_line(name(view, one.seat), " ", card(one.card)) for one in pairs), "nothing")


def _in_seat_colour(label: str, seat: int) -> Text:
    return Text(label or f"Seat {seat}", _SEAT_COLOURS[(seat - 1) % len(_SEAT_COLOURS)])


def _game(options: pb.MatchOptions) -> str:
    return _GAMES.get(options.WhichOneof("game") or "", "an unknown game")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def _listed(items: Iterable[Text], if_none: str = "") -> Text:
    *most, last = list(items) or [Text(if_none)]
    return _line(Text(", ").join(most), " and ", last) if most else last


def _line(*parts: str | Text | tuple[str, str]) -> Text:
    return Text.assemble(*parts)
