"""Processor time a frame for the tracker, beside stock cv2.aruco on the same frames, decoding aside.

Run from the checkout: python -m benchmarks.tracking
"""

import time
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from tablesight.calibration.lens import CameraHints
from tablesight.samples.camera import SimulatedCamera
from tablesight.samples.render import Studio
from tablesight.samples.scatter import scatter
from tablesight.samples.scene import Arm, Scene
from tablesight.vision.tracking import Tracker

FPS = 30
TABLES = {
    "1080p, 24 units": ((48, 36), (1920, 1080), 24, 5),
    "4K, 80 units": ((72, 48), (3840, 2160), 80, 20),
}


def hands_moving(scene: Scene, moves: int) -> Iterator[Scene]:
    """An arm reaches in, shifts a model and goes, again and again without a pause."""
    for index in range(moves):
        unit = scene.standings[index + 1]
        x, y = unit.place.xy
        after = replace(unit, place=replace(unit.place, x=x + 0.3))
        for step, hand in enumerate([*np.linspace(-6, y, 20), *np.linspace(y, -6, 20)]):
            if step == 20:
                scene = replace(scene, standings=tuple(after if s is unit else s for s in scene.standings))
            yield replace(scene, arms=(Arm((x, float(hand)), (x + 4, float(hand) - 45)),))
    yield from [scene] * 10


def compare(tracker: Tracker, studio: Studio, scenes: list[Scene], start: float) -> tuple[float, float, int]:
    stock = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_250))
    ours, theirs, moves = [], [], 0
    for index, scene in enumerate(scenes):
        frame = studio.frame(scene)
        before = time.process_time()
        moves += sum(change.event == "moved" for change in tracker.see(frame, start + index / FPS))
        ours.append(time.process_time() - before)
        if index % 20 == 0:
            before = time.process_time()
            stock.detectMarkers(frame)
            theirs.append(time.process_time() - before)
    return float(np.mean(ours)), float(np.mean(theirs)), moves


def main() -> None:
    cv2.setNumThreads(1)
    print(
        "| Table | Frames | Tablesight | Stock `detectMarkers` | Share | Moves reported "
        "|\n|---|---|---|---|---|---|"
    )
    for name, (size, picture_size, units, terrain) in TABLES.items():
        rng = np.random.default_rng(0)
        table, standings = scatter(size, rng, units=units, terrain=terrain)
        camera = SimulatedCamera.looking_at(size, picture_size=picture_size)
        scene, studio = Scene.of(table, standings, rng), Studio(camera)
        tracker = Tracker(table, CameraHints(height=camera.height))
        tracker.see(studio.frame(scene), 0)
        clock = 0.0
        for phase, scenes, moves in (
            ("Still, while tags are averaged", [scene] * 300, 0),
            ("", [scene] * (30 * (units + terrain + 8)), 0),
            ("Still", [scene] * 600, 0),
            ("Hands moving", list(hands_moving(scene, 6)), 6),
        ):
            if phase:
                ours, stock, said = compare(tracker, studio, scenes, clock)
                times = f"{ours * 1e3:.2f} ms | {stock * 1e3:.0f} ms | 1/{stock / ours:.0f}"
                print(f"| {name} | {phase} | {times} | {said} of {moves} |", flush=True)
            else:
                for index in range(0, len(scenes), 7):
                    tracker.see(studio.frame(scene), clock + index / FPS)
            clock += len(scenes) / FPS


if __name__ == "__main__":
    main()
