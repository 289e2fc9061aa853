"""What a webhook is sent next."""

import json
import secrets
from typing import NamedTuple

from facedown.access.signing import Signer
from facedown.core.feature import Entry, Features
from facedown.features.webhooks.hooks import Places, Webhook, name_of
from facedown.match.instants import Instant, timestamp


class Payload(NamedTuple):
    id: str
    entry: Entry
    places: Places
    """The webhook's, once this is behind it."""

    def body(self) -> bytes:
        entry, time = self.entry, timestamp(self.entry.time).ToJsonString()
        return json.dumps({"type": entry.type, "timestamp": time, "data": entry.data}).encode()


def trial_payload(now: Instant) -> Payload:
    return Payload(f"msg_{secrets.token_hex(16)}", Entry(0, "", "webhook.test", now, {}), {})


class Payloads:
    def __init__(self, signer: Signer, features: Features) -> None:
        self._signer = signer
        self._feeds = {name_of(feed): feed for feed in features.feeds()}
        self.types = sorted(each for feed in features.feeds() for each in feed.types)

    async def next_for(self, webhook: Webhook) -> Payload | None:
        """The oldest of the next in each feed. None if nothing that it lacks is to be sent."""
        # The lengths are of one instant, so they count all that was made before an entry in them.
        places, found = dict(webhook.places), {}
        for name, length in webhook.lengths.items():
            if places[name] < length:
                if entry := await self._next_in(name, webhook, places[name]):
                    found[name] = entry
                places[name] = entry.position - 1 if entry else length
        if not found:
            return None
        name, entry = min(found.items(), key=lambda each: each[1].time)
        id = f"msg_{self._signer.digest('webhook', entry.id)[:16].hex()}"
        return Payload(id, entry, places | {name: entry.position})

    async def _next_in(self, feed: str, webhook: Webhook, position: int) -> Entry | None:
        if feed not in webhook.feeds:
            return None
        while entry := await self._feeds[feed].entry_after(webhook.app, position):
            if webhook.wants(entry.type):
                return entry
            position = entry.position
        return None
