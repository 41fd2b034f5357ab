"""The game and the camera's snapshot side by side: where they agree, and where they don't."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from tablesight.rules import facts
from tablesight.rules.board import Board
from tablesight.rules.record import Record
from tablesight.rules.ruleset import RuleSet
from tablesight.tabletop.pieces import Piece, Standing, floors_at, stand
from tablesight.tabletop.places import Doubt, Place
from tablesight.tabletop.table import Table
from tablesight.vision.changes import MOVE_INCHES, has_moved
from tablesight.vision.snapshot import Snapshot

Status = Literal["seen", "placed", "provisional", "lifted", "ghost", "missing", "out"]

SAME_FLOOR = 0.25
"""Inches. No two floors of a building are nearer than this."""


@dataclass(frozen=True)
class Whereabouts:
    """Everything that is known of where one piece is."""

    piece: Piece
    recorded: Mapping[str, Any] | None
    """Its `place` fact."""
    noted: Mapping[str, Any] | None
    """Its `seen` fact."""
    camera: Place | None
    floors: tuple[Place, ...]
    """Its place on each floor, while the camera can't tell which it is on."""
    visible: bool
    removed: bool

    @cached_property
    def place(self) -> Place | None:
        """Where the game has it."""
        return facts.load_place(self.recorded) if self.recorded else self.piece.at

    @property
    def by_camera(self) -> bool:
        return self.recorded is not None and self.recorded["by"] == "camera"

    @property
    def floor_chosen(self) -> bool:
        return self.recorded is not None and "floor_chosen" in self.recorded

    @cached_property
    def agreed(self) -> bool:
        """The camera sees it where the game has it. Which floor is the camera's guess, until players say."""
        place, camera = self.place, self.camera
        if place is None or camera is None or has_moved(place, camera):
            return False
        return not self.floor_chosen or abs(place.z - camera.z) < SAME_FLOOR

    @property
    def is_old_news(self) -> bool:
        """The game has already taken account of where the camera sees it."""
        return bool(self.noted and self.camera and not has_moved(facts.load_place(self.noted), self.camera))

    @property
    def is_seen_better(self) -> bool:
        """The camera has settled a doubt, such as the floor, since its place was noted."""
        if self.noted is None or self.camera is None:
            return False
        sharper = self.noted["error"] - self.camera.error > MOVE_INCHES
        return bool(sharper or abs(self.noted["z"] - self.camera.z) >= SAME_FLOOR)


@dataclass(frozen=True, eq=False)
class Scene:
    board: Board
    rules: RuleSet
    snapshot: Snapshot
    whereabouts: Mapping[str, Whereabouts]
    statuses: Mapping[str, Status]

    def tap(self, x: float, y: float, slop: float) -> Place:
        """A spot on the map, with the camera's doubt if it was picked on the camera's picture."""
        view = self.snapshot.view
        return view.tap(x, y, slop) if view else Place(x, y, doubt=Doubt(slop))


def scene_of(
    table: Table, rules: RuleSet, record: Record, snapshot: Snapshot, *, stale: bool, earlier: Scene | None
) -> Scene:
    """`earlier` lends the outlines that it has already worked out."""
    known = dict(record.facts)
    live = not stale and snapshot.problem is None
    whereabouts = {piece.id: _whereabouts(piece, known, snapshot, live) for piece in table.pieces}
    statuses = {id_: _status(where, known, snapshot, live) for id_, where in whereabouts.items()}

    standings: dict[str, Standing] = {}
    terrain: list[Standing] = []
    for piece in sorted(table.pieces, key=lambda piece: piece.kind == "unit"):
        where = whereabouts[piece.id]
        if (place := where.place) is None or statuses[piece.id] == "out":
            continue
        standing = _standing(where, place, terrain)
        before = earlier.board.standings.get(piece.id) if earlier else None
        same = before is not None and before.piece is piece and before.place == standing.place
        standings[piece.id] = before if before and same else standing
        if piece.kind == "terrain":
            terrain.append(standings[piece.id])

    provisional = frozenset(id_ for id_, s in statuses.items() if s in ("provisional", "lifted", "ghost"))
    table = replace(table, size=tuple(known.get("size", table.size)))
    board = Board(table, standings, provisional, known, dict(record.changed), record.version)
    return Scene(board, rules, snapshot, whereabouts, statuses)


def _whereabouts(piece: Piece, known: Mapping[str, Any], snapshot: Snapshot, live: bool) -> Whereabouts:
    recorded = known.get(facts.place_of(piece.id))
    camera, floors = snapshot.places.get(piece.id), snapshot.alternatives.get(piece.id, ())
    if recorded and "floor_chosen" in recorded:
        chosen = facts.load_place(recorded)
        for floor in floors:
            if abs(floor.z - chosen.z) < SAME_FLOOR and not has_moved(chosen, floor):
                camera, floors = floor, ()
    removed = piece.id in snapshot.removed
    visible = live and camera is not None and piece.id not in snapshot.hidden and not removed
    return Whereabouts(piece, recorded, known.get(facts.seen_at(piece.id)), camera, floors, visible, removed)


def _status(where: Whereabouts, known: Mapping[str, Any], snapshot: Snapshot, live: bool) -> Status:
    if facts.out(where.piece.id) in known:
        return "out"
    if where.place is None:
        return "missing"
    if where.visible:
        return "seen" if where.agreed else "ghost"
    if live and where.piece.id in snapshot.lifted and not where.removed:
        return "lifted"
    return "provisional" if where.by_camera else "placed"


def _standing(where: Whereabouts, place: Place, terrain: list[Standing]) -> Standing:
    piece = where.piece
    if where.camera and where.agreed and not where.removed and (where.visible or where.by_camera):
        return Standing(piece, where.camera)
    if where.by_camera:
        return Standing(piece, place)
    # The terrain under a piece that was placed by hand may have been found, moved or taken away since.
    if where.floor_chosen and any(abs(place.z - z) < SAME_FLOOR for z in floors_at(place.xy, terrain)):
        return Standing(piece, place)
    return stand(piece, place, terrain)
