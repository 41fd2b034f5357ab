"""`tablesight report`: a game's battle report."""

from pathlib import Path

import click

from tablesight.service.archive.naming import file_name
from tablesight.service.cli.games import data_option, game_argument, opened
from tablesight.service.cli.output import plain
from tablesight.service.cli.saving import save


@click.command()
@game_argument
@click.option("--out", type=click.Path(path_type=Path), help="By default, it is named after the game.")
@data_option
def report(number: int | None, out: Path | None, data: Path | None) -> None:
    """Write the battle report of a game, or of the last one, as one HTML file."""
    # `tablesight --help` loads this module too, and shouldn't wait for the rules.
    from tablesight.service.archive.history import History
    from tablesight.service.report.battle import battle_report

    with opened(data, number) as (store, game):
        out = out or Path(file_name(game, ".html"))
        save(out, battle_report(History(store, game)), "report", [store.path])
    click.echo(f"Wrote {plain(str(out))}.")
