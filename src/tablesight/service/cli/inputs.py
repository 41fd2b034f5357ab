"""A table file and a picture, read into the pieces as they stand."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tablesight.errors import BadInputError
from tablesight.service.tablefile import read_table_file
from tablesight.tabletop.pieces import Piece, Standing, stand
from tablesight.tabletop.table import Table

if TYPE_CHECKING:
    from tablesight.vision.view import Pixels, View


@dataclass(frozen=True)
class Loaded:
    table: Table
    standings: list[Standing]
    missing: list[Piece]
    warnings: list[str]
    picture: "tuple[Pixels, View] | None" = None


def load(table_path: Path, picture_path: Path | None) -> Loaded:
    file = read_table_file(table_path)
    table = file.table
    places = {piece.id: piece.at for piece in table.pieces if piece.at}
    warnings: list[str] = []
    picture = None
    if picture_path is not None:
        # OpenCV and SciPy take most of a second to load, and a table without tags needs neither.
        from tablesight.vision.pictures import read_picture
        from tablesight.vision.reading import read_table

        photo = read_picture(picture_path)
        snapshot = read_table(photo.pixels, table, replace(file.hints, focal_35mm=photo.focal_35mm))
        assert snapshot.view
        places |= snapshot.places
        warnings += snapshot.warnings
        table, picture = replace(table, size=snapshot.view.size), (photo.pixels, snapshot.view)
    elif first := next((piece for piece in table.pieces if piece.tag), None):
        raise BadInputError(
            f"{first.name} has a tag, so a picture of the table is needed. "
            "Give one after the table file's name."
        )

    def standing(piece: Piece, terrain: list[Standing]) -> Standing:
        return Standing(piece, places[piece.id]) if piece.tag else stand(piece, places[piece.id], terrain)

    found = [piece for piece in table.pieces if piece.id in places]
    terrain = [standing(piece, []) for piece in found if piece.kind == "terrain"]
    missing = [piece for piece in table.pieces if piece.id not in places]
    warnings += [
        f"{piece.name} isn't found, so no line of sight is certain. Uncover its tag, or give it an `at`."
        for piece in missing
        if piece.kind == "terrain"
    ]
    return Loaded(table, [standing(piece, terrain) for piece in found], missing, warnings, picture)
