"""`facedown new`, `generate` and `dev`."""

import re
import signal
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest

from tests.manual.pages import ROOT
from tests.servers import FACEDOWN, facedown
from tests.wire import until

API = "facedown/facedown.v1.MatchService"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert facedown("new", "High Card").exit_code == 0
    return tmp_path / "high_card"


def test_a_new_games_tests_pass_with_nothing_installed(project):
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert "2 passed" in done.stdout, done.stdout


@pytest.mark.parametrize("name", ["high_card", "bluff", "random", "class", "7up", "../up", "é"])
def test_a_name_that_cannot_be_used_gets_one_line(project, name):
    done = facedown("new", name)
    assert done.exit_code == 1 and re.fullmatch(
        "facedown: A game cannot be named .*\n", done.stderr
    )


@pytest.mark.parametrize("game", ["examples/liars_dice", "examples/werewolf", "tests/kit"])
def test_our_own_games_messages_are_up_to_date(game):
    assert facedown("generate", ROOT / game).stdout == "Up to date.\n"


def test_a_mistake_in_a_proto_is_shown_with_its_line(project):
    (project / "high_card/messages.proto").write_text('syntax = "proto3";\nmessage {')
    done = facedown("generate", project)
    assert done.exit_code == 1 and "messages.proto:2" in done.stderr


async def test_dev_reloads_and_plays_again_what_is_still_legal(project):
    rules, command = (
        project / "high_card/rules.py",
        [*FACEDOWN, "dev", "--seats", "3", "--port", "0"],
    )
    original = rules.read_text()

    async def table_that_says(news):
        async def says():
            with suppress(httpx.TransportError):
                table = (await http.get("table")).json()
                return news in table["news"] and table

        return await until(says, every=0.2)

    async def call(rpc, seat, **request):
        bearer = {"authorization": f"Bearer {table['tokens'][seat - 1]}"}
        reply = await http.post(
            f"{API}/{rpc}", json={"matchId": table["match"], **request}, headers=bearer
        )
        return reply.raise_for_status().json()

    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True) as dev:
        try:
            url = re.search(r"http://[\d.]+:\d+", dev.stdout.readline())[0]
            async with httpx.AsyncClient(base_url=url, trust_env=False) as http:
                table = await table_that_says("Loaded")
                assert "facedown-table" in (await http.get("")).text
                for seat, choice in (1, 0), (2, 1):
                    you = (await call("GetMatch", seat))["view"]["you"]
                    await call(
                        "Act", seat, turn=seat, action=you["prompt"]["actions"][choice]["action"]
                    )
                await http.get("table")

                rules.write_text(re.sub(r".*Drop out.*\n", "", original))
                table = await table_that_says("Move 2 of 2 is no longer legal")
                assert (await call("GetMatch", 2))["view"]["you"]["text"] == you["text"]

                rules.write_text(f"{original}\ndecide = lambda *given: 1 / 0")
                await table_that_says("Move 1 of 2 was not made. The game failed")

                rules.write_text(original)
                table = await table_that_says("2 moves played again")
                assert "1 move played" in (await http.post("undo")).json()["news"]
        finally:
            dev.send_signal(signal.SIGINT)
