"""A proxy whose faults strike some connections and spare the rest."""

import asyncio

from tests.store.proxy import Proxy


class PickyProxy(Proxy):
    def __init__(self, url):
        super().__init__(url)
        self.admitting = asyncio.Event()
        """While this is clear, new connections hang."""
        self.admitting.set()
        self.listeners = set()
        self._deaf = False

    async def __aexit__(self, *_):
        self._server.close()
        self.admitting.set()
        await super().__aexit__()

    def freeze_listeners(self):
        """From now on, a connection that has said LISTEN stays open and hears nothing."""
        self._deaf = True
        for to_server in self.listeners:
            to_server.transport.pause_reading()

    async def _connect(self):
        await self.admitting.wait()
        return await super()._connect()

    async def _pump(self, reader, writer, passes):
        def noting_listeners(data):
            if b"LISTEN facedown" in data:
                self.listeners.add(writer)
                if self._deaf:
                    writer.transport.pause_reading()
            return passes(data)

        await super()._pump(reader, writer, noting_listeners)
