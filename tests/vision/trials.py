"""Random evenings with known answers. The tags' pixels are projected and not drawn, so hundreds are quick."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tablesight.calibration.lens import CameraHints
from tablesight.calibration.marks import PROBES
from tablesight.samples.camera import SimulatedCamera
from tablesight.samples.scatter import scatter
from tablesight.samples.scene import anchor_cards, card_of
from tablesight.tabletop.distance import gaps
from tablesight.tabletop.pieces import Standing
from tablesight.tabletop.table import Table
from tablesight.vision.placing import place_all
from tablesight.vision.tags.sighting import SQUARE, Sighting

SIZE = (48.0, 36.0)
PIXEL_NOISE = 0.03
# Tilt in degrees, field of view and k1, each as a range.
RIGS = {
    "overhead": ((0, 6), (65, 85), (-0.1, 0.1)),
    "tripod": ((25, 45), (65, 85), (-0.1, 0.1)),
    "wide lens": ((0, 15), (85, 95), (-0.28, -0.15)),
}


@dataclass
class Trial:
    table: Table
    truth: list[Standing]
    cards: tuple
    sightings: dict[int, Sighting]
    hints: CameraHints
    camera: SimulatedCamera


@cache
def _layout(seed):
    return scatter(SIZE, np.random.default_rng(seed), units=20, terrain=4)


def _sighted(card, camera, print_scale, rng):
    points = card.table_from_card(SQUARE * PROBES * card.size * print_scale / 2)
    pixels = camera.project(points) + rng.normal(0, PIXEL_NOISE, (4, 2))
    return Sighting(card.tag, pixels, PIXEL_NOISE**2 * np.eye(8))


def _as_typed(piece, rng):
    """Heights come off a ruler."""
    tag_height = piece.tag.height + rng.normal(0, 0.02) * (piece.tag.height > 0.2)
    floors = tuple(floor + rng.normal(0, 0.02) * (floor > 0) for floor in piece.floors)
    return replace(piece, tag=replace(piece.tag, height=tag_height), floors=floors)


def make_trial(seed, rig, *, edges=True, hidden=(), height=True, knocked=0.0):
    rng = np.random.default_rng(seed)
    table, truth = _layout(seed % 8)
    tilt, field, k1 = (rng.uniform(*span) for span in RIGS[rig])
    k2 = 0.3 * abs(k1) + rng.normal(0, 0.02) if k1 < -0.1 else rng.normal(0, 0.04)
    camera = SimulatedCamera.looking_at(
        SIZE,
        tilt=tilt,
        spin=rng.choice([0, 180]) + rng.normal(0, 5),
        field_of_view=field,
        distortion=(k1, k2, *rng.normal(0, 0.0006, 2), 0),
        centre_offset=tuple(rng.normal(0, 15, 2)),
    )
    print_scale = rng.uniform(0.985, 1.015)
    cards = anchor_cards(table, rng, edges=edges, print_scale=print_scale)
    lying = [replace(card, tilt=rng.normal(0, 0.3)) for card in cards if card.tag not in hidden]
    if knocked:
        way = np.exp(1j * rng.uniform(0, 2 * np.pi)) * knocked
        lying[1] = replace(lying[1], at=(lying[1].at[0] + way.real, lying[1].at[1] + way.imag))
    lying += [card_of(standing, tilt=rng.normal(0, 1.0)) for standing in truth]
    typed = replace(
        table,
        size=tuple(np.add(SIZE, rng.uniform(-1 / 32, 1 / 32, 2))),
        pieces=tuple(_as_typed(piece, rng) for piece in table.pieces),
    )
    hints = CameraHints(height=camera.height + rng.uniform(-0.5, 0.5) if height else None)
    return Trial(
        typed, truth, cards, {c.tag: _sighted(c, camera, print_scale, rng) for c in lying}, hints, camera
    )


def range_errors(trial):
    """For each pair of units within 24 in, its error and its stated bound; and the calibration's warnings."""
    placing = place_all(trial.table, trial.sightings, trial.hints, trial.camera.picture_size)
    units = [standing for standing in trial.truth if standing.piece.kind == "unit"]
    true = gaps(units)
    found = gaps([Standing(unit.piece, placing.footings[unit.piece.id].place) for unit in units])
    rows = [
        (abs(found[pair].distance - gap.distance), found[pair].error)
        for pair, gap in true.items()
        if gap.distance <= 24
    ]
    return np.array(rows), placing.calibration.warnings
