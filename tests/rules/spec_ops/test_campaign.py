import pytest

from tablesight.errors import RefusedError, TablesightError
from tests.rules.spec_ops.tables import (
    asked,
    blue,
    card,
    gun,
    next_turn,
    objective,
    red,
    sheet,
    shoot,
    unstarted,
)

UNITS = [
    red("A", [4, 10], gun("smg"), gear=["Suppressors"]),
    red("B", [4, 14], gun()),
    blue("C", [12, 14], wounds=2),
    blue("D", [46, 10], wounds=2),
]


def mission(earlier=None, units=UNITS, **game):
    keys = {"attacker": "Red", "campaign": True} | game
    return unstarted(units, [objective([8, 10])], earlier and earlier.kept, **keys)


def won(**game):
    """A touches the objective first, B waxes C, and D is wounded."""
    game = next_turn(mission(**game))
    game.move("u1", 7, 10)
    game.act({"type": "wound", "unit": "u3"})
    game.act({"type": "wound", "unit": "u4"})
    game.move("u2", 8, 11)
    next_turn(game)
    shoot(game, "u2", "u3", (6, 6), (6, 6))
    game.act(game.offer("End the mission"), winner="Red")
    return game


def after(injury):
    game = won()
    game.act(game.offer("Roll for injury"), [3, 4])
    game.act(game.offer(injury))
    return game


def column(game, side, name):
    found = sheet(game, f"Campaign: {side}")
    return [row[found.columns.index(name)] for row in found.rows[:-1]]


def with_points(points=2):
    game = after("Full recovery")
    game.act({"type": "correct-figure", "name": "experience.equipment", "value": points})
    game = mission(game)
    game.act(game.offer("Take"))
    return game


def test_experience_for_taking_part_waxing_winning_and_the_first_touch():
    game = won()
    assert (column(game, "Red", "XP"), column(game, "Blue", "XP")) == (["6", "4"], ["1", "1"])
    assert column(mission(game), "Red", "XP") == ["6", "4"]


def test_a_campaign_may_be_started_after_its_first_mission():
    game = won(campaign=False)
    assert game.kept == {}
    game.act(sheet(game, "Campaign").offers[0])
    assert column(mission(game, campaign=False), "Red", "XP") == ["6", "4"]


def test_the_wounded_recover_and_only_the_waxed_roll():
    game = won()
    assert asked(game) == "C was waxed."
    assert card(mission(game), "u4")["Wounds"] == "2"


def test_a_filled_in_injury_table_needs_no_picking():
    game = won()
    game.act({"type": "edit-figures", "text": '[injury]\n7 = "injured"'})
    assert "C is injured." in game.act(game.offer("Roll for injury"), [3, 4]).text


def test_five_experience_buy_one_advance_and_equipment_points_may_be_saved():
    game = with_points()
    assert asked(game) == ""
    assert column(mission(game), "Red", "Saved") == ["2", "0"]
    with pytest.raises(RefusedError, match="no advance to take"):
        game.act({"type": "take-equipment", "unit": "u2"})


def test_a_rolled_advance_is_picked_and_lasts():
    game = after("Full recovery")
    game.act(game.offer("Roll for an advance"), [2, 2])
    game.act(game.offer("Raise a stat"), result="shoot")
    assert mission(game).targets("u1")[0].aim.unmodified == 6
    game.undo()
    game.act(game.offer("Learn a skill"), result="Dead eye")
    assert card(mission(game), "u1")["Advances"] == "Dead eye"


def test_no_stat_passes_its_species_maximum():
    game = after("Full recovery")
    game.act(
        {
            "type": "edit-figures",
            "text": '[maximum.Human]\nshoot = 5\n[advancement]\n4 = "shoot"\n5 = "guard"',
        }
    )
    assert "gains +1 guard" in game.act(game.offer("Roll for an advance"), [2, 3]).text
    game.undo()
    assert "can rise no further" in game.act(game.offer("Roll for an advance"), [2, 2]).text
    for keys in (
        {"type": "pick-advance", "result": "shoot"},
        {"type": "change-stat", "stat": "shoot", "by": 1},
    ):
        with pytest.raises(RefusedError, match="rise"):
            game.act({"unit": "u1", **keys})


def test_equipment_is_bought_from_the_pool():
    game = with_points(3)
    game.act(game.offer("Buy Auto-med kit for 3", "u1"))
    assert card(mission(game), "u1")["Gear"] == "Suppressors, Auto-med kit"
    with pytest.raises(RefusedError, match="has 0"):
        game.act({"type": "buy-gear", "unit": "u1", "name": "Rope", "points": 1})


def test_one_other_weapon_a_team_and_no_support_weapon_for_a_small_one():
    game = with_points(4)
    buy, keys = game.offer("Buy a weapon", "u1"), {"band": 6, "damage": 9, "points": 1}
    game.act(buy, name="Flamer", kind="other", **keys)
    assert game.targets("u1", "Flamer")[0].legal
    for kind in ("other", "support"):
        with pytest.raises(RefusedError, match=kind):
            game.act(buy, name="Second", kind=kind, **keys)


def test_equipment_and_points_are_traded_within_the_team():
    game = with_points()
    game.act(game.offer("Give equipment", "u1"), item="Suppressors", to="u2")
    game.act(game.offer("Give equipment", "u2"), item="Rifle", to="u1")
    game.act(game.offer("Give points", "u1"), points=1, to="u2")
    assert column(game, "Red", "Has") == ["Smg, Rifle", "Suppressors"]
    assert column(game, "Red", "Saved") == ["1", "1"]
    with pytest.raises(TablesightError, match="within a team"):
        game.act({"type": "trade", "unit": "u1", "to": "u3", "item": "Smg"})


def test_the_injured_may_be_dismissed_and_their_skills_go_with_them():
    game = after("Injured")
    game.act({"type": "change-stat", "unit": "u3", "stat": "shoot", "by": -1})
    assert card(game, "u3")["Shoot"] == "4 (A -1)"
    game.act(game.offer("Dismiss C", "u3"))
    assert (card(game, "u3")["Shoot"], card(game, "u3")["Campaign"]) == ("5 (A)", "Recruit, 0 XP")
    with pytest.raises(RefusedError, match="is fit"):
        game.act({"type": "recruit", "unit": "u4"})


def test_a_team_is_made_up_with_recruits():
    game = after("Killed")
    assert game.offer("Take on a recruit")
    assert column(next_turn(mission(game)), "Blue", "State") == ["Recruit", "Fit"]
    assert "below its starting size of 2" in str(sheet(mission(game, UNITS[:3]), "Briefing").rows)


def test_the_missing_sit_out_and_cannot_be_replaced():
    game = mission(after("Missing"))
    with pytest.raises(RefusedError, match="until a rescue fails"):
        game.act({"type": "recruit", "unit": "u3"})
    assert next_turn(game).board.is_out("u3")
    game.act(game.offer("End the mission"), winner="Blue")
    assert (column(game, "Blue", "State"), column(game, "Blue", "XP")) == (["Missing", "Fit"], ["1", "4"])


@pytest.mark.parametrize(("winner", "state"), [("Blue", "Fit"), ("Red", "Lost")])
def test_the_rescuers_attack_and_a_failed_rescue_frees_the_place(winner, state):
    game = after("Missing")
    game.act(game.offer("Take 2"))
    game = mission(game)
    assert game.act(game.offer("Rescue C")).text == "Blue attack, to rescue C."
    next_turn(game).act(game.offer("End the mission"), winner=winner)
    assert column(game, "Blue", "State")[0] == state
    assert ("one short" in asked(game)) is (state == "Lost")


def test_nothing_is_bought_in_mid_mission_and_a_campaign_can_be_wiped():
    game = with_points()
    with pytest.raises(RefusedError, match="between missions"):
        next_turn(mission(game)).act({"type": "buy-gear", "unit": "u1", "name": "Rope"})
    game.act({"type": "forget-campaign", "sides": ["Red"]})
    assert (column(game, "Red", "XP"), column(game, "Blue", "XP")) == (["0", "0"], ["1", "1"])
