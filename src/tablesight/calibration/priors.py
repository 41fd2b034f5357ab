"""What is believed of the camera, the printer and the table before the tags are counted."""

import math
from dataclasses import dataclass

import numpy as np

from tablesight.calibration import camera as cam
from tablesight.calibration.camera import Floats
from tablesight.calibration.lens import CameraHints, Lens
from tablesight.calibration.marks import LOG_PIECE_SCALE, LOG_PRINT_SCALE, STRETCH, UNKNOWNS

_HALF_DIAGONAL_35MM = 43.27 / 2
_TAPE = 0.35  # inches: nobody knows quite where in a camera its lens is
USUAL_LOG_FOCAL = math.log(1.3)

# One standard deviation of each way in which lenses differ, over focal length, aspect, centre and
# k1, k2, p1, p2, k3. Barrel and moustache distortion each move all three radial terms together.
_BARREL = [0, 0, 0, 0, 0.12, -0.045, 0, 0, 0.008]
_MOUSTACHE = [0, 0, 0, 0, -0.02, 0.05, 0, 0, -0.025]
_LENS_WAYS = np.array([_BARREL, _MOUSTACHE, *np.diag([0.45, 0.001, 0.025, 0.025, 0.02, 0.01, 0.001, 0.001, 0.008])])
_ANY_LENS = _LENS_WAYS.T @ _LENS_WAYS
_LENS_FILE = 0.05**2 * _ANY_LENS
_LENS_FILE[0, 0] = 0.006**2
_LENS_FILE += np.diag([0, 0.001, 0.004, 0.004, 0, 0, 0.0003, 0.0003, 0]) ** 2


@dataclass(frozen=True, eq=False)
class Prior:
    """A bell curve over some of the unknowns: `rows @ unknowns - target` is a set of standard errors."""

    name: str
    rows: Floats
    target: Floats


def _prior(name: str, which: int | slice, mean: Floats | float, covariance: Floats | float) -> Prior:
    whiten = np.linalg.inv(np.linalg.cholesky(np.atleast_2d(covariance)))
    return Prior(name, whiten @ np.atleast_2d(np.eye(UNKNOWNS)[which]), whiten @ np.atleast_1d(mean))


def priors_for(hints: CameraHints, picture_size: tuple[int, int], doubted: frozenset[str]) -> list[Prior]:
    """A prior whose name is `doubted` is left out, or made loose if the fit can't do without it."""
    priors = [
        _prior("", LOG_PRINT_SCALE, 0.0, 0.03**2),
        _prior("piece tags", LOG_PIECE_SCALE, 0.0, (0.1 if "piece tags" in doubted else 0.002) ** 2),
        _prior("size", STRETCH, np.zeros(2), np.eye(2) * (0.02 if "size" in doubted else 1e-5) ** 2),
    ]
    if hints.height and "height" not in doubted:
        priors.append(_prior("height", cam.LOG_HEIGHT, math.log(hints.height), (_TAPE / hints.height) ** 2))
    if hints.lens and "lens file" not in doubted and (values := lens_values(hints.lens, picture_size)) is not None:
        return [*priors, _prior("lens file", cam.LENS, values, _LENS_FILE)]

    usual = np.array([USUAL_LOG_FOCAL, *np.zeros(8)])
    priors.append(_prior("usual lens", cam.LENS, usual, _ANY_LENS * (25 if "usual lens" in doubted else 1)))
    if hints.focal_35mm and "exif" not in doubted:
        priors.append(_prior("exif", cam.LOG_FOCAL, math.log(hints.focal_35mm / _HALF_DIAGONAL_35MM), 0.04**2))
    if hints.learnt and hints.learnt.picture_size == picture_size and "learnt" not in doubted:
        # It may have been learnt from these very cards, whose evidence must not count twice.
        covariance = 4 * np.array(hints.learnt.covariance) + _LENS_FILE
        priors.append(_prior("learnt", cam.LENS, np.array(hints.learnt.values), covariance))
    return priors


def lens_values(lens: Lens, picture_size: tuple[int, int]) -> Floats | None:
    """A lens file's values, scaled to this picture. None if it was made for another shape of picture."""
    made_at = np.array(lens.picture_size or picture_size)
    scales = np.array(picture_size) / made_at
    if abs(scales[0] / scales[1] - 1) > 0.01:
        return None
    half = math.hypot(*made_at) / 2
    log_focal = math.log(lens.focal[0] / half)
    centre = (np.array(lens.centre) - (made_at - 1) / 2) / half
    distortion = np.array([*lens.distortion, 0, 0, 0, 0, 0][:5]) * np.exp(-log_focal * cam.DISTORTION_POWERS)
    return np.array([log_focal, math.log(lens.focal[1] / lens.focal[0]), *centre, *distortion])
