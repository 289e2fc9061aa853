"""What a run is asked to do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    """The seed fixes the tables and the order of faults. Timing is left to the machine."""

    seed: int = 1
    commands: int = 100_000
    """Play goes on until this many distinct moves have been accepted..."""
    faults: int = 200
    """...and this many faults have struck."""
    kinds: tuple[str, ...] = ()
    """The faults to choose from, if not all."""
    servers: int = 3
    tables: int = 36
    turn_seconds: float = 2
    match_seconds: float = 30
    fault_seconds: float = 4
    """The longest freeze or stall. A server gives up on Postgres after 3 s."""
    most_seconds: float = 3600
    bug: str = ""
    """The name of a bug to plant in every server."""
