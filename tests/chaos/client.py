"""One viewer's client: it records everything, retries on any server, and resumes on any other."""

import asyncio
import time
from contextlib import aclosing

from facedown_api import v1 as pb
from tests.chaos.history import Attempt, Watched
from tests.chaos.line import Failed

_PATIENCE = 1.5
_LONG_PATIENCE = 120
_LONG_READS = (pb.ExportMatchRequest, pb.ForkMatchRequest)
"""They wait for moves to be served, and all of ours share the one queue of our address. One that is
given up loses its place and wastes its work."""
_SILENCE, _LONGEST_SILENCE = 3, 20
_PAUSE = 0.1
_AWAY = 4


class Client:
    def __init__(self, history, match, nodes, dice, viewer, token, door):
        """Its home is that door of the first node. It fails over to the next of each, and later
        goes back, as a proxy would send it."""
        self.viewer = viewer
        self._history = history
        self._match = match
        self._nodes = nodes
        self._dice = dice
        self._token = token
        self._node = nodes[0]
        self._door = self._home_door = door
        self._left_at, self._silence = None, _SILENCE
        if token:
            history.credentials.add(token)

    async def call(self, request, *, excused=(), anywhere=False):
        """Tries until the answer is final: the response, or None for a refusal."""
        patience = _LONG_PATIENCE if isinstance(request, _LONG_READS) else _PATIENCE
        chosen = self._dice.choice(self._nodes) if anywhere else None
        while True:
            node = chosen if chosen and chosen.line else await self._serving()
            door, chosen = self._dice.randrange(1000) if chosen else self._door, None
            try:
                response = await self._try(node, door, request, patience)
            except Failed as failure:
                self._note(request, failure, excused)
                if failure.refused:
                    return None
                patience += _PAUSE  # So that a slow machine still gets its answer in the end.
                await self._leave(node)
            else:
                attempt = Attempt(self.viewer, request, response.SerializeToString())
                self._match.attempts.append(attempt)
                return response

    async def follow(self):
        """Yields each message with an update, from the match's first to the end of its stream.

        If the database loses some, it begins again from the first.
        """
        watched, view = None, pb.MatchView()
        while True:
            if not view.version:
                self._match.watches.append(watched := Watched(self.viewer))
            request = pb.WatchMatchRequest(
                match_id=self._match.id, after_version=view.version, after_mark=view.mark
            )
            watched.streams += 1
            node, door = await self._serving(), self._door
            try:
                async with aclosing(node.line.stream(request, self._token, door)) as stream:
                    while message := await self._read(node, stream):
                        if token := message.heartbeat.new_token:
                            self._history.credentials.add(token)
                            self._history.tokens_traded += 1
                            self._token = token
                        if message.HasField("update"):
                            if not message.update.events:  # This is how an SDK tells of a loss.
                                raise Failed("HISTORY_LOST", refused=True)
                            watched.received.append(message.update.SerializeToString())
                            view = message.update.view
                            yield message
                        has_moved = (node, door) != (self._node, self._door)
                        if (
                            view.version
                            and not node.retries_by_itself
                            and (has_moved or self._is_due_home())
                        ):
                            break
                    else:
                        return
                if view.HasField("result"):
                    return
            except Failed as failure:
                self._note(request, failure)
                if failure.reason == "HISTORY_LOST":
                    watched.lost, view = True, pb.MatchView()
                elif failure.refused:
                    return
                if not (view.version or watched.received):
                    self._match.watches.remove(watched)
                await self._leave(node)

    async def listen(self, heard, is_done):
        """Adds the table's talk to `heard`, over as many streams as it takes."""
        request = pb.WatchTableRequest(match_id=self._match.id)
        while True:
            node, is_last = await self._serving(), is_done()
            try:
                async with aclosing(node.line.stream(request, self._token, self._door)) as stream:
                    while news := await self._read(node, stream):
                        heard += news.messages
                        request.cursor = news.cursor
                        if is_done() and not news.more:
                            break
                if is_last:
                    return
            except Failed as failure:
                self._note(pb.WatchTableRequest(), failure)
                if failure.refused:
                    return
                await self._leave(node)

    async def search(self, request):
        """Waits in the queue, on any server: what it found, or None for a refusal."""
        while True:
            node = await self._serving()
            try:
                async with aclosing(node.line.stream(request, self._token, self._door)) as stream:
                    while message := await self._read(node, stream):
                        if message.HasField("found"):
                            return message.found
                raise Failed("connection lost")
            except Failed as failure:
                self._note(request, failure)
                if failure.refused:
                    return None
                await self._leave(node)

    async def _try(self, node, door, request, patience):
        if node.retries_by_itself:
            return await node.line.call(request, self._token, door)
        hasty = node.client_fault == "cancel"
        try:
            async with asyncio.timeout(self._dice.uniform(0, 0.03) if hasty else patience):
                return await node.line.call(request, self._token, door)
        except TimeoutError:
            if hasty:
                node.client_struck.set()
            raise Failed("cancelled" if hasty else "no answer") from None

    async def _read(self, node, stream):
        if node.retries_by_itself:
            return await anext(stream, None)
        # Only those with no seat stall, so that the match runs on ahead of them.
        while node.client_fault == "stall" and not self.viewer.seat:
            node.client_struck.set()
            await asyncio.sleep(_PAUSE)
        try:
            async with asyncio.timeout(self._silence):
                message = await anext(stream, None)
        except TimeoutError:
            # A watch that resumes from far back waits like a long read.
            self._silence = min(1.5 * self._silence, _LONGEST_SILENCE)
            raise Failed("silent stream") from None
        self._silence = _SILENCE
        if node.client_fault == "cancel" and self._dice.random() < 0.3:
            raise Failed("cancelled")
        return message

    def _note(self, request, failure, excused=()):
        refusal = failure.reason if failure.refused else ""
        self._match.attempts.append(Attempt(self.viewer, request, None, refusal, failure.message))
        if not refusal:
            self._history.failures[failure.reason] += 1
        elif refusal not in excused and not (self._history.loses_commits and refusal != "INTERNAL"):
            asked = type(request).__name__
            self._history.surprises.append(f"{self._match.id}: {asked} was refused: {refusal}.")

    def _is_due_home(self):
        return self._left_at and time.monotonic() > self._left_at + _AWAY and self._nodes[0].line

    async def _serving(self):
        if self._is_due_home():
            self._node, self._door, self._left_at = self._nodes[0], self._home_door, None
        while not self._node.line:
            await self._leave(self._node)
        return self._node

    async def _leave(self, node):
        if node is self._node:
            self._node = self._nodes[(self._nodes.index(node) + 1) % len(self._nodes)]
            self._door += 1
            self._left_at = time.monotonic()
        await asyncio.sleep(self._dice.uniform(0, 2 * _PAUSE))
