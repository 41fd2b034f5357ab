"""What is believed of the camera, the printer and the table before the tags are counted."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from tablesight.calibration import camera as cam
from tablesight.calibration.camera import Camera, Floats
from tablesight.calibration.lens import CameraHints, Lens
from tablesight.calibration.marks import LOG_PIECE_SCALE, LOG_PRINT_SCALE, STRETCH, UNKNOWNS

_HALF_DIAGONAL_35MM = 43.27 / 2
_TAPE = 0.35  # inches: nobody knows quite where in a camera its lens is
_TYPED_SIZE = 0.0004  # as a share: a 4 ft side read off a tape to the nearest sixteenth
USUAL_LOG_FOCAL = math.log(1.3)

# Standard deviations of focal length, aspect, centre, and k1, k2, p1, p2, k3.
_LENS_FILE = np.diag([0.006, 0.0015, 0.005, 0.005, 0.008, 0.008, 0.0007, 0.0007, 0.006]) ** 2
_RADIAL = [cam.DISTORTION.start + term for term in (0, 1, 4)]
_UNEVEN = [*range(cam.LOG_ASPECT, cam.CENTRE.stop), cam.DISTORTION.start + 2, cam.DISTORTION.start + 3]


@dataclass(frozen=True, eq=False)
class Prior:
    """A bell curve over some of the unknowns: `rows @ unknowns - target` is a set of standard errors."""

    name: str
    rows: Floats
    target: Floats


def _prior(
    name: str, which: int | slice | list[int], mean: Floats | float, covariance: Floats | float
) -> Prior:
    whiten = np.linalg.inv(np.linalg.cholesky(np.atleast_2d(covariance)))
    return Prior(name, whiten @ np.atleast_2d(np.eye(UNKNOWNS)[which]), whiten @ np.atleast_1d(mean))


def priors_for(hints: CameraHints, rough: Camera, doubted: frozenset[str]) -> list[Prior]:
    """A prior whose name is `doubted` is left out, or made loose if the fit can't do without it."""
    picture_size = rough.picture_size
    priors = [
        _prior("", LOG_PRINT_SCALE, 0.0, 0.03**2),
        _prior("piece tags", LOG_PIECE_SCALE, 0.0, (0.1 if "piece tags" in doubted else 0.002) ** 2),
        _prior("size", STRETCH, np.zeros(2), np.eye(2) * (0.02 if "size" in doubted else _TYPED_SIZE) ** 2),
    ]
    if hints.height and "height" not in doubted:
        priors.append(_prior("height", cam.LOG_HEIGHT, math.log(hints.height), (_TAPE / hints.height) ** 2))
    if (
        hints.lens
        and "lens file" not in doubted
        and (values := lens_values(hints.lens, picture_size)) is not None
    ):
        return [*priors, _prior("lens file", cam.LENS, values, _LENS_FILE)]

    priors += _any_lens(rough, doubted)
    if hints.focal_35mm and "exif" not in doubted:
        priors.append(
            _prior("exif", cam.LOG_FOCAL, math.log(hints.focal_35mm / _HALF_DIAGONAL_35MM), 0.04**2)
        )
    if hints.learnt and hints.learnt.picture_size == picture_size and "learnt" not in doubted:
        # It may have been learnt from these very cards, whose evidence must not count twice.
        covariance = 4 * np.array(hints.learnt.covariance) + _LENS_FILE
        priors.append(_prior("learnt", cam.LENS, np.array(hints.learnt.values), covariance))
    return priors


def _any_lens(rough: Camera, doubted: frozenset[str]) -> list[Prior]:
    # Barrel lenses lie along one curve in k1, k2 and k3, which is taken as straight near the rough fit.
    k1 = min(float(rough.values[cam.DISTORTION.start]), -0.1)
    along = np.array([1, 2.6 * k1, 3 * k1**2])
    mean = np.array([k1, 1.3 * k1**2, k1**3]) - k1 * along
    moustache = np.array([-0.02, 0.05, -0.025]) * (1 + 4 * k1**2)
    radial = (
        0.15**2 * np.outer(along, along) + np.outer(moustache, moustache) + np.diag([0.02, 0.015, 0.01]) ** 2
    )
    # Very wide lenses are also further off centre and further from the model.
    wide = 1 + 10 * k1**2
    spreads = np.array([0.001, 0.025, 0.025, 0.001, 0.001]) * wide
    if "odd lens" in doubted:
        spreads, radial = np.array([0.015, 0.15, 0.15, 0.004, 0.004]), 6 * radial
    return [
        _prior("", cam.LOG_FOCAL, USUAL_LOG_FOCAL, 0.45**2),
        _prior(
            "odd lens", _UNEVEN + _RADIAL, np.array([*np.zeros(5), *mean]), block_diag(*spreads**2, radial)
        ),
    ]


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
