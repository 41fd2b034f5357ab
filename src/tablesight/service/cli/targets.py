"""`tablesight targets`: whom a unit may attack."""

from pathlib import Path

import click

from tablesight.rules.aiming import Target
from tablesight.rules.catalogue import rule_set
from tablesight.rules.words import lengths_in, measured, percent
from tablesight.service.answers import target_json
from tablesight.service.cli.inputs import load
from tablesight.service.cli.output import json_option, print_json, print_table, print_warnings
from tablesight.service.cli.verdicts import LEGAL_WORDS, board_of, caveats, caveats_json, unit_named


@click.command()
@click.argument("table", type=click.Path(path_type=Path))
@click.argument("picture", type=click.Path(path_type=Path), required=False)
@click.option("--from", "name", required=True, metavar="NAME", help="The attacker.")
@click.option("--weapon", metavar="NAME", help="Its first by default.")
@json_option
def targets(table: Path, picture: Path | None, name: str, weapon: str | None, as_json: bool) -> None:
    """List a unit's enemies with range, sight and odds."""
    loaded = load(table, picture)
    board, rules = board_of(loaded), rule_set(loaded.table.rules)
    unit = unit_named(board, name)
    with lengths_in(loaded.table.units):
        verdicts = rules.targets(board, unit, rules.weapon(board, unit.piece, weapon))
        if as_json:
            print_json(
                {"from": unit.piece.name, "targets": list(map(target_json, verdicts)), **caveats_json(loaded)}
            )
            return
        columns = ["Target", "Distance", "Legal", "Sight", "Odds", "Why"]
        print_table(f"From {unit.piece.name}", columns, map(_row, verdicts))
    print_warnings(caveats(loaded))


def _row(target: Target) -> list[str]:
    aim = target.aim
    distance = measured(aim.gap.distance, aim.gap.error)
    odds = "" if target.chance is None else percent(target.chance)
    return [aim.target.name, distance, LEGAL_WORDS[target.legal], aim.sight, odds, aim.why]
