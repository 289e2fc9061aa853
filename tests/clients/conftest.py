import os
import re
import signal
import subprocess
import time
from types import SimpleNamespace

import pytest
from playwright.async_api import async_playwright

from facedown.engine import Engine
from facedown_client import AsyncClient
from scripts.programs import find_or_install
from tests.clients.browsing import Visitor
from tests.servers import serving_on

QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--mute-audio",
    # A desktop's pointer, which a page with touch replaces.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,"
    "availablePointerTypes=4",
]


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    """The address of one browser for all of a worker's tests."""
    profile = tmp_path_factory.mktemp("chromium")
    flags = ["--headless", "--remote-debugging-port=0", *QUIET_FLAGS]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)  # As root it starts only so.
    command = [find_or_install("chromium"), *flags, f"--user-data-dir={profile}"]
    log = profile / "log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, stderr=output, process_group=0) as browser,
    ):
        while not (address := re.search(r"ws://\S+\n", log.read_text())):
            assert browser.poll() is None, log.read_text()
            time.sleep(0.05)
        yield address[0].strip()
        os.killpg(browser.pid, signal.SIGTERM)  # The command may be a script that starts it.


def _as_long_as_the_loop(fixture_name, config):
    """Playwright is slow to start, so `make test-clients` gives all tests one event loop."""
    return config.getini("asyncio_default_fixture_loop_scope")


@pytest.fixture(scope=_as_long_as_the_loop)
async def browser(chromium):
    async with async_playwright() as playwright:
        yield await playwright.chromium.connect_over_cdp(chromium)


@pytest.fixture
async def visit(browser):
    """Opens a page in a browser profile of its own. No page may log an error or leave the site."""
    visitors = []

    async def open_page(url, *, phone=False, script=""):
        visitors.append(await Visitor.arriving(browser, url, phone, script))
        return visitors[-1]

    yield open_page
    for visitor in visitors:
        await visitor.page.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture
async def site(sqlite_url):
    async with serving_on("http", await Engine.open(sqlite_url)) as running:
        yield SimpleNamespace(address=str(running.http), url=f"http://{running.http}")


@pytest.fixture
async def client(site):
    async with AsyncClient(site.address) as client:
        yield client
