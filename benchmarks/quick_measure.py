"""Seeded trials of Quick measure's bound: python -m benchmarks.quick_measure [PHOTOS]

The pictures' geometry comes from the simulated camera, which shares no code with the fit.
"""

import math
import sys
from dataclasses import dataclass, field, replace

import numpy as np

from tablesight.calibration.tapped import camera_from_taps
from tablesight.calibration.tapped_priors import LensKind
from tablesight.calibration.taps import Rectangle, Tap, in_order
from tablesight.errors import CalibrationError
from tablesight.samples.camera import SimulatedCamera
from tablesight.tabletop.distance import gap, spot
from tablesight.tabletop.table import MM
from tablesight.vision.vantage import Vantage

TABLES: tuple[tuple[float, float], ...] = ((48, 36), (60, 44), (72, 48), (30, 22), (36, 36))
A4 = (297 * MM, 210 * MM)
BASE = 32 * MM
PAIRS = 10
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
_MIDDLES = (_SQUARE + np.roll(_SQUARE, -1, axis=0)) / 2


@dataclass(frozen=True)
class Case:
    name: str
    camera: LensKind = "phone"
    exif: bool = True
    told: LensKind | None = None
    edges: bool = False
    paper: bool = False
    noise: float = 2.0
    phone_view: tuple[float, float] = (68, 86)
    tilt: tuple[float, float] = (0, 60)


CASES = (
    Case("Phone"),
    Case("Phone, edges tapped", edges=True),
    Case("Phone, 60-72° from overhead", tilt=(60, 72)),
    Case("Phone, rough taps (12 px)", noise=12),
    Case("Phone, no EXIF", exif=False),
    Case("Phone, no EXIF, edges tapped", exif=False, edges=True),
    Case("Phone's ultra-wide", phone_view=(105, 120)),
    Case("Phone's ultra-wide, edges tapped", phone_view=(105, 120), edges=True),
    Case("Webcam", "webcam", exif=False),
    Case("Webcam, edges tapped", "webcam", exif=False, edges=True),
    Case("Wide lens, declared", "wide", exif=False, told="wide"),
    Case("Wide lens, undeclared", "wide", exif=False),
    Case("Wide lens, undeclared, edges tapped", "wide", exif=False, edges=True),
    Case("A4 sheet, phone", paper=True),
    Case("A4 sheet, phone, no EXIF", paper=True, exif=False),
    Case("A4 sheet, rough taps (12 px)", paper=True, noise=12),
)


@dataclass
class Tally:
    photos: int = 0
    asked: int = 0
    """Photos that didn't settle the long side. The trial then answers as a player would."""
    wrong_way: int = 0
    doubted: int = 0
    refused: int = 0
    rows: list[tuple[float, float, float]] = field(default_factory=list)
    """The true distance, the miss and the bound."""

    @property
    def held(self) -> float:
        return float(np.mean([miss <= bound for _, miss, bound in self.rows]))

    @property
    def padding(self) -> float:
        """How many times wider the bound is than one that would just hold 99 times in 100."""
        return 1 / float(np.quantile([miss / bound for _, miss, bound in self.rows], 0.99))

    def typical(self, length: float) -> tuple[float, float]:
        """The median miss and bound, for distances within a quarter of `length`."""
        near = [row[1:] for row in self.rows if abs(row[0] - length) < length / 4]
        miss, bound = np.median(near, axis=0)
        return float(miss), float(bound)


def trials(case: Case, photos: int, seed: int = 0) -> Tally:
    tally = Tally(photos)
    for number in range(photos):
        _trial(case, np.random.default_rng([seed, number]), tally)
    return tally


def _camera(case: Case, size: np.ndarray, rng: np.random.Generator) -> SimulatedCamera:
    if case.camera == "phone":
        picture, view = (2560, 1920), rng.uniform(*case.phone_view)
        # In shares of the half diagonal: up to 2% of barrel or pincushion, and a wave of up to 1.3%.
        shares = rng.uniform(-0.02, 0.02) * np.array([1, 0, 0]) + rng.uniform(-0.03, 0.09) * np.array(
            [1, -2, 1]
        )
        radial = shares / math.tan(math.radians(view) / 2) ** np.array([2, 4, 6])
    elif case.camera == "webcam":
        picture, view, k1 = (1920, 1080), rng.uniform(65, 85), rng.uniform(-0.12, 0.04)
        radial = np.array([k1, -k1 * rng.uniform(0, 0.6), 0])
    else:
        picture, view, k1 = (1920, 1080), rng.uniform(90, 105), rng.uniform(-0.3, -0.12)
        radial = np.array([k1, 1.1 * k1**2, 0.5 * k1**3])
    return SimulatedCamera.looking_at(
        tuple(size * rng.uniform(1, 1.15)),
        picture_size=picture,
        tilt=rng.uniform(*case.tilt),
        spin=90 * rng.integers(4) + rng.normal(0, rng.choice([2, 20])),
        field_of_view=view,
        distortion=(*radial[:2], *rng.normal(0, 0.0007, 2), radial[2]),
        centre_offset=tuple(rng.normal(0, 0.008 * picture[0], 2)),
    )


def _trial(case: Case, rng: np.random.Generator, tally: Tally) -> None:
    typed = TABLES[rng.integers(len(TABLES))]
    table = typed + rng.choice([-0.25, 0.25], 2)
    camera = _camera(case, table, rng)

    def taps(points: np.ndarray, z: float = 0.0) -> tuple[Tap, ...]:
        pixels = camera.project(np.column_stack([points, np.full(len(points), z)]))
        return tuple(Tap(x, y, case.noise) for x, y in rng.normal(pixels, case.noise))

    corners, middles, low, high = _SQUARE * table, _MIDDLES * table, np.ones(2), table - 1
    if case.paper:
        typed, centre, angle = A4, rng.uniform(0.3, 0.7, 2) * table, rng.uniform(0, math.tau)
        turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
        corners = (_SQUARE - 0.5) * rng.normal(A4, 0.5 * MM) @ turn + centre
        low, high = np.maximum(centre - 15, low), np.minimum(centre + 15, high)
    round_it = taps(corners)
    shuffled = tuple(round_it[i] for i in rng.permutation(4))
    rectangle = Rectangle(typed, shuffled, taps(middles) if case.edges else ())
    focal = round(camera.matrix[0, 0] * 43.27 / math.hypot(*camera.picture_size) * rng.normal(1, 0.02))
    known = (camera.picture_size, focal if case.exif else None, case.told)
    try:
        found = camera_from_taps(rectangle, *known)
        long_first = typed[0] == typed[1] or round_it.index(in_order(shuffled)[0]) % 2 == 0
        tally.asked += not found.sure
        tally.wrong_way += found.sure and found.long_first != long_first
        if not found.sure:
            found = camera_from_taps(replace(rectangle, long_first=long_first), *known)
    except CalibrationError:
        tally.refused += PAIRS
        return
    tally.doubted += found.trouble is not None
    vantage = Vantage(found.fit.camera, found.fit.causes)
    for pair in rng.uniform(low, high, (PAIRS, 2, 2)):
        try:
            measured = gap(*(spot(vantage.base(tap), BASE) for tap in taps(pair, 4 * MM)))
        except CalibrationError:
            tally.refused += 1
            continue
        truth = max(math.dist(*pair) - BASE, 0)
        tally.rows.append((truth, abs(measured.distance - truth), measured.error))


def main(photos: int) -> None:
    print("| Case | Held | Padding | 6 in | 12 in | 24 in | Asked | Wrong way | Doubted | Refused |")
    print("|---" * 10 + "|")
    for case in CASES:
        tally = trials(case, photos)
        lengths = ["{:.2f}, ±{:.2f}".format(*tally.typical(length)) for length in (6, 12, 24)]
        shares = [tally.asked, tally.wrong_way, tally.doubted, tally.refused / PAIRS]
        cells = [
            f"{tally.held:.1%}",
            f"{tally.padding:.2f}",
            *lengths,
            *(f"{n / photos:.1%}" for n in shares),
        ]
        print(f"| {case.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
