from fractions import Fraction
from itertools import product

import pytest

from tablesight.errors import BadInputError
from tablesight.rules.catalogue import rule_set
from tablesight.rules.dice import Cup, secure_roll
from tablesight.rules.ortus_novae.contest import MODIFIERS, Contest, chance_to_hit
from tablesight.service.tablefile import table_from_document
from tablesight.tabletop.places import Doubt, Place
from tests.rules.boards import board_of, document, movement, targets, terrain, unit

A = unit("A", "Red", [10, 10], die=6)


def duel(x=15, *terrains):
    return board_of("ortus-novae", [A, unit("B", "Blue", [x, 10], die=8)], terrains)


def test_the_odds_are_those_of_counting_every_roll():
    classes = (2, 3, 4, 6, 8, 10, 12, 20, 30, 100)
    for ours, theirs, modifier in product(classes, classes, MODIFIERS.values()):
        hits = sum(a + modifier >= b for a in range(1, ours + 1) for b in range(1, theirs + 1))
        assert chance_to_hit(ours, theirs, modifier) == Fraction(hits, ours * theirs)


@pytest.mark.parametrize(("height", "sight", "modifier"), [(0.5, "cover", -1), (3, "blocked", -4)])
def test_what_lies_between_is_a_penalty_and_forbids_nothing(height, sight, modifier):
    target = targets(duel(15, terrain("Wall", [12.5, 10], height=height)))[0]
    assert (target.aim.sight, target.modifier, target.legal) == (sight, modifier, True)


def test_the_rolls_that_destroy_add_up_to_the_odds_shown():
    board, rules = duel(15, terrain("Wall", [12.5, 10], height=0.5)), rule_set("ortus-novae")
    outcomes = {
        dice: Contest(unit="u1", target="u2").resolve(board, rules, Cup(secure_roll, dice))
        for dice in product(range(1, 7), range(1, 9))
    }
    assert sum("out/u2" in each.effects for each in outcomes.values()) / 48 == targets(board)[0].chance
    assert outcomes[4, 3].details["sum"] == "d6 4, cover -1, against d8 3: hit"


def test_exactly_at_range_is_out():
    assert [targets(duel(x))[0].legal for x in (16.99, 17)] == [True, False]


@pytest.mark.parametrize(
    ("to", "facing", "cost", "legal"),
    [
        ((16, 10), None, 6, True),
        ((10, 15.5), None, 6.5, False),
        ((14, 10), 45, 4.5, True),
        ((10, 10), 180, 2, True),
    ],
)
def test_a_move_pays_an_inch_for_a_quarter_turn(to, facing, cost, legal):
    move = movement(duel(30)).judge(Place(*to), facing=facing)
    assert (move.cost, move.legal) == (pytest.approx(cost), legal)


def test_a_model_that_slips_as_it_is_turned_pays_only_the_turn():
    slipped = Place(9.9, 10.05, doubt=Doubt(slop=0.02))
    assert movement(duel(30)).judge(slipped, facing=90).cost == pytest.approx(1)


def test_a_move_goes_round_friends_too():
    board = board_of("ortus-novae", [A, unit("F", "Red", [12, 10], die=6)])
    assert movement(board).judge(Place(14, 10)).cost > 4.5


@pytest.mark.parametrize(("passable", "cost"), [(True, 4), (False, None)])
def test_a_move_may_end_only_on_passable_terrain(passable, cost):
    board = duel(30, terrain("Hill", [14, 10], (3, 3), 1, passable=passable))
    assert movement(board).judge(Place(14, 10, 1)).cost == cost


def test_traits_and_factions_are_refused_by_name():
    with pytest.raises(BadInputError, match=r"elite.*not supported yet"):
        board_of("ortus-novae", [A | {"traits": ["elite"]}])
    sides = {"side": [{"name": "Red", "faction": "vns"}]}
    with pytest.raises(BadInputError, match=r"vns.*not supported yet"):
        table_from_document(document("ortus-novae", [A]) | sides, name="test")
