import asyncio
import os
import pty
import subprocess

import pytest

from facedown_api import v1 as pb
from facedown_client import AsyncClient
from facedown_client.terminal.app import TableApp
from tests.servers import FACEDOWN
from tests.wire import options, some_move, until

NASTY = "[b]x[/b][@click=app.quit]y[/]"


async def play(seat):
    async for view in seat.turns():
        await seat.move(view, some_move(view))


def screen_of(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


@pytest.mark.parametrize(("game", "seats"), [("bluff", 3), ("bluffit", 2)])
async def test_the_keys_play_a_match_to_its_end(server, game, seats):
    async with AsyncClient(server.address) as client, asyncio.TaskGroup() as tasks:
        match = await client.create_match(options(game, seats), ["Me", NASTY, "Cy"][:seats])
        me, *others = match.seats
        for seat in others:
            tasks.create_task(play(seat))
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


def test_facedown_play_deals_a_hand_on_a_real_terminal_with_no_server():
    ours, theirs = pty.openpty()
    command = [*FACEDOWN, "play", "--game", "bluffit", "--name", "\x1b]0;owned\x07Ann"]
    environment = {**os.environ, "TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"}
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as process:
        os.close(theirs)
        shown = b""
        try:
            while b"Your turn" not in shown:
                shown += os.read(ours, 65536)
            os.write(ours, b"q")
            with pytest.raises(OSError):  # This is how a terminal says that it closed.
                while os.read(ours, 65536):
                    pass
            assert process.wait() == 0
        finally:
            process.kill()
            os.close(ours)
    assert b"Ann" in shown and b"\x1b]0;owned" not in shown


async def test_facedown_watch_tells_a_match_by_its_code_until_it_ends(server):
    async with AsyncClient(server.address) as client:
        match = await client.create_match(options(), ["Ann"])
        command = [*FACEDOWN, "watch", match.join_code.lower(), "--server", server.address]
        process = await asyncio.create_subprocess_exec(*command, stdout=subprocess.PIPE)
        assert b"Ann" in await process.stdout.readline()
        await match.end()
        assert b"the host ended it" in (await process.communicate())[0]
    assert process.returncode == 0
