"""One run of `facedown simulate`."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from inspect import getfile, iscoroutinefunction
from itertools import islice
from pathlib import Path

from facedown.agents import LanguageModel
from facedown.agents.model import PREFIX, USUAL_TIMEOUT
from facedown.contest.journal import Journal
from facedown.contest.schedule import Fixture, fewest_matches, fixtures
from facedown.contest.series import on_all_cores, side_by_side
from facedown.contest.simulator import Outcome, SimulationError, find_bot, play_fixture
from facedown.contest.tally import Tally
from facedown.match.registry import game_of
from facedown_api import v1 as pb


@dataclass
class Contest:
    options: pb.MatchOptions
    names: Sequence[str]
    matches: int
    duplicate: bool = False
    concurrency: int = 8
    timeout: float = USUAL_TIMEOUT

    def __post_init__(self) -> None:
        if self.duplicate:
            self.matches += -self.matches % self.options.seats
        if self.matches < (fewest := fewest_matches(len(self.names), self.options.seats)):
            raise SimulationError(
                f"Some players would never play. Give --matches {fewest} or more."
            )
        self.models = {name for name in self.names if name.startswith(PREFIX)}
        for name in self.models:
            LanguageModel(name)  # It says now if it has no endpoint.
        bots = [find_bot(game_of(self.options), n) for n in self.names if n not in self.models]
        self.sources = [_digest_of(bot) for bot in bots]
        """Once a bot has been changed, its earlier matches must not be counted with its new."""
        self._waits = self.models or any(iscoroutinefunction(bot.choose) for bot in bots)

    def run(
        self, seed: str, journal: Journal | None = None, advance: Callable[[], object] = int
    ) -> Tally:
        tally = Tally(self.names)
        schedule = fixtures(self.names, self.options.seats, seed, duplicate=self.duplicate)
        left = {each.number: each for each in islice(schedule, self.matches)}

        def count(outcome: Outcome, *, is_new: bool = True) -> None:
            if journal and is_new:
                journal.add(outcome)
            if left.pop(outcome.number, None):
                tally.add(outcome)
                advance()

        async def play(fixture: Fixture) -> None:
            guests = {name: partial(self._model, name, fixture, journal) for name in self.models}
            count(
                await play_fixture(
                    self.options,
                    fixture,
                    seed,
                    record=bool(journal),
                    guests=guests,
                    nameless=bool(self.models),
                )
            )

        for outcome in journal.outcomes() if journal else ():
            count(outcome, is_new=False)
        try:
            if self._waits:
                asyncio.run(side_by_side([*left.values()], play, self.concurrency))
            else:
                for outcome in on_all_cores(
                    self.options, [*left.values()], seed, records=bool(journal)
                ):
                    count(outcome)
        finally:
            if journal:
                journal.close(self.matches)
        return tally

    def _model(self, name: str, fixture: Fixture, journal: Journal | None) -> LanguageModel:
        model = LanguageModel(name, timeout=self.timeout)
        if journal:
            model.ask = journal.keeping(model.ask, fixture.number, name)
        return model


def _digest_of(bot: type) -> str:
    return sha256(Path(getfile(bot)).read_bytes()).hexdigest()[:16]
