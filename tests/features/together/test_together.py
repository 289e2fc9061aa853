"""Drives the whole API at random, against a model."""

import asyncio
import logging
import random
import shutil

from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from facedown.engine import Engine
from tests.apps import BOT
from tests.features.together.club import answered, person
from tests.features.together.machine import GAMES, PEOPLE, Together
from tests.servers import RPCS


def _visit_the_rarest(club):
    """Any change of the rules gives other random walks, and those may miss a call."""
    club.hold_a_tournament(seated=range(PEOPLE), rated=True)
    club.play(which=0, moves=100)
    club.results_are_the_models()
    club.correct(which=0)
    club.delete(which=0)
    club.call_a_tournament_off()
    for game in GAMES:
        club.create(
            game=game,
            seated=[*map(person, range(3))],
            free=1,
            rated=True,
            timed=False,
            pool="spring",
        )
        club.join(which=0, who=4)
        club.play(which=0, moves=3)
        club.talk(which=0, seat=1, moderate=True)
        club.pause(which=0, resume=True)
        club.move_by_text(which=0, seat=1)
        club.move_by_text(which=0, seat=2)
        club.issue_a_link(which=0, who=0, revoke=True)
        club.replace(which=0, seat=1, player=BOT)
        club.leave(which=0, seat=2)
        club.end(which=0)
        club.results_are_the_models()
    for version in range(6, 12):
        club.look_back(which=0, version=version, who=0)
    club.manage_the_lobbies(seat=1, start=True)
    club.revoke_the_host(which=0)
    club.rotate_the_secret()
    club.bring_back(which=0)
    club.void_a_match(which=0)
    club.ban_a_cheat(who=4)
    club.erase(who=0)
    club.teardown()


def test_features_work_together(tmp_path, monkeypatch, caplog):
    loop, empty = asyncio.new_event_loop(), tmp_path / "empty.db"

    async def migrate():
        await (await Engine.on_database(f"sqlite:///{empty}")).close()

    def machine():
        monkeypatch.setattr("secrets.token_bytes", random.Random(0).randbytes)
        path = shutil.copy(empty, tmp_path / f"{len([*tmp_path.iterdir()])}.db")
        return Together(loop, f"sqlite:///{path}")

    loop.run_until_complete(migrate())
    _visit_the_rarest(machine())
    run_state_machine_as_test(
        machine,
        settings=settings(
            max_examples=6,
            stateful_step_count=50,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    loop.close()
    assert answered == RPCS.keys() - {"Rematch", "RenameSeat"}  # Neither is for an app's users.
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]
