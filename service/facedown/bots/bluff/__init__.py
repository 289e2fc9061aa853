"""The bots that play Bluff."""

from facedown.bots.bluff.hard import Hard
from facedown.bots.bluff.simple import Baseline, Easy, Normal
from facedown.bots.bot import Bot

BOTS: dict[str, type[Bot]] = {"easy": Easy, "normal": Normal, "hard": Hard, "baseline": Baseline}
