"""<facedown-table> in pages of other origins, and a backend's link to a seat."""

import asyncio
import subprocess
from types import SimpleNamespace

import pytest
from playwright.async_api import expect

from facedown_client import AsyncClient, bot
from tests.clients.browsing import WEB
from tests.clients.embedding import other_site
from tests.examples.club import club
from tests.manual.pages import blocks, replaced
from tests.servers import key_for
from tests.wire import options

PAGE = """<!doctype html><html lang="en"><title>Site</title>
<style>html {{ font-size: 10px }} body {{ letter-spacing: 9px; direction: rtl }}
button {{ color: red }}</style>
<script>
  window.heard = [];
  for (const name of ["turn", "end", "seat-lost"])
    addEventListener(`facedown-${{name}}`, ({{ detail }}) => heard.push([name, detail]));
</script>
<script src="{server}/facedown-table.js"></script>
<p class="card" id="outside">Our own text</p><input aria-label="Chat">
{tables}"""
REACT = """
import { createElement as h, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import "facedown-client/table";

const root = createRoot(document.querySelector("main"));
window.show = (props) => root.render(h(StrictMode, null, props && h("facedown-table", props)));
"""
LISTEN_FOR_LOSS = """window.lost = [];
addEventListener("facedown-seat-lost", ({ detail }) => lost.push(detail.reason))"""


@pytest.fixture
async def embedder(serve, sqlite_url):
    files = {}
    with other_site(files) as origin:
        server = serve(sqlite_url, "--require-key", "--cors-origin", origin)

        def table(seat, more=""):
            given = f'server="{server.url}" match="{seat.match_id}" token="{seat.token}"'
            return f"<facedown-table {given} {more}></facedown-table>"

        def page(*tables):
            files["/"] = PAGE.format(server=server.url, tables="".join(tables))
            return origin

        async with AsyncClient(server.address, key_for(sqlite_url)) as app:
            yield SimpleNamespace(app=app, server=server, files=files, table=table, page=page)


async def test_the_clubs_members_play_a_whole_match_in_its_pages(serve, sqlite_url, visit):
    async def member(name):
        visitor = await visit(f"{url}/sign-in?name={name}", phone=name == "Bo")
        await visitor.button("Find a match").click()
        await visitor.sees("Choose your strength")
        await visitor.page.locator(".cue").click()
        await visitor.photograph("club")
        await visitor.play()
        await expect(visitor.page.locator(".outcome h2")).to_contain_text("win")
        await expect(visitor.button("Rematch")).to_have_count(0)
        address = visitor.page.url
        await visitor.button("^Replay").click()
        await visitor.sees("Was it fair?")
        assert visitor.page.url == address

    with club(serve, sqlite_url) as (url, _):
        await asyncio.gather(member("Ann"), member("Bo"))


async def test_two_on_a_page_keep_their_own_looks_keys_and_events(embedder, visit):
    match = await embedder.app.create_match(options("bluffit", 2), ["Ann", "Bo"])
    ann, bo = match.seats
    look = (
        "display: inline-block; width: 420px; height: 600px; --facedown-accent: rgb(150, 200, 255)"
    )
    light = embedder.table(ann, f'id="ann" theme="light" style="{look}"')
    dark = embedder.table(bo, 'id="bo" theme="dark" style="display: inline-block; width: 780px"')
    visitor = await visit(embedder.page(light, dark))
    page, lay = visitor.page, visitor.button("^Lay")
    await expect(lay).to_have_count(2)
    await expect(lay.first).to_have_css("background-color", "rgb(150, 200, 255)")
    await expect(lay.last).to_have_css("background-color", "rgb(242, 196, 100)")
    await expect(lay.first).to_have_css("letter-spacing", "normal")
    await expect(lay.first).to_have_css("direction", "ltr")
    await expect(page.locator("#ann .tray")).to_have_css("background-color", "rgb(255, 253, 248)")
    await expect(page.locator("#outside")).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    box, tray = [await page.locator(part).bounding_box() for part in ("#ann", "#ann .tray")]
    assert tray["width"] <= 420 and tray["y"] + tray["height"] <= box["y"] + 600
    await visitor.look("element")

    await page.keyboard.type("2l", delay=30)
    await page.locator("#ann .cue").click()
    await page.get_by_label("Chat").click()
    await page.keyboard.type("3l", delay=30)
    await page.locator("#bo .cue").click()
    await page.keyboard.type("7l", delay=30)
    await expect(page.locator("#bo .log")).to_contain_text("lays the 7")
    await expect(page.get_by_label("Chat")).to_have_value("3l")
    assert not (await ann.view()).you.face_down

    await embedder.app.issue_seat_token(match.match_id, 1, revoke_existing=True)
    await visitor.sees("You no longer have a seat")
    await match.end()
    await page.wait_for_function("heard.length === 5")
    heard = await page.evaluate("heard")
    assert [name for name, _ in heard] == ["turn", "turn", "seat-lost", "end", "end"]
    assert ["turn", {"matchId": match.match_id, "seat": 2, "turn": 1}] in heard
    assert await page.evaluate("[document.title, location.hash]") == ["Site", ""]
    assert "fds" not in await page.evaluate("JSON.stringify(localStorage)")


async def test_the_manuals_page_shows_the_seat_in_its_own_colours(embedder, visit):
    match = await embedder.app.create_match(options("bluffit", 2), ["Ann", "Bo"])
    [html], [css] = (
        blocks("docs/guides/element.md", "html"),
        blocks("docs/guides/element.md", "css"),
    )
    html = replaced(html, "https://cards.example.com", embedder.server.url)
    html = html.replace("MATCH_ID", match.match_id).replace("SEAT_TOKEN", match.seats[0].token)
    origin = embedder.page()
    embedder.files["/"] = f"<!doctype html><style>{css}</style>{html}"
    visitor = await visit(origin)
    await expect(visitor.button("^Lay")).to_have_css("background-color", "rgb(255, 209, 102)")


async def test_a_page_whose_origin_is_not_allowed_is_told_of_the_flag(embedder, visit):
    [seat] = (await embedder.app.create_match(options(), ["Ann"])).seats
    embedder.page(embedder.table(seat))
    with other_site(embedder.files) as stranger:
        visitor = await visit(f"{stranger}/nothing")
        page = visitor.page
        async with page.expect_console_message(lambda m: f"--cors-origin {stranger}" in m.text):
            await page.goto(stranger)
        await page.goto(f"{stranger}/nothing")
    visitor.faults[:] = [each for each in visitor.faults if "CORS policy" not in each]


async def test_react_can_show_change_and_remove_it_and_hears_a_player_leave(embedder, visit):
    command = [WEB / "node_modules/.bin/esbuild", "--bundle"]
    built = subprocess.run(
        command, input=REACT, cwd=WEB, capture_output=True, text=True, check=True
    )
    origin = embedder.page()
    embedder.files |= {"/": '<main></main><script src="/app.js"></script>', "/app.js": built.stdout}
    playing, over = [await embedder.app.create_match(options(), list("ABCD")) for _ in range(2)]
    await over.end()
    visitor = await visit(origin)
    for props, told in [
        ({"match": playing.match_id, "replay": False}, "You are watching"),
        ({"match": playing.match_id, "token": playing.seats[0].token}, "Leave the table"),
        ({"match": over.match_id, "replay": True}, "Was it fair?"),
        ({}, "needs a server"),
    ]:
        await visitor.page.evaluate("p => show(p)", props | {"server": embedder.server.url})
        await visitor.sees(told)

    [seat] = (await embedder.app.create_match(options(), ["Ann"], visibility="private")).seats
    props = {"server": embedder.server.url, "match": seat.match_id, "token": seat.token}
    await visitor.page.evaluate(LISTEN_FOR_LOSS)
    await visitor.page.evaluate("p => show(p)", props)
    await visitor.button("Leave the table").click()
    await visitor.button("Leave for good").click()
    await expect(visitor.page.locator(".narrow .problem")).to_have_text("You have left this table.")
    assert await visitor.page.evaluate("lost") == ["TOKEN_REVOKED"]
    await visitor.page.evaluate("show(null)")
    await expect(visitor.page.locator("facedown-table")).to_have_count(0)


async def test_a_link_opens_its_seat_and_the_site_offers_only_what_can_work(embedder, visit):
    app, url = embedder.app, embedder.server.url
    match = await app.create_match(options("bluffit", 2), ["Ann", bot()])
    link = await app.issue_seat_link(match.match_id, 1)
    visitor = await visit(f"{url}/{link}?utm_source=x", phone=True)
    await expect(visitor.page.locator(".stack:enabled")).to_have_count(10)
    assert visitor.page.url == f"{url}/#/match/{match.match_id}"
    await match.end()
    await visitor.sees("The host ended the match")
    await expect(visitor.button("Rematch")).to_have_count(0)
    assert link.rpartition("/")[2] not in embedder.server.log

    await visitor.page.goto(f"{url}/{link[:-4]}")
    await visitor.sees("This link is incomplete")
    await visitor.page.get_by_role("link", name="Back to the tables").click()
    await visitor.sees("made by the sites and apps")
    await expect(visitor.button("against bots|Create table|Find a table")).to_have_count(0)
    await visitor.look("keyed-home")


def test_its_attributes_and_events_have_types(tmp_path):
    (tmp_path / "node_modules").symlink_to(WEB / "node_modules")
    (page := tmp_path / "page.tsx").write_text("""
        import "facedown-client/table";
        document.addEventListener("facedown-end", ({ detail }) => detail.winners.length);
        export const good = <facedown-table server="" match="" onfacedown-turn={(e) =>
        e.detail.turn} />; // @ts-expect-error
        export const bad = <facedown-table server="" match="" theme="pink" />;
    """)
    flags = "--noEmit --strict --skipLibCheck --jsx react-jsx --module preserve --types react"
    flags += " --preserveSymlinks"
    subprocess.run([WEB / "node_modules/.bin/tsc", *flags.split(), page], cwd=tmp_path, check=True)
