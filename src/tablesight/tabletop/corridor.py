"""The strip of table between a viewer and a target, in a frame with the viewer at 0 and the target on +x."""

import cmath
import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import shapely

from tablesight.tabletop.pieces import SAME, Standing
from tablesight.tabletop.prisms import NO_SPOTS, Ellipse, Prism
from tablesight.tabletop.shapes import Point, Shape
from tablesight.tabletop.spread import Spots, Spread, has_doubt

_CIRCLE = np.exp(1j * np.linspace(0, math.tau, 129))
# Sight does not need every point of a finely drawn outline.
_CURVE_TOLERANCE = 0.0005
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


@lru_cache(maxsize=256)
def _half_axes(shape: Shape) -> Point | None:
    """Those of a round or oval base, which is far quicker to work with than its polygon."""
    if len(shape.core) == 1:
        return max(shape.radius, SAME), max(shape.radius, SAME)
    x, y = (max(values) for values in zip(*shape.core, strict=True))
    return (x, y) if shape == Shape.oval(2 * x, 2 * y) else None


class Corridor:
    def __init__(self, viewer: Standing, target: Standing) -> None:
        self.viewer, self.target = viewer, target
        self._origin = complex(viewer.place.x, viewer.place.y)
        ahead = complex(target.place.x, target.place.y) - self._origin
        self.length = max(abs(ahead), SAME)
        self._back = cmath.exp(-1j * cmath.phase(ahead))
        self._behind, self._beyond = viewer.piece.shape.reach, target.piece.shape.reach
        self.viewer_outline, self.target_outline = self.outline(viewer), self.outline(target)
        widest = np.abs(np.concatenate([self.viewer_outline, self.target_outline]).imag).max()
        self.half_width = float(widest) + 2 * _CURVE_TOLERANCE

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

    def near(self, others: Sequence[Standing]) -> list[Standing]:
        """A rough first cut: all that could lie in the corridor, and a few more."""
        two = (self.viewer.piece.id, self.target.piece.id)
        x, y, cos, sin = self._origin.real, self._origin.imag, self._back.real, -self._back.imag
        width = max(
            (1 + _WIDEST_TURN) * s.piece.shape.reach + s.place.error for s in (self.viewer, self.target)
        )
        found = []
        for other in others:
            place = other.place
            room = width + (1 + _WIDEST_TURN) * other.piece.shape.reach + place.doubt.bound
            if (
                -room < (place.y - y) * cos - (place.x - x) * sin < room
                and -room < (place.x - x) * cos + (place.y - y) * sin < self.length + room
                and other.piece.id not in two
            ):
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

    def _ellipse(self, standing: Standing) -> Ellipse | None:
        axes = _half_axes(standing.piece.shape)
        if axes is None:
            return None
        turn = cmath.rect(0.5, math.radians(standing.place.facing)) * self._back
        return Ellipse(self.centre(standing), turn * (axes[0] + axes[1]), turn * (axes[0] - axes[1]))

    def aim(self, foot: float, top: float) -> Prism:
        """The whole target."""
        outline, ellipse = self.target_outline, self._ellipse(self.target)
        return Prism(foot, top, self.centre(self.target), ellipse, outline[:-1], outline[1:])

    def part(self, other: Standing, foot: float, top: float, margin: float) -> Prism | None:
        """As much of a piece as could lie in the corridor."""
        centre, width = self.centre(other), self.half_width + margin
        if ellipse := self._ellipse(other):
            if abs(centre.imag) >= width + ellipse.half_width:
                return None
            return Prism(foot, top, centre, ellipse, NO_SPOTS, NO_SPOTS, margin=margin)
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
        return Prism(foot, top, centre, None, outline[:-1][keep], outline[1:][keep], margin=margin)

    def is_cut_by(self, prism: Prism) -> bool:
        """Whether it surely runs from one side of the corridor to the other, between the two units."""
        width = self.half_width + prism.margin
        first, last = self._behind + prism.margin, self.length - self._beyond - prism.margin
        if prism.ellipse:
            starts, ends = [prism.centre - prism.ellipse.flank], [prism.centre + prism.ellipse.flank]
        else:
            starts, ends = prism.starts.tolist(), prism.ends.tolist()
        for start, end in zip(starts, ends, strict=True):
            if min(start.imag, end.imag) < -width and max(start.imag, end.imag) > width:
                slope = (end.real - start.real) / (end.imag - start.imag)
                middle, run = start.real - slope * start.imag, abs(slope) * width
                if first < middle - run and middle + run < last:
                    return True
        return False
