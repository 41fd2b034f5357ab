"""Where and when the picture last changed, from a shrunken copy. Mostly nothing has."""

import cv2
import numpy as np
from numpy.typing import NDArray

from tablesight.calibration.camera import Floats
from tablesight.vision.pictures import Pixels

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in the picture's pixels."""

STILL = 0.19  # seconds without change, after which a model counts as put down
BUSY = 0.6  # seconds after which a place that never comes to rest is read anyway

_CELL = 4  # small pixels
_LEAST_CHANGE = 10  # grey levels
_FLICKERING = 12  # cells
_AT_REST = 2.0  # seconds
_ARM = 0.004  # the least share of the table that an arm covers
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Motion:
    def __init__(self, pixels: Pixels, tag_side: float, rim: Floats, time: float) -> None:
        """`tag_side` is the usual tag's, and `rim` the table's outline, in pixels."""
        height, width = pixels.shape[:2]
        step = max(tag_side / 5, max(width, height) / 640, 1)
        self._cells = (max(round(height / step / _CELL), 1), max(round(width / step / _CELL), 1))
        self._small_size = (self._cells[1] * _CELL, self._cells[0] * _CELL)
        self.scale = np.array(self._small_size) / (width, height)
        self._size = (width, height)
        self.exposure = 1.0
        self.threshold = float(_LEAST_CHANGE)
        self.colour = self._shrink(pixels)
        self._grey = self._smoothed()
        self._held, self._read, self._rest = self._grey.copy(), self._grey.copy(), self._grey.copy()

        self._table = np.zeros_like(self._grey)
        cv2.fillConvexPoly(
            self._table, cv2.convexHull(np.clip(rim * self.scale, -1e4, 1e4).astype(np.int32)), 255
        )
        self._rim = self._table - cv2.erode(self._table, _NEIGHBOURS, borderValue=0)
        self._on_table = self._by_cell(self._table)
        self._changed_at = np.full(self._cells, time - _AT_REST)
        self._unread_since = np.full(self._cells, np.inf)
        self.stirred_at = self._rested_at = time - _AT_REST
        """When anything on the table last moved."""
        self.unread = False
        self.changed_at = self.stirred_at
        """When anything in the picture last changed, however faintly."""

    def _shrink(self, pixels: Pixels) -> Pixels:
        # Sampling, unlike averaging, doesn't have to read the whole frame from memory.
        small = cv2.resize(pixels, self._small_size, interpolation=cv2.INTER_NEAREST_EXACT)
        return np.asarray(small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2BGR))

    def _smoothed(self) -> Pixels:
        return np.asarray(cv2.blur(cv2.cvtColor(self.colour, cv2.COLOR_BGR2GRAY), (2, 2)))

    def _by_cell(self, mask: cv2.typing.MatLike) -> NDArray[np.bool_]:
        # One pixel in a cell is noise.
        return np.asarray(cv2.resize(mask, self._cells[::-1], interpolation=cv2.INTER_AREA) > 20)

    def _differs(self, other: Pixels, times: float = 1.0) -> Pixels:
        return np.asarray(
            cv2.threshold(cv2.absdiff(self._grey, other), times * self.threshold, 255, cv2.THRESH_BINARY)[1]
        )

    def see(self, pixels: Pixels, time: float) -> None:
        self.colour = self._shrink(pixels)
        grey = self._smoothed()
        sample = np.s_[4::12, 4::12]
        now = grey[sample].ravel() + np.float32(1)
        self.exposure = float(np.clip(_middle(now / (self._rest[sample].ravel() + np.float32(1))), 0.2, 5))
        self._grey = np.asarray(cv2.convertScaleAbs(grey, alpha=1 / self.exposure))
        noise = _middle(cv2.absdiff(self._grey[sample], self._held[sample]).ravel())
        self.threshold = float(np.clip(7 * noise, _LEAST_CHANGE, 30))

        differs = self._differs(self._held)
        if cv2.countNonZero(differs) and (changed := self._by_cell(differs)).any():
            # A video's compression makes a few cells flicker faintly, which is nobody's doing.
            strong = self._by_cell(self._differs(self._held, 2.5))
            if np.any(strong & self._on_table) or np.count_nonzero(changed & self._on_table) > _FLICKERING:
                self.stirred_at = time
            cv2.copyTo(self._grey, self._by_pixel(changed), self._held)
            self._changed_at[changed] = time
            self._unread_since[changed] = np.minimum(self._unread_since[changed], time)
            self.unread, self.changed_at = True, time
        if (
            time - self.stirred_at >= _AT_REST
            and self._rested_at < self.stirred_at
            and not self.arm_in_view()
        ):
            self._rest, self._rested_at = self._grey.copy(), time

    def _by_pixel(self, cells: NDArray[np.bool_]) -> cv2.typing.MatLike:
        return cv2.resize(cells.astype(np.uint8), self._small_size, interpolation=cv2.INTER_NEAREST)

    def arm_in_view(self) -> bool:
        """Whether something large, and new since the table was last at rest, reaches over its edge."""
        differs = cv2.bitwise_and(
            cv2.morphologyEx(self._differs(self._rest), cv2.MORPH_CLOSE, _NEIGHBOURS), self._table
        )
        _, labels, stats, _ = cv2.connectedComponentsWithStats(differs)
        reaching = np.unique(labels[(self._rim > 0) & (differs > 0)]).astype(int)
        return bool(np.any(stats[reaching, cv2.CC_STAT_AREA] > _ARM * cv2.countNonZero(self._table)))

    def last_change(self, box: Box) -> float:
        rows, columns = self._cells
        left, right = (side * columns // self._size[0] for side in box[::2])
        top, bottom = (side * rows // self._size[1] for side in box[1::2])
        return float(self._changed_at[top : bottom + 1, left : right + 1].max(initial=-np.inf))

    def regions_to_read(self, time: float, margin: int) -> list[Box]:
        """Places that look different from when they were last read, each grown by `margin` pixels."""
        unread = np.isfinite(self._unread_since)
        last_change = cv2.dilate(self._changed_at, _NEIGHBOURS)
        due = unread & ((time - last_change >= STILL) | (time - self._unread_since >= BUSY))
        # A busy place is read once more when it does come to rest.
        self._unread_since[due] = np.where(time - last_change[due] >= STILL, np.inf, time)
        self.unread = bool(np.isfinite(self._unread_since).any())
        if not due.any():
            return []
        due &= self._by_cell(self._differs(self._read))
        cv2.copyTo(self._grey, self._by_pixel(due), self._read)
        reach = int(np.ceil(margin * self.scale[0] / _CELL))
        grown = cv2.dilate(due.astype(np.uint8), np.ones((2 * reach + 1, 2 * reach + 1), np.uint8))
        boxes = []
        for x, y, width, height, _ in cv2.connectedComponentsWithStats(grown)[2][1:]:
            left, top, right, bottom = (
                np.array([x, y, x + width, y + height]) * _CELL / np.tile(self.scale, 2)
            )
            boxes.append(
                (int(left), int(top), min(int(right), self._size[0]), min(int(bottom), self._size[1]))
            )
        return boxes


def _middle(values: NDArray[np.generic]) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
