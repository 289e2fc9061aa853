"""Turns records of Bluff into a table of how often each player lies, and is caught.

    facedown export --all --token "$FACEDOWN_KEY" -o matches.jsonl
    python examples/bluff_rates.py matches.jsonl [MORE...]

One record is in memory at a time, so the files may be of any length. People are told apart by
name, and bots by kind. A card that a time-out played was nobody's choice, and is not counted.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator

from facedown import RecordError, read_records, verify
from facedown_api import v1 as pb


def deeds(record: pb.Record) -> Iterator[tuple[str, str]]:
    """Who did what in a verified record. One of BLUFFIT has no claims, and gives nothing."""
    players: dict[int, str] = {}
    called_rank, liar = 0, None
    for event in record.events:
        joined, left = event.player_joined, event.player_left
        match event.bluff.WhichOneof("kind") or event.WhichOneof("body"):
            case "player_joined":
                name = f"({joined.bot.name} bot)" if joined.bot.name else joined.name
                players[joined.seat] = name or "(erased)"
            case "player_left" if left.bot.name:
                players[left.seat] = f"({left.bot.name} bot)"
            case "rank_called":
                called_rank = event.bluff.rank_called.rank
            case "cards_played":
                liar = None
                if event.move.made_by != pb.MOVER_TIMEOUT:
                    yield players[event.move.seat], "plays"
                    if any(card.rank != called_rank for card in event.secrets[0].cards.cards):
                        liar = players[event.move.seat]
                        yield liar, "bluffs"
            case "play_challenged" if liar:
                yield liar, "caught"


def row(name: str, *figures: object) -> str:
    # A record's names are not checked, and must not steer the terminal.
    shown = "".join(c if c.isprintable() else "?" for c in name)
    return f"{shown:<20}" + "".join(f" {figure:>7}" for figure in figures)


def main(*paths: str) -> None:
    if not paths:
        sys.exit("usage: bluff_rates.py FILE...")
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for path in paths:
        try:
            for record in read_records(path):
                verify(record)
                for player, deed in deeds(record):
                    counts[player][deed] += 1
        except (RecordError, OSError) as error:
            sys.exit(f"{path}: {error}")
    print(row("player", "plays", "bluffs", "rate", "caught"))
    for player, did in sorted(counts.items()):
        rate = did["bluffs"] / did["plays"]
        print(row(player, did["plays"], did["bluffs"], f"{rate:.0%}", did["caught"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
