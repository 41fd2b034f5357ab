"""The stated errors are tested as predictions, against many evenings with known answers."""

import numpy as np

from tablesight.calibration.lens import CameraHints
from tablesight.samples.camera import SimulatedCamera
from tablesight.samples.render import render
from tablesight.samples.scatter import scatter
from tablesight.samples.scene import Scene
from tablesight.tabletop.distance import gaps, within
from tablesight.tabletop.pieces import Standing
from tablesight.vision.reading import read_table
from tests.vision.trials import RIGS, make_trial, range_errors


def test_the_bound_holds_99_times_in_100_and_is_not_padded():
    trials = [
        make_trial(seed, list(RIGS)[seed % 3], edges=seed % 2 == 0, height=seed % 5 > 0) for seed in range(60)
    ]
    results = [range_errors(trial) for trial in trials]
    errors, bounds = np.vstack([rows for rows, _ in results]).T
    assert np.mean(errors <= bounds) >= 0.99
    # A bound a third narrower would be dishonest.
    assert np.mean(errors <= bounds * 2 / 3) < 0.99
    assert np.percentile(errors, 95) < 1 / 16
    assert sum(bool(warnings) for _, warnings in results) <= 1


def test_verdicts_near_the_limit_of_range_are_right_or_marked_close():
    wrong = decided = asked = 0
    for seed in range(5):
        rng = np.random.default_rng(seed)
        table, truth = scatter((36, 24), rng, units=16, terrain=2)
        camera = SimulatedCamera.looking_at(table.size, picture_size=(1600, 900), tilt=rng.uniform(0, 25))
        picture = render(Scene.of(table, truth, rng), camera, seed=seed)
        places = read_table(picture, table, CameraHints(height=camera.height + rng.uniform(-0.5, 0.5))).places
        units = [
            standing for standing in truth if standing.piece.kind == "unit" and standing.piece.id in places
        ]
        found = gaps([Standing(unit.piece, places[unit.piece.id]) for unit in units])
        for pair, true in gaps(units).items():
            # Each target lies within an eighth of an inch of its attacker's limit.
            limit = true.distance + rng.uniform(-1 / 8, 1 / 8)
            verdict = within(found[pair].distance, found[pair].error, limit)
            asked += 1
            decided += verdict != "close"
            wrong += verdict not in ("close", within(true.distance, 0, limit))
    assert decided > asked / 2
    assert wrong < decided / 100
