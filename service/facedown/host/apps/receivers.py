"""One try at handing a payload to a webhook's receiver, as Standard Webhooks specifies."""

import asyncio
import hmac
import time
from base64 import b64encode
from contextlib import suppress
from http.cookiejar import CookieJar, DefaultCookiePolicy
from ipaddress import ip_address
from typing import NamedTuple

import httpx

from facedown.host.apps.payloads import Payload
from facedown.kit import Refusal, quoted
from facedown.match.instants import DAY, Instant
from facedown_api import v1 as pb
from facedown_store import Webhook

PATIENCE_SECONDS = 15
OLD_SECRET_LASTS = DAY
_LONGEST_URL = 2000
_MOST_READ = 2**16


class Failure(NamedTuple):
    why: str
    """Holds nothing that the receiver wrote."""
    wait_seconds: float = 0


def secret_text(secret: bytes) -> str:
    return f"whsec_{b64encode(secret).decode()}"


def checked_url(given: str) -> str:
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(given.strip())
        is_web = url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16
        if is_web and "%" not in url.host and len(str(url)) <= _LONGEST_URL:
            return str(url)
    raise Refusal(
        pb.ERROR_REASON_INVALID_FIELD,
        f"A webhook's URL is like https://example.com/hooks, and {quoted(given)} is not.",
    )


def shown_url(url: str) -> str:
    """Without a password or a query, which may be secret."""
    return str(httpx.URL(url).copy_with(username=None, password=None, query=None, fragment=None))


class Receivers:
    def __init__(self) -> None:
        self._clients: dict[bool, httpx.AsyncClient] = {}

    async def send(self, webhook: Webhook, payload: Payload, now: Instant) -> Failure | None:
        body = payload.body()
        headers = _headers(webhook, payload.id, body, now)
        try:
            client = await self._client_for(webhook.url)
            async with (
                asyncio.timeout(PATIENCE_SECONDS),
                client.stream("POST", webhook.url, content=body, headers=headers) as response,
            ):
                await _drain(response)
        except TimeoutError:
            return Failure(f"no answer within {PATIENCE_SECONDS} s")
        except httpx.ConnectError as error:
            return Failure(f"cannot connect: {ascii(str(error))[1:-1][:200]}")
        except Exception as error:  # httpx lets others out, such as AttributeError after a reset.
            return Failure(f"the exchange failed: {type(error).__name__}")
        return None if response.is_success else _failure_of(response)

    async def close(self) -> None:
        for client in self._clients.values():
            await client.aclose()

    async def _client_for(self, url: str) -> httpx.AsyncClient:
        by_proxy = not _is_loopback(httpx.URL(url).host)
        if by_proxy not in self._clients:
            client = await asyncio.to_thread(  # It reads the trusted certificates.
                httpx.AsyncClient,
                trust_env=by_proxy,
                timeout=None,
                limits=httpx.Limits(max_connections=None),
                follow_redirects=False,
                cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            )
            self._clients.setdefault(by_proxy, client)
        return self._clients[by_proxy]


def _headers(webhook: Webhook, id: str, body: bytes, now: Instant) -> dict[str, str]:
    sent_at = str(int(time.time()))
    old = webhook.old_secret if now < webhook.rotated_at + OLD_SECRET_LASTS else None
    signed = f"{id}.{sent_at}.".encode() + body
    signatures = (hmac.digest(key, signed, "sha256") for key in (webhook.secret, old) if key)
    return {
        "content-type": "application/json",
        "user-agent": "facedown",
        "webhook-id": id,
        "webhook-timestamp": sent_at,
        "webhook-signature": " ".join(f"v1,{b64encode(each).decode()}" for each in signatures),
    }


async def _drain(response: httpx.Response) -> None:
    """A connection can be used again only if its response was read."""
    async for _ in response.aiter_raw():
        if response.num_bytes_downloaded > _MOST_READ:
            break


def _failure_of(response: httpx.Response) -> Failure:
    status, advised = response.status_code, response.headers.get("retry-after", "")
    if status == httpx.codes.GONE:
        return Failure("HTTP 410, so it is paused", wait_seconds=100 * 365 * 86_400)
    if response.is_redirect:
        return Failure(f"HTTP {status}, and redirects are not followed")
    wait = int(advised) if advised.isascii() and advised.isdigit() and len(advised) < 9 else 0
    return Failure(f"HTTP {status}", min(wait, 3600))


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"
