"""What is believed of each piece, and which differences are worth reporting."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from tablesight.tabletop.pieces import Piece, Standing
from tablesight.tabletop.places import Place
from tablesight.tabletop.table import Table
from tablesight.vision.changes import Change, has_moved, has_travelled
from tablesight.vision.footing import Footing
from tablesight.vision.tracking.vacancy import Surroundings

_OVER_THE_EDGE = 0.25  # inches


@dataclass
class Entry:
    piece: Piece
    footing: Footing | None = None
    reported: Place | None = None
    """Where it last was said to be. Small shifts add up against this."""
    removed: bool = False
    surroundings: Surroundings | None = None
    surveyed_at: float = 0.0
    empty_since: float | None = None

    @property
    def place(self) -> Place | None:
        return self.footing.place if self.footing else None


class Roster:
    def __init__(self, table: Table, known: Mapping[str, Place]) -> None:
        self.entries = {piece.tag.number: Entry(piece) for piece in table.pieces if piece.tag}
        for entry in self.entries.values():
            if place := known.get(entry.piece.id):
                entry.footing, entry.reported = Footing(place), place
        self.changes: list[Change] = []

    def terrain(self, leaving_out: Iterable[int] = ()) -> list[Standing]:
        left_out = set(leaving_out)
        return [
            Standing(entry.piece, entry.place)
            for number, entry in self.entries.items()
            if entry.piece.kind == "terrain" and entry.place and not entry.removed and number not in left_out
        ]

    def put(self, number: int, footing: Footing, table: Table, time: float) -> None:
        """Takes a piece's place from its tag at rest."""
        entry, place = self.entries[number], footing.place
        if place is None:
            entry.footing = Footing(entry.place, footing.warning)
            return
        entry.empty_since = None
        if not table.holds(place, _OVER_THE_EDGE + place.error):
            self.remove(entry, time)
            return
        before, returned = entry.reported, entry.removed
        entry.footing, entry.removed = footing, False
        if before is None or (returned and not has_moved(before, place)):
            self.changes.append(Change(time, "placed", entry.piece.id, after=place))
        elif has_travelled(before, place):
            self.changes.append(Change(time, "moved", entry.piece.id, before, place))
        elif has_moved(before, place):
            self.changes.append(Change(time, "turned", entry.piece.id, before, place))
        else:
            return
        entry.reported = place

    def correct(self, number: int, footing: Footing) -> None:
        """Takes a better reading of a piece that hasn't moved."""
        entry = self.entries[number]
        if footing.place and entry.place and entry.reported and not entry.removed:
            # What it has crept since the last report still counts.
            x, y = entry.place.piece_from_table(entry.reported.xy)
            facing = (footing.place.facing + entry.reported.facing - entry.place.facing) % 360
            entry.reported = Place(
                *footing.place.table_from_piece((x, y)), footing.place.z, facing, footing.place.doubt
            )
            entry.footing = footing

    def remove(self, entry: Entry, time: float) -> None:
        if entry.reported and not entry.removed:
            entry.removed = True
            self.changes.append(Change(time, "removed", entry.piece.id, entry.reported))
