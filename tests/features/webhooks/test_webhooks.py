import asyncio
from contextlib import closing

import pytest
from standardwebhooks import Webhook, WebhookVerificationError
from typer.testing import CliRunner

from facedown.cli.commands import app
from facedown.features.notices.storage import Notices
from facedown.features.webhooks import receivers
from facedown.features.webhooks.hooks import Webhooks
from facedown.match.instants import SECOND
from facedown.runtime.tasks import HostTasks
from facedown_api import v1 as pb
from facedown_store import Unavailable
from tests.apps import ANN, app_in
from tests.receiver import Receiver
from tests.wire import Wire, until

SECRET = bytes(range(32))


async def hook(world, receiver, name="acme"):
    await world[Webhooks].add(f"{name}-hook", name, receiver.url, SECRET)


async def failed(world, times=1):
    """The webhook, once it has failed that often in a row."""

    async def it():
        [webhook] = await world[Webhooks].list()
        return webhook.failures == times and webhook

    return await until(it)


async def cli(url, *args, command="webhooks"):
    return await asyncio.to_thread(CliRunner().invoke, app, [command, *args, "--database", url])


async def test_both_feeds_come_signed_in_order_and_once_from_two_servers(
    any_world, any_acme, receiver
):
    world, acme = any_world, any_acme
    await acme.ended()
    await acme.results()
    await world.start()
    await hook(world, receiver)
    table = await acme.create(notify_after=0, request={"reference": "final"})
    await world.advance(1)
    await until(lambda: len(receiver.got) == 2)
    await table.move(2)
    await world.advance(1)
    await until(lambda: len(receiver.got) == 3)
    await table.abort()
    await until(lambda: receiver.got and receiver.got[-1].json["type"] == "match.ended")

    verify = Webhook(receivers.secret_text(SECRET)).verify
    *turns, ended = (verify(each.body, each.headers) for each in receiver.got)
    assert [(each["type"], each["data"]["turn"]) for each in turns] == [
        ("turn.waiting", turn) for turn in (1, 1, 2)
    ]
    assert turns[0]["data"] == {
        "matchId": table.id,
        "reference": "final",
        "seat": 1,
        "externalId": "user-ann",
        "turn": 1,
    }
    assert ended["data"]["result"]["reason"] == "END_REASON_ABORTED"
    assert ended["data"]["seats"][0]["player"] == {"name": "Annabel", "externalId": "user-ann"}
    assert len({each.id for each in receiver.got}) == 4
    assert not any(
        word in each.body for each in receiver.got for word in (b"rank", b"fds.", b"seed")
    )


async def test_a_notice_whose_turn_is_over_is_not_sent_after_an_outage(world, acme, receiver):
    await hook(world, receiver)
    receiver.answering.clear()
    await acme.ended()
    await until(lambda: receiver.got)
    ended, going = [await acme.create("liars_dice", notify_after=0) for _ in range(2)]
    for _ in range(3):
        await world.advance(1)
        await going.move()
    await ended.abort()
    await world.advance(1)
    assert len((await acme(pb.ListTurnsRequest())).turns) == 5
    await acme.results()
    receiver.answering.set()
    await until(lambda: len(receiver.got) == 3)
    sent = {each.json["type"]: each.json["data"] for each in receiver.got[1:]}
    assert (sent["match.ended"]["matchId"], sent["turn.waiting"]["turn"]) == (ended.id, 4)


async def test_a_webhook_is_sent_only_the_types_that_it_chose(world, acme, receiver):
    wrong = await cli(world.url, "add", "acme", receiver.url, "--type", "match.over")
    assert wrong.exit_code == 1 and "match.ended" in wrong.stderr
    await cli(world.url, "add", "acme", receiver.url, "--type", "Match.Ended")
    table = await acme.create(notify_after=0, talk="TALK_TEXT")
    await table.wire(pb.SayRequest(match_id=table.id, text="Hi"), table.tokens[1])
    await world.advance(1)
    await acme.ended()

    async def is_sent():
        return receiver.got and not (await world[Webhooks].list())[0].backlog

    await until(is_sent)
    assert [each.json["type"] for each in receiver.got] == ["match.ended"]


async def test_a_backlog_leaves_out_the_feeds_that_its_webhook_did_not_choose(
    world, acme, receiver
):
    await cli(world.url, "add", "acme", receiver.url, "--type", "match.ended")
    receiver.status = 500
    await acme.ended()
    await failed(world)
    table = await acme.create(talk="TALK_TEXT")
    await table.wire(pb.SayRequest(match_id=table.id, text="Hi"), table.tokens[1])
    await world.advance(1)
    assert await world[Webhooks].backlog() == 1


async def test_a_failure_holds_back_the_rest_and_is_retried_ever_more_slowly(world, acme, receiver):
    await hook(world, receiver)
    receiver.status = 500
    tables = [await acme.ended(), await acme.ended()]
    for failures, usual in enumerate([1, 2, 4], 1):
        webhook = await failed(world, failures)
        wait = (webhook.not_before - world.clock.now()) / SECOND
        assert (webhook.last_error, wait) == ("HTTP 500", pytest.approx(usual, rel=0.21))
        receiver.status = 500 if failures < 3 else 200
        world.clock.jump(wait)
    await until(lambda: len(receiver.got) == 5)
    assert [each.json["data"]["matchId"] for each in receiver.got] == [
        *[tables[0].id] * 4,
        tables[1].id,
    ]
    assert len({each.id for each in receiver.got[:4]}) == 1


@pytest.mark.parametrize(
    ("status", "headers", "why", "least_wait"),
    [
        (307, {"location": "/elsewhere"}, "redirects are not followed", 0.7),
        (429, {"retry-after": "90"}, "HTTP 429", 90),
        (410, {}, "paused", 10**8),
    ],
)
async def test_what_a_receiver_asks_for(world, acme, receiver, status, headers, why, least_wait):
    await hook(world, receiver)
    receiver.status, receiver.headers = status, headers
    await acme.ended()
    webhook = await failed(world)
    assert why in webhook.last_error
    assert webhook.not_before - world.clock.now() >= least_wait * SECOND
    assert [each.path for each in receiver.got] == ["/hooks"]


async def test_a_receiver_that_hangs_delays_no_move_and_no_other_app(world, acme, receiver):
    rival = await app_in(world, "rival")
    with closing(Receiver()) as hanging:
        hanging.answering.clear()
        await hook(world, hanging)
        await hook(world, receiver, "rival")
        await acme.ended()
        await until(lambda: hanging.got)
        await (await acme.create()).finish()
        table = await rival.ended()
        await until(lambda: receiver.got)
        assert (receiver.got[0].json["data"]["matchId"], len(hanging.got)) == (table.id, 1)


async def drained(world):
    async def it():
        return not await world[Webhooks].backlog()

    await world.store.place_closed()
    await until(it)


async def test_a_crowd_of_webhooks_takes_turns_at_the_database(any_world, receiver, monkeypatch):
    save = any_world[Webhooks].save
    saving, crowds = set(), []

    async def counted(webhook, *more, **named):
        saving.add(webhook.id)
        crowds.append(len(saving))
        try:
            return await save(webhook, *more, **named)
        finally:
            saving.remove(webhook.id)

    monkeypatch.setattr(any_world[Webhooks], "save", counted)
    receiver.answering.clear()
    ended = []
    for number in range(12):
        each = await app_in(any_world, f"app{number}")
        await hook(any_world, receiver, f"app{number}")
        ended += [(await each.ended()).id for _ in range(1 + number % 3)]
    await until(lambda: len(receiver.got) == 12)
    receiver.answering.set()
    await drained(any_world)
    assert sorted(each.json["data"]["matchId"] for each in receiver.got) == sorted(ended)
    assert max(crowds) <= 3


async def test_a_lease_is_renewed_while_its_holder_waits_for_the_database(
    world, acme, receiver, monkeypatch
):
    store, read_feed = world.store, world.store.read_feed
    reading, may_read = asyncio.Event(), asyncio.Event()

    async def slowly(feed, after, limit):
        if limit == 1 and not reading.is_set():
            reading.set()
            await may_read.wait()
        return await read_feed(feed, after, limit)

    async def is_leased():
        return (await world[Webhooks].get("acme-hook")).not_before > world.clock.now()

    monkeypatch.setattr(store, "read_feed", slowly)
    await hook(world, receiver)
    await acme.ended()
    await reading.wait()
    world.clock.jump(6)
    await until(is_leased)
    may_read.set()
    await drained(world)
    await world.nodes[-1].stop()
    assert len(receiver.got) == 1


async def test_an_entry_is_not_sent_again_because_its_place_could_not_be_stored(
    world, acme, receiver, monkeypatch
):
    async def fail_once(*_, **__):
        monkeypatch.undo()
        world.clock.jump(6)
        raise Unavailable("The database did not answer in time.")

    monkeypatch.setattr(world[Webhooks], "save", fail_once)
    await hook(world, receiver)
    tables = [await acme.ended(), await acme.ended()]
    await drained(world)
    assert [each.json["data"]["matchId"] for each in receiver.got] == [each.id for each in tables]


async def test_a_server_that_is_stopping_waits_for_an_answer_on_its_way(world, acme, receiver):
    await hook(world, receiver)
    receiver.answering.clear()
    await acme.ended()
    await until(lambda: receiver.got)
    [node] = world.nodes
    stopping = asyncio.create_task(node.stop())
    await until(lambda: node.engine[HostTasks].closing)
    receiver.answering.set()
    await stopping
    await world.start()
    assert await world[Webhooks].backlog() == 0


async def test_skipping_ends_a_try_that_hangs(world, acme, receiver, monkeypatch):
    monkeypatch.setattr(receivers, "PATIENCE_SECONDS", 600)
    await hook(world, receiver)
    receiver.answering.clear()
    tables = [await acme.ended(), await acme.ended()]
    await until(lambda: receiver.got)
    assert await world[Webhooks].skip(await world[Webhooks].get("acme-hook"), {"feed": 1})
    world.clock.jump(1)
    await until(lambda: len(receiver.got) == 2, seconds=30)
    assert receiver.got[1].json["data"]["matchId"] == tables[1].id


async def test_notices_that_were_trimmed_unsent_leave_no_backlog(world, acme, receiver):
    await hook(world, receiver)
    receiver.status = 503
    await acme.create(notify_after=0)
    await world.advance(1)
    await failed(world)
    await world[Notices].trim(world.clock.now() + SECOND)
    world.clock.jump(2)
    await drained(world)
    assert len(receiver.got) == 1


async def test_erasure_and_deletion_reach_what_is_unsent(world, acme, receiver):
    await hook(world, receiver)
    receiver.status = 503
    table = await acme.create(notify_after=0)
    await world.advance(1)
    await table.abort()
    deleted = await acme.ended()
    await acme(pb.ErasePlayerRequest(external_id=ANN.external_id))
    await acme(pb.DeleteMatchRequest(match_id=deleted.id))
    await failed(world)
    receiver.status, receiver.got = 200, []
    world.clock.jump(2)
    await until(lambda: len(receiver.got) == 2)
    assert not any(b"user-ann" in each.body or b"Annabel" in each.body for each in receiver.got)
    assert {"matchId": deleted.id, "deleted": True} in [each.json["data"] for each in receiver.got]


async def test_an_operator_runs_a_webhook_that_outlasts_kill_9(serve, postgres_url, receiver):
    url, servers = postgres_url, [await asyncio.to_thread(serve, postgres_url)]
    key = (await cli(url, "create", "acme", command="keys")).stdout.strip()
    old = (await cli(url, "add", "acme", f"{receiver.url}?key=hush")).stdout.strip()
    receiver.answering.clear()
    async with Wire(servers[0].address) as wire:
        first, second = [await wire.create(key=key) for _ in range(2)]
        await first.abort()
        await until(lambda: receiver.got)
        await second.abort()
    servers[0].kill()
    receiver.status = 410
    receiver.answering.set()
    servers.append(await asyncio.to_thread(serve, url))

    async def is_paused():
        return "paused" in (await cli(url, "list")).stdout

    await until(is_paused)
    assert "a webhook failed" in servers[1].log
    assert receiver.got[0].id == receiver.got[1].id

    [row] = (await cli(url, "list")).stdout.splitlines()[1:]
    webhook_id, *rest = row.split(maxsplit=5)
    assert rest == ["acme", receiver.url, "2", "1", "HTTP 410, so it is paused  all"]
    new = (await cli(url, "rotate", webhook_id)).stdout.strip()
    receiver.status = 200
    assert first.id in (await cli(url, "skip", webhook_id)).stdout
    await until(lambda: len(receiver.got) == 3)
    latest = receiver.got[-1]
    for secret in old, new:
        assert Webhook(secret).verify(latest.body, latest.headers)["data"]["matchId"] == second.id
    with pytest.raises(WebhookVerificationError):
        Webhook(new).verify(receiver.got[0].body, receiver.got[0].headers)

    assert "accepted" in (await cli(url, "test", webhook_id)).stdout
    assert receiver.got[-1].json["type"] == "webhook.test"
    assert (await cli(url, "remove", webhook_id)).exit_code == 0
    assert "No webhook has the id" in (await cli(url, "skip", webhook_id)).stderr
    assert not any(hidden in servers[1].log for hidden in ("hush", old, new))


@pytest.mark.parametrize(
    "url", ["example.com/hooks", "ftp://a/b", "http://", "http://a b/", "http://a:99999"]
)
def test_a_url_that_cannot_be_posted_to_is_refused(url):
    with pytest.raises(Exception, match="A webhook's URL is like"):
        receivers.checked_url(url)
