"""An attack: both units roll their die, and the attacker hits on a tie or better."""

from fractions import Fraction
from functools import cache

from tablesight.rules import facts
from tablesight.rules.aiming import Aim
from tablesight.rules.attacking import Attack
from tablesight.rules.board import Board
from tablesight.rules.dice import Cup, Die
from tablesight.rules.ortus_novae.keys import die_class
from tablesight.rules.record import Outcome
from tablesight.rules.ruleset import RuleSet
from tablesight.rules.words import inches

MODIFIERS = {"clear": 0, "cover": -1, "blocked": -4}


@cache
def chance_to_hit(attacker: int, target: int, modifier: int) -> Fraction:
    # Slow to load, and reading a table file needs none of it.
    import icepool  # type: ignore[import-untyped]

    lead = icepool.d(attacker) + modifier - icepool.d(target)
    return Fraction(lead.probability(">=", 0))


def contest_dice(aim: Aim) -> list[Die]:
    return [Die(unit.name, die_class(unit)) for unit in (aim.unit, aim.target)]


class Contest(Attack):
    def resolve(self, board: Board, rules: RuleSet, cup: Cup) -> Outcome:
        target = self.allowed(board, rules)
        aim = target.aim
        ours, theirs = dice = contest_dice(aim)
        attack, defence = cup.roll(dice)
        hit = attack + target.modifier >= defence

        penalty = f" {aim.sight} {target.modifier}," if target.modifier else ""
        working = (
            f"d{ours.sides} {attack},{penalty} against d{theirs.sides} {defence}: {'hit' if hit else 'miss'}"
        )
        result = "destroys it" if hit else "misses"
        text = f"{aim.unit.name} attacks {aim.target.name} at {inches(aim.gap.distance)} and {result}."
        return self.outcome(target, text, {facts.out(self.target): True} if hit else {}, working)
