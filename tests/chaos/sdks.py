"""The SDKs, each standing in for a node. They know all servers, and retry and resume unaided."""

import asyncio
import itertools
import json
from base64 import b64decode, b64encode
from contextlib import aclosing, asynccontextmanager
from pathlib import Path

from facedown_api import v1 as pb
from facedown_client import AsyncClient
from tests.chaos.line import Failed, as_failures, response_type, rpc_of


class _Sdk:
    retries_by_itself = True
    client_fault = ""

    @property
    def line(self):
        return self


class PythonSdk(_Sdk):
    def __init__(self, client, name, used):
        self._client, self._name, self._used = client, name, used

    async def call(self, move, token, door):
        with as_failures():
            update = await self._client.seat(move.match_id, token).move(move.turn, move)
        self._used[self._name] += 1
        return response_type(rpc_of(move))(update=update)

    async def stream(self, watch, token, door):
        seat = self._client.seat(watch.match_id, token)
        after = {"after_version": watch.after_version, "after_mark": watch.after_mark}
        with as_failures():
            async with aclosing(seat.watch(**after)) as updates:
                async for update in updates:
                    self._used[self._name] += 1
                    yield pb.WatchMatchResponse(update=update)


class TypeScriptSdk(_Sdk):
    """Talks to typescript.mjs, a line of JSON at a time."""

    def __init__(self, process, used):
        self._process, self._used = process, used
        self._tags, self._inboxes = itertools.count(), {}

    async def call(self, move, token, door):
        async with aclosing(self._ask(move, token)) as replies:
            return response_type(rpc_of(move))(update=await anext(replies))

    async def stream(self, watch, token, door):
        async with aclosing(self._ask(watch, token)) as replies:
            async for update in replies:
                yield pb.WatchMatchResponse(update=update)

    async def listen(self):
        async for line in self._process.stdout:
            if inbox := self._inboxes.get((reply := json.loads(line))["tag"]):
                inbox.put_nowait(reply)
        raise RuntimeError("Node has ended.")

    async def _ask(self, request, token):
        tag, data = next(self._tags), b64encode(request.SerializeToString()).decode()
        inbox = self._inboxes[tag] = asyncio.Queue()
        self._send(tag=tag, rpc=rpc_of(request), request=data, token=token)
        try:
            while "update" in (reply := await inbox.get()):
                self._used["TypeScript SDK"] += 1
                yield pb.Update.FromString(b64decode(reply["update"]))
            if "reason" in reply:
                raise Failed(reply["reason"], reply["message"], refused=reply["refused"])
        finally:
            del self._inboxes[tag]
            self._send(tag=tag)

    def _send(self, **fields):
        self._process.stdin.write(f"{json.dumps(fields)}\n".encode())


@asynccontextmanager
async def sdks_for(plan, nodes, used):
    addresses = [node.grpc for node in nodes]
    async with AsyncClient(addresses) as plain, AsyncClient(addresses[::-1], multiplex=True) as one:
        sdks = [PythonSdk(plain, "Python SDK", used), PythonSdk(one, "Python SDK, Multiplex", used)]
        if not plan.typescript:
            yield sdks
            return
        command = ["node", Path(__file__).with_name("typescript.mjs"), *(n.http for n in nodes)]
        pipe = asyncio.subprocess.PIPE
        # In its own session, Node does not hear Ctrl-C before the run does.
        process = await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, start_new_session=True
        )
        try:
            async with asyncio.TaskGroup() as tasks:
                listening = tasks.create_task((sdk := TypeScriptSdk(process, used)).listen())
                yield [*sdks, sdk]
                listening.cancel()
        finally:
            process.kill()
            await process.wait()
