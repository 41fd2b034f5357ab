"""What the tracker reports, and how much of a difference counts as a move."""

import math
from dataclasses import dataclass
from typing import Literal

from tablesight.tabletop.places import Place, bound_on, turn_between

# A model that is picked up and put back by eye lands about this near to where it was.
MOVE_INCHES = 0.15
MOVE_DEGREES = 8.0


@dataclass(frozen=True)
class Change:
    time: float
    event: Literal["placed", "moved", "turned", "removed", "camera-moved"]
    piece: str = ""
    before: Place | None = None
    after: Place | None = None


def travel(before: Place, after: Place) -> tuple[float, float]:
    """The straight line from centre to centre, and its error."""
    distance = math.dist(before.xy, after.xy)
    dx, dy = ((after.x - before.x) / distance, (after.y - before.y) / distance) if distance else (1.0, 0.0)
    return distance, bound_on([(after.doubt, (dx, dy, 0.0)), (before.doubt, (-dx, -dy, 0.0))])


def has_travelled(before: Place, after: Place) -> bool:
    if math.dist(before.xy, after.xy) <= MOVE_INCHES:
        return False
    distance, error = travel(before, after)
    return distance > error


def has_moved(before: Place, after: Place) -> bool:
    """Whether it has travelled or turned by more than a careful hand or the camera's error explains."""
    return abs(turn_between(before.facing, after.facing)) > MOVE_DEGREES or has_travelled(before, after)
