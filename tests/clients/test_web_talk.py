"""Talk, presence and clocks at the web table."""

import asyncio

from playwright.async_api import expect

from facedown_client import AsyncClient, bot
from tests.chaos.databases import lasting_port
from tests.wire import options, play_out

TALKING = {"talk": "TALK_TEXT", "bot_delay": 0}


async def say(visitor, text):
    await visitor.page.get_by_label("Your message").press_sequentially(text)
    await visitor.page.keyboard.press("Enter")


def talk_at(visitor):
    return visitor.page.get_by_role("log", name="Talk").locator("p > bdi")


async def test_two_browsers_on_two_servers_talk_through_a_match_across_a_kill(
    serve, postgres_url, visit
):
    flags, port = [postgres_url, "--no-rate-limits"], lasting_port()
    dying, other = serve(*flags, http_port=port), serve(*flags)
    async with AsyncClient(other.address) as client:
        match = await client.create_match(options("bluffit", 2, **TALKING), ["Ann", "Bo"])
    ann, bo = await visit(dying.url), await visit(other.url, phone=True)
    await ann.sit(dying, match.seats[0])
    await bo.sit(other, match.seats[1])
    said = []

    async def exchange(*texts):
        for speaker, text in zip((ann, bo), texts, strict=True):
            await say(speaker, text)
            said.append(text)
            await expect(talk_at(bo)).to_have_text(said)
        await ann.page.get_by_label("Your message").blur()

    await exchange("1 l p c", "<img src=x> 123")
    await expect(ann.page.locator(".yours")).to_have_attribute("data-turn", "1")
    await bo.has_all_in_sight()
    await bo.look("talk")

    dying.kill()
    await say(bo, "Still there?")
    await say(ann, "Sent into the dark")
    await asyncio.to_thread(serve, *flags, http_port=port)
    await expect(talk_at(ann)).to_have_text(said := [*said, "Still there?", "Sent into the dark"])
    await ann.page.get_by_label("Your message").blur()
    await ann.move()
    await bo.sees("lays a card")
    async with AsyncClient(other.address) as client:
        seats = [client.seat(match.match_id, seat.token) for seat in match.seats]
        await asyncio.gather(*map(play_out, seats))
    await ann.page.locator(".outcome").wait_for()
    await exchange("Well played", "Thanks")
    await expect(talk_at(ann)).to_have_text(said)
    await ann.look("talk")

    await bo.page.get_by_text("Replay and review").click()
    await expect(bo.page.get_by_role("log", name="Moves")).to_contain_text("<img src=x>")
    await bo.sees_no("Thanks")


async def test_a_host_sees_who_is_away_moderates_starts_without_bots_and_pauses(site, visit):
    host = await visit(site.url)
    guest = await visit(await host.create_table(Game="BLUFFIT", Clocks="Time bank"), phone=True)
    await guest.page.get_by_label("Your name").fill("Bo")
    await guest.button("Take a seat").click()
    await say(guest, "Rude")
    await host.button("Remove “Rude”").click()
    await expect(talk_at(guest)).to_have_count(0)
    await guest.button("Liar!").click()
    await expect(talk_at(host)).to_have_text(["Liar!"])
    await host.page.get_by_text("Mute a player").click()
    await host.page.get_by_label("For me").check()
    await expect(talk_at(host)).to_have_count(0)
    await host.page.get_by_label("For all").click()
    await expect(host.page.get_by_label("For all")).to_be_checked()
    await guest.sees("The host has muted you")
    await guest.look("lobby-talk")

    await host.button("Play as 2").click()
    await host.button("Pause the match").click()
    await guest.sees("Paused, ")
    await expect(guest.page.locator(".bank")).to_have_text(["2:00"] * 2)
    await guest.look("paused")
    await guest.page.close()
    await expect(host.page.locator(".plate.seat-2")).to_contain_text("away")


async def test_a_forfeited_seat_is_taken_back(site, client, visit):
    table = options("bluffit", 2, play_time=2, bot_delay=1, forfeit_after_timeouts=1)
    match = await client.create_match(table, ["Ann", bot()], visibility="private")
    await match.pause()
    await (ann := await visit(site.url, phone=True)).sit(site, match.seats[0])
    await match.resume()
    await ann.sees("a bot plays your seat")
    await match.pause()
    await ann.button("Take it back").click()
    await ann.sees("takes the seat back")


async def test_typing_goes_on_as_talk_when_the_match_starts(site, client, visit):
    match = await client.create_match(options("bluffit", 2, **TALKING), ["Ann"])
    await (ann := await visit(site.url)).remember(match.seats[0])
    await ann.page.goto(f"{site.url}/#/match/{match.match_id}")
    await ann.page.get_by_label("Your message").press_sequentially("I have ")
    await client.join_match(match.join_code, "Bo")
    await ann.sees("Choose your strength")
    await ann.settled()
    await ann.page.keyboard.type("5 l\n")
    await expect(talk_at(ann)).to_have_text(["I have 5 l"])
