"""The real server, on loopback."""

import json
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tablesight.errors import BadInputError
from tablesight.service.web import server
from tests.rules.boards import document, unit
from tests.service.evening import table_text

fetch = build_opener(ProxyHandler({})).open


@contextmanager
def serving(*args):
    command = [
        sys.executable,
        "-c",
        "from tablesight.service.cli import main; main()",
        "serve",
        "--no-browser",
    ]
    with subprocess.Popen([*command, *map(str, args)], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
        finally:
            process.kill()


def test_an_answered_roll_outlives_a_killed_server_and_an_open_stream_does_not_hold_up_a_stop(tmp_path):
    table = tmp_path / "table.toml"
    table.write_text(table_text(document("measure", [unit("A", "Red", [10, 10])])))
    with serving(table, "--data", tmp_path, "--port", 0) as (_, address):
        body = json.dumps({"id": "tap", "version": 1, "action": {"type": "roll"}}).encode()
        with fetch(Request(f"{address}/api/v1/actions", body, {"Content-Type": "application/json"})) as reply:
            entry = json.load(reply)["entry"]
    with (
        serving(table, "--data", tmp_path, "--port", 0) as (process, address),
        fetch(f"{address}/api/v1/events") as stream,
    ):
        assert stream.readline() == b"event: state\n"
        assert json.loads(stream.readline().removeprefix(b"data: "))["log"] == [entry]
        process.terminate()
        assert process.wait(30) == (1 if sys.platform == "win32" else 0)


def test_a_busy_port_is_refused_if_it_was_asked_for_and_passed_over_if_not(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with pytest.raises(BadInputError, match=f"Port {port} is in use"):
            server.listen(port, lan=False)
        monkeypatch.setattr(server, "USUAL_PORT", port)
        other = server.listen(None, lan=False)
        other.stop()
    assert other.bind_addr[0] == "127.0.0.1"
    assert other.bind_addr[1] != port
