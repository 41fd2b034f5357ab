import socket
from contextlib import suppress

from tablesight.service.web.server import listen


def test_a_page_that_has_gone_leaves_nothing_for_the_garbage_collector_to_send():
    server = listen(0, lan=False)
    ours, theirs = socket.socketpair()
    connection = server.ConnectionClass(server, ours)
    theirs.close()
    with suppress(OSError):
        connection.wfile.write(b"event: heartbeat")
    connection.close()
    server.stop()
    assert connection.wfile.closed
