import asyncio
import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import facedown
from facedown.cli.commands import app
from tests.servers import FACEDOWN

ROOT = Path(__file__).parents[2]
EXPORT = ROOT / "tests/compatibility/releases/1.1.0/records.jsonl"
FAULTY = """
from facedown import Bot
from facedown_api import v1 as pb

class Raises(Bot):
    def choose(self, view):
        return 1 / 0

class Cheats(Bot):
    def choose(self, view):
        return pb.PlayRequest(cards=view.you.hand[:2])

class Forgets(Bot):
    def choose(self, view):
        pass

class Stranger:
    pass
"""


def simulate(*flags):
    return CliRunner().invoke(app, ["simulate", "--game", "bluffit", *map(str, flags)])


def test_a_seed_gives_the_same_shares_on_all_cores_as_the_records_show(tmp_path):
    flags = ["--game", "bluffit", "--bots", "easy,baseline", "--seed", "7", "--json"]
    path = tmp_path / "matches.jsonl"
    command = [*FACEDOWN, "simulate", *flags, "--matches", "30", "--records", path]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    records = list(facedown.read_records(path))
    share, first_seats = 0, []
    for record in records:
        names = [event.player_joined.name for event in record.events[1:3]]
        winners = [names[seat - 1] for seat in record.events[-1].ended.result.winners]
        share += winners.count("easy") / len(winners) / 30
        first_seats.append(names[0])
    assert report["win_share"] == pytest.approx({"easy": share, "baseline": 1 - share})
    low, high = report["win_share_interval"]["easy"]
    assert low < share < high and high - low < 0.4
    assert first_seats == ["easy", "baseline"] * 15

    assert simulate(*flags[2:], "--matches", 3, "--records", path).exit_code == 0
    again = [record.events[-1].ended for record in facedown.read_records(path)]
    assert again == [record.events[-1].ended for record in records[:3]]


@pytest.mark.parametrize("content", [EXPORT.read_bytes(), b"name,wins", b"[]", b"\x89PNG"], ids=len)
def test_only_a_simulations_records_are_replaced(tmp_path, content):
    (path := tmp_path / "matches.jsonl").write_bytes(content)
    refused = simulate("--bots", "easy,easy", "--matches", 1, "--records", path)
    assert refused.exit_code == 1 and "which no simulation wrote" in refused.stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == {path: content}


def test_real_records_that_were_added_to_a_simulations_are_not_replaced(tmp_path):
    flags = "--bots", "easy,easy", "--matches", 1, "--records", (path := tmp_path / "m.jsonl")
    assert simulate(*flags).exit_code == 0
    path.write_bytes(both := path.read_bytes() + EXPORT.read_bytes())
    assert simulate(*flags).exit_code == 1 and path.read_bytes() == both


@pytest.mark.parametrize(
    ("bots", "message"),
    [
        ("clever,easy", "There is no bot 'clever'. Choose easy, normal, hard or baseline."),
        ("easy", "BLUFFIT takes 2 to 10 seats, and --bots names 1."),
        ("absent:Bot,easy", "The bot absent:Bot cannot be loaded: ModuleNotFoundError"),
        ("faulty:Stranger,easy", "The bot faulty:Stranger is not a subclass of facedown.Bot."),
        ("faulty:Raises,easy", "ZeroDivisionError: division by zero (faulty.py, line 7)"),
        (
            "faulty:Cheats,easy",
            "faulty:Cheats moved illegally at turn 1 in match 1 of seed 1: Play one",
        ),
        ("faulty:Forgets,easy", "not NoneType"),
    ],
)
def test_a_bad_bot_gets_one_line_that_names_it_and_the_cause(tmp_path, monkeypatch, bots, message):
    (tmp_path / "faulty.py").write_text(FAULTY)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    result = simulate("--bots", bots, "--matches", 1, "--seed", 1)
    [line] = result.stderr.splitlines()
    assert result.exit_code == 1 and message in line


def test_too_few_matches_for_everyone_to_play_are_refused():
    flags = "--bots", "easy,normal,baseline", "--seats", 2, "--json"
    assert "Give --matches 3 or more" in simulate(*flags, "--matches", 2).stderr
    assert len(json.loads(simulate(*flags, "--matches", 3).stdout)["ranking"]) == 3


async def test_the_example_bot_runs_in_the_simulator_and_against_a_server(
    server, monkeypatch, capsys
):
    monkeypatch.chdir(ROOT)
    bots = "examples.my_bot:Sceptic,normal,normal,normal"
    result = CliRunner().invoke(app, ["simulate", "--bots", bots, "--matches", "2", "--seed", "1"])
    assert result.exit_code == 0 and "examples.my_bot:Sceptic      1" in result.stdout

    await asyncio.to_thread(runpy.run_path("examples/my_bot.py")["main"], server.address)
    assert capsys.readouterr().out.startswith("Place ")
