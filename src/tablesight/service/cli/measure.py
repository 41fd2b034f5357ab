"""`tablesight measure`: where everything is, and how far each unit is from each other."""

from difflib import get_close_matches
from pathlib import Path

import click

from tablesight.errors import BadInputError
from tablesight.rules.words import lengths_in, measured
from tablesight.service.cli.inputs import Loaded, load
from tablesight.service.cli.output import json_option, print_json, print_table, print_warnings
from tablesight.tabletop.distance import Gap, gaps
from tablesight.tabletop.pieces import Standing

Range = tuple[Standing, Standing, Gap]


@click.command()
@click.argument("table", type=click.Path(path_type=Path))
@click.argument("picture", type=click.Path(path_type=Path), required=False)
@click.option("--between", nargs=2, metavar="NAME NAME", help="Only the distance between these two pieces.")
@click.option(
    "--out", type=click.Path(path_type=Path), help="Save the picture with the distances drawn on it."
)
@json_option
def measure(
    table: Path, picture: Path | None, between: tuple[str, str] | None, out: Path | None, as_json: bool
) -> None:
    """Find the pieces and measure between the units, edge to edge."""
    loaded = load(table, picture)
    chosen = [_named(loaded, name) for name in between or ()]
    units = chosen or [standing for standing in loaded.standings if standing.piece.kind == "unit"]
    ranges = [(units[i], units[j], found) for (i, j), found in gaps(units).items()]
    headline = ranges if between else _nearest_enemies(units, ranges)
    if out:
        from tablesight.service.report.annotated import save_annotated

        notes = [*_not_found(loaded), *loaded.warnings]
        save_annotated(
            out, loaded.table, loaded.standings, headline, loaded.picture, notes, close_up=bool(between)
        )
    if as_json:
        print_json(_as_json(loaded, ranges))
        return
    if not between:
        print_table(
            "Pieces, in inches",
            ["Name", "x", "y", "Up", "Facing", "Error"],
            map(_piece_row, loaded.standings),
        )
    rows = ([a.piece.name, b.piece.name, measured(g.distance, g.error)] for a, b, g in headline)
    title = "Edge to edge" if between else "Nearest enemies (--between gives any pair)"
    with lengths_in(loaded.table.units):
        print_table(title, ["From", "To", "Distance"], rows)
    print_warnings([*_not_found(loaded), *loaded.warnings])


def _named(loaded: Loaded, name: str) -> Standing:
    for standing in loaded.standings:
        if standing.piece.name == name:
            return standing
    if any(piece.name == name for piece in loaded.missing):
        raise BadInputError(f"{name} isn't found in the picture. Uncover its tag, or give it an `at`.")
    near = get_close_matches(name, [piece.name for piece in loaded.table.pieces], 1, 0)
    raise BadInputError(f'No piece is called "{name}".' + (f' Did you mean "{near[0]}"?' if near else ""))


def _nearest_enemies(units: list[Standing], ranges: list[Range]) -> list[Range]:
    """Each unit's range to its nearest enemy, or with only one side, to its nearest neighbour."""
    hostile = [pair for pair in ranges if pair[0].piece.side != pair[1].piece.side] or ranges
    waiting = {unit.piece.id for unit in units}
    nearest = []
    for a, b, between in sorted(hostile, key=lambda pair: pair[2].distance):
        if waiting & {a.piece.id, b.piece.id}:
            waiting -= {a.piece.id, b.piece.id}
            nearest.append((a, b, between))
    return nearest


def _not_found(loaded: Loaded) -> list[str]:
    return [f"Not found: {', '.join(piece.name for piece in loaded.missing)}."] if loaded.missing else []


def _piece_row(standing: Standing) -> list[str]:
    place = standing.place
    lengths = (f"{length:.2f}" for length in (place.x, place.y, place.z))
    return [standing.piece.name, *lengths, f"{round(place.facing) % 360}°", f"± {place.error:.2f}"]


def _as_json(loaded: Loaded, ranges: list[Range]) -> dict[str, object]:
    return {
        "pieces": [
            {
                "name": standing.piece.name,
                "kind": standing.piece.kind,
                "tag": standing.piece.tag.number if standing.piece.tag else None,
                "x": round(standing.place.x, 4),
                "y": round(standing.place.y, 4),
                "z": round(standing.place.z, 4),
                "facing": round(standing.place.facing, 2) % 360,
                "error": round(standing.place.error, 4),
            }
            for standing in loaded.standings
        ],
        "missing": [piece.name for piece in loaded.missing],
        "ranges": [
            {
                "a": a.piece.name,
                "b": b.piece.name,
                "distance": round(g.distance, 4),
                "error": round(g.error, 4),
            }
            for a, b, g in ranges
        ],
        "warnings": loaded.warnings,
    }
