import itertools

import pytest

from tests.games.notation import text
from tests.games.positions import bluffit, final_round
from tests.match.table import Table, refused

BOTH = {"optimistic_one": True, "flipped_five": True}


def special(name="mine", rank=2, **says):
    return {"name": name, "rank": rank, **says}


def custom(*specials):
    return {"custom_specials": specials}


def gets_the_card(challenger, holder, rules):
    table = bluffit("3 9", played=f"{holder} {challenger}", rules=rules)
    table.claim(1, "9")
    table.challenge(2, 1)
    return {1: "holder", 2: "challenger"}[table.latest()[0].bluffit.challenge_settled.winner]


@pytest.mark.parametrize(
    ("challenger", "holder", "winner"),
    [
        ("6", "6", "challenger"),
        ("1:optimistic_one", "10", "challenger"),
        ("10", "1:optimistic_one", "holder"),
        ("1:optimistic_one", "2", "holder"),
        ("5:flipped_five", "10", "challenger"),
        ("6", "5:flipped_five", "holder"),
        ("5:flipped_five", "1:optimistic_one", "holder"),
        ("5:flipped_five", "5:flipped_five", "challenger"),
    ],
)
def test_the_examples_of_challenger_against_holder(challenger, holder, winner):
    assert gets_the_card(challenger, holder, BOTH) == winner


def test_the_flipped_five_beats_6_to_10_and_loses_to_1_to_4():
    rules = {"flipped_five": True}
    others = [1, 2, 3, 4, 6, 7, 8, 9, 10]
    assert [n for n in others if gets_the_card(5, n, rules) == "challenger"] == [6, 7, 8, 9, 10]
    assert [n for n in others if gets_the_card(n, 5, rules) == "challenger"] == [1, 2, 3, 4]


def test_without_specials_the_numbers_decide():
    for challenger, holder in itertools.product([1, 5, 6, 10], repeat=2):
        assert (gets_the_card(challenger, holder, {}) == "challenger") == (challenger >= holder)


@pytest.mark.parametrize(
    ("two_says", "three_says", "two_challenges", "three_challenges"),
    [
        pytest.param({"beats": [9]}, {"beats": [9]}, "holder", "challenger", id="neither speaks"),
        pytest.param({"beats": [3]}, {}, "challenger", "holder", id="the winner speaks"),
        pytest.param({}, {"loses_to": [2]}, "challenger", "holder", id="the loser speaks"),
        pytest.param({"beats": [3]}, {"loses_to": [2]}, "challenger", "holder", id="they agree"),
        pytest.param({"beats": [3]}, {"beats": [2]}, "challenger", "challenger", id="both beat"),
        pytest.param(
            {"loses_to": [3]}, {"loses_to": [2]}, "challenger", "challenger", id="both lose"
        ),
    ],
)
def test_what_a_card_says_holds_and_a_contradiction_is_a_tie(
    two_says, three_says, two_challenges, three_challenges
):
    rules = custom(special("two", 2, **two_says), special("three", 3, **three_says))
    assert gets_the_card(2, 3, rules) == two_challenges
    assert gets_the_card(3, 2, rules) == three_challenges


def test_a_special_replaces_its_number_in_every_hand_but_not_in_the_opening_set():
    table = Table("bluffit", 10, rules=BOTH | custom(special("seven", 7), special("two", 2)))
    hands = {text(table.hand(seat)) for seat in range(1, 11)}
    assert hands == {"1:optimistic_one 2:two 3 4 5:flipped_five 6 7:seven 8 9 10"}
    assert text(table.state.free_cards) == "1 2 3 4 5 6 7 8 9 10"


def test_a_special_scores_its_number():
    table = bluffit("2 3", played="5 4", rules=BOTH)
    table.claim(1, "2")
    table.claim(2, "3")
    table.play(1, "6")
    table.play(2, "6")
    table.claim(2, "5")
    table.claim(1, "4")
    assert text(table.view().bluffit.score_piles[1].cards) == "3 5:flipped_five"
    assert table.view().bluffit.scores == [6, 8]


@pytest.mark.parametrize(("named", "winner"), [("5:flipped_five", 1), ("5", 2)])
def test_from_a_score_pile_a_special_keeps_its_power_and_the_plain_card_has_none(named, winner):
    table = final_round("3 8", piles=["5 5:flipped_five", "10"], rules=BOTH)
    table.play(1, named)
    table.play(2, "10")
    table.claim(2, "8")
    table.challenge(1, 2)
    assert table.latest()[0].bluffit.challenge_settled.winner == winner


def test_a_command_that_names_no_special_means_the_special_if_there_is_no_plain_card():
    table = bluffit("2 3", played="5", rules=BOTH)
    assert text(table.view(1).you.face_down) == "5:flipped_five"


def test_a_command_that_names_a_special_never_means_the_plain_card():
    with refused("CARD_NOT_HELD", "You hold no 5 ('flipped_five'). Play a card from you.hand."):
        bluffit("2 3").play(1, "5:flipped_five")


def test_the_view_explains_every_special():
    shown = Table("bluffit", rules=BOTH).view().bluffit.specials
    assert [(s.name, s.rank, s.beats, s.loses_to) for s in shown] == [
        ("optimistic_one", 1, [10], []),
        ("flipped_five", 5, [6, 7, 8, 9, 10], [1, 2, 3, 4]),
    ]


@pytest.mark.parametrize("name", ["", "Big", "a b", "é", "a\n", "x" * 33])
def test_a_name_is_1_to_32_small_letters_digits_or_underscores(name):
    with refused(
        "INVALID_SPECIAL_CARD",
        f"A special card's name matches [a-z0-9_]{{1,32}}, and {name!r} does not.",
    ):
        Table("bluffit", rules=custom(special(name)))


OUT_OF_RANGE = "The rank, beats and loses_to of 'mine' must be numbers from 1 to 10."


@pytest.mark.parametrize(
    ("rules", "sentence"),
    [
        (
            BOTH | custom(special("a", 2), special("b", 3), special("c", 4)),
            "A match may use 4 special cards at most, not 5.",
        ),
        (
            custom(special("a", 2), special("a", 3)),
            "The name 'a' is taken. Give the special card another.",
        ),
        (
            custom(special("flipped_five")),
            "The name 'flipped_five' is taken. Give the special card another.",
        ),
        (
            BOTH | custom(special(rank=5)),
            "Two special cards replace the 5. Give 'mine' another rank.",
        ),
        (custom(special(rank=0)), OUT_OF_RANGE),
        (custom(special(beats=[11])), OUT_OF_RANGE),
        (custom(special(loses_to=[-1])), OUT_OF_RANGE),
        (
            custom(special(beats=[3], loses_to=[3])),
            "A number may stand only once in the beats and loses_to of 'mine'.",
        ),
    ],
)
def test_a_special_that_breaks_a_limit_is_refused(rules, sentence):
    with refused("INVALID_SPECIAL_CARD", sentence):
        Table("bluffit", rules=rules)
