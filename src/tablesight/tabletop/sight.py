"""Line of sight between upright prisms."""

from collections.abc import Sequence

from tablesight.tabletop.looking import Looking, Role, Sight, stands_in
from tablesight.tabletop.pieces import SAME, Standing
from tablesight.tabletop.shadows import Lean

__all__ = ["Sight", "sight"]


def sight(viewer: Standing, target: Standing, others: Sequence[Standing]) -> Sight:
    """What the viewer sees of the target's near side, from the point of its top that suits it best."""

    def inside(unit: Standing, other: Standing, margin: float) -> bool:
        among = unit.place.z < other.top - SAME and unit.top > other.place.z + SAME
        return among and stands_in(unit, other, margin)

    def role(other: Standing, lean: Lean, margin: float) -> Role:
        if other.piece.kind == "unit":
            return "solid" if other.piece.blocks else "soft"
        if inside(target, other, lean * margin):
            surely = lean <= 0 or inside(target, other, -margin) or inside(viewer, other, -margin)
            return "shelter" if surely or not other.piece.blocks else "solid shelter"
        if inside(viewer, other, -lean * margin):
            return "ignored"
        return "solid" if other.piece.blocks and not inside(target, other, -lean * margin) else "soft"

    return Looking(viewer, target, others, role, flat=False).sight()
