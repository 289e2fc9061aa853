import asyncio
import socket
import struct

import uvloop

from facedown.host.apps.payloads import trial_payload
from facedown.host.apps.receivers import Receivers
from facedown_store import Webhook


def reset_next(listener):
    """As a port forwarder may, when nothing is behind it."""
    with listener.accept()[0] as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def test_a_connection_reset_as_soon_as_it_is_made_is_a_failure_like_any_other():
    async def send_to(listener, passes):
        """The reset comes after that many passes of uvloop, on which servers run."""
        loop = asyncio.get_running_loop()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/hooks"
        webhook = Webhook("hook", "acme", url, b"secret", None, 0, 0, 0, 0, 0, None)
        receivers, knocked = Receivers(), asyncio.Event()
        loop.add_reader(listener, knocked.set)
        sending = asyncio.create_task(receivers.send(webhook, trial_payload(webhook, 0), 0))
        await knocked.wait()
        for _ in range(passes):
            await asyncio.sleep(0)
        reset_next(listener)
        loop.remove_reader(listener)
        failure = await sending
        await receivers.close()
        return failure

    with socket.create_server(("127.0.0.1", 0)) as listener:
        failures = [uvloop.run(send_to(listener, passes)) for passes in range(5)]
    causes = {failure.why.partition(":")[0] for failure in failures}
    assert causes <= {"cannot connect", "the exchange failed"}
