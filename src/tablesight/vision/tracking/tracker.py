"""Turns frames into snapshots and changes: finds the table, follows it, and finds it again if lost."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from tablesight.calibration.lens import CameraHints
from tablesight.errors import CalibrationError
from tablesight.tabletop.places import Place
from tablesight.tabletop.table import Table
from tablesight.vision.changes import Change
from tablesight.vision.pictures import Pixels
from tablesight.vision.reading import read_tags
from tablesight.vision.snapshot import Snapshot
from tablesight.vision.tracking.following import Following, LostError
from tablesight.vision.tracking.roster import Roster
from tablesight.vision.tracking.snapshots import Snapshots
from tablesight.vision.view import unmirrored

_RETRY = 0.5  # seconds
_LONGEST_TICK = 0.5
_ONE_BUMP = 2.0
_LOST = "The camera has moved and can't find the table again. Get three anchors or more into view."


class Tracker:
    """`known` places, such as a saved game's, stand until the camera sees otherwise."""

    def __init__(self, table: Table, hints: CameraHints, known: Mapping[str, Place] | None = None) -> None:
        self._table, self._hints = table, hints
        self._roster = Roster(table, known or {})
        self._following: Following | None = None
        self._problem: str | None = None
        self._clock = 0.0
        self._last_time: float | None = None
        self._tried_at = self._bumped_at = -math.inf
        self._snapshots = Snapshots(table, hints, self._roster)

    @property
    def snapshot(self) -> Snapshot:
        return self._snapshots.latest

    def see(self, pixels: Pixels, time: float) -> list[Change]:
        # The tracker's own clock stands still while the laptop sleeps, so no wait runs out unwatched.
        if self._last_time is not None:
            self._clock += min(max(time - self._last_time, 0), _LONGEST_TICK)
        self._last_time = time
        if self._following and self._following.view.calibration.camera.picture_size != pixels.shape[1::-1]:
            self._following, self._tried_at = None, -math.inf
        if self._following and not self._problem:
            try:
                if self._following.see(unmirrored(pixels, self._following.view.mirrored), self._clock):
                    self._bumped()
            except LostError:
                self._find(pixels)
        elif self._clock - self._tried_at >= _RETRY:
            self._find(pixels)
        if self._following and not self._problem:
            self._snapshots.take(self._following, self._clock)
        else:
            self._snapshots.take_adrift(self._problem)
        changes, self._roster.changes = self._roster.changes, []
        return [replace(change, time=time) for change in changes]

    def _bumped(self) -> None:
        if self._clock - self._bumped_at > _ONE_BUMP:
            self._roster.changes.insert(0, Change(self._clock, "camera-moved"))
        self._bumped_at = self._clock

    def _find(self, pixels: Pixels) -> None:
        self._tried_at = self._clock
        before = self._following
        if before and self._problem:
            with suppress(LostError):
                if before.refit(unmirrored(pixels, before.view.mirrored), self._clock):
                    self._bumped()
                self._problem = None
                return
        hints = replace(self._hints, learnt=before.bearings.learnt) if before else self._hints
        try:
            reading = read_tags(pixels, self._table, hints)
        except CalibrationError as error:
            self._problem = _LOST if before else str(error)
            return
        if before:
            self._bumped()
        self._problem = None
        self._following = Following(
            self._table, hints, self._roster, reading, unmirrored(pixels, reading.mirrored), self._clock
        )
