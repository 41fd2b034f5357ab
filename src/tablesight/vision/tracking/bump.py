"""Follows a camera that has moved, by the tags that haven't. A mat that slides comes to the same thing."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import cv2
import numpy as np

from tablesight.calibration import camera as cam
from tablesight.calibration.camera import Camera
from tablesight.vision.tags.sighting import Sighting

_AGREES = 1.2  # pixels
_LEAST_TAGS = 3
_LEAST_SHARE = 0.4
_CARRIED_NOISE = 0.08  # pixels


@dataclass(frozen=True)
class Bump:
    sightings: dict[int, Sighting]
    """Where each remembered tag is in the new picture, or would be if it were seen and had stayed."""
    seen: set[int]
    shift: float
    """How far the picture has moved, in pixels."""


def follow(
    camera: Camera, before: Mapping[int, Sighting], heights: Mapping[int, float], now: Mapping[int, Sighting]
) -> Bump | None:
    """None if too few tags agree on where the camera has gone."""
    points = {
        number: camera.on_plane(sighting.probes, heights[number]) for number, sighting in before.items()
    }
    matched = [number for number in points if number in now]
    if len(matched) < _LEAST_TAGS:
        return None
    found, turn, offset, _ = cv2.solvePnPRansac(
        np.vstack([points[number] for number in matched]),
        np.vstack([now[number].probes for number in matched]),
        camera.matrix,
        camera.distortion,
        iterationsCount=300,
        reprojectionError=_AGREES,
        confidence=0.999,
        flags=cv2.SOLVEPNP_SQPNP,
    )
    position = -cv2.Rodrigues(turn)[0].T @ offset.ravel() if found else np.zeros(3)
    if not position[2] > 0:
        return None
    values = camera.values.copy()
    values[cam.TURN], values[cam.POSITION], values[cam.LOG_HEIGHT] = (
        turn.ravel(),
        position[:2],
        math.log(position[2]),
    )
    moved = replace(camera, values=values)
    carried = {
        number: Sighting(
            number, moved.project(probes), before[number].covariance + _CARRIED_NOISE**2 * np.eye(8)
        )
        for number, probes in points.items()
        if moved.faces(probes).all()
    }
    seen = {
        number
        for number in matched
        if number in carried and carried[number].distance_to(now[number]) < _AGREES
    }
    if len(seen) < max(_LEAST_TAGS, _LEAST_SHARE * len(matched)):
        return None
    shift = max(before[number].distance_to(now[number]) for number in seen)
    return Bump(carried | {number: now[number] for number in seen}, seen, shift)
