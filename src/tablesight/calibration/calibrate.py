"""Fits the camera, then asks of each anchor and each hint whether the picture contradicts it."""

import math
import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import chdtri

from tablesight.calibration import camera as cam
from tablesight.calibration.camera import Camera, Floats
from tablesight.calibration.fit import Fit, fit_camera
from tablesight.calibration.layout import Layout
from tablesight.calibration.lens import CameraHints, LearntLens
from tablesight.calibration.marks import (
    CARD_TILT,
    CARD_TURN,
    FREE,
    LOG_PIECE_SCALE,
    LOG_PRINT_SCALE,
    MAT_TURN,
    STRETCH,
    Mark,
    Marks,
    solve_poses,
)
from tablesight.calibration.priors import Prior, lens_values, priors_for
from tablesight.errors import CalibrationError

_FALSE_ALARMS = 2e-4
_AS_LIKELY = 6.0  # in chi-square: explanations this close can't be told apart
_GUESSES = ("learnt", "exif", "mat")
_FALSE_ALARMS_ON_GUESSES = 0.01
_MOST_DOUBTS = 7
_SCALE_WORTH_ASKING = 0.02
_TYPICAL_MISFIT = 4.35  # the median chi-square of five degrees
_ROUGHEST = 25


@dataclass(frozen=True, eq=False)
class Calibration:
    fit: Fit
    size: tuple[float, float]
    roughness: float
    """How much noisier than expected this picture's tags are."""
    warnings: tuple[str, ...]
    doubted: frozenset[str]
    name: str = field(default_factory=lambda: secrets.token_hex(4))

    @property
    def camera(self) -> Camera:
        return self.fit.camera

    def learnt(self, before: LearntLens | None) -> LearntLens:
        """What to remember of the lens: this fit's, unless an earlier one still stands and knew more."""
        covariance = (self.fit.causes @ self.fit.causes.T)[cam.LENS, cam.LENS]
        stands = before and before.picture_size == self.camera.picture_size and "learnt" not in self.doubted
        if before and stands and np.linalg.slogdet(before.covariance)[1] <= np.linalg.slogdet(covariance)[1]:
            return before
        values = tuple(self.camera.values[cam.LENS].tolist())
        return LearntLens(self.camera.picture_size, values, tuple(map(tuple, covariance.tolist())))


def calibrate(
    layout: Layout, pieces: Sequence[Mark], hints: CameraHints, picture_size: tuple[int, int]
) -> Calibration:
    """`pieces` are tags of known size and height at unknown places."""
    try:
        with np.errstate(all="ignore"):
            return _calibrate(layout, [*layout.anchors, *pieces], hints, picture_size)
    except (np.linalg.LinAlgError, OverflowError, ValueError) as error:
        raise _no_fit() from error


def _no_fit() -> CalibrationError:
    return CalibrationError(
        "The anchors don't fit one flat table. Lay each flat in its place, and check the table's size."
    )


def _calibrate(
    layout: Layout, marks: list[Mark], hints: CameraHints, picture_size: tuple[int, int]
) -> Calibration:
    plain = Camera(picture_size, layout.start[: cam.CAMERA_VALUES])
    start, roughness, each = _judge_noise(marks, layout, plain)
    doubted: frozenset[str] = frozenset()
    rivals: list[list[str]] = []
    while True:
        priors = priors_for(hints, replace(plain, values=start[: cam.CAMERA_VALUES]), doubted)
        trusted = [_as_trusted(mark, doubted, layout) for mark in marks]
        template = plain
        if hints.lens and any(prior.name == "lens file" for prior in priors):
            template = replace(plain, further_distortion=hints.lens.distortion[5:])
        fit = fit_camera(Marks(trusted), priors, start, template, each)
        suspects = [suspect for suspect in _suspects(fit, marks, priors) if suspect[0] not in doubted]
        if not any(relief > limit for _, relief, limit in suspects):
            break
        if len(rivals) == _MOST_DOUBTS:
            raise _no_fit()
        best = max(relief - limit for _, relief, limit in suspects)
        names = [name for name, relief, limit in suspects if relief - limit > best - _AS_LIKELY - 0.02 * best]
        # What nobody vouched for is dropped first, and without a word.
        names = [name for name, relief, limit in suspects if name in _GUESSES and relief > limit] or names
        rivals.append(names)
        doubted |= set(names)
    warnings = [*_doubts(rivals, fit, layout, hints), *_questions(fit, hints, doubted)]
    return Calibration(fit, layout.size, roughness, tuple(warnings), doubted)


def _name(mark: Mark) -> str:
    return f"anchor {mark.number}" if mark.anchor else ""


def _as_trusted(mark: Mark, doubted: frozenset[str], layout: Layout) -> Mark:
    if "mat" in doubted and mark.spread[2] == MAT_TURN:
        mark = replace(mark, spread=(*mark.spread[:2], CARD_TURN), tilt=CARD_TILT)
    return replace(mark, spread=_loose(mark, layout)) if _name(mark) in doubted else mark


def _loose(mark: Mark, layout: Layout) -> tuple[float, float, float]:
    """A spread that leaves an anchor's place to the others, and only keeps the fit from drifting."""
    reach = 0.05 * max(layout.size)
    return max(mark.spread[0], reach), max(mark.spread[1], reach), FREE[2]


def _judge_noise(marks: list[Mark], layout: Layout, template: Camera) -> tuple[Floats, float, Floats]:
    """Measures the noise from the tags' shapes alone, so that a wrong anchor or hint can't pass for it."""
    loose = Marks([replace(mark, spread=_loose(mark, layout)) for mark in marks])
    priors = priors_for(CameraHints(), template, frozenset({"piece tags"}))
    unknowns, roughness, each = layout.start, 1.0, np.full(len(marks), 2.0)
    for _ in range(3):
        fit = fit_camera(loose, priors, unknowns, template, each)
        unknowns = fit.unknowns
        linear = loose.linearise(fit.camera, unknowns, fit.poses)
        misfits = solve_poses(linear.by_pose, linear.misfit, loose.noise(linear, 1.0))[1]
        # The fit itself soaks up about five degrees of freedom.
        typical = _TYPICAL_MISFIT * max(1 - 1 / len(marks), 0.5)
        roughness = math.sqrt(max(float(np.median(misfits)) / typical, 1))
        # A tag that is bent, half covered or on an unknown roof counts for little.
        excess = np.maximum(misfits / (12 * roughness**2), 1)
        before, each = each, roughness * excess ** np.where(loose.anchor, 0.5, 1)
        if np.all(each < 1.5 * before):
            break
    if not roughness < _ROUGHEST:
        raise _no_fit()
    return unknowns, roughness, each


def _suspects(fit: Fit, marks: list[Mark], priors: list[Prior]) -> Iterator[tuple[str, float, float]]:
    """Each thing that could be wrong, how much better the fit is without it, and how much is chance."""
    freedoms: dict[str, list[Floats]] = defaultdict(list)
    for i, mark in enumerate(marks):
        if mark.anchor:
            columns = np.zeros((3, len(fit.errors)))
            columns[:, 8 * i : 8 * i + 8] = fit.by_pose[i].T
            freedoms[_name(mark)].extend(columns[np.array(mark.spread) < FREE])
            if mark.spread[2] == MAT_TURN:
                freedoms["mat"].append(columns[2])
    row = 8 * len(marks)
    for prior in priors:
        if prior.name:
            freedoms[prior.name].extend(np.eye(len(prior.target), len(fit.errors), row))
        row += len(prior.target)
    for name, freedom in freedoms.items():
        chance = _FALSE_ALARMS_ON_GUESSES if name in _GUESSES else _FALSE_ALARMS
        yield name, fit.relief(np.array(freedom).T), float(chdtri(len(freedom), chance))


def _doubts(rivals: list[list[str]], fit: Fit, layout: Layout, hints: CameraHints) -> Iterator[str]:
    scale = math.exp(fit.unknowns[LOG_PRINT_SCALE])
    x, y = np.array(layout.size) * (1 + fit.unknowns[STRETCH]) / scale
    piece_scale = math.exp(fit.unknowns[LOG_PIECE_SCALE])
    said = {
        "size": f"the table looks about {x:.1f} x {y:.1f} in, not {layout.size[0]:g} x {layout.size[1]:g} "
        "(measure it and correct `size`)",
        "height": (
            f"the camera doesn't look {hints.height or 0:g} in above the table (measure "
            "`camera.height` again)"
        ),
        "lens file": "the lens file doesn't fit this picture (calibrate again, or stop using it)",
        "piece tags": (
            f"the pieces' tags look {piece_scale:.0%} of their size beside the anchors (check `tag_size`)"
        ),
    }
    for names in rivals:
        anchors = [name.split()[1] for name in names if name.startswith("anchor")]
        causes = [said[name] for name in names if name in said]
        if anchors:
            causes.insert(0, f"anchor {' or '.join(anchors)} is out of place (put it back, flat and square)")
        if causes:
            sentence = ", or ".join(causes)
            yield (
                f"{sentence[0].upper()}{sentence[1:]}. Until then it isn't relied on, "
                "and errors may be wider."
            )


def _questions(fit: Fit, hints: CameraHints, doubted: frozenset[str]) -> Iterator[str]:
    log_scale, spread = fit.unknowns[LOG_PRINT_SCALE], np.linalg.norm(fit.causes[LOG_PRINT_SCALE])
    if abs(math.expm1(log_scale)) > max(_SCALE_WORTH_ASKING, 2 * spread) and "size" not in doubted:
        yield (
            f"The anchors look {math.exp(log_scale):.0%} of their size. "
            "If the printer scaled them, print any tabs again at 100%; "
            "if the table's size is mistyped, every distance is off by as much. Check both with a tape."
        )
    if hints.lens and lens_values(hints.lens, fit.camera.picture_size) is None:
        width, height = fit.camera.picture_size
        yield (
            f"The lens file was made for pictures of another shape than {width} x {height}, "
            "so it isn't used. "
            "Use the camera at the lens file's resolution, or calibrate again."
        )
