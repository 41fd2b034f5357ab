"""`tablesight import`: adds an exported game."""

from contextlib import closing
from pathlib import Path

import click

from tablesight.files import read_file
from tablesight.service.archive.naming import title
from tablesight.service.cli.games import data_option
from tablesight.service.cli.output import plain
from tablesight.service.store.database import Store


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@data_option
def import_(file: Path, data: Path | None) -> None:
    """Add an exported game to the saved games."""
    # `tablesight --help` loads this module too, and shouldn't wait for the rules.
    from tablesight.service.archive.bundle import LARGEST_BUNDLE, import_game

    contents = read_file(file, "game file", LARGEST_BUNDLE)
    with closing(Store(data)) as store:
        game = store.game(import_game(store, contents, plain(str(file))))
    click.echo(f"Imported {plain(title(game))} as game {game.number}.")
