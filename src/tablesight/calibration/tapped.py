"""The camera from four tapped corners of a rectangle whose size is known.

Four points fit any lens, so the bound comes from what is believed of lenses. The picture can still
contradict a belief, and then that belief is loosened.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

from tablesight.calibration.tapped_fit import DECISIVE, TappedFit, Taps
from tablesight.calibration.tapped_priors import LENS_KINDS, Beliefs, LensKind, likely_lens
from tablesight.calibration.taps import Rectangle, in_order
from tablesight.errors import CalibrationError

_OTHER_LENS = 4.0  # about one picture in eight is from the next kind of lens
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
    found = _camera(ordered, picture_size, beliefs)
    if not found.fit.tilt_is_known:
        raise CalibrationError(
            "The rectangle is too small in the picture to show how the table slopes away. Drag each corner "
            "exactly into place, use a larger rectangle, or take the photo from nearer."
        )
    return found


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
    # Only edge taps can show a lens to be more bent than was thought.
    kinds = LENS_KINDS[LENS_KINDS.index(beliefs.lens) :] if rectangle.edges else (beliefs.lens,)
    fits = {
        (way, kind): fit
        for way in ways
        for kind in kinds
        if (fit := taps[way].fit(replace(beliefs, lens=kind)))
    }
    surprise = {key: fit.surprise + _OTHER_LENS * kinds.index(key[1]) for key, fit in fits.items()}
    if plausible := [key for key, fit in fits.items() if fit.is_plausible]:
        likeliest = min(plausible, key=surprise.__getitem__)
        rivals = [key for key in fits if key[0] != likeliest[0]]
        sure = all(surprise[key] - surprise[likeliest] > DECISIVE for key in rivals)
        return Tapped(fits[likeliest], likeliest[0], sure, None)

    if rectangle.edges:
        plain = _camera(replace(rectangle, edges=()), picture_size, beliefs)
        return replace(plain, trouble=plain.trouble or "edges")
    return _with_size_doubted(taps, beliefs)


def _with_size_doubted(taps: dict[bool, Taps], beliefs: Beliefs) -> Tapped:
    any_shape = replace(beliefs, size_doubt=_ANY_SHAPE)
    shapes = {way: fit for way in taps if (fit := taps[way].fit(any_shape)) and fit.is_plausible}
    if shapes:
        best = min(shapes, key=lambda way: shapes[way].surprise)
        along, across = shapes[best].size / taps[best].size
        # Either side may be the mistyped one, and the bound must reach both.
        if fit := taps[best].fit(replace(beliefs, size_doubt=abs(math.log(along / across)) / 2)):
            return Tapped(fit, best, len(taps) == 1, "size")
    raise CalibrationError(
        "No camera could see a rectangle of that size like this. Check the size and each corner, and use "
        "the photo as it was taken, not a cropped one."
    )
