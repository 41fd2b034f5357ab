"""Pieces and seeded random tables for the geometry tests."""

import itertools
import math
from dataclasses import replace

import numpy as np

from tablesight.tabletop.pieces import Piece, Standing, stand
from tablesight.tabletop.places import Doubt, Place
from tablesight.tabletop.shapes import Shape

SIZE = (48.0, 36.0)
_ids = itertools.count()


def unit(x, y, shape=None, *, height=1.2, z=0.0, facing=0.0, slop=0.0, name="Unit"):
    piece = Piece(str(next(_ids)), name, "unit", shape or Shape.circle(1), height)
    return Standing(piece, Place(x, y, z, facing, Doubt(slop)))


def terrain(x, y, shape, height=3.0, *, z=0.0, facing=0.0, slop=0.0, name="Terrain", blocks=True):
    piece = Piece(str(next(_ids)), name, "terrain", shape, height, blocks=blocks, floors=(height,))
    return Standing(piece, Place(x, y, z, facing, Doubt(slop)))


def wall(x, y, length, width, height=3.0, **keys):
    return terrain(x, y, Shape.rectangle(length, width), height, **keys)


def horseshoe(half=2.0, thick=0.3):
    """Open toward its nose."""
    inner = half - thick
    outside = [(half, half), (-half, half), (-half, -half), (half, -half)]
    return Shape.outline([*outside, (half, -inner), (-inner, -inner), (-inner, inner), (half, inner)])


def random_base(rng):
    length, width = rng.uniform(1.2, 2.4), rng.uniform(0.5, 1.2)
    shapes = [Shape.circle(width), Shape.circle(length), Shape.rectangle(length, width)]
    return [*shapes, Shape.oval(length, width)][rng.integers(4)]


def random_terrain(rng, x, y):
    shapes = [
        Shape.rectangle(rng.uniform(1, 6), 0.2),
        Shape.rectangle(*rng.uniform(1, 4, 2)),
        Shape.circle(rng.uniform(1, 3)),
        horseshoe(rng.uniform(1, 2)),
    ]
    facing, blocks = rng.uniform(0, 360), rng.random() < 0.85
    return terrain(x, y, shapes[rng.integers(4)], rng.uniform(0.3, 3), facing=facing, blocks=blocks)


def random_table(rng, units, scenery, size):
    """Units, each on whatever is under its centre and clear of the others, and terrain."""
    ground = [random_terrain(rng, *rng.uniform(0, size)) for _ in range(scenery)]
    army = []
    while len(army) < units:
        facing, height = rng.uniform(0, 360), rng.uniform(0.5, 2)
        new = unit(*rng.uniform(0, size), random_base(rng), facing=facing, height=height)
        new = stand(new.piece, new.place, ground)
        level = [other for other in ground if other.top > new.place.z]
        if not any(new.outline.intersects(other.outline) for other in army + level):
            army.append(new)
    return army, ground


def seen_by_camera(standing, noise=0.01):
    """With noise of its own, and a shift, a stretch and a twist that the whole table shares."""
    x, y = standing.place.xy
    own = ((noise, 0.0, 0.0), (0.0, noise, 0.0), (0.0, 0.0, noise))
    shared = ((0.02, 0.0, 0.0), (0.0, 0.02, 0.0), (x / 2000, y / 2000, 0.0), (-y / 2000, x / 2000, 1 / 2000))
    return Standing(standing.piece, replace(standing.place, doubt=Doubt(0.0, own, shared, "camera")))


def one_truth(rng, standings):
    """Where pieces that were `seen_by_camera` might really stand."""
    common = rng.normal(size=4)
    moved = []
    for standing in standings:
        place = standing.place
        x, y, turn = rng.normal(size=3) @ np.array(place.doubt.own) + common @ np.array(place.doubt.shared)
        true = Place(place.x + x, place.y + y, place.z, place.facing + math.degrees(turn))
        moved.append(Standing(standing.piece, true))
    return moved
