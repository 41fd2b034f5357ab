"""The event stream that keeps every open page in step."""

import json
import threading
import time
from collections.abc import Callable, Iterator

from flask import Response
from werkzeug.exceptions import ServiceUnavailable

from tablesight.service.answers import Json
from tablesight.service.live.moment import Moment
from tablesight.service.live.referee import Referee

MOST_STREAMS = 16
"""Each holds one of the server's threads."""
HEARTBEAT_EVERY = 5.0
_PICTURE_EVERY = 0.2
# The longest that a stream sleeps, and so how late it may notice a stale picture or a server that stops.
_LONGEST_WAIT = 0.5


class Streams:
    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self._free = threading.BoundedSemaphore(MOST_STREAMS)

    def open(self, state_of: Callable[[Moment], Json]) -> Response:
        if not self._free.acquire(blocking=False):
            raise ServiceUnavailable(f"{MOST_STREAMS} pages are open already, which is the limit. Close one.")
        response = Response(self._events(state_of), mimetype="text/event-stream")
        response.call_on_close(self._free.release)
        return response

    def _events(self, state_of: Callable[[Moment], Json]) -> Iterator[str]:
        noticeboard = self._referee.noticeboard
        sent: Json = {}
        sent_at = 0.0
        while not noticeboard.closed:
            moment = self._referee.now()
            state, quiet = state_of(moment), time.monotonic() - sent_at
            wait = _LONGEST_WAIT
            if not sent or _without_picture_number(state) != _without_picture_number(sent):
                event = _event("state", state)
            elif state["picture"] != sent["picture"] and quiet >= _PICTURE_EVERY:
                event = _event("picture", state["picture"])
            elif state["picture"] != sent["picture"]:
                event, wait = None, _PICTURE_EVERY - quiet
            else:
                event = _event("heartbeat", {}) if quiet >= HEARTBEAT_EVERY else None
            if event:
                sent, sent_at = state, time.monotonic()
                yield event
            noticeboard.wait(moment, wait)


def _without_picture_number(state: Json) -> Json:
    return state | {"picture": state["picture"] and state["picture"] | {"number": None}}


def _event(name: str, data: Json) -> str:
    return f"event: {name}\ndata: {json.dumps(data, separators=(',', ':'))}\n\n"
