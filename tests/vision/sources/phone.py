"""A phone's camera app: a real Motion JPEG server on loopback."""

import base64
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np


class Phone(ThreadingHTTPServer):
    login = None
    challenge = 'Basic realm="phone"'
    sends_lengths = True
    content_type = "multipart/x-mixed-replace; boundary=frame"
    state = "live"  # or stalled, frozen, torn
    shade = 100
    connections = 0

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def address(self, path="/video", login=""):
        return f"http://{login}127.0.0.1:{self.server_port}{path}"

    def close(self):
        self.closed.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        """Keeps the server's own log out of the output that tests search for passwords."""

    def do_GET(self):
        phone = self.server
        if phone.login and self.headers["Authorization"] != f"Basic {base64.b64encode(phone.login).decode()}":
            self.begin(401, "WWW-Authenticate", phone.challenge)
        elif self.path == "/":
            self.begin(200, "Content-Type", "text/html")
        elif self.path == "/shot.jpg":
            self.begin(200, "Content-Type", "image/jpeg")
        elif self.path == "/game.mp4":
            self.send_response(200)
            self.send_header("Content-Type", "video/mp4")
            self.send_header("Content-Length", "1000")
            self.end_headers()
        elif self.path.startswith("/video"):
            phone.connections += 1
            self.begin(200, "Content-Type", phone.content_type)
            with suppress(OSError):
                self.stream(phone)
        else:
            self.send_error(404)

    def begin(self, status, header, value):
        self.send_response(status)
        self.send_header(header, value)
        self.end_headers()

    def stream(self, phone):
        rng = np.random.default_rng(phone.connections)
        while not phone.closed.wait(0.002):
            if phone.state == "stalled":
                continue
            noise = rng.integers(0, 1 if phone.state == "frozen" else 8, (48, 64, 3), np.uint8)
            jpeg = cv2.imencode(".jpg", noise + phone.shade)[1].tobytes()
            jpeg = jpeg[:-100] if phone.state == "torn" else jpeg
            length = b"Content-Length: %d\r\n" % len(jpeg) if phone.sends_lengths else b""
            self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\n" + length + b"\r\n" + jpeg + b"\r\n")
