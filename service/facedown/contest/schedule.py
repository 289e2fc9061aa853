"""Who sits where, and with which deal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, permutations
from random import Random
from typing import NamedTuple


class Fixture(NamedTuple):
    number: int
    deal: int
    names: Sequence[str]


def fixtures(names: Sequence[str], seats: int, seed: str, *, duplicate: bool) -> Iterator[Fixture]:
    """Each table plays once in every rotation of its seats. If `duplicate`, those share a deal."""
    numbers = count()
    for deal, table in enumerate(_tables(names, seats, Random(f"tables/{seed}"))):
        for turn in range(seats):
            number = next(numbers)
            yield Fixture(number, deal if duplicate else number, rotated(table, turn))


def fewest_matches(players: int, seats: int) -> int:
    """How many it takes before everyone has played."""
    return (players - 1) // seats * seats + 1


def rotated(names: Sequence[str], by: int) -> list[str]:
    return [*names[by % len(names) :], *names[: by % len(names)]]


def _tables(names: Sequence[str], seats: int, random: Random) -> Iterator[list[str]]:
    """Each takes those who have played least, and among them those who have met least."""
    played, met = Counter[int](), Counter[tuple[int, int]]()
    # It matters who follows whom, unless all but one are alike.
    keeps_order = len(names) == seats and max(Counter(names).values()) >= seats - 1
    while True:
        waiting, table = random.sample(range(len(names)), len(names)), list[int]()
        while len(table) < seats:
            needs = [(played[each], sum(met[each, other] for other in table)) for each in waiting]
            table.append(waiting.pop(needs.index(min(needs))))
        played.update(table)
        met.update(permutations(table, 2))
        yield list(names) if keeps_order else [names[each] for each in random.sample(table, seats)]
