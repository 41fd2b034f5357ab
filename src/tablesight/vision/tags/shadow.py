"""Finds the edge of a shadow that falls across a tag, which no smooth lighting can stand in for."""

from itertools import product

import numpy as np

from tablesight.calibration.camera import Floats

_BLACK = 0.08  # as a share of the paper's brightness
# Direction, distance from the tag's centre and curvature, where the black square spans -1 to 1.
_WAYS = np.arange(0, 2 * np.pi, np.pi / 8)
_EDGES = np.array(list(product(_WAYS, np.arange(-1.4, 1.5, 0.2), (0.0, 0.3, 0.7))))
_NUDGES = np.array(list(product((-1, 0, 1), repeat=3))) * (np.pi / 16, 0.1, 0.15)


def lighting_with_shadow(u: Floats, v: Floats, white: Floats, seen: Floats, softness: float) -> Floats:
    """For each pixel, its share of the brighter side's light. `white` is the pattern, blurred."""
    # Square roots give the shaded side a fair say.
    paper, seen = np.sqrt(_BLACK + (1 - _BLACK) * np.clip(white, 0, 1)), np.sqrt(seen)
    edges, step = _EDGES, max(len(u) // 350, 1)
    for nudge in (1.0, 0.5, 0.25, 0.0):
        sides = _sides(edges, u[::step], v[::step], softness)
        levels, explained = _levels(sides, paper[::step], seen[::step])
        best = int(explained.argmax())
        edge, (near, far) = edges[best], levels[best]
        edges, step = edge + nudge * _NUDGES, 1
    side = _sides(edge[None], u, v, softness)[0]
    light = np.maximum(near * (1 - side) + far * side, 0.1 * max(near, far, 1e-6)) ** 2
    return np.asarray(light / light.max())


def _sides(edges: Floats, u: Floats, v: Floats, softness: float) -> Floats:
    cos, sin = np.cos(edges[:, :1]), np.sin(edges[:, :1])
    past = cos * u + sin * v - edges[:, 1:2] - edges[:, 2:] * (cos * v - sin * u) ** 2
    return np.asarray(np.clip(0.5 + past / (3 * softness), 0, 1))


def _levels(sides: Floats, paper: Floats, seen: Floats) -> tuple[Floats, Floats]:
    """For each edge, the light on its two sides by least squares, and how much that explains."""
    parts = np.stack([(1 - sides) * paper, sides * paper], axis=1)
    matched = parts @ seen
    levels = np.linalg.solve(parts @ parts.mT + 1e-3 * np.eye(2), matched[..., None])[..., 0]
    return np.asarray(levels, np.float64), np.sum(levels * matched, axis=1)
