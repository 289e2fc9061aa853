"""Presets and single options through the SDK."""

import pytest

from facedown.kit.cards import spelt
from facedown.match import narration
from facedown_api import v1 as pb
from facedown_client import AsyncClient, InvalidArgumentError

CHEAT = {"ranks": pb.RANK_RULE_ASCENDING, "anyone_challenges": True}


@pytest.fixture
async def client(server):
    async with AsyncClient(server.address) as opened:
        yield opened


@pytest.mark.parametrize(
    ("asked", "stored"),
    [
        ({"preset": "Bluff"}, {}),
        ({"preset": "cheat"}, CHEAT | {"decks": 1}),
        ({"preset": "cheat", "seats": 6}, CHEAT | {"decks": 2}),
        ({"preset": "cheat", "players": list("ABCDEFG")}, CHEAT | {"decks": 2}),
        (
            {"preset": "cheat", "rules": pb.BluffOptions(jokers=2)},
            CHEAT | {"decks": 1, "jokers": 2},
        ),
        (
            {"preset": "British Cheat", "rules": {"anyone challenges": False, "ranks": "random"}},
            {"decks": 1},
        ),
        ({"rules": {"ranks": "ascending", "anyone_challenges": True}}, CHEAT),
    ],
)
async def test_a_preset_suits_the_seats_and_single_options_go_on_top(client, asked, stored):
    match = await client.create_match("bluff", **asked)
    assert match.view.options.bluff == pb.BluffOptions(**stored)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"preset": "snap"}, "no preset 'snap'. Choose bluff, cheat or british_cheat"),
        ({"preset": "bluff", "seats": 8}, "takes 3 to 6 seats, not 8"),
        ({"preset": "cheat", "seats": 11}, "takes 2 to 10 seats, not 11"),
    ],
)
async def test_a_preset_that_cannot_be_had_says_what_can(client, asked, message):
    with pytest.raises(InvalidArgumentError, match=message):
        await client.create_match("bluff", **asked)


async def test_a_seat_names_its_rank_lays_a_joker_and_is_told_the_rules(client):
    match = await client.create_match(
        "bluff", ["Ann", "Bo"], seats=2, preset="british_cheat", rules={"jokers": 4}, play_time=0
    )
    seat = match.seats[match.view.waiting_for[0] - 1]
    view = await seat.view()
    joker = view.you.hand[-1].rank == 14
    update = await seat.play(view, "joker" if joker else view.you.hand[-1], rank="Q")
    assert update.view.bluff.called_rank == 12
    assert list(narration.summary(view))[1] == (
        "House rules: name the same rank or one next to it; anyone may challenge; 1 pack; "
        "4 wild jokers."
    )
    assert spelt(pb.Card(rank=14)) == "Joker"
