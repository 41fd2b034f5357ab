"""One least-squares fit of the camera to the taps on a rectangle."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.special import chdtri

from tablesight.calibration import camera as cam
from tablesight.calibration.camera import CAMERA_VALUES, Camera, Floats
from tablesight.calibration.priors import USUAL_LOG_FOCAL
from tablesight.calibration.tapped_priors import Beliefs, corner_slop
from tablesight.calibration.taps import Tap, pixels_of

_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
_STRETCH = slice(CAMERA_VALUES, CAMERA_VALUES + 2)
_FALSE_ALARMS = 0.001
_WORTH_TRYING = 4  # spreads
_SAME_VIEW = math.radians(5)

DECISIVE = 9.0
"""A difference in surprise that settles a matter: odds of about 90 to 1."""


@dataclass(frozen=True, eq=False)
class TappedFit:
    camera: Camera
    causes: Floats
    """A column for each independent cause of error: what one standard deviation does to the camera."""
    size: Floats
    """Along x and y, as fitted."""
    beliefs: Beliefs
    misfit: float
    """Chi-square."""
    freedom: int
    surprise: float
    """Minus twice the logarithm of how likely these taps were, to compare one reading with another."""
    tilt_is_known: bool = True
    """False if the taps fit about as well from somewhere else."""

    @property
    def is_plausible(self) -> bool:
        return bool(self.misfit < chdtri(self.freedom, _FALSE_ALARMS))


class Taps:
    """A rectangle's taps, with its first corner at the origin and its first side along x."""

    def __init__(
        self,
        corners: Sequence[Tap],
        edges: Sequence[Tap],
        size: tuple[float, float],
        z: float,
        picture_size: tuple[int, int],
    ) -> None:
        self.size, self._z, self._picture_size = np.array(size), z, picture_size
        self._pixels = pixels_of([*corners, *edges])
        outline = self._pixels[:4]
        sides, self._shares = _nearest_sides(outline, self._pixels[4:])
        self._starts = _SQUARE[[0, 1, 2, 3, *sides]]
        self._ways = (np.roll(_SQUARE, -1, axis=0) - _SQUARE)[sides]
        pixels_per_inch = math.sqrt(cv2.contourArea(outline.astype(np.float32)) / self.size.prod())
        spreads = [tap.spread for tap in (*corners, *edges)]
        self._spreads = np.hypot(spreads, corner_slop(self.size) * pixels_per_inch)

    def fit(self, beliefs: Beliefs) -> TappedFit | None:
        """None if it runs away, as it may with the wrong lens or with the sides the wrong way round."""
        fits = []
        for start in self._first_guesses(beliefs.focal_35mm):
            with suppress(np.linalg.LinAlgError, OverflowError, ValueError), np.errstate(all="ignore"):
                fits.append(self._fit_from(start, beliefs))
        fits = sorted((fit for fit in fits if math.isfinite(fit.surprise)), key=lambda fit: fit.surprise)
        if not fits:
            return None
        best, *others = fits
        rivals = [other for other in others if other.surprise - best.surprise < DECISIVE]
        return replace(best, tilt_is_known=not any(self._differ(best, rival) for rival in rivals))

    def _differ(self, first: TappedFit, second: TappedFit) -> bool:
        a, b = (fit.camera.position - (*fit.size / 2, self._z) for fit in (first, second))
        return bool(a @ b < math.cos(_SAME_VIEW) * np.linalg.norm(a) * np.linalg.norm(b))

    def _fit_from(self, start: Floats, beliefs: Beliefs) -> TappedFit:
        unknowns = np.concatenate([start, np.zeros(2), self._shares])
        # What is believed of a wide lens depends on how wide it has turned out.
        for _ in range(3 if beliefs.lens == "wide" else 1):
            prior = beliefs.rows(self._camera(unknowns), self.size)
            unknowns = self._solve(unknowns, *prior)
        errors, slopes = self._evaluate(unknowns, *prior)
        sharpness = np.linalg.qr(slopes, mode="r")
        misfit = float(errors @ errors)
        narrowing = (
            np.linalg.slogdet(sharpness)[1] - np.linalg.slogdet(prior[0][:, 6:].T @ prior[0][:, 6:])[1] / 2
        )
        return TappedFit(
            self._camera(unknowns),
            np.asarray(np.linalg.inv(sharpness)[:CAMERA_VALUES], np.float64),
            self.size * np.exp(unknowns[_STRETCH]),
            beliefs,
            misfit,
            len(errors) - len(unknowns),
            misfit + 2 * float(narrowing),
        )

    def _camera(self, unknowns: Floats) -> Camera:
        return Camera(self._picture_size, unknowns[:CAMERA_VALUES].copy())

    def _first_guesses(self, focal_35mm: float | None) -> Iterator[Floats]:
        """A rectangle that is small in the picture looks much the same tilted toward the camera or away."""
        values = np.zeros(CAMERA_VALUES)
        values[cam.LOG_FOCAL] = math.log(focal_35mm / 21.6) if focal_35mm else USUAL_LOG_FOCAL
        corners = np.column_stack([_SQUARE * self.size, np.zeros(4)])
        _, turns, shifts, misses = cv2.solvePnPGeneric(
            corners, self._pixels[:4], self._camera(values).matrix, np.zeros(5), flags=cv2.SOLVEPNP_IPPE
        )
        for turn, shift, miss in zip(turns, shifts, misses.ravel(), strict=True):
            if miss <= misses.min() + _WORTH_TRYING * self._spreads.max():
                x, y, height = -cv2.Rodrigues(turn)[0].T @ shift.ravel()
                yield np.array([*turn.ravel(), x, y, math.log(abs(height) + self._z), *values[cam.LENS]])

    def _solve(self, start: Floats, rows: Floats, target: Floats) -> Floats:
        def errors(unknowns: Floats) -> Floats:
            return self._evaluate(unknowns, rows, target)[0]

        def slopes(unknowns: Floats) -> Floats:
            return self._evaluate(unknowns, rows, target)[1]

        best = least_squares(errors, start, slopes, method="lm", x_scale="jac", ftol=1e-4, max_nfev=60)
        return np.asarray(best.x, np.float64)

    def _evaluate(self, unknowns: Floats, rows: Floats, target: Floats) -> tuple[Floats, Floats]:
        """Standard errors and their slopes. The last unknowns place each edge tap along its side."""
        size, shares = self.size * np.exp(unknowns[_STRETCH]), unknowns[_STRETCH.stop :]
        points = (self._starts + np.vstack([np.zeros((4, 2)), self._ways * shares[:, None]])) * size
        raised = np.column_stack([points, np.full(len(points), self._z)])
        seen, by_value, by_point = self._camera(unknowns).project_with_slopes(raised)
        slopes = np.zeros((len(points), 2, len(unknowns)))
        slopes[..., :CAMERA_VALUES] = by_value
        slopes[..., _STRETCH] = by_point[..., :2] * points[:, None]
        for i, way in enumerate(self._ways):
            slopes[4 + i, :, _STRETCH.stop + i] = by_point[4 + i, :, :2] @ (way * size)
        errors = (seen - self._pixels) / self._spreads[:, None]
        slopes /= self._spreads[:, None, None]
        return (
            np.concatenate([errors.ravel(), rows @ unknowns[: _STRETCH.stop] - target]),
            np.vstack([slopes.reshape(-1, len(unknowns)), np.pad(rows, ((0, 0), (0, len(shares))))]),
        )


def _nearest_sides(outline: Floats, pixels: Floats) -> tuple[list[int], Floats]:
    """For each pixel, the outline's nearest side and how far along it the pixel lies."""
    sides = np.roll(outline, -1, axis=0) - outline
    away = pixels[:, None] - outline
    shares = ((away * sides).sum(axis=-1) / (sides**2).sum(axis=-1)).clip(0, 1)
    nearest = np.linalg.norm(away - shares[..., None] * sides, axis=-1).argmin(axis=1)
    return nearest.tolist(), shares[np.arange(len(pixels)), nearest]
