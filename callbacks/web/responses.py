"""What every response has in common: protective headers, and errors without tracebacks."""

import time
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from wsgiref.types import WSGIEnvironment

from dash.exceptions import CallbackException, DependencyException
from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from ...components.pages import message_page
from ...services.base.errors import InputError
from ...services.base.faults import describe_fault, is_disk_full
from ...services.hosting.settings import Settings
from ...services.hosting.storage.records import NotAvailable
from ...services.hosting.storage.space import NoRoom

_LINGER = 1.0
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-Robots-Tag": "noindex",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def finish_responses(server: Flask, settings: Settings, script_hashes: Iterable[str]) -> None:
    policy = "; ".join(
        [
            "default-src 'self'",
            f"script-src 'self' {' '.join(script_hashes)}",
            "style-src 'self' 'unsafe-inline'",  # Plotly and AG Grid write their styles into the page
            "img-src 'self' data: blob:",
            "font-src 'self' data:",
            "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
        ]
    )

    @server.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS | {"Content-Security-Policy": policy})
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers.setdefault("Referrer-Policy", "no-referrer")  # a proxy logs referrers, and a link is a secret
        if response.status_code >= 400 and request.content_length and "gunicorn.socket" in request.environ:
            response.call_on_close(partial(_linger, request.environ))
        return response

    @server.errorhandler(Exception)
    def explain(error: Exception) -> Response:
        status, text = _status_and_text(error)
        if request.method != "GET":
            return Response(text.encode(errors="replace"), status, mimetype="text/plain")
        return Response(message_page("Not available", text, settings.path_prefix), status)


def _linger(environ: WSGIEnvironment) -> None:
    """Gives a refusal time to arrive. If gunicorn hangs up on a proxy that is still sending, the user gets a 502."""
    deadline = time.monotonic() + _LINGER
    with suppress(OSError):
        environ["gunicorn.socket"].settimeout(_LINGER)
        while time.monotonic() < deadline and environ["wsgi.input"].read(65_536):
            pass


def _status_and_text(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.code or 500, error.description or error.name
    if isinstance(error, DependencyException):
        return 404, "This script is not available. Reload the page."
    if type(error) is CallbackException:  # the request names other Outputs than the callback has
        return 400, "This request is not one that OutlierLab's page sends. Reload the page."
    if isinstance(error, NoRoom) or is_disk_full(error):
        return 507, describe_fault(error)
    status = 404 if isinstance(error, NotAvailable) else 400 if isinstance(error, InputError) else 500
    return status, describe_fault(error)
