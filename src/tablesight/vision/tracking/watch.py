"""One tag, watched at the place in the picture where it was last seen."""

import math

import cv2
import numpy as np

from tablesight.vision.pictures import Pixels
from tablesight.vision.tags.reader import TagReader
from tablesight.vision.tags.sighting import Sighting
from tablesight.vision.tags.squares import Grey, grey_of
from tablesight.vision.tracking.motion import Box

AVERAGED = 5
"""How many frames a still tag is averaged over."""

_UNCHANGED, _GONE = 0.985, 0.35  # correlations with how it last looked
_SAME_PLACE = 0.35  # pixels
_MOST_AVERAGED_OUT = 0.75  # of the variance: the rest, such as JPEG's blocks, is the same in every frame


def box_round(sighting: Sighting, sides: float, pixels: Pixels) -> Box:
    """The tag and `sides` of its width all round, within the picture."""
    reach = sides * sighting.side
    size = pixels.shape[1::-1]
    left, top = np.clip(sighting.corners.min(axis=0) - reach, 0, size).astype(int).tolist()
    right, bottom = np.clip(sighting.corners.max(axis=0) + reach + 1, 0, size).astype(int).tolist()
    return left, top, right, bottom


def cut_out(pixels: Pixels, box: Box) -> Grey:
    part = pixels[box[1] : box[3], box[0] : box[2]]
    return grey_of(part) if part.size else np.zeros((0, 0), np.uint8)


def look_again(
    reader: TagReader, pixels: Pixels, sighting: Sighting, *, hasty: bool = False
) -> Sighting | None:
    box = box_round(sighting, 0.5, pixels)
    found = reader.look_again(cut_out(pixels, box), sighting.number, sighting.corners - box[:2], hasty=hasty)
    return found.shifted(*box[:2]) if found else None


def same_place(a: Sighting, b: Sighting) -> bool:
    noise = math.sqrt(np.trace(a.covariance + b.covariance) / 4)
    return a.distance_to(b) <= max(_SAME_PLACE, 3 * noise)


class Watch:
    def __init__(self, sighting: Sighting, pixels: Pixels, time: float) -> None:
        self.sighting = sighting
        self.number = sighting.number
        self.box = box_round(sighting, 0.1, pixels)
        self.since = self.checked_at = self.fitted_at = time
        self.lost_at: float | None = None
        self.samples = [sighting]
        self._trusted = True
        self._looked = cut_out(pixels, self.box).copy()

    def resemblance(self, pixels: Pixels) -> float:
        if min(self._looked.shape) < 4:
            return 0.0
        return float(cv2.matchTemplate(cut_out(pixels, self.box), self._looked, cv2.TM_CCOEFF_NORMED)[0, 0])

    def check(
        self, reader: TagReader, pixels: Pixels, time: float, *, closely: bool = False, hasty: bool = False
    ) -> Sighting | None:
        """Notes whether the tag is still there. Returns its sighting if it has shifted slightly."""
        self.checked_at = time
        resemblance = self.resemblance(pixels) if self._trusted else (_GONE + _UNCHANGED) / 2
        there = resemblance >= _UNCHANGED
        found = None
        if resemblance > _GONE and (closely or not there):
            self.fitted_at = time
            found = look_again(reader, pixels, self.sighting, hasty=hasty)
        if found:
            there = same_place(found, self.sighting)
        if not there:
            self.lost_at = time if self.lost_at is None else self.lost_at
            return found
        self.lost_at = None
        if found:
            self.confirm(found, pixels, time)
        return None

    def confirm(self, sighting: Sighting, pixels: Pixels, time: float) -> None:
        """Takes another sighting at the same place."""
        self.lost_at, self.checked_at, self._trusted = None, time, True
        self._looked = cut_out(pixels, self.box).copy()
        if len(self.samples) < AVERAGED:
            self.samples.append(sighting)
            if len(self.samples) == AVERAGED:
                self.sighting = _averaged(self.samples)

    def lose(self, time: float) -> None:
        """For a tag whose place was worked out and not seen, so that the picture there says nothing of it."""
        self.lost_at, self._trusted = time, False


def _averaged(samples: list[Sighting]) -> Sighting:
    probes = np.array([sample.probes for sample in samples])
    covariance = np.mean([sample.covariance for sample in samples], axis=0)
    # Only the noise that is seen to differ from frame to frame averages out.
    flicker = min(float(probes.var(axis=0, ddof=1).sum() / np.trace(covariance)), _MOST_AVERAGED_OUT)
    return Sighting(
        samples[0].number, probes.mean(axis=0), covariance * (1 - flicker * (1 - 1 / len(samples)))
    )
