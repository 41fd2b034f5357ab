"""The HTTP server."""

from cheroot import wsgi

from tablesight.errors import BadInputError
from tablesight.service.web.events import MOST_STREAMS

USUAL_PORT = 8642


def listen(port: int | None, *, lan: bool) -> wsgi.Server:
    """Binds the port, and answers nothing until it is given an app. With no `port`, a busy one gives way."""
    for choice in (USUAL_PORT, 0) if port is None else (port,):
        server = wsgi.Server(
            ("0.0.0.0" if lan else "127.0.0.1", choice),
            None,
            numthreads=2 * MOST_STREAMS,
            request_queue_size=64,
            shutdown_timeout=2,
        )
        try:
            server.prepare()
        except OSError:
            continue
        return server
    raise BadInputError(
        f"Port {port or USUAL_PORT} is in use or not allowed. "
        "Close the program that has it, or choose another with --port."
    )
