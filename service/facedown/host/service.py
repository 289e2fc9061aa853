"""The parts that operations work with."""

from dataclasses import dataclass

from facedown.host.chores import Chores
from facedown.host.clock import Clock
from facedown.host.credentials import Credentials
from facedown.host.limits import Limiter
from facedown.host.results import Results
from facedown.host.runner import Runner
from facedown.host.signer import Signer
from facedown.host.watchers import Watchers
from facedown_store import Store


@dataclass(frozen=True)
class Service:
    store: Store
    clock: Clock
    signer: Signer
    credentials: Credentials
    runner: Runner
    watchers: Watchers
    results: Results
    limiter: Limiter
    chores: Chores
    require_key: bool
