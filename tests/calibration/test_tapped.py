import itertools
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.quick_measure import Case, trials
from tablesight.calibration.tapped import camera_from_taps
from tablesight.calibration.taps import Rectangle, Tap, in_order
from tablesight.errors import CalibrationError
from tablesight.samples.camera import SimulatedCamera
from tablesight.tabletop.distance import gap, spot
from tablesight.vision.vantage import BASE_THICKNESS, Vantage

CORNERS = [(0, 0), (48, 0), (48, 36), (0, 36)]
MIDDLES = [(24, 0), (48, 18), (24, 36), (0, 18)]
PHONE = SimulatedCamera.looking_at((48, 36), tilt=40, spin=15, distortion=np.zeros(5))


def taps(points, z=0.0, camera=PHONE):
    return tuple(Tap(x, y) for x, y in camera.project([(*point, z) for point in points]))


def fit(rectangle, focal_35mm=27):
    return camera_from_taps(rectangle, PHONE.picture_size, focal_35mm)


def across(found, camera=PHONE):
    """The gap between two spots that are 20 in apart."""
    vantage = Vantage(found.fit.camera, found.fit.causes)
    return gap(*(spot(vantage.base(tap)) for tap in taps([(16, 12), (32, 24)], BASE_THICKNESS, camera)))


@pytest.mark.parametrize(
    "case",
    [
        Case("phone"),
        Case("ultra-wide with edges", phone_view=(105, 120), edges=True),
        Case("webcam", "webcam", exif=False),
        Case("sheet of paper", paper=True),
    ],
    ids=lambda case: case.name,
)
def test_the_bound_holds_and_is_not_padded(case):
    tally = trials(case, photos=40, seed=1)
    # 400 distances can't pin 99% down any closer. The benchmark runs 3000.
    assert tally.held >= 0.975
    assert tally.padding < 1.5
    assert tally.wrong_way == 0
    # From straight above, a sheet of paper can't always show which way the table slopes.
    assert tally.refused <= (0.05 * len(tally.rows) if case.paper else 0)


def test_corners_and_sides_come_in_any_order():
    for corners in itertools.permutations(taps(CORNERS)):
        found = fit(Rectangle((36, 48), corners))
        assert found.sure
        assert across(found).distance == pytest.approx(20, abs=0.01)


def test_a_picture_that_fits_both_ways_round_is_not_sure():
    camera = SimulatedCamera.looking_at((48, 44), tilt=45)
    rectangle = Rectangle((48, 44), taps([(0, 0), (48, 0), (48, 44), (0, 44)], camera=camera))
    assert not fit(rectangle, None).sure
    told = fit(replace(rectangle, long_first=False), None)
    assert (told.sure, told.long_first) == (True, False)


def test_a_mistyped_side_is_noticed_and_the_bound_reaches_the_truth():
    found = fit(Rectangle((48, 30), taps(CORNERS)))
    assert found.trouble == "size"
    assert 0.5 < abs(across(found).distance - 20) < across(found).error


def test_edge_taps_find_a_wide_lens():
    camera = SimulatedCamera.looking_at(
        (48, 36), tilt=25, field_of_view=100, distortion=(-0.25, 0.07, 0, 0, 0)
    )
    found = fit(Rectangle((48, 36), taps(CORNERS, camera=camera), taps(MIDDLES, camera=camera)), None)
    assert found.fit.beliefs.lens == "wide"
    assert abs(across(found, camera).distance - 20) < across(found, camera).error < 0.7


def test_edge_taps_tighten_the_bound_and_a_stray_one_is_left_out():
    plain = Rectangle((48, 36), taps(CORNERS))
    bound = across(fit(plain, None)).error
    assert across(fit(replace(plain, edges=taps(MIDDLES)), None)).error < 0.75 * bound
    stray = fit(replace(plain, edges=taps([*MIDDLES, (20, 9)])), None)
    assert (stray.trouble, across(stray).error) == ("edges", pytest.approx(bound))


def test_a_thick_book_gives_the_scale_of_the_table_under_it():
    book = Rectangle((11, 8), taps([(20, 14), (31, 14), (31, 22), (20, 22)], z=1), thickness=1)
    assert across(fit(book)).distance == pytest.approx(20, abs=0.02)


def test_any_four_taps_give_a_camera_or_a_sentence():
    rng = np.random.default_rng(0)
    outcomes = set()
    for _ in range(25):
        corners = tuple(Tap(*pixel) for pixel in rng.uniform(0, 1080, (4, 2)))
        try:
            outcomes.add(bool(np.isfinite(fit(Rectangle((48, 36), corners), None).fit.causes).all()))
        except CalibrationError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_a_playing_card_is_too_small_to_show_the_slope():
    card = Rectangle((3.5, 2.5), taps([(22, 17), (25.5, 17), (25.5, 19.5), (22, 19.5)]))
    with pytest.raises(CalibrationError, match="too small in the picture"):
        fit(card)


@pytest.mark.parametrize(
    ("corners", "words"),
    [
        ([(0, 0), (900, 0), (450, 700), (450, 200)], "inside the other three"),
        ([(0, 0), (450, 2), (900, 0), (450, 700)], "in a line"),
        ([(5, 5)] * 4, "too close together"),
    ],
)
def test_corners_that_make_no_rectangle_get_a_sentence(corners, words):
    with pytest.raises(CalibrationError, match=words):
        in_order([Tap(*corner) for corner in corners])
