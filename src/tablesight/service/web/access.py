"""Who may ask, and what each role is shown. The page shows a camera in somebody's home."""

import hmac
import ipaddress
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlsplit

from flask import Flask, Response, g, redirect, request
from werkzeug.exceptions import Forbidden, Unauthorized
from werkzeug.wrappers import Response as AnyResponse

Role = Literal["laptop", "player"]

_COOKIE = "tablesight-secret"
_COOKIE_SECONDS = 30 * 24 * 3600
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    # Without it, any site could show the camera's picture in an <img>.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Lan:
    """What lets phones in."""

    secret: str
    link: str
    is_own_host: Callable[[str], bool]
    """Whether a name or an address is this machine's."""


def guard(app: Flask, lan: Lan | None) -> None:
    @app.before_request
    def admit() -> AnyResponse | None:
        _check_host(lan)
        _check_origin()
        if _is_loopback(request.remote_addr):
            g.role = "laptop"
            return None
        if lan is None:
            raise Forbidden(
                "This Tablesight serves only its own laptop. Start it with --lan to let phones in."
            )
        if request.path == "/" and _matches(request.args.get("secret"), lan):
            # The redirect takes the secret out of the address bar.
            response = redirect("/", 303)
            response.set_cookie(_COOKIE, lan.secret, max_age=_COOKIE_SECONDS, httponly=True, samesite="Lax")
            return response
        bearer = request.authorization.token if request.authorization else None
        if not _matches(request.cookies.get(_COOKIE), lan) and not _matches(bearer, lan):
            raise Unauthorized(
                "This table needs its secret. Scan the QR code on the laptop, or open its link."
            )
        g.role = "player"
        return None

    @app.after_request
    def harden(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response


def role() -> Role:
    return "laptop" if g.role == "laptop" else "player"


def laptop_only() -> None:
    if role() != "laptop":
        raise Forbidden(
            "Only the laptop that runs Tablesight may choose a camera, a URL or a file. Do it there."
        )


def shown_to(viewer: Role, answer: dict[str, Any]) -> dict[str, Any]:
    """The one filter that every JSON answer and event passes."""
    return answer | {"laptop": None} if viewer != "laptop" and "laptop" in answer else answer


def _check_host(lan: Lan | None) -> None:
    """A foreign name that resolves to this machine would let any web page read the camera."""
    try:
        name = urlsplit(f"//{request.headers.get('Host', '')}").hostname
    except ValueError:
        name = None
    if name not in _LOOPBACK_NAMES and not (lan and name and lan.is_own_host(name)):
        raise Forbidden(
            "That address is not this Tablesight's. Use the link that it printed when it started."
        )


def _check_origin() -> None:
    origin = request.headers.get("Origin")
    foreign = origin is not None and origin.lower() != f"{request.scheme}://{request.host}".lower()
    # An <img> or a link sends no Origin. A link to the page itself is welcome from anywhere.
    embedded = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and request.path != "/"
    if foreign or embedded:
        raise Forbidden("Another site may not use this Tablesight. Open its own page instead.")


def _is_loopback(address: str | None) -> bool:
    try:
        parsed = ipaddress.ip_address(address or "")
    except ValueError:
        return False
    return bool((getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback)


def _matches(offered: str | None, lan: Lan) -> bool:
    return offered is not None and hmac.compare_digest(offered.encode(errors="replace"), lan.secret.encode())
