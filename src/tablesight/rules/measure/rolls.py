"""Dice that are rolled and logged. What they mean is the players' business."""

from pydantic import Field

from tablesight.rules import facts
from tablesight.rules.action import Action
from tablesight.rules.attacking import Attack
from tablesight.rules.board import Board
from tablesight.rules.dice import Cup, Die
from tablesight.rules.record import Outcome
from tablesight.rules.ruleset import RuleSet
from tablesight.rules.words import inches

_COVER = {"clear": "", "cover": ", in cover", "blocked": ", out of sight"}


class Roll(Action):
    type = "roll"

    count: int = Field(default=1, ge=1, le=100)
    sides: int = Field(default=6, ge=2, le=1000)

    @property
    def name(self) -> str:
        return f"{self.count if self.count > 1 else ''}d{self.sides}"

    @property
    def dice(self) -> list[Die]:
        return [Die(f"Die {number + 1}", self.sides) for number in range(self.count)]

    def resolve(self, board: Board, rules: RuleSet, cup: Cup) -> Outcome:
        return Outcome("roll", text=f"A roll of {self.name}: {self._shown(cup)}.")

    def _shown(self, cup: Cup) -> str:
        values = cup.roll(self.dice)
        faces = ", ".join(map(str, values))
        return f"{faces} ({sum(values)} in all)" if len(values) > 1 else faces


class RollToAttack(Attack, Roll):
    def resolve(self, board: Board, rules: RuleSet, cup: Cup) -> Outcome:
        target = self.allowed(board, rules)
        aim = target.aim
        weapon = f" with {aim.weapon.name}" if aim.unit.keys.get("weapons") else ""
        text = (
            f"{aim.unit.name} attacks {aim.target.name}{weapon} at {inches(aim.gap.distance)}"
            f"{_COVER[aim.sight]}, and rolls {self._shown(cup)}."
        )
        # A move after an attack, such as a charge, is a new one.
        return self.outcome(target, text, {facts.move_of(self.unit): None}, None)
