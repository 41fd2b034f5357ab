"""Keeps one device on the network from starving the others. The laptop itself is not limited."""

import threading
import time
from collections import Counter

from werkzeug.exceptions import TooManyRequests

MOST_REQUESTS = 3000
"""From one device in `PERIOD` seconds. A drag asks at most once for each frame that the screen shows."""
PERIOD = 10


class RequestRate:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._since = time.monotonic()
        self._lock = threading.Lock()

    def count(self, address: str) -> None:
        with self._lock:
            if (now := time.monotonic()) - self._since >= PERIOD:
                self._counts, self._since = Counter(), now
            self._counts[address] += 1
            if self._counts[address] > MOST_REQUESTS:
                raise TooManyRequests(
                    f"This device has sent over {MOST_REQUESTS} requests in {PERIOD} seconds, which is the "
                    "limit. Wait a moment, and try again.",
                    retry_after=PERIOD,
                )
