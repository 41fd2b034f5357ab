"""Keeps watch on every tag while the camera is still, and says when one has come to rest somewhere new."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tablesight.vision.pictures import Pixels
from tablesight.vision.tags.reader import TagReader
from tablesight.vision.tags.sighting import Sighting
from tablesight.vision.tags.squares import Pyramid, find_squares
from tablesight.vision.tracking.motion import BUSY, STILL, Box, Motion
from tablesight.vision.tracking.watch import AVERAGED, Watch, box_round, cut_out, look_again, same_place

_SEARCH_EVERY = 0.06  # seconds
_RECHECK = 0.3
_AVERAGE_EVERY = 0.2
_AVERAGE_WITHIN = 120.0
_PATROL_EVERY = 2.0
_SPARE_GONE = 3.0
_WITNESSES = 2


@dataclass(frozen=True)
class _Glimpse:
    """A tag seen at a new place while something near it was still moving."""

    sighting: Sighting
    time: float


class Lookout:
    def __init__(self, reader: TagReader, motion: Motion, largest_tag: float) -> None:
        self._reader, self._motion = reader, motion
        self.watches: dict[int, Watch] = {}
        self.spares: list[Watch] = []
        """Copies of a tag that is, or was, in the picture twice."""
        self._margin = round(1.6 * largest_tag)
        self._glimpses: dict[int, _Glimpse] = {}
        self._searched_at = self._patrolled_at = self._drift_checked_at = -np.inf

    def everything(self) -> list[Watch]:
        return [*self.watches.values(), *self.spares]

    def visible(self) -> list[Watch]:
        return [watch for watch in self.everything() if watch.lost_at is None]

    def look(self, pixels: Pixels, time: float) -> tuple[list[Sighting], list[int]]:
        """Tags seen away from where they are watched, and the numbers of those just averaged."""
        strange: list[Sighting] = []
        averaged: list[int] = []
        if self._motion.unread and time - self._searched_at >= _SEARCH_EVERY:
            self._searched_at = time
            strange += self._check_disturbed(pixels, time)
            for box in self._motion.regions_to_read(time, self._margin):
                strange += self._search(pixels, box, time, strange)
        elif watch := self._next_on_patrol(time):
            count = len(watch.samples)
            if shifted := watch.check(self._reader, pixels, time, closely=True):
                strange.append(shifted)
            elif count < len(watch.samples) == AVERAGED:
                averaged.append(watch.number)
        return strange, averaged

    def _check_disturbed(self, pixels: Pixels, time: float) -> list[Sighting]:
        shifted = []
        for watch in self.everything():
            changed = self._motion.last_change(watch.box)
            settled = time - changed >= STILL
            due = watch.checked_at < changed + STILL and (settled or time - watch.checked_at >= _RECHECK)
            # A hand's shadow isn't worth fitting while it moves.
            if due and (sighting := watch.check(self._reader, pixels, time, hasty=not settled)):
                shifted.append(sighting)
        return shifted

    def _search(self, pixels: Pixels, box: Box, time: float, found: Sequence[Sighting]) -> list[Sighting]:
        pyramid = Pyramid(cut_out(pixels, box))
        near = [
            watch
            for watch in self.visible()
            if watch.box[0] < box[2]
            and watch.box[2] > box[0]
            and watch.box[1] < box[3]
            and watch.box[3] > box[1]
        ]
        for watch in near:
            if watch.checked_at < self._motion.last_change(watch.box):
                watch.check(self._reader, pixels, time, hasty=True)
        known = [*(watch.sighting for watch in near if watch.lost_at is None), *found]
        read = self._reader.read(pyramid, find_squares(pyramid), [s.shifted(-box[0], -box[1]) for s in known])
        return self.unfamiliar([sighting.shifted(*box[:2]) for sighting in read], pixels, time)

    def unfamiliar(self, sightings: Iterable[Sighting], pixels: Pixels, time: float) -> list[Sighting]:
        """Leaves out those that are a watched tag, back in view at its place."""
        strange = []
        for sighting in sightings:
            same = [
                w
                for w in self.everything()
                if w.number == sighting.number and same_place(w.sighting, sighting)
            ]
            if same:
                same[0].confirm(sighting, pixels, time)
            else:
                strange.append(sighting)
        return strange

    def _next_on_patrol(self, time: float) -> Watch | None:
        """One tag at a time is fitted again: to average it, then to catch drift that is too slow to see."""
        if time - self._patrolled_at < _AVERAGE_EVERY:
            return None
        self._patrolled_at = time
        fresh = [w for w in self.visible() if len(w.samples) < AVERAGED and time - w.since < _AVERAGE_WITHIN]
        if fresh:
            return max(fresh, key=lambda watch: (watch.since, len(watch.samples), -watch.fitted_at))
        if time - self._drift_checked_at < _PATROL_EVERY:
            return None
        self._drift_checked_at = time
        return min(self.everything(), key=lambda watch: watch.checked_at, default=None)

    def camera_stayed(self, pixels: Pixels, first: set[int]) -> bool:
        """Whether two tags far apart are just where they were. Those numbered in `first` are asked first."""
        witnesses: list[Watch] = []
        asked = sorted(self.watches.values(), key=lambda w: (w.lost_at is not None, w.number not in first))
        contrary = 0
        for watch in asked:
            near = any(
                np.linalg.norm(watch.sighting.centre - w.sighting.centre) < 5 * w.sighting.side
                for w in witnesses
            )
            if near or watch.resemblance(pixels) < 0.8:
                continue
            found = look_again(self._reader, pixels, watch.sighting)
            if found and same_place(found, watch.sighting):
                witnesses.append(watch)
            elif found:
                contrary += 1
            if len(witnesses) >= _WITNESSES + contrary or contrary > _WITNESSES:
                break
        return len(witnesses) >= _WITNESSES + contrary

    def at_rest(self, strange: Sequence[Sighting], pixels: Pixels, time: float) -> list[Sighting]:
        """Those of these, and of earlier glimpses, that have stopped moving."""
        resting = []
        for sighting in strange:
            glimpse = self._glimpses.get(sighting.number)
            if self._quiet(sighting, pixels, time):
                resting.append(sighting)
                self._glimpses.pop(sighting.number, None)
            elif not glimpse or not same_place(glimpse.sighting, sighting):
                self._glimpses[sighting.number] = _Glimpse(sighting, time)
        for number, glimpse in list(self._glimpses.items()):
            waited = time - glimpse.time
            if waited >= BUSY or (waited >= STILL / 2 and self._quiet(glimpse.sighting, pixels, time)):
                del self._glimpses[number]
                found = look_again(self._reader, pixels, glimpse.sighting)
                if found and (same_place(found, glimpse.sighting) or self._quiet(found, pixels, time)):
                    resting.append(found)
                elif found:
                    self._glimpses[number] = _Glimpse(found, time)
        return self.unfamiliar(resting, pixels, time)

    def glimpse(self, sightings: Iterable[Sighting], time: float) -> None:
        """Has these looked at again in a moment, to see whether they are at rest."""
        self._glimpses = {sighting.number: _Glimpse(sighting, time) for sighting in sightings}

    def _quiet(self, sighting: Sighting, pixels: Pixels, time: float) -> bool:
        return time - self._motion.last_change(box_round(sighting, 0.3, pixels)) >= STILL

    def adopt(self, resting: Sequence[Sighting], pixels: Pixels, time: float) -> list[int]:
        """Watches tags at their new places. Returns the numbers whose one true tag is now there."""
        adopted = []
        for sighting in resting:
            number, old = sighting.number, self.watches.get(sighting.number)
            spares = [spare for spare in self.spares if spare.number == number]
            for watch in [*spares, *([old] if old else [])]:
                watch.check(self._reader, pixels, time)
            twin = sum(other.number == number for other in resting) > 1
            # While a spare is out of sight, this could be the spare.
            if (
                twin
                or (old and old.lost_at is None)
                or any(spare.lost_at is not None or not old for spare in spares)
            ):
                self.spares = [spare for spare in self.spares if spare not in spares or spare.lost_at is None]
                self.spares.append(Watch(sighting, pixels, time))
            else:
                self.watches[number] = Watch(sighting, pixels, time)
                adopted.append(number)
        return adopted

    def forget_spares(self, time: float) -> list[int]:
        """With no arm in view, drops spares that have gone. Returns the numbers with just one tag left."""
        self.spares = [s for s in self.spares if s.lost_at is None or time - s.lost_at < _SPARE_GONE]
        settled = []
        for spare in list(self.spares):
            owner = self.watches.get(spare.number)
            alone = sum(other.number == spare.number for other in self.spares) == 1
            if alone and spare.lost_at is None and owner is None:
                self.spares.remove(spare)
                self.watches[spare.number] = spare
                settled.append(spare.number)
        return settled
