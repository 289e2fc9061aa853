import asyncio

import pytest
from playwright.async_api import expect

import facedown
from facedown_api import v1 as pb
from facedown_client import AsyncClient
from tests.wire import options, play_out

NASTY = "<img src=x><b>Bo"


@pytest.mark.parametrize(("title", "seats"), [("Bluff", 3), ("BLUFFIT", 2)])
async def test_two_browsers_play_through_a_reload_and_a_restart_and_then_replay(
    serve, sqlite_url, visit, title, seats
):
    server = serve(sqlite_url)
    host = await visit(server.url)
    await host.page.get_by_label("Your name").fill("Ann")
    await host.look("home")
    link = await host.create_table(Game=title, Seats=seats, Clocks="None")
    await host.look(f"{title}-lobby")

    guest = await visit(link, phone=True)
    await guest.page.get_by_label("Your name").fill(NASTY)
    await guest.look(f"{title}-lobby")
    await guest.button("Take a seat").tap()
    await host.sees(NASTY)

    async with AsyncClient(server.address, timeout=60) as client, asyncio.TaskGroup() as tasks:
        if seats == 3:
            tasks.create_task(play_out(await client.join_match(link.rpartition("/")[2], "Cy")))
        await host.sees("The cards are dealt" if title == "Bluff" else "Round 1 is for")
        playing = [asyncio.create_task(visitor.play(until_turn=7)) for visitor in (host, guest)]
        await asyncio.wait(playing, return_when=asyncio.FIRST_COMPLETED)
        for task in playing:
            task.cancel()
        await asyncio.gather(*playing, return_exceptions=True)
        await asyncio.gather(host.look(f"{title}-table"), guest.look(f"{title}-table"))

        await guest.page.reload()
        await expect(guest.page.get_by_role("group", name="Your hand")).to_be_visible()
        server.kill()
        await host.sees("Reconnecting")
        await asyncio.to_thread(
            serve, sqlite_url, grpc_port=server.port, http_port=server.http_port
        )
        await asyncio.gather(host.play(), guest.play())

    result = await host.page.locator(".outcome h2").inner_text()
    assert "win" in result
    await expect(guest.page.locator(".outcome h2")).to_have_text(result)
    for visitor in (host, guest):
        await visitor.look(f"{title}-result")
        await visitor.page.get_by_role("link", name="Replay").click()
        if visitor.phone:
            await visitor.button("^Replay$").tap()
        await visitor.page.get_by_role("slider").fill("4")
        await visitor.button("Step forward").click()
        await visitor.sees("5 of")
        await expect(visitor.page.locator(".fails")).to_have_count(0)
        await visitor.look(f"{title}-replay")
    await guest.sees("was fair" if seats == 2 else "--commitment")

    await expect(host.page.locator(".hands > div")).to_have_count(seats)
    await host.page.get_by_label("Seen by").select_option("2")
    await expect(host.page.locator(".hands > div")).to_have_count(1)
    await host.button("^Play$").click()
    await host.sees("7 of")
    async with host.page.expect_download() as downloading:
        await host.button("Download the record").click()
    facedown.verify(facedown.load_record(await (await downloading.value).path()))

    for visitor in (host, guest):
        await visitor.page.get_by_role("link", name="Back to the result").click()
        await visitor.button("[Rr]ematch").click()
        await expect(visitor.page.locator(".outcome")).to_have_count(0)
    await host.sees(NASTY)
    assert host.page.url == guest.page.url


async def test_strangers_watch_what_is_not_private_and_find_open_tables(serve, sqlite_url, visit):
    server = serve(sqlite_url)
    async with AsyncClient(server.address) as client:
        playing = await client.create_match(options(), list("ABCD"))
        private = await client.create_match(options(visibility=pb.VISIBILITY_PRIVATE), list("ABCD"))
        await client.create_match(options(visibility=pb.VISIBILITY_PUBLIC), ["Open Olga"])

    visitor = await visit(f"{server.url}/#/match/{playing.match_id}")
    await visitor.sees("You are watching")
    await expect(visitor.page.locator(".pip")).to_have_count(0)
    await visitor.page.goto(f"{server.url}/#/match/{private.match_id}")
    await visitor.sees("There is no table here that you can see")
    await visitor.look("no-table")
    await visitor.page.get_by_role("link", name="Back to the tables").click()
    await visitor.page.get_by_role("link", name="Open Olga").click()
    await visitor.button("Take a seat").click()
    await visitor.sees("2 more players")


async def test_find_a_table_queues_with_others_and_can_be_given_up(serve, sqlite_url, visit):
    server = serve(sqlite_url)
    phone = await visit(server.url, phone=True)
    offer = phone.page.get_by_role("region", name="BLUFFIT")
    for label in "Find a table", "Stop looking", "Find a table":
        await offer.get_by_role("button", name=label).tap()
    await phone.sees("Looking for other players")
    await phone.look("finding")
    async with AsyncClient(server.address) as client:
        seats = await asyncio.gather(
            *(client.find_match("bluffit", name, talk="reactions") for name in "ABC")
        )
    await expect(phone.page.locator(".stack:enabled")).to_have_count(10)
    assert phone.page.url.endswith(seats[0].match_id)
