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
from tablesight.tabletop.spread import Floats, Spots

Lean = Literal[-1, 0, 1]
"""Which way the errors fall: for the viewer (-1), not at all, or against the viewer (1)."""

# Further rays, evenly over the target, follow a shadow's height between the corners.
_EVEN = np.linspace(0, 1, 13)
_NO_SPOTS: Spots = np.empty(0, np.complex128)
_FAR = 1e9


@dataclass(frozen=True)
class Prism:
    """A round base, or the sides of an outline that matter, counter-clockwise from `starts` to `ends`."""

    foot: float
    top: float
    centre: complex
    radius: float
    starts: Spots
    ends: Spots
    solid: bool = True
    margin: float = 0.0
    """How far it may be from its place, as against the sight line."""

    @property
    def is_round(self) -> bool:
        return not len(self.starts)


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
        self.order = sorted(range(len(prisms)), key=lambda i: not prisms[i].is_round)
        """The caller's index for each prism in the answers."""
        prisms = [prisms[i] for i in self.order]
        self.solid = np.array([prism.solid for prism in prisms])
        sizes = np.array([(prism.foot, prism.top, prism.margin) for prism in prisms])
        self._foot, self._top, self._margin = sizes.T[:, :, None, None]

        shifts = {-1: (-1j, 1j), 0: (0j,), 1: (-1j, 0j, 1j)}[lean]
        self._copies = len(shifts)
        rounds = [(p, shift * p.margin) for p in prisms if p.is_round for shift in shifts]
        sided = [(p, shift * p.margin) for p in prisms if not p.is_round for shift in shifts]
        self._centres = np.array([prism.centre + shift for prism, shift in rounds], np.complex128)
        self._radii = np.array([prism.radius for prism, _ in rounds])
        self._starts = np.concatenate([_NO_SPOTS, *(prism.starts + shift for prism, shift in sided)])
        self._ends = np.concatenate([_NO_SPOTS, *(prism.ends + shift for prism, shift in sided)])
        self._firsts = np.cumsum([0, *(len(prism.starts) for prism, _ in sided)])[:-1]

        spots = np.concatenate([self._centres, self._centres, self._starts])
        offsets = np.concatenate([self._radii, -self._radii, np.zeros(len(self._starts))])
        # A circle's tangent can slant into the corridor although its side lies outside.
        near = np.abs(spots.imag + offsets) <= half_width + np.abs(offsets) * min(
            2.0, (4 * half_width / abs(target.centre)) ** 2
        )
        self.rims: tuple[Spots, Floats] = spots[near], offsets[near]
        """Where a shadow can begin or end: a ray that passes a spot at its offset, to the left, grazes."""

    def cast(self, eyes: Spots, height: float) -> Shadows:
        angles = self._fan(eyes)
        rays = np.cos(angles) + 1j * np.sin(angles)
        reach = self._near_side(eyes, rays)
        hits = reach < _FAR
        steps = (angles[:, 1:] - angles[:, :-1]) * (hits[:, 1:] & hits[:, :-1])
        weights = np.zeros(angles.shape)
        weights[:, 1:] = steps
        weights[:, :-1] += steps
        weights += hits * 1e-15  # a target with no width still has a line to it
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)

        spans = []
        if len(self._centres):
            spans.append(_through_circles(self._centres, self._radii, eyes, rays))
        if len(self._starts):
            spans.append(self._through_sides(eyes, rays, reach))
        entry, leave = (
            np.concatenate(part).reshape(-1, self._copies, *rays.shape) for part in zip(*spans, strict=True)
        )
        low, high = self._heights(entry, leave, reach, height)
        return Shadows(eyes[:, None] + rays * reach, weights, low, high, entry.min(axis=1))

    def _fan(self, eyes: Spots) -> Floats:
        target = self.target
        ahead = target.centre - eyes
        distance = np.maximum(np.abs(ahead), SAME)
        back = ahead.conj()[:, None]
        if target.is_round:
            left = np.arcsin(np.minimum(target.radius / distance, 1))[:, None]
            right = -left
        else:
            corners = np.angle((target.starts - eyes[:, None]) * back)
            right, left = corners.min(axis=1, keepdims=True), corners.max(axis=1, keepdims=True)
        nudge = SAME / distance[:, None]
        right, left = right + nudge, left - nudge
        spots, offsets = self.rims
        toward = (spots - eyes[:, None]) * back
        sines = offsets * distance[:, None] / np.maximum(np.abs(toward), 1e-300)
        grazing = np.angle(toward) + np.arcsin(sines.clip(-1, 1))
        grazing = grazing[:, ((grazing > right - nudge) & (grazing < left + nudge)).any(axis=0)]
        angles = np.concatenate([right + (left - right) * _EVEN, grazing - nudge, grazing + nudge], axis=1)
        angles = np.minimum(np.maximum(angles, right), left)
        angles.sort(axis=1)
        return np.asarray(angles + np.angle(ahead)[:, None])

    def _near_side(self, eyes: Spots, rays: Spots) -> Floats:
        target = self.target
        if target.is_round:
            local = (target.centre - eyes)[:, None] * rays.conj()
            return np.maximum(local.real - np.sqrt(np.maximum(target.radius**2 - local.imag**2, 0)), SAME)
        along, enters, _ = crossings(target.starts, target.ends, eyes, rays)
        return np.asarray(np.where(enters & (along > 0), along, _FAR).min(axis=0))

    def _through_sides(self, eyes: Spots, rays: Spots, reach: Floats) -> tuple[Floats, Floats]:
        along, enters, leaves = crossings(self._starts, self._ends, eyes, rays)
        between = (along > -SAME) & (along < reach)
        enters &= between
        leaves &= between
        entry = np.empty((len(self._firsts), *rays.shape))
        leave = np.empty_like(entry)
        for i, (first, last) in enumerate(zip(self._firsts, [*self._firsts[1:], len(along)], strict=True)):
            at, ins, outs = along[first:last], enters[first:last], leaves[first:last]
            crossed = ins | outs
            nearest = np.where(crossed, at, _FAR).min(axis=0)
            farthest = np.where(crossed, at, -_FAR).max(axis=0)
            # A ray that leaves first began inside, and one that enters last ends inside.
            entry[i] = np.where((outs & (at == nearest)).any(axis=0), 0, nearest)
            leave[i] = np.where((ins & (at == farthest)).any(axis=0), reach, farthest)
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


def crossings(
    starts: Spots, ends: Spots, eyes: Spots, rays: Spots
) -> tuple[Floats, NDArray[np.bool_], NDArray[np.bool_]]:
    """(side, eye, ray): how far along the ray it meets the side, and whether it enters or leaves there."""
    back = rays.conj()
    first = (starts[:, None] - eyes)[:, :, None] * back
    second = (ends[:, None] - eyes)[:, :, None] * back
    first_left, second_left = first.imag > 0, second.imag > 0
    drop = first.imag - second.imag
    along = first.real + (second.real - first.real) * first.imag / np.where(drop == 0, 1, drop)
    return along, first_left & ~second_left, second_left & ~first_left


def _through_circles(centres: Spots, radii: Floats, eyes: Spots, rays: Spots) -> tuple[Floats, Floats]:
    local = (centres[:, None] - eyes)[:, :, None] * rays.conj()
    inside = radii[:, None, None] ** 2 - local.imag**2
    half = np.where(inside > 0, np.sqrt(np.abs(inside)), -_FAR)
    return local.real - half, local.real + half
