"""`tablesight serve` and `tablesight demo`: the dashboard."""

import signal
import threading
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from tablesight.service.live.referee import Referee


def _server_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option("--source", help="A camera's number or name, a stream's URL, a video or a picture."),
        click.option(
            "--port", type=click.IntRange(0, 65535), help="8642 by default, or any free one if that is busy."
        ),
        click.option("--lan", is_flag=True, help="Let in phones on this network that scan the QR code."),
        click.option("--data", type=click.Path(path_type=Path), help="The folder that games are kept in."),
        click.option("--no-browser", is_flag=True, help="Don't open the page."),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("table", type=click.Path(path_type=Path), required=False)
@_server_options
def serve(table: Path | None, **options: Any) -> None:
    """Open the dashboard, and resume the table's game."""
    _run(lambda referee: referee.open_file(table) if table else referee.reopen_upload(), **options)


@click.command()
@click.option(
    "--rules", type=click.Choice(["ortus-novae", "measure"]), default="ortus-novae", show_default=True
)
@_server_options
def demo(rules: str, **options: Any) -> None:
    """Play on a sample table, with no camera or printer."""
    _run(lambda referee: referee.open_demo(rules), **options)


def _run(
    open_table: Callable[["Referee"], None],
    *,
    source: str | None,
    port: int | None,
    lan: bool,
    data: Path | None,
    no_browser: bool,
) -> None:
    # `tablesight --help` loads this module too, and shouldn't wait for OpenCV and Flask.
    from tablesight.service.live.referee import Referee
    from tablesight.service.store.database import Store
    from tablesight.service.web.app import create_app
    from tablesight.service.web.network import lan_for
    from tablesight.service.web.server import listen
    from tablesight.vision.sources import open_source

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        store = stack.enter_context(closing(Store(data)))
        server = listen(port, lan=lan)
        stack.callback(server.stop)
        # Closed first, which ends the event streams that the server would otherwise wait for.
        referee = stack.enter_context(closing(Referee(store)))
        open_table(referee)
        if source is not None:
            referee.use_source(open_source(source))

        port = int(server.bind_addr[1])
        phones = lan_for(store, port) if lan else None
        server.wsgi_app = create_app(referee, phones)
        address = f"http://127.0.0.1:{port}/"
        click.echo(f"Tablesight is at {address} (Ctrl+C stops it)")
        if phones:
            _invite(phones.link)
        if not no_browser:
            # A browser in the terminal would hold this thread until it quits.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.serve()


def _invite(link: str) -> None:
    import segno

    click.echo(f"Phones on this network: scan the code, or open {link}")
    segno.make(link, micro=False).terminal(compact=True)
