"""The `tablesight` command."""

import atexit
import gc
import importlib
import os
import sys
from typing import Any

import click

from tablesight.errors import CalibrationError, TablesightError

# Each command is loaded only when it is run, since start-up is much of `measure`'s time.
_COMMANDS = (
    "serve",
    "demo",
    "measure",
    "targets",
    "route",
    "army",
    "track",
    "kit",
    "lens",
    "games",
    "report",
    "export",
    "import",
)
_BRIEF = ("measure", "targets", "route", "army")
_MODULES = {name: name for name in _COMMANDS} | {"demo": "serve", "import": "import_"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f"{__name__}.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, "import_" if cmd_name == "import" else cmd_name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ("--help", "--version")):
            args = ["serve", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TablesightError as error:
            click.echo(str(error), err=True)
            ctx.exit(1 if isinstance(error, CalibrationError) else 2)


@click.group(cls=_Commands)
@click.version_option(package_name="tablesight")
def tablesight() -> None:
    """A referee for tabletop wargames. With no command, opens the dashboard."""


def main() -> None:
    # The matrices are small, so NumPy's threads would only spin and take a core from the camera.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.argv[1:2] and sys.argv[1] in _BRIEF:
        # Collecting garbage while libraries load, and again on the way out, is a fifth of their time.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        # A name in any script must not crash an old Windows console.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    tablesight()
