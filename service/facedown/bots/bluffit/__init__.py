"""The bots that play BLUFFIT."""

from facedown.bots.bluffit.hard import Hard
from facedown.bots.bluffit.simple import Baseline, Easy, Normal
from facedown.bots.bot import Bot

BOTS: dict[str, type[Bot]] = {"easy": Easy, "normal": Normal, "hard": Hard, "baseline": Baseline}
