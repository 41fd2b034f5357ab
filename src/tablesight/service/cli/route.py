"""`tablesight route`: what a move would cost."""

import math
from pathlib import Path

import click

from tablesight.errors import BadInputError
from tablesight.rules.catalogue import rule_set
from tablesight.rules.words import lengths_in, shown
from tablesight.service.answers import move_json
from tablesight.service.cli.inputs import load
from tablesight.service.cli.output import json_option, print_json, print_table, print_warnings
from tablesight.service.cli.verdicts import LEGAL_WORDS, board_of, caveats, caveats_json, unit_named
from tablesight.tabletop.lengths import parse_length
from tablesight.tabletop.pieces import stand
from tablesight.tabletop.places import Place


@click.command()
@click.argument("table", type=click.Path(path_type=Path))
@click.argument("picture", type=click.Path(path_type=Path), required=False)
@click.option("--unit", "name", required=True, metavar="NAME", help="The unit that moves.")
@click.option("--to", required=True, metavar="X,Y", help="Where its centre ends.")
@click.option("--facing", type=float, metavar="DEG", help="Without it, the unit ends as it arrives.")
@json_option
def route(table: Path, picture: Path | None, name: str, to: str, facing: float | None, as_json: bool) -> None:
    """Find a unit's cheapest move to a spot."""
    if to.count(",") != 1:
        raise BadInputError(f'--to "{to}" is not a spot. Give two lengths with one comma, such as 12.5,8.')
    if facing is not None and not math.isfinite(facing):
        raise BadInputError("--facing must be a number of degrees, such as 90.")
    x, y = map(parse_length, to.split(","))
    loaded = load(table, picture)
    board = board_of(loaded)
    unit = unit_named(board, name)
    end = stand(unit.piece, Place(x, y), board.terrain).place
    with lengths_in(loaded.table.units):
        move = rule_set(loaded.table.rules).movement(board, unit).judge(end, facing=facing)
        if as_json:
            print_json(move_json(move) | caveats_json(loaded))
            return
        path = " > ".join(f"{shown(x):.2f},{shown(y):.2f}" for x, y in move.path)
        row = [move.text, f"± {shown(move.error):.2f}", LEGAL_WORDS[move.legal], path]
        title = f"{unit.piece.name} to {shown(x):g},{shown(y):g}"
    print_table(title, ["Cost", "Error", "Legal", "Path"], [row])
    print_warnings(caveats(loaded))
