"""The faults, and when each strikes. A fault mends what it broke before it returns.

One that found nothing to strike returns False, and is not counted.
"""

import asyncio
import itertools
import random
import signal
from collections import Counter
from functools import partial
from secrets import token_bytes
from typing import NamedTuple

from facedown.engine import Engine
from facedown.match.instants import SECOND
from facedown_api import v1 as pb
from facedown_store import Store
from tests.chaos.databases import Database
from tests.chaos.line import Failed, Line
from tests.chaos.link import APPEND, COMMIT, LISTEN, Trap
from tests.chaos.node import Node
from tests.receiver import Receiver
from tests.wire import until

_AMBUSH_SECONDS = 5
_AT_ONCE = 3
_MOST_TRIES = 30
_GRACE_SECONDS = 420
_FLOOD = 5000


class Target(NamedTuple):
    node: Node
    nodes: list[Node]
    database: Database
    receiver: Receiver
    seconds: float
    outage: float
    """Long enough for any turn's deadline to be missed by more than 2 s."""


async def kill(target):
    await target.node.kill()
    await target.node.start()


async def terminate(target):
    await target.node.terminate()
    await target.node.start()


async def kill_worker(target):
    """It is mended by the server itself."""
    node = target.node
    if node.workers == 1 or len(workers := node.listening_workers()) < node.workers:
        return False
    workers[0].kill()
    await until(lambda: set(node.listening_workers()) - set(workers), seconds=180, every=0.25)
    await asyncio.sleep(1)
    return True


async def suspend(target):
    target.node.signal(signal.SIGSTOP)
    await asyncio.sleep(target.seconds)
    target.node.signal(signal.SIGCONT)


async def restart_postgres(target):
    await asyncio.to_thread(target.database.crash)


async def fail_over(target):
    await asyncio.to_thread(target.database.fail_over)


async def switch_over(target):
    await asyncio.to_thread(target.database.switch_over)


async def step_clock(direction, target):
    await asyncio.to_thread(target.database.step_clock, direction * target.seconds)


async def refuse_webhooks(target):
    target.receiver.status = 503
    await asyncio.sleep(target.seconds)
    target.receiver.status = 204


async def rotate_secret(target):
    """The old one outlasts any match and its export, and then lapses while the run goes on."""
    [(now,)] = await asyncio.to_thread(target.database.ask, "SELECT service FROM facedown_clock")
    engine = await Engine.on_database(target.database.url())
    try:
        await engine[Store].keys.rotate(token_bytes(32), now + _GRACE_SECONDS * SECOND)
    finally:
        await engine.close()


async def overload(target):
    """It counts once the server has turned a call away.

    The calls ask for a match of no game. Reads would not do: a stream lets few in at a time.
    """
    line = Line(target.node.grpc, target.node.http, Counter())
    try:
        calls = (line.call(pb.CreateMatchRequest(), None, 0) for _ in range(_FLOOD))
        answers = await asyncio.gather(*calls, return_exceptions=True)
    finally:
        await line.close()
    return any(isinstance(each, Failed) and each.reason == "OVERLOADED" for each in answers)


async def cut(target):
    target.node.link.cut()


async def freeze(target):
    await _freeze([target.node], target.seconds)


async def freeze_all(target):
    await _freeze(target.nodes, target.outage)


async def _freeze(nodes, seconds):
    for node in nodes:
        node.link.freeze()
    await asyncio.sleep(seconds)
    for node in nodes:
        node.link.thaw()


async def cut_at(statement, side, target):
    return await _ambush(target.node.link, Trap(statement, side, hold=None))


async def freeze_at(statement, side, target):
    return await _ambush(target.node.link, Trap(statement, side, hold=target.seconds))


async def _ambush(link, trap):
    link.trap = trap
    struck = await _comes(trap.sprung)
    link.trap = None
    return struck


async def misbehave(how, target):
    node = target.node
    node.client_struck.clear()
    node.client_fault = how
    if struck := await _comes(node.client_struck):
        await asyncio.sleep(target.seconds)
    node.client_fault = ""
    return struck


async def _comes(event):
    try:
        return await asyncio.wait_for(event.wait(), _AMBUSH_SECONDS)
    except TimeoutError:
        return False


FAULTS = {
    "kill -9": kill,
    "SIGTERM": terminate,
    "kill -9 a worker": kill_worker,
    "SIGSTOP": suspend,
    "restart Postgres": restart_postgres,
    "cut one server off": cut,
    "freeze one link": freeze,
    "freeze every link": freeze_all,
    "cut before an append": partial(cut_at, APPEND, "request"),
    "cut after an append": partial(cut_at, APPEND, "reply"),
    "freeze before an append": partial(freeze_at, APPEND, "request"),
    "freeze after an append": partial(freeze_at, APPEND, "reply"),
    "freeze before COMMIT": partial(freeze_at, COMMIT, "request"),
    "cut after COMMIT": partial(cut_at, COMMIT, "reply"),
    "cut LISTEN": partial(cut_at, LISTEN, "reply"),
    "freeze LISTEN": partial(freeze_at, LISTEN, "reply"),
    "stall readers": partial(misbehave, "stall"),
    "cancel calls": partial(misbehave, "cancel"),
    "clock back": partial(step_clock, -1),
    "clock forward": partial(step_clock, 2),  # Further, to outrun the lead of a step back.
    "refuse webhooks": refuse_webhooks,
    "rotate the secret": rotate_secret,
    "overload": overload,
}
PATRONIS_FAULTS = {"failover": fail_over, "switchover": switch_over}
_EVERY_SO_MANY_ROUNDS = {
    "failover": 2,
    "switchover": 5,
    "restart Postgres": 5,
    "freeze every link": 5,
}
"""These stop all play for a while, so they come less often."""
_ONE_AT_A_TIME = {*_EVERY_SO_MANY_ROUNDS, "clock back", "clock forward", "rotate the secret"}


async def inflict(plan, history, nodes, database, receiver):
    """Spreads the faults evenly over the commands. Up to three are at work at once."""
    dice = random.Random(f"{plan.seed} faults")
    room, everyone = asyncio.Semaphore(_AT_ONCE), asyncio.Lock()
    faults = FAULTS if plan.database == "single" else FAULTS | PATRONIS_FAULTS

    async def strike(kind, target):
        for _ in range(_MOST_TRIES):
            async with everyone if kind in _ONE_AT_A_TIME else target.node.busy:
                if await faults[kind](target) is not False:
                    history.faults[kind] += 1
                    break
            target = target._replace(node=nodes[nodes.index(target.node) - 1])
            await asyncio.sleep(0.2)
        else:
            history.surprises.append(f"The fault '{kind}' found nothing to strike.")
        room.release()

    deals = itertools.islice(_deals(plan.kinds or [*faults], dice), plan.faults)
    async with asyncio.TaskGroup() as striking:
        for number, kind in enumerate(deals, 1):
            while history.commands < plan.commands * number // (plan.faults + 1):
                await asyncio.sleep(0.05)
            await room.acquire()
            seconds, outage = dice.uniform(0.2, plan.fault_seconds), plan.turn_seconds + 2.5
            target = Target(dice.choice(nodes), nodes, database, receiver, seconds, outage)
            striking.create_task(strike(kind, target))


def _deals(kinds, dice):
    """In rounds, the first of which has every kind."""
    for number in itertools.count():
        due = [kind for kind in kinds if number % _EVERY_SO_MANY_ROUNDS.get(kind, 1) == 0]
        yield from dice.sample(due, len(due))
