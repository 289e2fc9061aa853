"""Facedown in your own process: host matches, replay records, and write bots.

These names are the whole public interface. The modules beneath them may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from facedown.games.refusal import Refusal
    from facedown.host.host import Host
    from facedown.server.grpc_door import mount
    from facedown_store import StoreError

__all__ = ["Host", "Refusal", "StoreError", "mount"]

# Loaded on first use, so that reading a record does not import gRPC and the database drivers.
_HOMES = {
    "Host": "facedown.host.host",
    "Refusal": "facedown.games.refusal",
    "StoreError": "facedown_store",
    "mount": "facedown.server.grpc_door",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'facedown' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
