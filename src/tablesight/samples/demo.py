"""The demo: a bundled table in mid-battle, under a simulated camera."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tablesight.samples.camera import Array, SimulatedCamera
from tablesight.samples.render import Studio
from tablesight.samples.scene import Scene
from tablesight.tabletop.pieces import SAME, Piece, Standing, floors_at, stand
from tablesight.tabletop.places import Place
from tablesight.tabletop.table import Table

# Anvil has one target of each kind: Sleet in the open, Ice Warden in cover, Snow Owl out of sight,
# and Glacier at the very limit of its range.
_MID_BATTLE = {
    "Anvil": Place(14.0, 11.6, facing=4),
    "Pyre Walker": Place(15.0, 6.0, facing=24),
    "Cinder": Place(7.6, 10.9, facing=10),
    "Spark": Place(17.6, 17.9, facing=-52),
    "Firehawk": Place(6.3, 17.3, facing=-10),
    "Ash Sniper": Place(13.9, 16.1, facing=-14),
    "Ash Scout": Place(10.7, 5.6, facing=35),
    "Glacier": Place(26.768, 12.5, facing=184),
    "Rime Strider": Place(22.4, 3.6, facing=158),
    "Sleet": Place(20.3, 14.5, facing=212),
    "Hail": Place(29.6, 10.3, facing=172),
    "Snow Owl": Place(11.6, 20.9, facing=190),
    "Ice Warden": Place(21.5, 8.6, facing=168),
    "Ice Ranger": Place(24.3, 17.6, facing=205),
    "Pump house": Place(12.4, 16.5, facing=6),
    "Depot": Place(28.6, 6.2, facing=-7),
    "Ruined chapel": Place(25.8, 18.7, facing=10),
    "Blackthorn wood": Place(8.0, 5.6, facing=-18),
    "Beacon hill": Place(5.5, 18.2, facing=-20),
    "Old wall": Place(20.2, 8.3, facing=78),
    "Copse": Place(31.7, 17.2, facing=-80),
}


def demo_table_path(rules: str = "ortus-novae") -> Path:
    """The demo's table file, for "ortus-novae" or "measure"."""
    path = Path(__file__).parent / "tables" / f"crossroads-{rules}.toml"
    if not path.is_file():
        raise ValueError(f'There is no demo table for the rules "{rules}".')
    return path


class Simulation:
    """A table whose models can be moved, and the camera that films it. Any thread may call it.

    A piece that is not the demo's starts at its `at`, or else off the table.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self.camera = SimulatedCamera.looking_at(table.size)
        self._pieces = {piece.id: piece for piece in table.pieces}
        self._empty = Scene.of(table, ())
        self._studio = Studio(self.camera, noise=1.5, blur=0.6)
        self._standings: dict[str, Standing] = {}
        # Two locks, so that a move never waits for a frame to be drawn.
        self._moving, self._filming = threading.Lock(), threading.Lock()
        self.arrange({p.id: place for p in table.pieces if (place := p.at or _MID_BATTLE.get(p.name))})

    @property
    def standings(self) -> tuple[Standing, ...]:
        """Where the pieces truly are, in the table file's order."""
        with self._moving:
            return tuple(self._standings[key] for key in self._pieces if key in self._standings)

    def frame(self) -> Array:
        with self._filming:
            return self._studio.frame(replace(self._empty, standings=self.standings))

    def move(self, piece_id: str, x: float, y: float, facing: float | None = None) -> None:
        """Sets a piece down, even one that was removed. Terrain takes along the units that stand on it."""
        piece = self._pieces[piece_id]
        with self._moving:
            before = self._standings.get(piece_id)
            if facing is None:
                facing = before.place.facing if before else 0.0
            place = Place(x, y, facing=facing)
            riders = self._riders(before) if before else []
            self._set_down(piece, place)
            if before:
                for rider in riders:
                    spot = place.table_from_piece(before.place.piece_from_table(rider.place.xy))
                    turned = rider.place.facing + facing - before.place.facing
                    self._set_down(rider.piece, Place(*spot, rider.place.z, turned))
            self._settle()

    def remove(self, piece_id: str) -> None:
        with self._moving:
            self._standings.pop(piece_id, None)
            self._settle()

    def arrange(self, places: Mapping[str, Place]) -> None:
        """Puts these pieces at these places, and leaves the others where they are."""
        with self._moving:
            for piece_id, place in places.items():
                self._set_down(self._pieces[piece_id], place)
            self._settle()

    def _riders(self, carrier: Standing) -> list[Standing]:
        if carrier.piece.kind != "terrain":
            return []
        return [s for s in self._standings.values() if s.piece.kind == "unit" and carrier.holds(s.place.xy)]

    def _set_down(self, piece: Piece, place: Place) -> None:
        self._standings[piece.id] = Standing(piece, Place(place.x, place.y, place.z, place.facing % 360))

    def _settle(self) -> None:
        """Stands everything on what is now under it. A unit that is on an upper floor stays there."""
        terrain = [stand(s.piece, s.place, ()) for s in self._standings.values() if s.piece.kind == "terrain"]
        self._standings.update((standing.piece.id, standing) for standing in terrain)
        for unit in [s for s in self._standings.values() if s.piece.kind == "unit"]:
            floors = floors_at(unit.place.xy, terrain)
            if unit.piece.z is not None or all(abs(unit.place.z - floor) > SAME for floor in floors):
                self._standings[unit.piece.id] = stand(unit.piece, unit.place, terrain)
