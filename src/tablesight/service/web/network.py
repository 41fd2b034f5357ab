"""This machine's addresses, and the secret that lets phones in."""

import ipaddress
import secrets
import socket
import sys
from contextlib import suppress

from tablesight.service.store.database import Store
from tablesight.service.web.access import Lan

_SECRET = "lan secret"
_SIOCGIFADDR = 0x8915


def lan_for(store: Store, port: int) -> Lan:
    """The secret is kept, so that phones stay connected through a restart."""
    secret = store.setting(_SECRET)
    if secret is None:
        secret = secrets.token_urlsafe(16)
        store.set_setting(_SECRET, secret)
    name, addresses = socket.gethostname().lower(), own_addresses()
    local_name = f"{name.removesuffix('.local')}.local"
    link = f"http://{addresses[0] if addresses else local_name}:{port}/?secret={secret}"
    known = {name, local_name, *addresses}
    # The laptop may have joined another network since it started.
    return Lan(secret, link, lambda host: host in known or host in own_addresses())


def own_addresses() -> list[str]:
    """Likeliest first: home routers hand out 192.168, and containers and virtual machines 172."""
    usable = [each for each in _addresses() if not ipaddress.ip_address(each).is_loopback]
    return sorted(usable, key=lambda a: (not a.startswith("192.168."), a.startswith(("172.", "169.254."))))


def _addresses() -> list[str]:
    found = []
    if sys.platform == "linux":
        # Linux resolves its own name to loopback, so each interface is asked instead.
        import fcntl

        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
            for _, interface in socket.if_nameindex():
                with suppress(OSError):
                    reply = fcntl.ioctl(handle, _SIOCGIFADDR, interface.encode().ljust(256, b"\0"))
                    found.append(socket.inet_ntoa(reply[20:24]))
    else:
        with suppress(OSError):
            found = socket.gethostbyname_ex(socket.gethostname())[2]
    return found
