import asyncio
import re
from pathlib import Path
from urllib.error import HTTPError

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from facedown.core.dispatch import Dispatcher
from facedown.server.http.site import operators_site
from facedown.server.metrics import Metrics
from facedown.server.statuses import CODES
from facedown_api import v1 as pb
from tests.servers import RPCS, WITH_METRICS, get, key_for, printed_by
from tests.wire import Wire, options, reason, until

ROOT = Path(__file__).parents[2]


def figures_in(text):
    families = text_string_to_metric_families(text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


async def status_of_metrics(app, peer, headers=None):
    """With no socket, since a test has no other machine to call from."""
    transport = httpx.ASGITransport(app, client=(peer, 50_000))
    async with httpx.AsyncClient(transport=transport) as client:
        return (await client.get("http://192.0.2.1:8080/metrics", headers=headers)).status_code


async def test_the_metrics_port_gives_them_to_whoever_reaches_it(server):
    app = operators_site(server.engine[Dispatcher], Metrics())
    assert await status_of_metrics(app, "192.0.2.2", {"via": "1.1 sidecar"}) == 200


@pytest.mark.parametrize("proxies", ["0", "1"])
def test_the_http_port_gives_no_metrics_even_to_this_machine(serve, sqlite_url, proxies):
    """A proxy that runs here and adds no header looks like any other local caller."""
    url = serve(sqlite_url, "--trusted-proxies", proxies).url + "/metrics"
    assert httpx.get(url, trust_env=False).status_code == 404
    for name in "x-forwarded-for", "x-forwarded-proto", "forwarded", "x-real-ip", "via":
        assert httpx.get(url, headers={name: "127.0.0.1"}, trust_env=False).status_code == 404, name


@pytest.mark.parametrize("workers", ["1", "2"])
async def test_the_metrics_port_tells_of_calls_matches_the_queue_and_webhooks(
    serve, postgres_url, receiver, workers
):
    receiver.status = 500
    key = key_for(postgres_url)
    printed_by("webhooks", "add", "acme", receiver.url, database=postgres_url)
    server = serve(postgres_url, *WITH_METRICS, "--workers", workers)
    with pytest.raises(HTTPError, match="404"):
        get(f"{server.url}/metrics")
    assert get(server.metrics_url.replace("metrics", "readyz")) == "ready\n"

    async with Wire(server.address) as wire:
        playing, ended, _ = [await wire.create(key=key) for _ in range(3)]
        await wire.create(players=[])
        await playing.move()
        await ended.abort()
        search = wire(pb.FindMatchRequest(options=options()))
        await search.read()
        wanted = {
            ("facedown_call_seconds_count", "Play"): 1,
            ("facedown_call_seconds_count", "FindMatch"): 1,
            ("facedown_matches_in_play",): 2,
            ("facedown_lobbies",): 1,
            ("facedown_matches_ended_total", "bluff", "ABORTED"): 1,
            ("facedown_queue_waiting",): 1,
            ("facedown_webhook_backlog",): 1,
        }

        async def are_reported():
            await asyncio.sleep(0.2)
            return figures_in(get(server.metrics_url)).items() >= wanted.items()

        await until(are_reported)


async def test_the_alerts_and_the_manual_name_the_metrics_that_a_server_gives(serve, sqlite_url):
    server = serve(sqlite_url, *WITH_METRICS)
    async with Wire(server.address) as wire:
        await (await wire.create()).abort()
        await reason(wire.view("nowhere"))
    given = {name for name, *_ in figures_in(get(server.metrics_url))}
    alerts = (ROOT / "deploy/alerts.yml").read_text()
    assert set() < set(re.findall(r"facedown_\w+", alerts)) <= given
    assert set() < set(re.findall(r'reason="(\w+)"', alerts)) <= set(CODES)
    assert set(re.search(r'rpc=~"(.*?)"', alerts)[1].split("|")) <= set(RPCS)

    explained = re.findall(
        r"^\| `(facedown_\w+)", (ROOT / "docs/reference/metrics.md").read_text(), re.M
    )
    ours = {name for name in given if re.fullmatch("facedown_.*(?<!_created)", name)}
    assert set(explained) == {re.sub("_(bucket|count|sum)$", "", name) for name in ours}
