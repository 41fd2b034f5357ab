"""Line of sight drawn on a plan of the table, where height says only what can block."""

from collections.abc import Sequence

from tablesight.tabletop.looking import Looking, Role, Sight, stands_in
from tablesight.tabletop.pieces import SAME, Standing
from tablesight.tabletop.shadows import Lean


def plan_sight(viewer: Standing, target: Standing, others: Sequence[Standing]) -> Sight:
    """Sight from the best point of the viewer's outline, seen from above.

    What is no higher than the lower of their tops gives cover at most.
    Terrain that either stands on is ignored.
    """
    lower = min(viewer.top, target.top)

    def role(other: Standing, lean: Lean, margin: float) -> Role:
        if stands_in(viewer, other, -lean * margin) or stands_in(target, other, -lean * margin):
            return "ignored"
        return "solid" if other.piece.blocks and other.top > lower + SAME else "soft"

    return Looking(viewer, target, others, role, flat=True).sight()
