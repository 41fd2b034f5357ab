"""Tells a model that has been taken away from one that is only covered.

The table under a model has never been seen. So its place counts as empty when the ground round it looks
as it did, the model's own pixels have changed, and they now look like that ground.
"""

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from tablesight.tabletop.pieces import Standing
from tablesight.vision.tracking.motion import Box, Motion
from tablesight.vision.view import View

_GAP, _RING = 0.15, 0.6  # inches
_SAME_COLOUR = 22.0  # levels, in the channel that differs most
_RING_UNCHANGED = 0.6
_BODY_CHANGED = 0.3
_LIKE_THE_GROUND = 0.88
_SAMPLES = 250


class Surroundings:
    """How a standing piece and the ground round it look."""

    def __init__(self, standing: Standing, view: View, motion: Motion) -> None:
        tag = standing.piece.tag
        assert tag
        rim = shapely.get_coordinates(standing.outline.simplify(0.02))
        body = np.vstack(
            [np.column_stack([rim, np.full(len(rim), z)]) for z in (standing.place.z, standing.top)]
        )
        card = [
            (
                *standing.place.table_from_piece((tag.at[0] + dx * tag.size, tag.at[1] + dy * tag.size)),
                standing.place.z + tag.height,
            )
            for dx in (-0.67, 0.67)
            for dy in (-0.67, 0.67)
        ]
        camera = view.calibration.camera
        outlines = [camera.project(points) * motion.scale for points in (body, np.array(card))]
        inch = view.pixels_per_inch(standing.place.xy) * motion.scale[0]
        gap, ring = max(_GAP * inch, 1), max((_GAP + _RING) * inch, 3)
        size = motion.colour.shape[1::-1]
        low = np.clip(np.vstack(outlines).min(axis=0) - ring, 0, np.subtract(size, 1)).astype(int)
        high = np.clip(np.vstack(outlines).max(axis=0) + ring + 2, low + 1, size).astype(int)
        self._window = np.s_[low[1] : high[1], low[0] : high[0]]
        left, top, right, bottom = (np.array([low, high]) / motion.scale).astype(int).ravel().tolist()
        self.box: Box = (left, top, right, bottom)

        outside = np.ones((high - low)[::-1], np.uint8)
        for outline in outlines:
            cv2.fillConvexPoly(
                outside, cv2.convexHull(np.round(np.clip(outline - low, -1e4, 1e4)).astype(np.int32)), 0
            )
        away = cv2.distanceTransform(outside, cv2.DIST_L2, 3)
        self._body, self._ring = away == 0, (away > gap) & (away <= ring)
        self._before = self._now(motion)

    def _now(self, motion: Motion) -> NDArray[np.float32]:
        return np.asarray(
            cv2.blur(motion.colour[self._window].astype(np.float32), (2, 2)) / motion.exposure, np.float32
        )

    def _changed(self, now: NDArray[np.float32]) -> NDArray[np.bool_]:
        return np.asarray(np.abs(now - self._before).max(axis=-1) > _SAME_COLOUR)

    def is_empty(self, motion: Motion) -> bool:
        if not self._body.any() or not self._ring.any():
            return False
        now = self._now(motion)
        changed = self._changed(now)
        if changed[self._ring].mean() > 1 - _RING_UNCHANGED or changed[self._body].mean() < _BODY_CHANGED:
            return False
        ground = _some(now[self._ring & ~changed])
        return all(
            np.mean(np.abs(_some(now[part])[:, None] - ground).max(axis=-1).min(axis=1) < _SAME_COLOUR)
            >= _LIKE_THE_GROUND
            for part in (self._body, self._ring)
        )


def _some(colours: NDArray[np.float32]) -> NDArray[np.float32]:
    return colours[:: len(colours) // _SAMPLES + 1]
