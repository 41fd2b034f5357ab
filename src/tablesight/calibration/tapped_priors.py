"""What is believed of a lens and a typed size, where four taps can't show either."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.linalg import block_diag

from tablesight.calibration import camera as cam
from tablesight.calibration.camera import CAMERA_VALUES, Camera, Floats
from tablesight.calibration.lens import CameraHints
from tablesight.calibration.priors import priors_for

LensKind = Literal["phone", "webcam", "wide"]
LENS_KINDS: tuple[LensKind, ...] = ("phone", "webcam", "wide")
"""From the straightest to the most bent."""

# Shares by which the lens moves the picture's corner: the mean, and one standard deviation.
_BARREL = {"phone": (0.0, 0.012), "webcam": (-0.02, 0.032), "wide": (-0.22, 0.15)}
# A phone straightens its pictures, and leaves a wave of about 1% that peaks half way out.
_WAVE = np.array([0.055, -0.11, 0.055])
_WIDEST_PHONE = 20  # millimetres; an action camera and a phone's ultra-wide both report less
# A side's length and its standard deviation, in inches. Paper and books are cut well, but tables and mats
# are sold by round sizes and are often 1/4 in off them.
_SIDES, _SIDE_SPREADS = (0, 12, 20), (0.01, 0.04, 0.19)
_SIDES_ALIKE = 0.4  # a mat that has shrunk has shrunk both ways

# The terms of the lens that `_lens` speaks for: aspect, centre, p1, p2, then k1, k2, k3.
_TERMS = [*range(cam.LOG_ASPECT, cam.CENTRE.stop), *(cam.DISTORTION.start + i for i in (2, 3, 0, 1, 4))]


@dataclass(frozen=True)
class Beliefs:
    lens: LensKind
    focal_35mm: float | None = None
    size_doubt: float = 0.0
    """A further standard deviation of each side, as a share, once the picture contradicts the typed size."""

    def rows(self, rough: Camera, size: Floats) -> tuple[Floats, Floats]:
        """`rows @ unknowns - target` is a set of standard errors.

        The unknowns are the camera's values, then the logarithm of each side's stretch.
        """
        focal = [
            (prior.rows[:, :CAMERA_VALUES], prior.target)
            for prior in priors_for(CameraHints(focal_35mm=self.focal_35mm), rough, frozenset())
            if prior.rows[:, cam.LOG_FOCAL].any()
        ]
        camera_rows, targets = zip(*focal, _lens(self.lens, rough), strict=True)
        spread = np.interp(size, _SIDES, _SIDE_SPREADS) / size
        stretch = np.outer(spread, spread) * [[1, _SIDES_ALIKE], [_SIDES_ALIKE, 1]]
        rows = block_diag(np.vstack(camera_rows), _whitener(stretch + np.eye(2) * self.size_doubt**2))
        return rows, np.concatenate([*targets, np.zeros(2)])


def likely_lens(focal_35mm: float | None) -> LensKind:
    """What is believed of a webcam also covers a phone, so it serves for a lens that isn't known."""
    return "phone" if focal_35mm and focal_35mm >= _WIDEST_PHONE else "webcam"


def _lens(kind: LensKind, rough: Camera) -> tuple[Floats, Floats]:
    usual, spread = _BARREL[kind]
    # Barrel lenses lie along one curve in k1, k2 and k3, which is taken as straight near the rough fit.
    k1 = min(float(rough.values[cam.DISTORTION.start]), 0.0)
    along = np.array([1, 2.4 * k1, 2 * k1**2])
    mean = np.array([k1, 1.2 * k1**2, 2 / 3 * k1**3]) + (usual - k1) * along
    loose = 3 if kind == "wide" else 1
    radial = spread**2 * np.outer(along, along) + np.outer(_WAVE, _WAVE) + np.eye(3) * (0.003 * loose**2) ** 2
    whiten = _whitener(block_diag(np.diag([0.001, 0.025, 0.025, 0.001 * loose, 0.001 * loose]) ** 2, radial))
    return whiten @ np.eye(CAMERA_VALUES)[_TERMS], whiten @ np.array([*np.zeros(5), *mean])


def _whitener(covariance: Floats) -> Floats:
    return np.asarray(np.linalg.inv(np.linalg.cholesky(covariance)), np.float64)


def corner_slop(size: Floats) -> float:
    """Inches by which a corner or an edge strays from the true rectangle, as a standard deviation."""
    return min(0.001 * math.sqrt(size.prod()), 0.03)
