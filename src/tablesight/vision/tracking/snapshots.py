"""Puts what the tracker believes into snapshots."""

from collections.abc import Iterable, Iterator

from tablesight.calibration.lens import CameraHints
from tablesight.tabletop.pieces import Standing
from tablesight.tabletop.table import POINTER_TAG, TEMPLATE_TAG, Table
from tablesight.vision.anchors import anchors_named
from tablesight.vision.placing import camera_height_advice
from tablesight.vision.reading import tag_warnings, view_warnings
from tablesight.vision.snapshot import Snapshot
from tablesight.vision.tracking.following import Following
from tablesight.vision.tracking.roster import Roster

_HIDDEN_AFTER = 0.8  # seconds, so that a passing hand doesn't make pieces blink


class Snapshots:
    """`latest` stays the same object until something changes, so that readers can skip it cheaply."""

    def __init__(self, table: Table, hints: CameraHints, roster: Roster) -> None:
        self._table, self._hints, self._entries = table, hints, roster.entries
        self._state: object = None
        self.latest = self._adrift(None)

    def take_adrift(self, problem: str | None) -> None:
        if problem != self.latest.problem:
            self._state, self.latest = None, self._adrift(problem)

    def _adrift(self, problem: str | None) -> Snapshot:
        places = {entry.piece.id: entry.place for entry in self._entries.values() if entry.place}
        removed = self._ids(number for number, entry in self._entries.items() if entry.removed)
        return Snapshot(places=places, hidden=frozenset(places), removed=removed, problem=problem)

    def take(self, following: Following, time: float) -> None:
        entries, bearings, landings = self._entries, following.bearings, following.landings
        seen = {
            number
            for number, watch in following.lookout.watches.items()
            if watch.lost_at is None or time - watch.lost_at < _HIDDEN_AFTER
        }
        removed = {number for number, entry in entries.items() if entry.removed}
        emptied = {number for number, entry in entries.items() if entry.empty_since is not None}
        lifted = (emptied - removed) | landings.aloft
        doubled = {spare.number for spare in following.lookout.spares}
        footings = {e.piece.id: e.footing for e in entries.values() if e.footing and not e.removed}
        tools = {number: place for number, place in landings.tools.items() if number in seen}
        anchors = (set(bearings.laid), set(bearings.knocked))
        state = (bearings.view, anchors, seen, removed, lifted, doubled, footings, tools)
        if state == self._state:
            return
        self._state = state
        self.latest = Snapshot(
            bearings.view,
            {entry.piece.id: entry.place for entry in entries.values() if entry.place},
            hidden=self._ids((entries.keys() - seen) | lifted | removed),
            lifted=self._ids(lifted),
            removed=self._ids(removed),
            alternatives={key: each.alternatives for key, each in footings.items() if each.alternatives},
            pointer=tools.get(POINTER_TAG),
            template=tools.get(TEMPLATE_TAG),
            warnings=(
                *self._warnings(following, seen, doubled),
                *(footing.warning for footing in footings.values() if footing.warning),
            ),
            learnt=bearings.learnt,
        )

    def _ids(self, numbers: Iterable[int]) -> frozenset[str]:
        return frozenset(self._entries[n].piece.id for n in numbers if self._entries[n].place)

    def _warnings(self, following: Following, seen: set[int], doubled: set[int]) -> Iterator[str]:
        bearings = following.bearings
        yield from view_warnings(self._table, bearings.view, set(bearings.laid))
        standings = [Standing(entry.piece, entry.place) for entry in self._entries.values() if entry.place]
        yield from camera_height_advice(bearings.view.calibration, self._hints, standings)
        yield from tag_warnings(self._table, seen, doubled)
        if bearings.knocked:
            has, it = ("have", "them") if len(bearings.knocked) > 1 else ("has", "it")
            yield (
                f"{anchors_named(bearings.knocked)} {has} been knocked. Measuring is unharmed, "
                f"but put {it} back before next time."
            )
