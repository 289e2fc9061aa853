"""Each checker must catch a bug that is planted in a real server."""

import pytest

from scripts.postgres import Cluster
from tests.chaos import checkers
from tests.chaos.plan import Plan
from tests.chaos.run import run

_SMALL = {"servers": 1, "tables": 2, "commands": 10, "faults": 0, "most_seconds": 50}
_AN_OUTAGE = {"faults": 1, "kinds": ("freeze every link",), "turn_seconds": 0.5, "tables": 4}


@pytest.fixture(scope="module")
def cluster():
    with Cluster(fsync=False) as cluster:
        yield cluster


@pytest.mark.parametrize(
    ("checker", "bug", "findings", "more"),
    [
        ("durable", "answer_without_committing", ["was sent, and"], {}),
        ("once", "forget_first_answers", ["got a different answer"], {}),
        ("in_order", "send_updates_twice", ["in place of"], {}),
        ("secret", "show_and_log_secrets", ["another's secret", "hold a seed", "hold a card"], {}),
        ("on_time", "never_forgive_outages", ["should restart the clock"], _AN_OUTAGE),
        ("checkable", "stack_the_deck", ["does not verify"], {}),
    ],
)
async def test_a_checker_catches_a_planted_bug(cluster, checker, bug, findings, more):
    history = await run(Plan(bug=bug, match_seconds=1, **{**_SMALL, **more}), cluster)
    breaches = "\n".join(getattr(checkers, checker)(history))
    for finding in findings:
        assert finding in breaches
