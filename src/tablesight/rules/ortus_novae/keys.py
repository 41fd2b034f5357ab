"""The keys of units and sides in Ortus Novae."""

from typing import Literal

from pydantic import field_validator

from tablesight.rules.keys import Keys
from tablesight.tabletop.pieces import Piece


class UnitKeys(Keys):
    die: Literal[2, 3, 4, 6, 8, 10, 12, 20, 30, 100]
    traits: tuple[str, ...] = ()

    @field_validator("traits")
    @classmethod
    def _no_traits(cls, traits: tuple[str, ...]) -> tuple[str, ...]:
        if traits:
            raise ValueError(f"traits ({', '.join(traits)}) are not supported yet. Take them out to play")
        return traits


class SideKeys(Keys):
    faction: str | None = None

    @field_validator("faction")
    @classmethod
    def _no_faction(cls, faction: str | None) -> str | None:
        if faction is not None:
            raise ValueError(f"factions ({faction}) are not supported yet. Take it out to play")
        return faction


def die_class(unit: Piece) -> int:
    """N: the unit's die, and its move and range in inches."""
    return int(unit.keys["die"])
