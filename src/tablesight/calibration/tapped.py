"""The camera from four tapped corners of a rectangle whose size is known.

Four points fit any lens, so the bound comes from what is believed of lenses. The picture can still
contradict a belief, and then that belief is loosened.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from tablesight.calibration.tapped_fit import TappedFit, Taps
from tablesight.calibration.tapped_priors import LENS_KINDS, Beliefs, LensKind, likely_lens
from tablesight.calibration.taps import Rectangle, in_order
from tablesight.errors import CalibrationError

_DECISIVE = 9.0  # in surprise: odds of about 90 to 1
_ANY_SHAPE = 0.3
_SQUARE_ENOUGH = 0.001


@dataclass(frozen=True, eq=False)
class Tapped:
    fit: TappedFit
    long_first: bool
    sure: bool
    """Whether the picture or a player has settled which side is the long one."""
    trouble: Literal["size", "edges"] | None
    """What the picture contradicts. A doubted size widens the bound; doubted edge taps are left out."""


def camera_from_taps(
    rectangle: Rectangle,
    picture_size: tuple[int, int],
    focal_35mm: float | None = None,
    lens: LensKind | None = None,
) -> Tapped:
    beliefs = Beliefs(lens or likely_lens(focal_35mm), focal_35mm)
    ordered = replace(rectangle, corners=tuple(in_order(rectangle.corners)))
    try:
        with np.errstate(all="ignore"):
            return _camera(ordered, picture_size, beliefs)
    except (np.linalg.LinAlgError, OverflowError, ValueError, cv2.error) as error:
        raise _no_fit() from error


def _camera(rectangle: Rectangle, picture_size: tuple[int, int], beliefs: Beliefs) -> Tapped:
    short, long = sorted(rectangle.size)
    ways = [True, False] if rectangle.long_first is None else [rectangle.long_first]
    if long - short < _SQUARE_ENOUGH * long:
        ways = ways[:1]
    sizes = {True: (long, short), False: (short, long)}
    taps = {
        way: Taps(rectangle.corners, rectangle.edges, sizes[way], rectangle.thickness, picture_size)
        for way in ways
    }
    for loosened in _ever_looser(beliefs, has_edges=bool(rectangle.edges)):
        fits = {way: taps[way].fit(loosened) for way in ways}
        best, *rivals = sorted(ways, key=lambda way: fits[way].surprise)
        if fits[best].is_plausible:
            sure = all(fits[way].surprise - fits[best].surprise > _DECISIVE for way in rivals)
            return Tapped(fits[best], best, sure, None)

    if rectangle.edges:
        plain = _camera(replace(rectangle, edges=()), picture_size, beliefs)
        return replace(plain, trouble=plain.trouble or "edges")
    shapes = {way: taps[way].fit(replace(beliefs, size_doubt=_ANY_SHAPE)) for way in ways}
    best = min(ways, key=lambda way: shapes[way].surprise)
    along, across = shapes[best].size / taps[best].size
    # Either side may be the mistyped one, and the bound must reach both.
    fit = taps[best].fit(replace(beliefs, size_doubt=abs(math.log(along / across)) / 2))
    if not shapes[best].is_plausible:
        raise _no_fit()
    return Tapped(fit, best, len(ways) == 1, "size")


def _ever_looser(beliefs: Beliefs, *, has_edges: bool) -> list[Beliefs]:
    """Only edge taps can show a lens to be more bent than was thought."""
    kinds = LENS_KINDS[LENS_KINDS.index(beliefs.lens) :] if has_edges else (beliefs.lens,)
    return [replace(beliefs, lens=kind) for kind in kinds]


def _no_fit() -> CalibrationError:
    return CalibrationError(
        "No camera could see a rectangle of that size like this. Check the size and each corner, and use "
        "the photo as it was taken, not a cropped one."
    )
