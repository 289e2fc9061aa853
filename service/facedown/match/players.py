"""Checks what callers say about players, and makes their text safe to store and show."""

from hashlib import sha256

from facedown.kit import Refusal, Seat
from facedown.kit.lines import CONTROLS, clean_line
from facedown.match.registry import DEFAULT_BOT
from facedown_api import v1 as pb

LONGEST_NAME = 40
LONGEST_EXTERNAL_ID = 128
LONGEST_REFERENCE = 256
LONGEST_REASON = 200


def seated(asked: pb.Player, seat: Seat) -> pb.Player:
    """The player as a match stores it."""
    check_label("external_id", asked.external_id, LONGEST_EXTERNAL_ID)
    bot = pb.Bot(name=asked.bot.name or DEFAULT_BOT) if asked.HasField("bot") else None
    name = clean_name(asked.name) or f"{'Bot' if bot else 'Player'} {seat}"
    return pb.Player(name=name, external_id=asked.external_id, bot=bot)


def clean_name(name: str) -> str:
    return clean_line(clean_line(name)[:LONGEST_NAME])


def clean_reason(reason: str) -> str:
    return clean_line(clean_line(reason)[:LONGEST_REASON])


def check_label(field: str, text: str, longest: int) -> None:
    """An app's own text is matched exactly later, so it is refused rather than mended."""
    if len(text) > longest or CONTROLS.search(text):
        raise Refusal(
            pb.ERROR_REASON_INVALID_FIELD,
            f"{field} may have at most {longest} characters, and no control characters.",
        )


def digest_of(external_id: str) -> str:
    """What names a player in the feed of changes, once they have been erased."""
    return sha256(external_id.encode()).hexdigest()
