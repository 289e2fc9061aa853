"""A run in numbers."""

from collections import Counter

from facedown_api import v1 as pb
from tests.chaos.history import MOVES


def figures(history):
    matches = history.matches
    events = [event for events in history.events.values() for event in events]
    watches = [watched for match in matches for watched in match.watches]
    movers = Counter(event.move.made_by for event in events)
    endings = Counter(e.ended.result.reason for e in events if e.HasField("ended"))
    return {
        "commands accepted": history.commands,
        "tries at commands": sum(isinstance(a.request, MOVES) for m in matches for a in m.attempts),
        "matches": len(history.events),
        "matches won": endings[pb.END_REASON_WON],
        "results listed": len(history.results()),
        "events stored": len(events),
        "updates watched": sum(len(watched.received) for watched in watches),
        "watches resumed": sum(len(watched.requests) - 1 for watched in watches),
        "bots' moves": movers[pb.MOVER_BOT],
        "time-outs": movers[pb.MOVER_TIMEOUT],
        "clocks restarted": sum(event.HasField("clock_restarted") for event in events),
        "faults": history.faults.total(),
        **{f"  {kind}": count for kind, count in sorted(history.faults.items())},
        "calls and streams that failed": history.failures.total(),
        **{f"  {why}": count for why, count in history.failures.most_common()},
    }
