"""`tablesight report`: a game's battle report."""

from pathlib import Path

import click

from tablesight.service.archive.history import History
from tablesight.service.archive.naming import file_name
from tablesight.service.cli.games import opened
from tablesight.service.cli.options import PATH, data_option, game_argument
from tablesight.service.cli.output import say
from tablesight.service.cli.saving import save
from tablesight.service.report.battle import battle_report


@click.command()
@game_argument
@click.option("--out", type=PATH, help="By default, it is named after the game.")
@data_option
def report(number: int | None, out: Path | None, data: Path | None) -> None:
    """Write the battle report of a game, or of the last one."""
    with opened(data, number) as (store, game):
        out = out or Path(file_name(game, ".html"))
        save(out, battle_report(History(store, game)), "report", [store.path])
    say(f"Wrote {out}.")
