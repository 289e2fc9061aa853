"""A backend that runs a BLUFFIT knockout among bots. Kill it at any point and run it again.

    export FACEDOWN_KEY=$(facedown keys create cup)
    python examples/tournament.py cup.db [HOST:PORT]

Each match is created once, because its request id is saved before the request is sent. Each result
is recorded once, because it is saved in one transaction with the cursor that follows it.
"""

import os
import sqlite3
import sys
import uuid
from contextlib import closing

from facedown_api import v1 as pb
from facedown_client import Client

PLAYERS = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]
SCHEMA = """
    CREATE TABLE IF NOT EXISTS fixtures (number INTEGER PRIMARY KEY, request_id TEXT);
    CREATE TABLE IF NOT EXISTS results (number INTEGER PRIMARY KEY, match_id TEXT, winner TEXT);
    CREATE TABLE IF NOT EXISTS feed AS SELECT '' AS cursor;
"""


def winners(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT winner FROM results ORDER BY number")]


def create(client: Client, db: sqlite3.Connection, number: int, pair: list[str]) -> str:
    with db:
        db.execute("INSERT OR IGNORE INTO fixtures VALUES (?, ?)", (number, str(uuid.uuid4())))
    [(request_id,)] = db.execute("SELECT request_id FROM fixtures WHERE number = ?", (number,))
    players = [pb.Player(name=name, external_id=name.lower(), bot=pb.Bot()) for name in pair]
    match = client.create_match("bluffit", players, seats=2, bot_delay=0.05, request_id=request_id)
    return match.match_id


def record(db: sqlite3.Connection, ended: pb.EndedMatch, pairs: dict[str, list[str]]) -> None:
    with db:
        db.execute("UPDATE feed SET cursor = ?", (ended.cursor,))
        if ended.match_id in pairs:  # The feed has the app's other matches too.
            # After a tie, or an end with no winner, the first seat goes through.
            winner = pairs[ended.match_id][min(ended.view.result.winners, default=1) - 1]
            db.execute("INSERT INTO results VALUES (NULL, ?, ?)", (ended.match_id, winner))


def main(path: str, address: str = "127.0.0.1:50051") -> None:
    with (
        Client(address, os.environ["FACEDOWN_KEY"]) as client,
        closing(sqlite3.connect(path)) as db,
    ):
        db.executescript(SCHEMA)
        pairs: dict[str, list[str]] = {}
        while len(winners(db)) < len(PLAYERS) - 1:
            # Winners join the back of the queue, and it plays two by two.
            queue = PLAYERS + winners(db)
            for number in range(len(pairs), len(queue) // 2):
                pair = queue[2 * number : 2 * number + 2]
                pairs[create(client, db, number, pair)] = pair
                print(" plays ".join(pair))
            [(cursor,)] = db.execute("SELECT cursor FROM feed")
            for ended in client.list_results(cursor, wait=30).results:
                record(db, ended, pairs)
        print(winners(db)[-1], "wins the tournament")


if __name__ == "__main__":
    main(*sys.argv[1:])
