"""A person at the web table, who finds things as a screen reader would."""

import json
import os
import re
from functools import cache
from pathlib import Path

from playwright.async_api import expect

from facedown_api import v1 as pb

expect.set_options(timeout=30_000)

WEB = Path(__file__).parents[2] / "clients/web"
PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 800}

ROOT = "(document.querySelector('facedown-table')?.shadowRoot ?? document)"
SETTLED = f"!{ROOT}.querySelector('[data-settling]')"
# New controls take no press for a moment. Most tests would only spend their time waiting for that.
HURRY = """{ const later = setTimeout;
    window.setTimeout = (work, ms, ...more) => later(work, ms === 550 && !window.unhurried ? 0 : ms,
    ...more); }"""
# True once the page shows a result, or offers a move in a turn other than the one given.
READY = f"""turn => {ROOT}.querySelector('.outcome')
    || ({ROOT}.querySelector('.yours')?.dataset.turn ?? turn) !== turn"""
ON_OFFER = f"""() => {{
    const all = selector => [...{ROOT}.querySelectorAll(selector)];
    return {{
        challenge: all('.choices').some(each => /challenge/i.test(each.textContent)),
        targets: all('.target, button.piece').length,
        choices: all('.choices button').length,
        stakes: all('.stake:enabled').length,
        cards: all('.stack:enabled').length,
        steppers: all('.stepper').length,
    }};
}}"""
STICKING_OUT = """[...document.querySelectorAll('main *')]
    .filter(element => element.getBoundingClientRect().right > innerWidth)
    .filter(() => document.documentElement.scrollWidth > innerWidth)
    .map(element => `${element.tagName}.${element.className}`)"""
# What a player needs in order to move, and is off the screen or under something else.
OUT_OF_SIGHT = """() => {
    scrollTo(0, 0);
    const needed = '.cue p, .clock, .tray .notice, .stack, .count, .tray button, .stake:enabled';
    return [...document.querySelectorAll(needed)].filter(element => {
        const {left, top, right, bottom, width} = element.getBoundingClientRect();
        if (!width || element.closest('.choices')) return false;
        const uppermost = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
        return left < 0 || top < 0 || right > innerWidth + 1 || bottom > innerHeight + 1
            || !element.contains(uppermost);
    }).map(element => element.className || element.textContent);
}"""
SERIOUS = """async () => (await axe.run({resultTypes: ['violations']})).violations
    .filter(({impact}) => ['serious', 'critical'].includes(impact))
    .map(({id, nodes}) => `${id}: ${nodes[0].html}`)"""


@cache
def axe_source():
    return (WEB / "node_modules/axe-core/axe.min.js").read_text() + ";0"


class Visitor:
    def __init__(self, page, phone, faults):
        self.page, self.phone, self.faults = page, phone, faults
        self._answered = "none"
        page.on("request", self._check)
        page.on("console", self._listen)
        page.on("pageerror", lambda error: faults.append(str(error)))

    @classmethod
    async def arriving(cls, browser, url, phone, script):
        size = PHONE if phone else DESKTOP
        context = await browser.new_context(viewport=size, has_touch=phone, reduced_motion="reduce")
        await context.add_init_script(HURRY + script)
        visitor = cls(await context.new_page(), phone, [])
        await visitor.page.goto(url)
        return visitor

    async def tab(self, url):
        other = Visitor(await self.page.context.new_page(), self.phone, self.faults)
        await other.page.goto(url)
        return other

    def _check(self, request):
        if "//127.0.0.1:" not in request.url or re.search(r"fd[shk][._]", request.url):
            self.faults.append(request.url)

    def _listen(self, message):
        expected = ("Failed to load resource", "WebSocket connection to")
        if message.type == "error" and not message.text.startswith(expected):
            self.faults.append(message.text)

    async def remember(self, *seats):
        """Gives the browser these seats' tokens, as though it had sat there in that order."""
        for seat in seats:
            saved = f"JSON.stringify({{seatToken: {json.dumps(seat.token)}, savedAt: Date.now()}})"
            await self.page.evaluate(f"localStorage['facedown.match.{seat.match_id}'] = {saved}")

    async def sit(self, server, seat):
        await self.remember(seat)
        await self.page.goto(f"{server.url}/#/match/{seat.match_id}")
        await expect(self.page.get_by_role("group", name="Your hand")).to_be_attached()

    async def tap_wire(self, *, sent=None, heard=None):
        """Reloads, and passes the page's messages through these. One that gives False is lost."""

        def connect(page_side):
            server_side = page_side.connect_to_server()
            page_side.on_message(relay(pb.MultiplexRequest, sent, server_side))
            server_side.on_message(relay(pb.MultiplexResponse, heard, page_side))

        def relay(kind, meddle, onward):
            def on_message(data):
                message = kind.FromString(data)
                if not meddle or meddle(message) is not False:
                    onward.send(message.SerializeToString())

            return on_message

        await self.page.route_web_socket("**/Multiplex*", connect)
        await self.page.reload()

    async def alter_answers(self, alter):
        """Reloads, and gives `alter` each replayed update and exported record, by either
        transport."""

        def heard(batch):
            for reply in batch.replies:
                if reply.HasField("update"):
                    alter(reply.update, pb.Record())
                elif reply.HasField("exported"):
                    alter(pb.Update(), reply.exported.record)

        async def over_connect(route):
            answer = await route.fetch()
            body, altered = await answer.body(), b""
            if route.request.url.endswith("ExportMatch"):
                alter(pb.Update(), (exported := pb.ExportMatchResponse.FromString(body)).record)
                body, altered = b"", exported.SerializeToString()
            while body[:1] == b"\0":
                end = 5 + int.from_bytes(body[1:5])
                alter((one := pb.ReplayMatchResponse.FromString(body[5:end])).update, pb.Record())
                altered += one.ByteSize().to_bytes(5) + one.SerializeToString()
                body = body[end:]
            await route.fulfill(content_type=answer.headers["content-type"], body=altered + body)

        await self.page.route(re.compile("/(Replay|Export)Match$"), over_connect)
        await self.tap_wire(heard=heard)

    def button(self, name):
        return self.page.get_by_role("button", name=re.compile(name))

    async def choose(self, **choices):
        for label, choice in choices.items():
            box = self.page.get_by_role("combobox", name=label.replace("_", " "))
            await box.select_option(label=str(choice))

    async def create_table(self, **choices):
        """Gives the link to share."""
        await self.choose(**choices)
        await self.button("Create table").click()
        return await self.page.get_by_label("Link to share").input_value()

    async def sees(self, text):
        await expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    async def sees_no(self, text):
        await expect(self.page.get_by_text(text)).to_have_count(0)

    async def look(self, name):
        """Nothing may stick out sideways, and axe-core may find nothing serious."""
        await self.settled()
        await self.photograph(name)
        assert not (found := await self.page.evaluate(STICKING_OUT)), found
        if not await self.page.evaluate("'axe' in window"):
            await self.page.evaluate(axe_source())
        assert not (found := await self.page.evaluate(SERIOUS)), found

    async def photograph(self, name):
        """FACEDOWN_SCREENSHOTS is a folder for pictures."""
        if folder := os.environ.get("FACEDOWN_SCREENSHOTS"):
            path = Path(folder) / f"{name}-{self.page.viewport_size['width']}.png"
            await self.page.screenshot(path=path, full_page=self.page.viewport_size["height"] > 600)

    async def settled(self):
        await self.page.wait_for_function(f"() => {SETTLED}", polling=20)

    async def key(self, key):
        await self.settled()
        await self.page.keyboard.press(key)

    async def has_all_in_sight(self):
        await self.settled()
        assert not (found := await self.page.evaluate(OUT_OF_SIGHT)), (
            self.page.viewport_size,
            found,
        )

    async def play(self, until_turn=10**6):
        """By touch on a phone, with all in sight at every turn, and by the keys on a desktop."""
        while True:
            await self.page.wait_for_function(f"() => ({READY})('{self._answered}')", polling=50)
            turn = await self.page.evaluate(f"{ROOT}.querySelector('.yours')?.dataset.turn")
            if turn is None or int(turn) >= until_turn:
                return
            if self.phone:
                await self.has_all_in_sight()
            await self.move(int(turn))
            self._answered = turn

    async def move(self, turn=1):
        page = self.page
        offer = await page.evaluate(ON_OFFER)
        if offer["challenge"]:
            await page.locator(".choices").get_by_text("Challenge").click()
        elif offer["targets"]:
            await page.locator(".target, button.piece").first.click()
            await page.locator(".blanks .primary").click()
        elif offer["choices"]:
            await page.locator(".choices button").first.click()
        elif offer["stakes"]:
            await page.locator(".stake:enabled").last.click()
        elif offer["cards"]:
            for index in range(min(offer["cards"], 3 if offer["steppers"] else 1)):
                await page.locator(".stack:enabled").nth(index).dispatch_event("click")
            await self._press("Lay", "l")
        else:
            await self._press(*(("Challenge", "c") if turn == 4 else ("Pass", "p")))

    async def _press(self, name, key):
        if self.phone:
            await self.button(f"^{name}").tap()
        else:
            await expect(self.button(f"^{name}")).to_be_enabled()
            await self.key(key)
