"""This machine's names and addresses."""

import ipaddress
import socket
import sys
from contextlib import suppress

_SIOCGIFADDR = 0x8915


def local_name() -> str:
    """What most phones can find it by, on the same network."""
    return f"{socket.gethostname().lower().removesuffix('.local')}.local"


def is_own_host(host: str) -> bool:
    """Asked afresh, since the laptop may have joined another network."""
    return host in (socket.gethostname().lower(), local_name()) or host in own_addresses()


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
