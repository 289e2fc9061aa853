import asyncio
import subprocess
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from facedown.match.registry import installed
from facedown.terminal.app import TableApp
from facedown.terminal.talk import Talk
from facedown_api import v1 as pb
from facedown_client import AsyncClient
from liars_dice import LIARS_DICE
from tests.clients.terminals import terminal
from tests.kit.listed import every_bid
from tests.servers import FACEDOWN
from tests.wire import options, play_out, until

NASTY = "[b]x[/b][@click=app.quit]y[/]"


def screen_of(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


@pytest.mark.parametrize(("game", "seats"), [("bluff", 3), ("bluffit", 2)])
async def test_the_keys_play_a_match_to_its_end(server, game, seats):
    async with AsyncClient(server.address) as client, asyncio.TaskGroup() as tasks:
        match = await client.create_match(options(game, seats), ["Me", NASTY, "Cy"][:seats])
        me, *others = match.seats
        for seat in others:
            tasks.create_task(play_out(seat))
        app = TableApp(me.watch(after_version=0), client.server_time, me)
        async with app.run_test(size=(80, 24)) as pilot:
            while await until(lambda: app.chooser or app.view.HasField("result")) is not True:
                if pb.COMMAND_PASS in app.view.you.prompt.commands:
                    await pilot.press("c" if app.view.turn < 7 else "p")
                elif app.view.you.prompt.max_cards > 1:
                    await pilot.press("space", "right", "space", "enter")
                else:
                    await pilot.press("left", "enter")
            await pilot.pause()
            screen = screen_of(app)

        assert app.view.result.reason == pb.END_REASON_WON
        assert NASTY in screen and "win" in screen
        assert app.view.result.seats[0].timeouts == 0


@asynccontextmanager
async def listing_every_bid():
    with installed(replace(LIARS_DICE, prompt=every_bid)):
        yield


@asynccontextmanager
async def opening_a_plugin_game(server, players):
    """The table of the seat that moves first, on a terminal of 80 by 24."""
    async with AsyncClient(server.address) as client, listing_every_bid():
        [game] = [game for game in (await client.list_games()).games if game.name == "liars_dice"]
        match = await client.create_match(game.name, players, seats=len(players), play_time=0)
        me = match.seats.pop(match.view.waiting_for[0] - 1)
        app = TableApp(me.watch(after_version=0), client.server_time, me, game=game)
        async with app.run_test(size=(80, 24)) as pilot:
            await until(lambda: app.chooser)
            await pilot.pause()
            yield app, pilot, me, match.seats


async def first_move_of(seat):
    events = (event async for update in seat.watch(after_version=0) for event in update.events)
    moved = await anext(event async for event in events if event.HasField("move"))
    return next(secret.action for secret in moved.secrets if secret.HasField("action"))


async def test_the_keys_play_a_plugin_game_to_its_end(server):
    async def oppose(seat):
        async for view in seat.turns():
            await seat.act(view, view.you.prompt.actions[-1])

    async with opening_a_plugin_game(server, [NASTY, "Bo"]) as (app, pilot, _, [other]):
        assert "A match of Liar's Dice for 2." in screen_of(app)
        opposing = asyncio.create_task(oppose(other))
        while await until(lambda: app.chooser or app.view.HasField("result")) is not True:
            await pilot.press("left", "enter")
        await asyncio.gather(opposing, pilot.pause())
        assert app.view.result.reason == pb.END_REASON_WON
        assert NASTY in screen_of(app) and "wins!" in screen_of(app)


async def test_the_window_on_180_choices_follows_the_cursor(server):
    async with opening_a_plugin_game(server, list("ABCDEF")) as (app, pilot, me, _):
        view = app.view
        first, *_, last = choices = view.you.prompt.actions
        assert len(choices) == 180
        assert first.label in screen_of(app) and last.label not in screen_of(app)
        await pilot.press("down", "up", "left")
        for text in (last.label, view.text[0][:40], view.you.text[0], "↑"):
            assert text in screen_of(app)
        await pilot.press("enter")
        assert await first_move_of(me) == last.action


async def test_typing_finds_a_choice_and_never_leaves_the_table(server):
    async with opening_a_plugin_game(server, list("ABCDEF")) as (app, pilot, me, _):
        wanted = app.view.you.prompt.actions[100]
        await pilot.press(*"qq", "enter", "down", "left")
        assert "No choice has those words" in screen_of(app)
        await pilot.press("escape", *wanted.label.upper(), "q", "backspace")
        assert "finds 1 of 180" in screen_of(app)
        await pilot.press("enter")
        assert await first_move_of(me) == wanted.action
        await pilot.press("q")
        assert app.return_code is None
        await pilot.press("ctrl+c")
        assert app.return_code == 0


async def test_a_click_takes_a_choice(server):
    async with opening_a_plugin_game(server, ["Ann", "Bo"]) as (app, pilot, me, _):
        first = app.view.you.prompt.actions[0]
        await pilot.press("right")
        await pilot.click("#choices", offset=(1, 0))
        assert await first_move_of(me) == first.action


async def test_no_text_of_a_game_is_obeyed_or_hides_its_choices(server):
    text = [f"{number}. {NASTY}\x1b[2J" for number in range(1, 41)]
    choices = [{"label": f"Go {NASTY}\x1b[2J" * 9}] * 9
    view = pb.MatchView(
        options={"plugin": {"game": "wordy"}},
        seats=[{"seat": seat, "player": {"name": "W" * 40}} for seat in range(1, 11)],
        turn=1,
        plugin={},
        text=text,
        you={"seat": 1, "text": text, "prompt": {"actions": choices}},
    )

    async def updates():
        yield pb.Update(view=view)

    async with AsyncClient(server.address) as client:
        game = pb.GameInfo(title=text[0], description=text[0])
        app = TableApp(updates(), lambda: datetime.now(UTC), client.seat("m", "t"), game=game)
        async with app.run_test(size=(80, 24)) as pilot:
            await until(lambda: app.chooser)
            await pilot.press(*["pagedown"] * 10)
            screen = screen_of(app)
    assert "\x1b" not in screen and screen.count(f"40. {NASTY}") >= 2
    assert sum(f"Go {NASTY}" in row for row in screen.splitlines()) == 4


def play_until_my_turn(*flags):
    """On a real terminal, and then quits. Gives all that was shown."""
    with terminal("play", *flags) as table:
        table.shows("Your turn")
        return table.quit()


def test_facedown_play_deals_a_hand_with_no_server():
    shown = play_until_my_turn("--game", "bluffit", "--name", "\x1b]0;owned\x07Ann")
    assert "Ann" in shown and "\x1b]0;owned" not in shown


async def test_quitting_a_slow_game_keeps_the_seat_and_says_how_to_return(server):
    flags = ["--game", "bluffit", "--days-per-move", "2", "--server", server.address]
    for _ in range(2):
        shown = await asyncio.to_thread(play_until_my_turn, *flags)
        flags = shown.rpartition("facedown play")[2].split()[:6]
        assert "Your seat is kept" in shown and "--resume" in flags


async def test_facedown_watch_tells_a_match_by_its_code_until_it_ends(server):
    async with AsyncClient(server.address) as client:
        match = await client.create_match(options(), ["Ann"])
        command = [*FACEDOWN, "watch", match.join_code.lower(), "--server", server.address]
        process = await asyncio.create_subprocess_exec(*command, stdout=subprocess.PIPE)
        assert b"Ann" in await process.stdout.readline()
        await match.end()
        assert b"the host ended it" in (await process.communicate())[0]
    assert process.returncode == 0


async def test_the_terminal_shows_the_rules_names_a_rank_and_says_who_has_passed(server):
    async with AsyncClient(server.address) as client:
        table = options(seats=10)
        match = await client.create_match(table, list("ABCDEFGHIJ"), preset="british_cheat")
        me = match.seats[match.view.waiting_for[0] - 1]
        app = TableApp(me.watch(after_version=0), client.server_time, me)
        async with app.run_test(size=(80, 24)) as pilot:
            await until(lambda: app.chooser)
            lowest = app.view.you.hand[0].rank
            await pilot.press("space", "up")
            assert "House rules: name the same rank" in screen_of(app)
            assert "(↑/↓)" in screen_of(app)
            await pilot.press("enter")
            await until(lambda: app.view.turn == 2)
            assert app.view.bluff.called_rank == lowest % 13 + 1

            passer, challenger, *_ = (match.seats[n - 1] for n in app.view.waiting_for)
            await passer.pass_(2)
            await until(lambda: "passed" in screen_of(app))
            await challenger.challenge(2)
            await until(lambda: "who shows" in screen_of(app))


@pytest.mark.parametrize(
    ("seconds", "shown"),
    [(90, "90 s"), (600, "10 min"), (9000, "2 h 30 min"), (172_799, "1 d 23 h")],
)
async def test_a_slow_games_clock_is_not_counted_in_seconds(server, seconds, shown):
    async with AsyncClient(server.address) as client:
        match = await client.create_match("bluffit", ["Me", "Bo"], seats=2, days_per_move=2)
        now = match.view.turn_deadline.ToDatetime(UTC) - timedelta(seconds=seconds)
        app = TableApp(match.seats[0].watch(), lambda: now, match.seats[0])
        async with app.run_test(size=(80, 24)) as pilot:
            await until(lambda: app.chooser)
            await pilot.pause()
            assert f" {shown} " in screen_of(app)


async def test_typed_talk_makes_no_move_and_the_host_has_commands(server):
    async with AsyncClient(server.address) as client:
        table = options("bluffit", 2, play_time=600, talk="TALK_TEXT")
        match = await client.create_match(table, ["Me", "Bo"], time_bank=(90, 2))
        me, bo = match.seats
        talk = Talk(me.watch_table(), me, match)
        app = TableApp(me.watch(after_version=0), client.server_time, me, talk=talk)
        async with app.run_test(size=(80, 24)) as pilot:
            await until(lambda: app.chooser)
            await pilot.press("tab", "q", "space", "c", "left", "p", "enter")
            await bo.say(NASTY)
            await until(lambda: "Me: “q pc”" in screen_of(app) and NASTY in screen_of(app))
            assert "Bo (away) 90 s" in screen_of(app) and (await me.view()).you.HasField("prompt")
            await pilot.press(*"/remove 2", "enter")
            await until(lambda: NASTY not in screen_of(app) and "Me: “q pc”" in screen_of(app))
            await pilot.press(*"/pause", "enter")
            await until(lambda: "paused, " in screen_of(app))
