"""Reads who is calling from a call's headers and its connection."""

import ipaddress
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from starlette.types import Scope

from facedown.runtime.tracing import CALLERS_TRACE


def check_proxy_count(trusted_proxies: int) -> None:
    if not isinstance(trusted_proxies, int) or trusted_proxies < 0:
        raise ValueError(
            f"trusted_proxies is how many proxies there are, such as 1, not {trusted_proxies!r}."
        )


def caller_in(scope: Scope, headers: dict[bytes, bytes], trusted_proxies: int) -> tuple[str, str]:
    """The bearer and the address of an ASGI call, whose trace is noted too."""
    forwarded = b""
    if trusted_proxies:
        forwarded = b",".join(v for name, v in scope["headers"] if name == b"x-forwarded-for")
    CALLERS_TRACE.set(headers.get(b"traceparent", b"").decode("latin-1"))
    peer, _ = scope.get("client") or ("", 0)
    bearer = bearer_in(headers.get(b"authorization", b"").decode("latin-1"))
    return bearer, address_of(peer, forwarded.decode("latin-1"), trusted_proxies)


def grpc_caller_in(metadata: Sequence[Any], peer: str, trusted_proxies: int) -> tuple[str, str]:
    """The same, of a call to grpcio."""
    headers, forwarded = dict(metadata), ""
    if trusted_proxies:
        forwarded = ",".join(value for name, value in metadata if name == "x-forwarded-for")
    CALLERS_TRACE.set(headers.get("traceparent", ""))
    return bearer_in(headers.get("authorization", "")), address_of(peer, forwarded, trusted_proxies)


def bearer_in(authorization: str) -> str:
    """A header without the scheme is taken whole, so that it is refused rather than ignored."""
    scheme, _, credential = authorization.strip().partition(" ")
    return credential.strip() if scheme.lower() == "bearer" else authorization


def address_of(peer: str, forwarded_for: str, trusted_proxies: int) -> str:
    """The caller, as limits know it.

    Each proxy adds whom it heard from to the right of X-Forwarded-For. Whatever stands to the left
    of our own proxies' entries, the caller may have made up.
    """
    hops = forwarded_for.split(",") if trusted_proxies and forwarded_for else []
    return _network(hops[-trusted_proxies:][0].strip()[:64] if hops else peer)


@lru_cache(maxsize=16_384)
def _network(peer: str) -> str:
    """An IPv4 address, or the /64 of an IPv6 one, since one subscriber holds all of those."""
    bare = unquote(peer).removeprefix("ipv4:").removeprefix("ipv6:")
    for host in (bare, bare.rpartition(":")[0]):
        try:
            address = ipaddress.ip_address(host.strip("[]").partition("%")[0])
        except ValueError:
            continue
        if isinstance(address, ipaddress.IPv4Address):
            return str(address)
        return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))
    return "unknown"
