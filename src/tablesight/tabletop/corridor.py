"""The strip of table between a viewer and a target, in a frame with the viewer at 0 and the target on +x."""

import cmath
import math
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
import shapely

from tablesight.tabletop.pieces import SAME, Standing
from tablesight.tabletop.shadows import Prism
from tablesight.tabletop.shapes import Point, Shape
from tablesight.tabletop.spread import Spots, Spread, has_doubt

_CIRCLE = np.exp(1j * np.linspace(0, math.tau, 129))
_NO_SIDES: Spots = np.empty(0, np.complex128)
# Sight does not need all of an oval's points.
_CURVE_TOLERANCE = 0.002
_MOST_CORNERS = 64
# For the first rough cut only: no facing is out by more than this, in radians.
_WIDEST_TURN = 0.25


@lru_cache(maxsize=256)
def _closed_outline(shape: Shape) -> Spots:
    if len(shape.core) == 1:
        return np.asarray(shape.radius * _CIRCLE + complex(*shape.core[0]))
    polygon = shapely.Polygon(shape.core)
    if len(shape.core) > _MOST_CORNERS:
        polygon = shapely.simplify(polygon, _CURVE_TOLERANCE)
    corners = shapely.get_coordinates(polygon).view(np.complex128).ravel()
    return corners if polygon.exterior.is_ccw else corners[::-1]


class Corridor:
    def __init__(self, viewer: Standing, target: Standing) -> None:
        self.viewer, self.target = viewer, target
        self._origin = complex(viewer.place.x, viewer.place.y)
        ahead = complex(target.place.x, target.place.y) - self._origin
        self.length = max(abs(ahead), SAME)
        self._back = cmath.exp(-1j * cmath.phase(ahead))
        self._behind, self._beyond = viewer.piece.shape.reach, target.piece.shape.reach
        self.half_width = max(self._behind, self._beyond) + SAME

    def on_table(self, spot: complex) -> Point:
        point = complex(spot) / self._back + self._origin
        return point.real, point.imag

    def centre(self, standing: Standing) -> complex:
        return (complex(standing.place.x, standing.place.y) - self._origin) * self._back

    def outline(self, standing: Standing) -> Spots:
        """Closed and counter-clockwise. A circle's points start from +x, however its model faces."""
        shape = standing.piece.shape
        turn = cmath.rect(1, math.radians(standing.place.facing)) * self._back if len(shape.core) > 1 else 1
        return _closed_outline(shape) * turn + self.centre(standing)

    @cached_property
    def viewer_outline(self) -> Spots:
        return self.outline(self.viewer)

    def near(self, others: Sequence[Standing]) -> list[Standing]:
        """A rough first cut: all that could lie in the corridor, and a few more."""
        two = (self.viewer.piece.id, self.target.piece.id)
        origin, back, length = self._origin, self._back, self.length
        width = max(_widest(self.viewer), _widest(self.target))
        found = []
        for other in others:
            at = (complex(other.place.x, other.place.y) - origin) * back
            room = width + _widest(other)
            if -room < at.imag < room and -room < at.real < length + room and other.piece.id not in two:
                found.append(other)
        return found

    def margins(self, others: Sequence[Standing]) -> list[float]:
        """How far each may be from its place as against the sight line, which moves with both its ends."""
        everyone = [self.viewer, self.target, *others]
        doubts = [standing.place.doubt for standing in everyone]
        if not others or not any(map(has_doubt, doubts)):
            return [0.0] * len(others)
        spread = Spread(doubts)
        # Turning a round base changes nothing.
        levers = [s.piece.shape.reach - s.piece.shape.radius for s in everyone]
        swing = spread.turns() * levers
        extents = [(self.centre(other).real, other.piece.shape.reach) for other in others]
        share = np.array([(x - reach, x + reach) for x, reach in extents]).ravel() / self.length
        share = share.clip(0, 1)
        places = np.array([(0, 1, 2 + i // 2) for i in range(len(share))])
        weights = np.array([share - 1, -share, np.ones(len(share))]).T
        cos, sin = self._back.real, -self._back.imag
        gradients = weights[None, :, :, None] * np.array([(cos, sin, 0), (-sin, cos, 0)])[:, None, None]
        shift = spread.bounds(np.concatenate([places, places]), gradients.reshape(-1, 3, 3))
        swings = np.sqrt(((weights * swing[places]) ** 2).sum(axis=1))
        margins = shift.reshape(2, -1).max(axis=0) + swings
        return [float(margin) for margin in margins.reshape(-1, 2).max(axis=1)]

    def whole(self, standing: Standing, foot: float, top: float) -> Prism:
        shape = standing.piece.shape
        if len(shape.core) == 1:
            return Prism(foot, top, self.centre(standing), shape.radius, _NO_SIDES, _NO_SIDES)
        outline = self.outline(standing)
        return Prism(foot, top, self.centre(standing), 0.0, outline[:-1], outline[1:])

    def part(self, other: Standing, foot: float, top: float, margin: float) -> Prism | None:
        """As much of a piece as could lie in the corridor."""
        centre, shape = self.centre(other), other.piece.shape
        width = self.half_width + margin
        if len(shape.core) == 1:
            if abs(centre.imag) >= width + shape.radius:
                return None
            return Prism(foot, top, centre, shape.radius, _NO_SIDES, _NO_SIDES, margin=margin)
        outline = self.outline(other)
        beyond = np.array(
            [
                outline.imag > width,
                outline.imag < -width,
                outline.real < -self._behind - margin,
                outline.real > self.length + self._beyond + margin,
            ]
        )
        keep = ~(beyond[:, :-1] & beyond[:, 1:]).any(axis=0)
        if not keep.any():
            return None
        return Prism(foot, top, centre, 0.0, outline[:-1][keep], outline[1:][keep], margin=margin)

    def is_cut_by(self, prism: Prism) -> bool:
        """Whether it surely runs from one side of the corridor to the other, between the two units."""
        width = self.half_width + prism.margin
        first, last = self._behind + prism.margin, self.length - self._beyond - prism.margin
        if prism.is_round:
            return abs(prism.centre.imag) + width < prism.radius and first < prism.centre.real < last
        for start, end in zip(prism.starts.tolist(), prism.ends.tolist(), strict=True):
            if min(start.imag, end.imag) < -width and max(start.imag, end.imag) > width:
                slope = (end.real - start.real) / (end.imag - start.imag)
                middle, run = start.real - slope * start.imag, abs(slope) * width
                if first < middle - run and middle + run < last:
                    return True
        return False


def _widest(standing: Standing) -> float:
    shape = standing.piece.shape
    return shape.reach + _WIDEST_TURN * (shape.reach - shape.radius) + standing.place.doubt.bound
