"""What the last release offered is still there, and what any release stored still opens."""

import json
import re
import shutil
import subprocess
import sys
from itertools import filterfalse
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict, ParseDict
from sqlalchemy import NullPool, create_engine, text

import facedown
from facedown.core import audit
from facedown.features.webhooks.hooks import Webhooks
from facedown_api import v1 as pb
from liars_dice import LIARS_DICE
from scripts.postgres import find_or_install
from tests import servers
from tests.compatibility.freeze import RELEASES, ROOT, play
from tests.compatibility.surface import surface
from tests.kit.listed import every_bid
from tests.wire import Table, until
from tests.world import World

FIRST, *LATER = sorted(RELEASES.iterdir())
every_release = pytest.mark.parametrize("release", [FIRST, *LATER], ids=lambda path: path.name)
LAST = LATER[-1]

# Each name that has gone since the last release, and why. The changelog has its upgrade step.
REMOVED = {}


def test_the_api_has_no_breaking_change():
    buf = Path(sys.executable).with_name("buf")
    command = [buf, "breaking", "proto", "--against", LAST / "api.binpb"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def was_removed(line):
    """Whether the line is about a removed member, or about the argument that sets it."""
    name = re.split(r"[ (]", line)[0]
    return name in REMOVED or re.sub(r"\((\w+)=\)", r".\1", line) in REMOVED


def test_no_python_name_flag_reason_or_metric_has_gone_by_accident():
    released, now = set((LAST / "surface.txt").read_text().splitlines()), surface()
    assert set(REMOVED) <= released
    required = dict(line.split(" requires: ") for line in now if " requires: " in line)
    for gone in filterfalse(was_removed, released - now):
        name, _, then = gone.partition(" requires: ")
        assert then and then.startswith(required.get(name, "?")), gone  # It may require less.


@every_release
def test_its_records_verify(release):
    records = list(facedown.read_records(release / "records.jsonl"))
    for record in records[2:]:
        facedown.verify(record)
    for record in records[0], records[1]:
        facedown.verify(record, entropy=b"bo's dice")


def restore(release, url):
    if url.startswith("sqlite"):
        shutil.copy(release / "facedown.sqlite", url.removeprefix("sqlite:///"))
        return "sqlite"
    program = find_or_install() / "pg_restore"
    subprocess.run(
        [program, "--no-owner", f"--dbname={url}", release / "postgres.dump"], check=True
    )
    return "postgres"


@pytest.mark.parametrize("command", ["keys create acme", "webhooks add acme http://127.0.0.1:9"])
def test_no_everyday_command_migrates_a_database_from_under_its_servers(command, database_url):
    restore(FIRST, database_url)
    words = [*command.split(), "--database", database_url]
    refused = servers.facedown(*words)
    assert refused.exit_code == 1 and "facedown db upgrade" in refused.stderr
    servers.printed_by("db", "upgrade", database=database_url)
    assert servers.facedown(*words).exit_code == 0


def within(old, new):
    """A later release may add to a message, and may change nothing that was in it."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


@every_release
async def test_its_matches_open_and_are_played_to_their_ends(release, database_url):
    kept = json.loads((release / "clients.json").read_text())[restore(release, database_url)]
    world = World(database_url)
    world.clock.time = kept["time"]
    try:
        await world.start()
        key, wire = kept["key"], world.wire
        listed = await wire(pb.ListMatchesRequest(external_id="u1"), key)
        assert len(listed.views) == 6

        for match in kept["matches"]:
            retried = await wire(ParseDict(match["request"], pb.CreateMatchRequest()), key)
            del match["created"]["serverTime"]
            assert within(match["created"], MessageToDict(retried))
            table = Table(wire, retried)
            table.tokens = {int(seat): token for seat, token in match["tokens"].items()}
            assert within(match["view"], MessageToDict(await table.view(1)))

            if match["state"] == "waiting":
                await table.join()
            await play(world, table, moves=10_000)
            assert (await table.view()).result.reason == pb.END_REASON_WON
            await audit.check(world.store, table.id)

        later = await wire(pb.ListResultsRequest(cursor=kept["cursor"]), key)
        assert len(later.results) == 5
    finally:
        await world.close()


@every_release
async def test_its_matches_come_to_be_found_by_reference(release, database_url):
    kept = json.loads((release / "clients.json").read_text())[restore(release, database_url)]
    world = World(database_url)
    world.clock.time = kept["time"]
    try:
        await world.start()
        everything = (await world.wire(pb.ListMatchesRequest(), kept["key"])).views
        for reference in {view.reference for view in everything}:
            wanted = [view.match_id for view in everything if view.reference == reference]

            async def are_listed(reference=reference, wanted=wanted):
                page = await world.wire(pb.ListMatchesRequest(reference=reference), kept["key"])
                return reference and [view.match_id for view in page.views] == wanted

            await until(are_listed)
    finally:
        await world.close()


@pytest.mark.parametrize("release", LATER, ids=lambda path: path.name)
async def test_its_other_features_answer_as_they_did(release, database_url, install):
    if release.name == "1.1.0":
        install(LIARS_DICE, prompt=every_bid)  # As that release's example game was written.
    kept = json.loads((release / "clients.json").read_text())[restore(release, database_url)]
    world, features = World(database_url), kept["features"]
    world.clock.time = kept["time"]
    try:
        await world.start()
        for each in features["calls"]:
            request = ParseDict(each["request"], getattr(pb, each["rpc"])())
            call = world.wire(request, each["token"])
            answer = [one async for one in call][-1] if hasattr(call, "read") else await call
            assert within(each["answer"], MessageToDict(answer)), each["rpc"]
        assert [hook.id for hook in await world[Webhooks].list()] == features["webhooks"]

        for held in features["running"]:
            table = Table(world.wire, ParseDict(held["created"], pb.CreateMatchResponse()))
            table.tokens = {int(seat): token for seat, token in held["tokens"].items()}
            assert (await table.finish()).result.reason == pb.END_REASON_WON
        async for match_id in audit.all_matches(world.store):
            await audit.check(world.store, match_id)
    finally:
        await world.close()


@pytest.mark.parametrize("release", LATER, ids=lambda path: path.name)
async def test_what_its_webhook_had_not_sent_is_sent(release, database_url, receiver):
    kept = json.loads((release / "clients.json").read_text())[restore(release, database_url)]
    # The frozen webhook has sent nothing. This gives it an app with results, and a real receiver.
    database = create_engine(
        database_url.replace("postgresql:", "postgresql+psycopg:"), poolclass=NullPool
    )
    with database.begin() as connection:
        moved = text("UPDATE facedown_webhooks SET app = 'club', url = :url")
        connection.execute(moved, {"url": receiver.url})
    [listed] = (each for each in kept["features"]["calls"] if each["rpc"] == "ListResultsRequest")
    due = [each["matchId"] for each in listed["answer"]["results"]]
    world = World(database_url)
    world.clock.time = kept["time"]

    async def sent():
        await world.advance(1)
        ends = [each.json["data"] for each in receiver.got if each.json["type"] == "match.ended"]
        return len(ends) >= len(due) and [each["matchId"] for each in ends]

    try:
        await world.start()
        assert (await until(sent))[: len(due)] == due
        if release.name == "1.1.0":  # Its receivers know no other types.
            [webhook] = await world[Webhooks].list()
            assert webhook.types == ["match.ended", "turn.waiting"]
    finally:
        await world.close()
