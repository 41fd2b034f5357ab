"""A unit's keys under the `measure` rules."""

from typing import Self

from pydantic import Field, model_validator

from tablesight.rules.keys import Keys
from tablesight.tabletop.lengths import Span


class WeaponKeys(Keys):
    name: str = Field(min_length=1)
    range: Span | None = None


class UnitKeys(Keys):
    move: Span | None = None
    range: Span | None = None
    weapons: tuple[WeaponKeys, ...] = ()

    @model_validator(mode="after")
    def _one_range_for_each_weapon(self) -> Self:
        if self.weapons and self.range is not None:
            raise ValueError("it has both `range` and `weapons`. Give each weapon its own range")
        names = [weapon.name.casefold() for weapon in self.weapons]
        if len(set(names)) < len(names):
            raise ValueError("two of its weapons have the same name. Rename one")
        return self
