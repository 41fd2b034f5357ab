"""What a rule set answers with: data that a page draws without knowing the game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import shapely

from tablesight.rules.dice import Die
from tablesight.tabletop.shapes import Point

# Finer than a page can show, and it keeps a round outline to a few dozen points.
_DRAWING_TOLERANCE = 0.004


@dataclass(frozen=True)
class Line:
    style: str
    points: Sequence[Point]
    label: str | None = None


@dataclass(frozen=True)
class Area:
    style: str
    geometry: shapely.Geometry
    label: str | None = None


Overlay = Line | Area


@dataclass(frozen=True)
class Offer:
    """An action that a player can take with one tap."""

    label: str
    action: Mapping[str, Any]
    dice: Sequence[Die] = ()


@dataclass(frozen=True)
class Prompt:
    """A question for the players. It never blocks play."""

    id: str
    text: str
    piece: str | None
    offers: Sequence[Offer]


@dataclass(frozen=True)
class Stat:
    label: str
    value: str


def rings_of(geometry: shapely.Geometry) -> list[list[list[float]]]:
    """Every boundary of an area, for drawing."""
    rings = shapely.get_rings(shapely.get_parts(shapely.simplify(geometry, _DRAWING_TOLERANCE)))
    return [shapely.get_coordinates(ring)[:-1].round(3).tolist() for ring in rings]
