"""The real program, serving on loopback."""

import json
import re
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener
from uuid import uuid4

_COMMAND = [sys.executable, "-u", "-c", "from tablesight.service.cli import main; main()"]


class Server:
    def __init__(self, arguments: list[str], data: Path) -> None:
        self._arguments = [*arguments, "--data", str(data), "--no-browser"]
        # Not port 0: a server that is given that one leaves its port unusable for a minute after it stops.
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = str(free.getsockname()[1])
        self.start()

    def start(self) -> None:
        """Always on the same port, so that open pages find it again."""
        command = [*_COMMAND, *self._arguments, "--port", self._port]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        for line in self._process.stdout:
            if found := re.search(r"http://127\.0\.0\.1:\d+", line):
                self.url = found[0]
                return
        raise RuntimeError(f"The server ended with {self._process.wait()} before it gave its address")

    def stop(self) -> None:
        self._process.terminate()
        try:
            self._process.communicate(timeout=20)
        finally:
            self._process.kill()

    def send(self, method: str, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = Request(
            f"{self.url}/api/v1{path}", data, {"Content-Type": "application/json"}, method=method
        )
        with build_opener(ProxyHandler({})).open(request) as answer:
            return json.load(answer)

    def get(self, path: str) -> Any:
        return self.send("GET", path)

    def new_game(self) -> None:
        version = self.get("/state")["version"]
        self.send("POST", "/actions", {"id": uuid4().hex, "version": version, "action": {"type": "new-game"}})

    def piece(self, name: str) -> dict[str, Any]:
        return next(piece for piece in self.get("/state")["pieces"] if piece["name"] == name)

    def entries(self, kind: str) -> list[dict[str, Any]]:
        return [entry for entry in self.get("/log")["entries"] if entry["kind"] == kind]
