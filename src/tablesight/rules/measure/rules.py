"""The `measure` rules' verdicts."""

from collections.abc import Sequence

from tablesight.rules.aiming import Aim, Target, Weapon, take_aim
from tablesight.rules.answers import Offer, Stat
from tablesight.rules.attacking import attack_label
from tablesight.rules.board import Board
from tablesight.rules.common import Remove
from tablesight.rules.measure.keys import UnitKeys
from tablesight.rules.measure.rolls import Roll, RollToAttack
from tablesight.rules.movement import Movement, OpenMovement
from tablesight.rules.ruleset import RuleSet
from tablesight.rules.words import figure
from tablesight.tabletop.pieces import Piece, Standing
from tablesight.tabletop.sight import sight

_USUAL_COUNTS = (1, 2)


class Measure(RuleSet):
    title = "Any game"
    unit_keys = UnitKeys
    actions = (Roll, RollToAttack)
    # These rules know nothing of charges or advances, so a long move may well be legal.
    questions_moves = False

    def card(self, board: Board, unit: Piece) -> list[Stat]:
        keys = UnitKeys.model_validate(unit.keys)
        lengths = [("Move", keys.move), ("Range", keys.range), *((w.name, w.range) for w in keys.weapons)]
        return [Stat(label, figure(length)) for label, length in lengths if length is not None]

    def weapons(self, board: Board, unit: Piece) -> Sequence[Weapon]:
        keys = UnitKeys.model_validate(unit.keys)
        return [Weapon(each.name, each.range) for each in keys.weapons] or [Weapon("Attack", keys.range)]

    def judge(
        self, board: Board, unit: Standing, enemies: Sequence[Standing], weapon: Weapon
    ) -> list[Target]:
        with_height = board.table.distance == "3d"
        aims = take_aim(board, unit, enemies, weapon, sight, inclusive=True, with_height=with_height)
        return [_target(aim) for aim in aims]

    def movement(self, board: Board, unit: Standing) -> Movement:
        obstacles = [*board.enemies_of(unit.piece), *(t for t in board.terrain if not t.piece.passable)]
        return OpenMovement(unit, UnitKeys.model_validate(unit.piece.keys).move, obstacles, board.table.size)

    def offers(self, board: Board, piece: Piece | None) -> list[Offer]:
        if piece is not None:
            return []
        rolls = (Roll(count=count) for count in _USUAL_COUNTS)
        return [roll.offer(f"Roll {roll.name}", roll.dice) for roll in rolls]


def _in_sight(aim: Aim) -> bool | None:
    # Doubt between a clear view and a little cover doesn't decide whether the attack is allowed.
    if aim.sight_close and (aim.lost_terrain or aim.measured_sight.hidden > 0.5):
        return None
    return aim.sight != "blocked"


def _target(aim: Aim) -> Target:
    verdicts = (aim.in_range, _in_sight(aim))
    legal = False if False in verdicts else None if None in verdicts else True
    offers = []
    for count in _USUAL_COUNTS:
        attack = RollToAttack(
            unit=aim.unit.id,
            target=aim.target.id,
            weapon=aim.weapon.name,
            anyway=not legal,
            sight=aim.sight,
            count=count,
        )
        offers.append(attack.offer(attack_label(f"roll {attack.name}", legal), attack.dice))
    offers.append(Remove(piece=aim.target.id).offer("Mark as a casualty"))
    return Target(aim, legal, offers)
