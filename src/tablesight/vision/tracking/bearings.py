"""Where the camera is, from the anchors as they lay when the table was found."""

from collections.abc import Mapping

from tablesight.calibration.lens import CameraHints
from tablesight.tabletop.table import Table
from tablesight.vision.anchors import anchor_numbers
from tablesight.vision.placing import Placing, place_all
from tablesight.vision.reading import Reading
from tablesight.vision.tags.sighting import Sighting
from tablesight.vision.view import View

_KNOCKED = 0.08  # inches


class Bearings:
    def __init__(self, table: Table, hints: CameraHints, reading: Reading) -> None:
        self._table, self._hints = table, hints
        self.anchors = anchor_numbers(table)
        self.laid: dict[int, Sighting] = {}
        """Each anchor where it first lay. Knocking a card doesn't move the table."""
        self.knocked: set[int] = set()
        self.lay(reading.sightings)
        self._take(reading.placing, reading.mirrored)

    def _take(self, placing: Placing, mirrored: bool) -> None:
        self.view = View(placing.calibration, mirrored)
        self.learnt = placing.calibration.learnt(self._hints.learnt)
        self._anchors_used, self._pieces_used = len(self.laid), len(placing.footings)

    def lay(self, sightings: Mapping[int, Sighting]) -> None:
        """Takes the anchors among these as lying where they belong."""
        self.laid = {number: sighting for number, sighting in sightings.items() if number in self.anchors}

    def anchor_at_rest(self, sighting: Sighting) -> None:
        laid = self.laid.get(sighting.number)
        if laid is None:
            self.laid[sighting.number] = sighting
        elif f"anchor {sighting.number}" in self.view.calibration.doubted:
            # It was out of place from the start, and somebody is putting that right.
            self.laid[sighting.number], self._anchors_used = sighting, 0
        elif sighting.distance_to(laid) / sighting.side * self._table.anchor_size > _KNOCKED:
            self.knocked.add(sighting.number)
        else:
            self.knocked.discard(sighting.number)

    def is_worth_fitting_again(self, pieces: int) -> bool:
        """Whether there is a new anchor, or that many pieces' tags are far more than the last fit had."""
        return len(self.laid) > self._anchors_used or pieces > 1.5 * self._pieces_used + 3

    def fit(self, sightings: Mapping[int, Sighting]) -> Placing:
        """Fits the camera to the anchors as they were laid, and to these other tags."""
        sightings = {**sightings, **self.laid}
        # Counted first, so that a fit which fails isn't tried again on the same evidence.
        self._anchors_used, self._pieces_used = len(self.laid), len(sightings) - len(self.laid)
        placing = place_all(self._table, sightings, self._hints, self.view.calibration.camera.picture_size)
        self._take(placing, self.view.mirrored)
        return placing
