"""Decides whether a request may come in, and whose it is."""

import hashlib
import ipaddress
import re
import secrets

from flask import Flask, Response, abort, g, request

from ...services.hosting.settings import MB, Settings
from ...services.workspace.workspace import Workspace
from .sign_in import require_password

HEALTH = "/healthz"
_BROWSER_COOKIE = "outlierlab_browser"
_COOKIE_DAYS = 400
"""The longest that browsers allow. Each visit renews it."""


def workspace_for(workspace: Workspace) -> Workspace:
    return workspace.for_visitor(g.visitor)


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    mapped = getattr(address, "ipv4_mapped", None)
    return (mapped or address).is_loopback or address.is_unspecified


def guard(server: Flask, settings: Settings) -> None:
    @server.before_request
    def admit() -> Response | None:
        if request.path == HEALTH:
            return Response("OK", mimetype="text/plain")
        _check_host(settings)
        _check_origin()
        _check_size(settings)
        g.visitor = hashlib.sha256(_identity(settings).encode()).hexdigest()[:32]
        return require_password(settings)

    @server.after_request
    def remember_browser(response: Response) -> Response:
        if "browser" in g and response.mimetype == "text/html":
            flags = {"httponly": True, "samesite": "Lax", "secure": request.is_secure, "path": settings.cookie_path}
            response.set_cookie(_BROWSER_COOKIE, g.browser, max_age=_COOKIE_DAYS * 86_400, **flags)  # type: ignore[arg-type]
        return response


def _check_host(settings: Settings) -> None:
    """A web page can point a name of its own at 127.0.0.1; the Host header gives that away."""
    host = re.sub(r":\d*$", "", request.host.lower()).strip("[]")
    if settings.allowed_hosts is not None:
        allowed = host in settings.allowed_hosts.lower().replace(",", " ").split()
    else:
        allowed = is_loopback(host) or settings.proxies > 0 or not is_loopback(request.remote_addr or "")
    if not allowed:
        abort(
            400, "This server does not answer to that host name. Its operator can add it to OUTLIERLAB_ALLOWED_HOSTS."
        )


def _check_origin() -> None:
    if request.method in ("GET", "HEAD"):
        return
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    # Browsers send Sec-Fetch-Site only over HTTPS or to this machine; a client that sends neither is no browser.
    own = site in ("same-origin", "none") if site else origin is None or origin.partition("://")[2] == request.host
    if not own:
        abort(403, "Changes are only accepted from OutlierLab's own page.")


def _check_size(settings: Settings) -> None:
    most = int(settings.max_request_mb * MB)
    request.max_content_length = most + 1  # a body of unstated length is cut off here, with no error
    if (request.content_length or len(request.get_data())) > most:
        abort(413, f"This request is larger than the {settings.max_request_mb:,.10g} MB limit.")


def _identity(settings: Settings) -> str:
    if settings.user_header is not None:
        user = request.headers.get(settings.user_header, "").strip()
        return f"user:{user}" if user else abort(401, "Sign in through your organisation's sign-in page first.")
    held = request.cookies.get(_BROWSER_COOKIE, "")
    g.browser = held if re.fullmatch("[0-9a-f]{64}", held) else secrets.token_hex(32)
    return f"browser:{g.browser}"
