"""A piece's outline from above, in its own frame: +x toward the nose, +y to its left."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import shapely

Point = tuple[float, float]

# Keeps the polygon within 0.0003 in of the largest oval base in use (170 mm).
_OVAL_POINTS = 256


@dataclass(frozen=True)
class Shape:
    """A polygon, or one point grown by `radius`, so that a round base is a true circle."""

    core: tuple[Point, ...]
    radius: float = 0.0

    @classmethod
    def circle(cls, diameter: float) -> Self:
        return cls(((0.0, 0.0),), diameter / 2)

    @classmethod
    def rectangle(cls, length: float, width: float) -> Self:
        x, y = length / 2, width / 2
        return cls(((x, y), (-x, y), (-x, -y), (x, -y)))

    @classmethod
    def oval(cls, length: float, width: float) -> Self:
        if length == width:
            return cls.circle(length)
        angles = (math.tau * i / _OVAL_POINTS for i in range(_OVAL_POINTS))
        return cls(tuple((length / 2 * math.cos(a), width / 2 * math.sin(a)) for a in angles))

    @classmethod
    def outline(cls, points: Iterable[Point]) -> Self:
        return cls(tuple((float(x), float(y)) for x, y in points))

    @cached_property
    def reach(self) -> float:
        """From the piece's centre to the farthest point of its outline."""
        return max(math.hypot(*point) for point in self.core) + self.radius

    @cached_property
    def narrower_side(self) -> float:
        left, bottom, right, top = shapely.MultiPoint(self.core).bounds
        return min(right - left, top - bottom) + 2 * self.radius
