"""What commands print: JSON for scripts, tables for people."""

import json
from collections.abc import Iterable, Sequence

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON for scripts.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, allow_nan=False))


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*columns, title=plain(title), title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(plain, row))
    Console(markup=False, emoji=False, highlight=False).print(table)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"Note: {plain(warning)}")


def plain(text: str) -> str:
    """Without the control characters by which a name could steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
