from functools import reduce

import pytest

import facedown
from facedown.match.fold import evolve, fold
from facedown_api import v1 as pb
from tests.wire import some_move


@pytest.mark.parametrize("game", ["bluff", "bluffit"])
def test_folding_in_runs_gives_what_folding_one_by_one_does_from_any_version_to_any(game):
    match = facedown.LocalMatch(pb.MatchOptions(seats=3, **{game: {}}), seed=b"runs")
    for count in range(1000):
        if not match.waiting_for:
            break
        seat = match.waiting_for[0]
        match.time_out() if count % 11 == 5 else match.move(seat, some_move(match.view(seat)))
    events = list(match.record().events)

    for start in range(1, len(events), 7):
        before = reduce(evolve, events[:start], None)
        for end in range(start, len(events) + 1):
            assert fold(events[start:end], before) == reduce(evolve, events[start:end], before)
