"""Each checker must catch a bug that is planted in a real server, or in the real SDK.

Bugs whose findings cannot be mistaken for one another share a run.
"""

import pytest

from facedown_client import AsyncSeat
from scripts.postgres import Cluster
from tests.chaos.checkers import checkable, durable, in_order, intact, on_time, once, secret
from tests.chaos.databases import Single
from tests.chaos.feature_checkers import (
    crashes,
    erasure,
    leaving,
    notices,
    queue,
    ratings,
    rematches,
    talk,
    tournaments,
    webhooks,
)
from tests.chaos.history import History
from tests.chaos.plan import Plan
from tests.chaos.run import run

_SMALL = {"workers": (1,), "tables": 2, "queuers": 0, "tournaments": 0, "commands": 10, "faults": 0}
_SMALL |= {"database": "single", "match_seconds": 1, "most_seconds": 100}


@pytest.fixture(scope="module")
def cluster():
    with Cluster(fsync=False) as cluster:
        yield cluster


async def assert_found(cluster, findings, **more):
    """Each finding is a bug, the checker that must catch it, and some of what that must say."""
    bugs = tuple(dict.fromkeys(bug for bug, _, _ in findings if bug))
    history = await run(Plan(bugs=bugs, **_SMALL | more), Single(cluster))
    missed = [each for each in findings if each[2] not in "\n".join(each[1](history))]
    assert missed == []


async def test_a_lost_commit_is_found(cluster):
    findings = [("answer_without_committing", durable, "was sent, and")]
    await assert_found(cluster, findings, tables=1, commands=0)


async def test_what_is_doubled_leaked_or_stacked_is_found(cluster):
    findings = [
        ("forget_first_answers", once, "got a different answer"),
        ("send_updates_twice", in_order, "in place of"),
        ("show_and_log_secrets", secret, "another's secret"),
        ("show_and_log_secrets", secret, "hold a seed"),
        ("show_and_log_secrets", secret, "hold a card"),
        ("stack_the_deck", checkable, "does not verify"),
        ("stack_the_deck", intact, "does not verify"),
        ("log_an_exception", crashes, "A log has an exception"),
    ]
    await assert_found(cluster, findings, tables=3, match_seconds=4)


async def test_a_bug_in_the_clocks_or_in_one_door_is_found(cluster):
    findings = [
        ("never_forgive_outages", on_time, "should restart the clock"),
        ("repeat_websocket_frames", in_order, "in place of"),
    ]
    outage = {"faults": 1, "kinds": ["freeze every link"], "turn_seconds": 0.5}
    await assert_found(cluster, findings, tables=4, match_seconds=4, **outage)


async def test_a_miscounted_tournament_is_found(cluster):
    findings = [("turn_a_tournaments_places_over", tournaments, "not what its matches give")]
    await assert_found(cluster, findings, tables=0, commands=0, tournaments=2)


async def test_a_bug_in_replacing_a_worker_is_found(cluster):
    findings = [("take_a_new_worker_for_a_restart", once, "nobody had asked")]
    death = {"faults": 1, "kinds": ["kill -9 a worker"], "workers": (2,)}
    # The first matches must outlast the new worker's start, or it may come between two matches.
    await assert_found(cluster, findings, tables=3, match_seconds=10, **death)


def test_a_process_that_ends_by_itself_is_found():
    history = History(exits=[1], output=['{"event": "a worker died"}'])
    assert [*crashes(history)] == [
        "A server ended by itself, with status 1.",
        "A worker ended by itself.",
    ]


async def test_a_bug_in_any_feature_or_in_the_sdk_is_found(cluster, monkeypatch):
    watch = AsyncSeat.watch

    async def skipping(seat, **after):
        async for update in watch(seat, **after):
            if not update.view.HasField("result"):
                yield update

    monkeypatch.setattr(AsyncSeat, "watch", skipping)
    findings = [
        (None, in_order, "got the end in place of"),
        ("skip_a_rising_rank", checkable, "rank_called.rank is"),
        ("keep_a_leavers_token", leaving, "a token still worked"),
        ("shuffle_a_rematchs_seats", rematches, "another seat"),
        ("queue_a_retry_anew", queue, "was told of the seats"),
        ("rate_a_result_twice", ratings, "where the results give"),
        ("notify_the_wrong_seat", notices, "early, twice or wrongly"),
        ("let_everyone_hear_the_wolves", talk, "heard what was not for it"),
        ("say_a_retry_again", talk, "stored twice"),
        ("erase_no_event", erasure, "still holds a player who was erased"),
        ("push_no_results", webhooks, "did not get each match.ended"),
    ]
    await assert_found(cluster, findings, tables=9, queuers=1, commands=0, match_seconds=8)
