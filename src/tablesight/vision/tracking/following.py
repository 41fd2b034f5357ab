"""A table that has been found, followed from frame to frame."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from tablesight.calibration.lens import CameraHints
from tablesight.errors import CalibrationError
from tablesight.tabletop.table import Table
from tablesight.vision.pictures import Pixels
from tablesight.vision.reading import Reading, seen_once
from tablesight.vision.second_look import second_look
from tablesight.vision.tags.reader import TagReader
from tablesight.vision.tags.sighting import Sighting
from tablesight.vision.tags.squares import Pyramid, grey_of
from tablesight.vision.tracking.bearings import Bearings
from tablesight.vision.tracking.bump import follow
from tablesight.vision.tracking.casualties import CALM, look_for_gaps
from tablesight.vision.tracking.landings import Landings
from tablesight.vision.tracking.lookout import Lookout
from tablesight.vision.tracking.motion import BUSY, STILL, Motion
from tablesight.vision.tracking.roster import Roster
from tablesight.vision.tracking.watch import Watch
from tablesight.vision.view import View

_CHORES_EVERY = 0.12  # seconds
_A_BUMP = 1.0  # pixels; less is drift, and is followed without a word


class LostError(Exception):
    """The camera has moved, and the tags don't say where to."""


class Following:
    def __init__(
        self, table: Table, hints: CameraHints, roster: Roster, reading: Reading, pixels: Pixels, time: float
    ) -> None:
        self._table, self._roster = table, roster
        self._reader = TagReader(table.dictionary)
        self.bearings = Bearings(table, hints, reading)
        self.landings = Landings(table, roster, self.bearings)
        self._chores_at = self._hunted_at = time
        self._shaken_at: float | None = None
        self._watch_afresh(reading.sightings.values(), pixels, time)
        self.lookout.spares = [Watch(sighting, pixels, time) for sighting in reading.doubled]
        self.landings.land(reading.sightings, self.lookout.watches, time)

    @property
    def view(self) -> View:
        return self.bearings.view

    def _watch_afresh(self, sightings: Iterable[Sighting], pixels: Pixels, time: float) -> None:
        watches = {sighting.number: Watch(sighting, pixels, time) for sighting in sightings}
        sizes = [entry.piece.tag.size for entry in self._roster.entries.values() if entry.piece.tag]
        inch = self.view.usual_pixels_per_inch
        smallest = inch * min(sizes, default=self._table.anchor_size)
        largest = max(*(watch.sighting.side for watch in watches.values()), inch * max(sizes, default=0))
        self._motion = Motion(pixels, smallest, self.view.rim(), time)
        self.lookout = Lookout(self._reader, self._motion, largest)
        self.lookout.watches = watches
        # They are windows on the old picture, and would show other ground, which looks like an empty place.
        for entry in self._roster.entries.values():
            entry.surroundings = None

    def see(self, pixels: Pixels, time: float) -> bool:
        """Returns whether the camera has moved."""
        self._motion.see(pixels, time)
        if self._shaken_at is not None:
            # A refit is dear and a moving picture is blurred, so it waits a little for the camera to stop.
            waited = time - self._motion.stirred_at >= STILL or time - self._shaken_at >= BUSY
            return waited and self.refit(pixels, time)
        strange, averaged = self.lookout.look(pixels, time)
        if strange and not self.lookout.camera_stayed(pixels, self.bearings.anchors):
            self._shaken_at = time
            return False
        self.landings.correct(averaged, self.lookout.watches)
        self._arrive(strange, pixels, time)
        if time - self._chores_at >= _CHORES_EVERY:
            self._chores_at = time
            self._chores(pixels, time)
        return False

    def _arrive(self, strange: Sequence[Sighting], pixels: Pixels, time: float) -> None:
        resting = self.lookout.at_rest(strange, pixels, time)
        if real := [sighting for sighting in resting if not self.landings.is_artwork(sighting)]:
            self.landings.land(self.lookout.adopt(real, pixels, time), self.lookout.watches, time)

    def _chores(self, pixels: Pixels, time: float) -> None:
        watches = self.lookout.watches
        if time - self._motion.stirred_at > CALM / 2:
            self._hunt(pixels, time)
            if self.lookout.spares and not self._motion.arm_in_view():
                self.landings.land(self.lookout.forget_spares(time), watches, time)
            pieces = (watches.keys() & self._roster.entries.keys()) - self.landings.aloft
            if self.bearings.is_worth_fitting_again(len(pieces)):
                with suppress(LostError):
                    self._calibrate()
        self.landings.review(watches, time)
        look_for_gaps(self._roster, watches, self.landings.aloft, self.view, self._motion, time)

    def _hunt(self, pixels: Pixels, time: float) -> None:
        """Once after a piece is lost, in case it was put down with a shadow across its tag."""
        lost = {
            number: entry.piece.tag.size
            for number, entry in self._roster.entries.items()
            if entry.piece.tag
            and (watch := self.lookout.watches.get(number))
            and (watch.lost_at or 0) > self._hunted_at
        }
        if lost and not self._motion.arm_in_view():
            self._hunted_at = time
            known = [watch.sighting for watch in self.lookout.visible()]
            found = second_look(self._reader, grey_of(pixels), self.view.calibration, lost, known)
            self._arrive(self.lookout.unfamiliar(found, pixels, time), pixels, time)

    def _calibrate(self) -> None:
        """Fits again to every tag at its remembered place, seen now or not."""
        aloft = self.landings.aloft
        sightings = {n: watch.sighting for n, watch in self.lookout.watches.items() if n not in aloft}
        try:
            placing = self.bearings.fit(sightings)
        except CalibrationError as error:
            raise LostError from error
        for number, entry in self._roster.entries.items():
            if footing := placing.footings.get(entry.piece.id):
                self._roster.correct(number, footing)

    def refit(self, pixels: Pixels, time: float) -> bool:
        """Follows the camera to wherever it is now. Returns whether that is somewhere else."""
        entries, watches, laid = self._roster.entries, self.lookout.watches, self.bearings.laid
        resting = watches.keys() - self.landings.aloft
        heights = dict.fromkeys(laid, 0.0) | {
            number: entry.place.z + entry.piece.tag.height
            for number, entry in entries.items()
            if entry.place and entry.piece.tag and number in resting and not entry.removed
        }
        before = {number: laid.get(number) or watches[number].sighting for number in heights}
        found = self._reader.search(Pyramid(pixels))
        bump = follow(self.view.calibration.camera, before, heights, seen_once(found))
        if bump is None:
            raise LostError
        self.bearings.lay(bump.sightings)
        self.landings.aloft.clear()
        self._shaken_at = None
        self._watch_afresh(bump.sightings.values(), pixels, time)
        for number, watch in self.lookout.watches.items():
            if number not in bump.seen:
                watch.lose(time)
        self._calibrate()
        self.lookout.glimpse([sighting for sighting in found if sighting.number not in bump.seen], time)
        return bump.shift > _A_BUMP
