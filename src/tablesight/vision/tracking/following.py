"""A table that has been found, followed from frame to frame."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from tablesight.calibration.lens import CameraHints
from tablesight.errors import CalibrationError
from tablesight.tabletop.pieces import Standing
from tablesight.tabletop.places import Place
from tablesight.tabletop.table import POINTER_TAG, TEMPLATE_TAG, Table
from tablesight.vision.anchors import anchor_numbers, listed
from tablesight.vision.footing import Footing
from tablesight.vision.placing import (
    Placing,
    camera_height_advice,
    could_be_its_piece,
    find_footings,
    place_all,
    place_tool,
    tool_numbers,
)
from tablesight.vision.reading import Reading, seen_once, tag_warnings, view_warnings
from tablesight.vision.second_look import second_look
from tablesight.vision.snapshot import Snapshot
from tablesight.vision.tags.reader import TagReader
from tablesight.vision.tags.sighting import Sighting
from tablesight.vision.tags.squares import Pyramid, grey_of
from tablesight.vision.tracking.bump import follow
from tablesight.vision.tracking.casualties import CALM, look_for_gaps
from tablesight.vision.tracking.lookout import Lookout
from tablesight.vision.tracking.motion import BUSY, STILL, Motion
from tablesight.vision.tracking.roster import Roster
from tablesight.vision.tracking.watch import Watch
from tablesight.vision.view import Pixels, View

_HIDDEN_AFTER = 0.8  # seconds, so that a passing hand doesn't make pieces blink
_HELD_ALOFT = 2.0
_CHORES_EVERY = 0.12
_A_BUMP = 1.0  # pixels; less is drift, and is followed without a word
_KNOCKED = 0.08  # inches


class LostError(Exception):
    """The camera has moved, and the tags don't say where to."""


class Following:
    def __init__(
        self, table: Table, hints: CameraHints, roster: Roster, reading: Reading, pixels: Pixels, time: float
    ) -> None:
        self._table, self._hints, self._roster = table, hints, roster
        self._anchors, self._tools = anchor_numbers(table), tool_numbers(table)
        self._reader = TagReader(table.dictionary)
        self._laid = {n: sighting for n, sighting in reading.sightings.items() if n in self._anchors}
        """Each anchor where it lay when the table was found. Knocking a card doesn't move the table."""
        self._knocked: set[int] = set()
        self._aloft: set[int] = set()
        self._tool_places: dict[int, Place | None] = {}
        self._chores_at = self._hunted_at = time
        self._shaken_at: float | None = None
        self._state: object = None
        self._snapshot = Snapshot()
        self._take(reading.placing, reading.mirrored)
        self._watch_afresh(reading.sightings.values(), pixels, time)
        self._lookout.spares = [Watch(sighting, pixels, time) for sighting in reading.doubled]
        self._locate(reading.sightings, time)

    def _take(self, placing: Placing, mirrored: bool) -> None:
        self.view = View(placing.calibration, mirrored)
        self.learnt = placing.calibration.learnt(self._hints.learnt)
        self._evidence = (len(self._laid), len(placing.footings))
        self._edition = object()

    def _watch_afresh(self, sightings: Iterable[Sighting], pixels: Pixels, time: float) -> None:
        watches = {sighting.number: Watch(sighting, pixels, time) for sighting in sightings}
        width, depth = self.view.size
        sizes = [entry.piece.tag.size for entry in self._roster.entries.values() if entry.piece.tag]
        inch = self.view.pixels_per_inch((width / 2, depth / 2))
        largest = max(*(watch.sighting.side for watch in watches.values()), inch * max(sizes, default=0))
        self._motion = Motion(
            pixels, inch * min(sizes, default=self._table.anchor_size), self.view.rim(), time
        )
        self._lookout = Lookout(self._reader, self._motion, largest)
        self._lookout.watches = watches

    def see(self, pixels: Pixels, time: float) -> bool:
        """Returns whether the camera has moved."""
        self._motion.see(pixels, time)
        if self._shaken_at is not None:
            # A refit is dear and a moving picture is blurred, so it waits a little for the camera to stop.
            waited = time - self._motion.stirred_at >= STILL or time - self._shaken_at >= BUSY
            return waited and self.refit(pixels, time)
        strange, averaged = self._lookout.look(pixels, time)
        if strange and not self._lookout.camera_stayed(pixels, self._anchors):
            self._shaken_at = time
            return False
        self._correct(averaged)
        self._arrive(strange, pixels, time)
        if time - self._chores_at >= _CHORES_EVERY:
            self._chores_at = time
            self._chores(pixels, time)
        return False

    def _arrive(self, strange: Sequence[Sighting], pixels: Pixels, time: float) -> None:
        if resting := [
            tag for tag in self._lookout.at_rest(strange, pixels, time) if not self._is_artwork(tag)
        ]:
            self._locate(self._lookout.adopt(resting, pixels, time), time)

    def _is_artwork(self, sighting: Sighting) -> bool:
        """It has the number of a piece that is known, but quite another size."""
        entry = self._roster.entries.get(sighting.number)
        return bool(entry and entry.place) and not could_be_its_piece(
            self._table, self.view.calibration, sighting
        )

    def _chores(self, pixels: Pixels, time: float) -> None:
        watches = self._lookout.watches
        if time - self._motion.stirred_at > CALM / 2:
            self._hunt(pixels, time)
            if self._lookout.spares and not self._motion.arm_in_view():
                self._locate(self._lookout.forget_spares(time), time)
            pieces = len(watches.keys() & self._roster.entries.keys())
            if len(self._laid) > self._evidence[0] or pieces > 1.5 * self._evidence[1] + 3:
                self._evidence = (len(self._laid), pieces)
                with suppress(LostError):
                    self._calibrate()
        for number in [n for n in self._aloft if watches[n].lost_at is not None]:
            self._aloft.remove(number)
            del watches[number]
        landed = [n for n in self._aloft if time - watches[n].since >= _HELD_ALOFT]
        back = [
            number
            for number, entry in self._roster.entries.items()
            if entry.removed and entry.empty_since and number in watches and watches[number].lost_at is None
        ]
        self._locate(landed + back, time)
        look_for_gaps(self._roster, watches, self._aloft, self.view, self._motion, time)

    def _hunt(self, pixels: Pixels, time: float) -> None:
        """Once after a piece is lost, in case it was put down with a shadow across its tag."""
        lost = {
            number: entry.piece.tag.size
            for number, entry in self._roster.entries.items()
            if entry.piece.tag
            and (watch := self._lookout.watches.get(number))
            and (watch.lost_at or 0) > self._hunted_at
        }
        if lost and not self._motion.arm_in_view():
            self._hunted_at = time
            known = [watch.sighting for watch in self._lookout.visible()]
            found = second_look(self._reader, grey_of(pixels), self.view.calibration, lost, known)
            self._arrive(self._lookout.unfamiliar(found, pixels, time), pixels, time)

    def _footings(self, numbers: Iterable[int]) -> dict[int, Footing]:
        sightings = {n: self._lookout.watches[n].sighting for n in numbers if n in self._roster.entries}
        if not sightings:
            return {}
        self._edition = object()
        footings = find_footings(
            self._table, self.view.calibration, sightings, self._roster.terrain(sightings)
        )
        return {number: footings[self._roster.entries[number].piece.id] for number in sightings}

    def _locate(self, numbers: Iterable[int], time: float) -> None:
        """Takes note of tags that have come to rest."""
        numbers, watches, entries = set(numbers), self._lookout.watches, self._roster.entries
        for number in numbers & self._anchors:
            self._anchor_seen(watches[number].sighting)
        for number in numbers & self._tools:
            place = place_tool(
                self._table, self.view.calibration, watches[number].sighting, self._roster.terrain()
            )
            self._tool_places[number], self._edition = place, object()
        for number, footing in self._footings(sorted(numbers)).items():
            # A model that seems to float is in somebody's hand, unless it stays there.
            if footing.aloft and entries[number].place and time - watches[number].since < _HELD_ALOFT:
                self._aloft.add(number)
                continue
            self._aloft.discard(number)
            self._roster.put(number, footing, replace(self._table, size=self.view.size), time)
        if any(entries[number].piece.kind == "terrain" for number in numbers & entries.keys()):
            self._correct(
                n for n, entry in entries.items() if n in watches and entry.footing and entry.footing.warning
            )

    def _correct(self, numbers: Iterable[int]) -> None:
        for number, footing in self._footings(
            set(numbers) & self._lookout.watches.keys() - self._aloft
        ).items():
            self._roster.correct(number, footing)

    def _anchor_seen(self, sighting: Sighting) -> None:
        laid = self._laid.get(sighting.number)
        if laid is None:
            self._laid[sighting.number] = sighting
        elif f"anchor {sighting.number}" in self.view.calibration.doubted:
            # It was out of place from the start, and somebody is putting that right.
            self._laid[sighting.number], self._evidence = sighting, (0, 0)
        elif sighting.distance_to(laid) / sighting.side * self._table.anchor_size > _KNOCKED:
            self._knocked.add(sighting.number)
        else:
            self._knocked.discard(sighting.number)
        self._edition = object()

    def _calibrate(self) -> None:
        """Fits again to every tag at its remembered place, seen now or not."""
        sightings = {
            n: watch.sighting for n, watch in self._lookout.watches.items() if n not in self._aloft
        } | self._laid
        try:
            placing = place_all(
                self._table, sightings, self._hints, self.view.calibration.camera.picture_size
            )
        except CalibrationError as error:
            raise LostError from error
        self._take(placing, self.view.mirrored)
        for number, entry in self._roster.entries.items():
            if footing := placing.footings.get(entry.piece.id):
                self._roster.correct(number, footing)

    def refit(self, pixels: Pixels, time: float) -> bool:
        """Follows the camera to wherever it is now. Returns whether that is somewhere else."""
        entries, watches = self._roster.entries, self._lookout.watches
        heights = dict.fromkeys(self._laid, 0.0) | {
            number: entry.place.z + entry.piece.tag.height
            for number, entry in entries.items()
            if entry.place
            and entry.piece.tag
            and number in watches
            and not entry.removed
            and number not in self._aloft
        }
        before = {number: self._laid.get(number) or watches[number].sighting for number in heights}
        found = self._reader.search(Pyramid(pixels))
        bump = follow(self.view.calibration.camera, before, heights, seen_once(found))
        if bump is None:
            raise LostError
        self._laid = {n: sighting for n, sighting in bump.sightings.items() if n in self._anchors}
        self._aloft.clear()
        self._shaken_at = None
        self._watch_afresh(bump.sightings.values(), pixels, time)
        for number, watch in self._lookout.watches.items():
            if number not in bump.seen:
                watch.lose(time)
                if number in entries:
                    entries[number].surroundings = None
        self._calibrate()
        self._lookout.glimpse([sighting for sighting in found if sighting.number not in bump.seen], time)
        return bump.shift > _A_BUMP

    def snapshot(self, time: float) -> Snapshot:
        """The same object as last time, unless something has changed."""
        entries, watches = self._roster.entries, self._lookout.watches
        gone = {n for n, w in watches.items() if w.lost_at is not None and time - w.lost_at >= _HIDDEN_AFTER}
        lifted = {
            n for n, entry in entries.items() if entry.empty_since is not None and not entry.removed
        } | self._aloft
        removed = {number for number, entry in entries.items() if entry.removed}
        doubled = {spare.number for spare in self._lookout.spares}
        state = (self._edition, gone, lifted, removed, doubled, len(watches))
        if state == self._state:
            return self._snapshot
        self._state = state

        def ids(numbers: Iterable[int]) -> frozenset[str]:
            return frozenset(entries[n].piece.id for n in numbers if n in entries and entries[n].place)

        footings = {
            entry.piece.id: entry.footing for entry in entries.values() if entry.footing and not entry.removed
        }
        tools = {
            number: place for number, place in self._tool_places.items() if number in watches.keys() - gone
        }
        self._snapshot = Snapshot(
            self.view,
            {entry.piece.id: entry.place for entry in entries.values() if entry.place},
            hidden=ids(gone | lifted | removed | (entries.keys() - watches.keys())),
            lifted=ids(lifted),
            removed=ids(removed),
            alternatives={
                key: footing.alternatives for key, footing in footings.items() if footing.alternatives
            },
            pointer=tools.get(POINTER_TAG),
            template=tools.get(TEMPLATE_TAG),
            warnings=(
                *self._warnings(watches.keys() - gone, doubled),
                *(f.warning for f in footings.values() if f.warning),
            ),
            learnt=self.learnt,
        )
        return self._snapshot

    def _warnings(self, seen: set[int], doubled: set[int]) -> Iterable[str]:
        yield from view_warnings(self._table, self.view, set(self._laid))
        standings = [
            Standing(entry.piece, entry.place) for entry in self._roster.entries.values() if entry.place
        ]
        yield from camera_height_advice(self.view.calibration, self._hints, standings)
        yield from tag_warnings(self._table, seen, doubled)
        if self._knocked:
            yield (
                f"Anchor {listed(self._knocked)} has been knocked. Measuring is unharmed, "
                "but put it back before next time."
            )
