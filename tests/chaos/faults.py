"""The faults, and when each strikes. A fault mends what it broke before it returns.

One that found nothing to strike returns False, and is not counted.
"""

import asyncio
import itertools
import random
import signal
from functools import partial
from typing import NamedTuple

from scripts.postgres import Cluster
from tests.chaos.link import APPEND, COMMIT, LISTEN, Trap
from tests.chaos.node import Node

_AMBUSH_SECONDS = 5
_AT_ONCE = 3


class Target(NamedTuple):
    node: Node
    nodes: list[Node]
    cluster: Cluster
    seconds: float
    outage: float
    """Long enough for any turn's deadline to be missed by more than 2 s."""


async def kill(target):
    await target.node.kill()
    await target.node.start()


async def terminate(target):
    await target.node.terminate()
    await target.node.start()


async def suspend(target):
    target.node.signal(signal.SIGSTOP)
    await asyncio.sleep(target.seconds)
    target.node.signal(signal.SIGCONT)


async def restart_postgres(target):
    await asyncio.to_thread(target.cluster.restart, "immediate")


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
}
_HIT_EVERY_NODE = (restart_postgres, freeze_all)


async def inflict(plan, history, nodes, cluster):
    """Spreads the faults evenly over the commands. Up to three are at work at once."""
    dice = random.Random(f"{plan.seed} faults")
    room, everyone = asyncio.Semaphore(_AT_ONCE), asyncio.Lock()

    async def strike(kind, target):
        fault = FAULTS[kind]
        for _ in range(3):
            async with everyone if fault in _HIT_EVERY_NODE else target.node.busy:
                if await fault(target) is not False:
                    history.faults[kind] += 1
                    break
            target = target._replace(node=nodes[nodes.index(target.node) - 1])
        else:
            history.surprises.append(f"The fault '{kind}' found nothing to strike.")
        room.release()

    async with asyncio.TaskGroup() as striking:
        for number, kind in enumerate(itertools.islice(_deals(plan, dice), plan.faults), 1):
            while history.commands < plan.commands * number // (plan.faults + 1):
                await asyncio.sleep(0.05)
            await room.acquire()
            seconds, outage = dice.uniform(0.2, plan.fault_seconds), plan.turn_seconds + 2.5
            target = Target(dice.choice(nodes), nodes, cluster, seconds, outage)
            striking.create_task(strike(kind, target))


def _deals(plan, dice):
    """Every kind comes once before any comes again."""
    kinds = plan.kinds or list(FAULTS)
    while True:
        yield from dice.sample(kinds, len(kinds))
