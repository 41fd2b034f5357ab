"""The arguments and options that several commands take."""

from pathlib import Path

import click

# Click checks nothing, since whatever opens the path words its faults better.
PATH = click.Path(path_type=Path, readable=False)

table_argument = click.argument("table", type=PATH)
picture_argument = click.argument("picture", type=PATH, required=False)
game_argument = click.argument("number", metavar="[GAME]", type=click.IntRange(1, 2**62), required=False)
data_option = click.option("--data", type=PATH, metavar="DIR", help="The folder that games are kept in.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON for scripts.")
