"""A match keeps the rules that it was created under, whatever is installed later."""

from dataclasses import replace

import pytest
from google.protobuf.empty_pb2 import Empty
from google.protobuf.wrappers_pb2 import BoolValue

import facedown
from facedown.core import audit
from facedown.games.bluff import BLUFF
from facedown.kit import Draw, unpack
from facedown_api import v1 as pb
from liars_dice import LIARS_DICE
from tests.compatibility.freeze import RELEASES
from tests.wire import refusal, updates


def with_two_dice(seats, rules):
    return replace(LIARS_DICE.new(seats, rules), counts=(2,) * seats)


def with_another_deal(game):
    return lambda state, draw: game.start(state, Draw(draw.seed[::-1], draw.entropy_digest))


async def exported(table):
    return (await table.wire(pb.ExportMatchRequest(match_id=table.id), table.host)).record


def dice_in(view):
    return list(unpack(view.plugin).dice_counts)


async def test_a_match_in_play_goes_on_by_its_edition_and_a_new_one_gets_the_next(
    any_world, install
):
    old = await any_world.wire.create("liars_dice", 2)
    await old.move(3)
    before = await old.view(1)

    install(LIARS_DICE, edition=2, previous=LIARS_DICE, new=with_two_dice)
    old.wire = (await any_world.start()).wire
    new = await any_world.wire.create("liars_dice", 2)

    assert await old.view(1) == before and sum(dice_in(before)) == 9
    assert dice_in(await new.view()) == [2, 2]
    for edition, table in enumerate((old, new), 1):
        assert (await table.finish()).result.reason == pb.END_REASON_WON
        record = await exported(table)
        assert record.events[0].created.rules_version == edition
        facedown.verify(record)
        await audit.check(any_world.store, table.id)


async def test_a_lobby_from_before_the_raise_is_dealt_by_its_own_edition(world, install):
    table = await world.wire.create("liars_dice", 2, [pb.Player()])
    install(LIARS_DICE, edition=2, previous=LIARS_DICE, new=with_two_dice)
    table.wire = (await world.start()).wire

    assert dice_in((await table.join()).view) == [5, 5]


async def test_a_rematch_gets_the_newest_edition(world, install):
    table = await world.wire.create("liars_dice", 2, [pb.Player(), pb.Player(bot={})])
    await table.abort()
    install(LIARS_DICE, edition=2, previous=LIARS_DICE, new=with_two_dice)

    again = await world.wire(pb.RematchRequest(match_id=table.id), table.tokens[1])
    assert dice_in(again.view) == [2, 2]


async def test_a_built_in_game_in_play_keeps_its_edition_too(world, install):
    table = await world.wire.create()
    await table.move(3)
    seen = await table.view(1)

    install(BLUFF, edition=3, previous=BLUFF, start=with_another_deal(BLUFF))
    table.wire = (await world.start()).wire
    assert await table.view(1) == seen
    await table.finish()
    facedown.verify(await exported(table))


@pytest.fixture
def frozen():
    return next(facedown.read_records(RELEASES / "1.0.0/records.jsonl"))


def test_a_released_record_is_verified_and_replayed_by_its_edition(frozen, install):
    told = list(facedown.replay(frozen, all_cards=True))
    install(BLUFF, edition=3, previous=BLUFF, start=with_another_deal(BLUFF))

    facedown.verify(frozen)
    assert list(facedown.replay(frozen, all_cards=True)) == told

    frozen.events[0].created.rules_version = 3
    with pytest.raises(facedown.RecordError, match=r"\(bluff.dealt\) is wrong"):
        facedown.verify(frozen)


def test_a_record_of_an_edition_that_was_dropped_says_what_to_install(frozen, install):
    install(BLUFF, previous=None)
    with pytest.raises(facedown.RecordError, match="needs edition 1 of Bluff, which is not inst"):
        facedown.verify(frozen)


@pytest.mark.parametrize(("created", "installed"), [(1, 2), (2, 1)])
async def test_a_match_waits_unharmed_for_an_edition_that_is_not_installed(
    world, install, created, installed
):
    needed = install(LIARS_DICE, edition=created)
    table = await world.wire.create("liars_dice", 2)
    before = await table.mover()
    await world.nodes[0].stop()

    install(LIARS_DICE, edition=installed)
    table.wire = (await world.start()).wire
    move = pb.ActRequest(match_id=table.id, turn=1, action=before.you.prompt.actions[0].action)
    for call in (table.view(), table.send(before.you.seat, move), updates(table.watch())):
        refused = await refusal(call)
        assert refused[:2] == ("GAME_NOT_INSTALLED", "FAILED_PRECONDITION")
        assert f"edition {created} of Liar's Dice" in refused.message

    install(needed)
    assert await table.mover() == before
    assert (await table.finish()).result.reason == pb.END_REASON_WON


async def test_the_listing_describes_the_messages_of_every_edition(world, install):
    """A client needs them to write an old match's record as JSON."""
    first = replace(LIARS_DICE, options=Empty)
    install(LIARS_DICE, edition=2, previous=first)

    listing = await world.wire(pb.ListGamesRequest())
    [game] = [game for game in listing.games if game.name == "liars_dice"]
    assert game.rules_version == 2
    assert Empty.DESCRIPTOR.file.name in [file.name for file in game.descriptors.file]


async def test_there_is_no_rematch_if_the_new_edition_has_other_options(world, install):
    table = await world.wire.create("liars_dice", 2)
    await table.abort()
    install(
        LIARS_DICE,
        edition=2,
        previous=LIARS_DICE,
        options=BoolValue,
        new=lambda seats, rules: with_two_dice(seats, LIARS_DICE.options()),
    )
    refused = await refusal(world.wire(pb.RematchRequest(match_id=table.id), table.tokens[1]))
    assert refused.reason == "REMATCH_NOT_OFFERED" and "Create a new" in refused.message
