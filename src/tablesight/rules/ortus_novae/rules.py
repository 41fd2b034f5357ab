"""Ortus Novae's verdicts on attacks and moves."""

from collections.abc import Sequence

from tablesight.rules.aiming import Aim, Target, Weapon, take_aim
from tablesight.rules.answers import Stat
from tablesight.rules.attacking import attack_label
from tablesight.rules.board import Board
from tablesight.rules.movement import Movement, OpenMovement
from tablesight.rules.ortus_novae.contest import MODIFIERS, Contest, chance_to_hit, contest_dice
from tablesight.rules.ortus_novae.keys import SideKeys, UnitKeys, die_class
from tablesight.rules.ruleset import RuleSet
from tablesight.rules.words import figure
from tablesight.tabletop.pieces import Piece, Standing
from tablesight.tabletop.plan_sight import plan_sight

_INCHES_A_QUARTER_TURN = 1.0


class OrtusNovae(RuleSet):
    title = "Ortus Novae"
    unit_keys = UnitKeys
    side_keys = SideKeys
    actions = (Contest,)

    def card(self, board: Board, unit: Piece) -> list[Stat]:
        die = die_class(unit)
        return [Stat("Die", f"d{die}"), Stat("Move", figure(die)), Stat("Range", figure(die))]

    def weapons(self, board: Board, unit: Piece) -> Sequence[Weapon]:
        return [Weapon("Attack", die_class(unit))]

    def judge(
        self, board: Board, unit: Standing, enemies: Sequence[Standing], weapon: Weapon
    ) -> list[Target]:
        return [_target(aim) for aim in take_aim(board, unit, enemies, weapon, plan_sight, inclusive=False)]

    def movement(self, board: Board, unit: Standing) -> Movement:
        others = [each for each in board.units if each.piece.id != unit.piece.id]
        obstacles = [*others, *(each for each in board.terrain if not each.piece.passable)]
        allowance = die_class(unit.piece)
        return OpenMovement(
            unit, allowance, obstacles, board.table.size, _INCHES_A_QUARTER_TURN, climbs=False
        )


def _target(aim: Aim) -> Target:
    legal, modifier = aim.in_range, MODIFIERS[aim.sight]
    contest = Contest(unit=aim.unit.id, target=aim.target.id, anyway=not legal, sight=aim.sight)
    chance = chance_to_hit(die_class(aim.unit), die_class(aim.target), modifier)
    offer = contest.offer(attack_label("roll", legal), contest_dice(aim))
    return Target(aim, legal, [offer], modifier, float(chance))
