"""This machine's addresses, and the secret that lets phones in."""

import secrets
import socket
from contextlib import suppress

from tablesight.service.store.database import Store
from tablesight.service.web.access import Lan

_SECRET = "lan secret"


def lan_for(store: Store, port: int) -> Lan:
    """The secret is kept, so that phones stay connected through a restart."""
    secret = store.setting(_SECRET)
    if secret is None:
        secret = secrets.token_urlsafe(16)
        store.set_setting(_SECRET, secret)
    address, name = own_address(), socket.gethostname().lower()
    names = {address, name, f"{name.removesuffix('.local')}.local"}
    return Lan(secret, f"http://{address}:{port}/?secret={secret}", names)


def own_address() -> str:
    """The address by which the local network reaches this machine, or its name if it has none."""
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        # Connecting a datagram socket only picks a route: nothing is sent. The address is reserved for examples.
        probe.connect(("192.0.2.1", 9))
        return str(probe.getsockname()[0])
    with suppress(OSError):
        return socket.gethostbyname(socket.gethostname())
    return socket.gethostname()
