"""What `targets` and `route` share: the table as the rules see it, and the unit that is asked about."""

from difflib import get_close_matches

from tablesight.errors import BadInputError
from tablesight.rules.board import Board
from tablesight.service.answers import Json
from tablesight.service.cli.inputs import Loaded
from tablesight.service.tablefile.clashes import name_key
from tablesight.tabletop.pieces import Standing

LEGAL_WORDS = {True: "yes", False: "no", None: "too close to call"}


def board_of(loaded: Loaded) -> Board:
    return Board(loaded.table, {standing.piece.id: standing for standing in loaded.standings})


def unit_named(board: Board, name: str) -> Standing:
    units = {name_key(piece.name): piece for piece in board.table.pieces if piece.kind == "unit"}
    piece = units.get(name_key(name))
    if piece is None:
        nearest = get_close_matches(name_key(name), units, 1, 0)
        cure = f'Did you mean "{units[nearest[0]].name}"?' if nearest else "Add a [[unit]] to the table file."
        raise BadInputError(f'No unit is called "{name}". {cure}')
    if piece.id not in board.standings:
        raise BadInputError(f"{piece.name} isn't found in the picture. Uncover its tag, or give it an `at`.")
    return board.standings[piece.id]


def caveats_json(loaded: Loaded) -> Json:
    return {"missing": [piece.name for piece in loaded.missing], "warnings": loaded.warnings}


def caveats(loaded: Loaded) -> list[str]:
    names = ", ".join(piece.name for piece in loaded.missing)
    return [*([f"Not found: {names}."] if names else []), *loaded.warnings]
