"""What upright prisms hide of a target, from many eyes at once.

From one eye, what lies along a ray changes only where the ray passes a corner or grazes a round base.
Rays are cast just either side of each such place, so no sliver and no gap falls between two of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tablesight.tabletop.pieces import SAME
from tablesight.tabletop.prisms import FAR, NO_SPOTS, Ellipses, Prism, crossings
from tablesight.tabletop.spread import Floats, Spots

Lean = Literal[-1, 0, 1]
"""Which way the errors fall: for the viewer (-1), not at all, or against the viewer (1)."""

# Further rays, evenly over the target, follow a shadow's height between the corners.
_EVEN = np.linspace(0, 1, 13)


@dataclass(frozen=True)
class Shadows:
    """A fan of rays from each eye to the target's near side. Heights run from 0, its foot, to 1, its top."""

    ends: Spots
    """(eye, ray): where the ray meets the target."""
    weights: Floats
    """(eye, ray): the ray's share of the target's width."""
    low: Floats
    high: Floats
    """(prism, eye, ray): the heights that the prism hides."""
    entry: Floats
    """(prism, eye, ray): how far along the ray the prism begins."""

    def covered(self, prisms: NDArray[np.bool_] | slice = slice(None)) -> Floats:
        """(eye, ray): the share of the target's height that these prisms hide between them."""
        low, high = self.low[prisms], self.high[prisms]
        if not low.any():
            return np.asarray(high.max(axis=0, initial=0.0))
        # Sorting the two ends apart leaves the union of the spans as it was.
        low, high = np.sort(low, axis=0), np.sort(high, axis=0)
        low[1:] = np.maximum(low[1:], high[:-1])
        return np.asarray((high - low).sum(axis=0))

    def hidden(self, prisms: NDArray[np.bool_] | slice = slice(None)) -> Floats:
        """(eye): the share of the near side that these prisms hide."""
        return np.asarray((self.covered(prisms) * self.weights).sum(axis=1))


class Screen:
    """The prisms between a viewer near the origin and a target along +x.

    With a `lean`, each prism is tried both to the left and to the right of its place. Against the viewer
    it hides what either copy hides; for the viewer, only what both do. Unlike shrinking the outline, this
    never makes a thin wall vanish.
    """

    def __init__(self, target: Prism, prisms: Sequence[Prism], lean: Lean, half_width: float) -> None:
        self.target, self.lean = target, lean
        self.order = sorted(range(len(prisms)), key=lambda i: prisms[i].ellipse is None)
        """The caller's index for each prism in the answers."""
        prisms = [prisms[i] for i in self.order]
        self.solid = np.array([prism.solid for prism in prisms])
        sizes = np.array([(prism.foot, prism.top, prism.margin) for prism in prisms])
        self._foot, self._top, self._margin = sizes.T[:, :, None, None]

        shifts = {-1: (-1j, 1j), 0: (0j,), 1: (-1j, 0j, 1j)}[lean]
        self._copies = len(shifts)
        rounds = [
            p.ellipse._replace(centre=p.centre + shift * p.margin)
            for p in prisms
            if p.ellipse
            for shift in shifts
        ]
        self._rounds = Ellipses(rounds) if rounds else None
        self._round_target = Ellipses([target.ellipse]) if target.ellipse else None
        sided = [(p, shift * p.margin) for p in prisms if not p.ellipse for shift in shifts]
        self._starts = np.concatenate([NO_SPOTS, *(prism.starts + shift for prism, shift in sided)])
        self._ends = np.concatenate([NO_SPOTS, *(prism.ends + shift for prism, shift in sided)])
        self._owners = np.arange(len(sided)).repeat([len(prism.starts) for prism, _ in sided])
        self._corners = self._starts[np.abs(self._starts.imag) <= half_width]

        # A tangent can slant into the corridor although the flank that it grazes lies outside.
        slant = min(2.0, (4 * half_width / max(abs(target.centre), SAME)) ** 2)
        self.rims = [(corner, 0.0) for corner in self._corners.tolist()] + [
            (spot, offset)
            for ellipse in rounds
            for spot, offset in ellipse.rims()
            if abs(spot.imag + offset) <= half_width + slant * abs(offset)
        ]
        """Where a shadow can begin or end: a ray that passes a spot at its offset, to the left, grazes."""

    def cast(self, eyes: Spots, height: float) -> Shadows:
        angles = self._fan(eyes)
        rays = np.cos(angles) + 1j * np.sin(angles)
        reach = self._near_side(eyes, rays)
        hits = reach < FAR
        steps = (angles[:, 1:] - angles[:, :-1]) * (hits[:, 1:] & hits[:, :-1])
        weights = np.zeros(angles.shape)
        weights[:, 1:] = steps
        weights[:, :-1] += steps
        weights += hits * 1e-15  # a target with no width still has a line to it
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)

        spans = []
        if self._rounds:
            middle, square = self._rounds.spans(eyes, rays)
            half = np.where(square > 0, np.sqrt(np.abs(square)), -FAR)
            spans.append((middle - half, middle + half))
        if len(self._starts):
            spans.append(self._through_sides(eyes, rays, reach))
        entry, leave = (
            np.concatenate(part).reshape(-1, self._copies, *rays.shape) for part in zip(*spans, strict=True)
        )
        low, high = self._heights(entry, leave, reach, height)
        return Shadows(eyes[:, None] + rays * reach, weights, low, high, entry.min(axis=1))

    def sway(self, shadows: Shadows, height: float, width: float) -> Floats:
        """(eye): at most how much of a target this wide the errors could uncover, as a share of it."""
        hides = shadows.high > shadows.low
        entry = np.where(hides, shadows.entry, FAR).min(axis=2, keepdims=True)
        entry = np.maximum(entry - self._margin, SAME)
        rise = np.abs(self._top - height) + np.abs(self._foot - height) * (self._foot > self.target.foot)
        tall = max(self.target.top - self.target.foot, SAME)
        thrown = self._margin * (abs(self.target.centre) + width) / entry
        return np.asarray((thrown * (2 / max(width, SAME) + rise / (entry * tall))).sum(axis=(0, 2)))

    def _fan(self, eyes: Spots) -> Floats:
        target = self.target
        ahead = target.centre - eyes
        distance = np.maximum(np.abs(ahead), SAME)
        back = ahead.conj()[:, None]
        if self._round_target:
            right, left = np.angle(self._round_target.tangents(eyes)[:, :, None] * back)
        else:
            corners = np.angle((target.starts - eyes[:, None]) * back)
            right, left = corners.min(axis=1, keepdims=True), corners.max(axis=1, keepdims=True)
        nudge = SAME / distance[:, None]
        right, left = right + nudge, left - nudge
        toward = self._corners - eyes[:, None]
        if self._rounds:
            toward = np.concatenate([toward, self._rounds.tangents(eyes).T], axis=1)
        grazing = np.angle(toward * back)
        grazing = grazing[:, ((grazing > right - nudge) & (grazing < left + nudge)).any(axis=0)]
        angles = np.concatenate([right + (left - right) * _EVEN, grazing - nudge, grazing + nudge], axis=1)
        angles = np.minimum(np.maximum(angles, right), left)
        angles.sort(axis=1)
        return np.asarray(angles + np.angle(ahead)[:, None])

    def _near_side(self, eyes: Spots, rays: Spots) -> Floats:
        target = self.target
        if self._round_target:
            middle, square = self._round_target.spans(eyes, rays)
            return np.asarray(np.maximum(middle[0] - np.sqrt(np.maximum(square[0], 0)), SAME))
        along, enters, _ = crossings(target.starts, target.ends, eyes, rays)
        return np.asarray(np.where(enters & (along > 0), along, FAR).min(axis=0))

    def _through_sides(self, eyes: Spots, rays: Spots, reach: Floats) -> tuple[Floats, Floats]:
        along, enters, leaves = crossings(self._starts, self._ends, eyes, rays)
        found = np.flatnonzero((enters | leaves) & (along > -SAME) & (along < reach))
        side, ray = np.divmod(found, rays.size)
        # (entering or leaving, prism, eye, ray), each the nearest and the farthest such crossing.
        shape = (2, self._owners[-1] + 1, *rays.shape)
        cells = (leaves.take(found) * shape[1] + self._owners[side]) * rays.size + ray
        nearest, farthest = np.full(shape, FAR), np.full(shape, -FAR)
        np.minimum.at(nearest.ravel(), cells, along.take(found))
        np.maximum.at(farthest.ravel(), cells, along.take(found))
        # A ray that leaves first began inside, and one that enters last ends inside.
        entry = np.where((nearest[1] <= nearest[0]) & (nearest[1] < FAR), 0, nearest[0])
        leave = np.where((farthest[0] >= farthest[1]) & (farthest[0] > -FAR), reach, farthest[1])
        return entry, leave

    def _heights(self, entry: Floats, leave: Floats, reach: Floats, height: float) -> tuple[Floats, Floats]:
        crossed = (leave > SAME) & (entry < reach - SAME)
        slack = self.lean * self._margin[:, None]
        near = reach / np.minimum(np.maximum(entry - slack, SAME), reach)
        far = reach / np.minimum(np.maximum(leave + slack, SAME), reach)
        foot = self.target.foot
        tall = max(self.target.top - foot, SAME)
        above, below = self._top[:, None] - height, self._foot[:, None] - height
        # An edge above the eye throws its shadow highest from its near side, one below from its far side.
        high = (height - foot + above * np.where(above > 0, near, far)) / tall
        high = np.minimum(np.maximum(high, 0), 1) * crossed
        if self._foot.max() <= min(foot, height):
            low = np.zeros(high.shape)
        else:
            low = (height - foot + below * np.where(below < 0, near, far)) / tall
            low = np.where(crossed, np.minimum(np.maximum(low, 0), 1), 1)
        if self.lean < 0:
            low, high = low.max(axis=1), high.min(axis=1)
        else:
            low, high = low.min(axis=1), high.max(axis=1)
        return np.minimum(low, high), high
