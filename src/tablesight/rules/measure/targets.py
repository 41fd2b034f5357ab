"""Range and sight under the `measure` rules, and what a player may do about a target."""

from collections.abc import Collection, Sequence
from functools import partial

from tablesight.rules.aiming import Aim, Target, Weapon, take_aim
from tablesight.rules.attacking import attack_label
from tablesight.rules.board import Board
from tablesight.rules.common import Remove
from tablesight.rules.measure.formula import parse_formula
from tablesight.rules.measure.keys import dice_of, keys_of
from tablesight.rules.measure.objectives import without_markers
from tablesight.rules.measure.rolls import USUAL, RollToAttack
from tablesight.rules.measure.squads import squad_of
from tablesight.rules.measure.volley import volley_offer
from tablesight.rules.measure.wounds import wound_offers
from tablesight.tabletop.pieces import Standing
from tablesight.tabletop.sight import Sight, sight


def judge(board: Board, unit: Standing, enemies: Sequence[Standing], weapon: Weapon) -> list[Target]:
    with_height = board.table.distance == "3d"
    look = partial(_look, {each.piece.id for each in squad_of(board, unit.piece)})
    aims = take_aim(
        without_markers(board), unit, enemies, weapon, look, inclusive=True, with_height=with_height
    )
    return [_target(board, aim) for aim in aims]


def _look(mates: Collection[str], viewer: Standing, target: Standing, others: Sequence[Standing]) -> Sight:
    """A model sees through its own squad."""
    return sight(viewer, target, [each for each in others if each.piece.id not in mates])


def _target(board: Board, aim: Aim) -> Target:
    legal, own = aim.in_range_and_sight, dice_of(aim.unit, aim.weapon.name)
    offers = []
    for typed in (own,) if own else USUAL:
        attack = RollToAttack(
            unit=aim.unit.id,
            target=aim.target.id,
            weapon=aim.weapon.name,
            anyway=not legal,
            sight=aim.sight,
            formula=typed,
        )
        offers.append(attack.offer(attack_label(f"roll {typed}", legal), parse_formula(typed).dice))
    if keys_of(aim.target).wounds:
        offers += wound_offers(board, aim.target)[:2]
    offers.append(Remove(piece=aim.target.id).offer("Mark as a casualty"))
    if aim.unit.keys.get("squad"):
        offers.append(volley_offer(aim.target, aim.unit))
    chance = parse_formula(own).chance if own else None
    return Target(aim, legal, offers, chance=None if chance is None else float(chance))
