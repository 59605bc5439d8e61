"""Sign-in with a shared password."""

import hmac
from urllib.parse import quote

from flask import Flask, Response, abort, redirect, request, session
from flask.sessions import SecureCookieSessionInterface

from ...components.pages import sign_in_page
from ...services.hosting.settings import Settings
from ...services.hosting.storage.attempts import WINDOW_MINUTES, Attempts, cookie_key

_FORM = "application/x-www-form-urlencoded"


def keep_sessions(server: Flask, settings: Settings) -> None:
    if settings.password is not None:
        server.secret_key = cookie_key(settings, settings.password.get_secret_value())
        server.session_interface = _Sessions()
        server.config.update(
            SESSION_COOKIE_NAME="outlierlab_session",
            SESSION_COOKIE_SAMESITE="Lax",
            SESSION_COOKIE_PATH=settings.cookie_path,
            SESSION_REFRESH_EACH_REQUEST=False,
        )


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def require_password(settings: Settings) -> Response | None:
    """Any page asks for the password in its own place, so a link still leads where it did afterwards."""
    if settings.password is None:
        return None
    if request.method == "POST" and request.mimetype == _FORM and "password" in request.form:
        return _try(settings, settings.password.get_secret_value())
    if session.get("signed_in"):
        return None
    if request.method == "GET" and request.accept_mimetypes.accept_html:
        return _form("", 401)
    return abort(401, "You are signed out. Reload the page to sign in.")


def _form(problem: str, status: int) -> Response:
    """Under `no-referrer` a form is sent without its origin, and would be refused as another site's."""
    return Response(sign_in_page(problem), status, {"Referrer-Policy": "strict-origin"})


def _try(settings: Settings, password: str) -> Response:
    attempts = Attempts(settings, request.remote_addr or "")
    if not attempts.take():
        limit = f"The limit is {settings.max_sign_ins} wrong passwords in {WINDOW_MINUTES} minutes. Try again later."
        return _form(limit, 429)
    if not hmac.compare_digest(request.form["password"].encode(), password.encode()):
        return _form("That is not the password.", 401)
    attempts.give_back()
    session["signed_in"] = session.permanent = True
    back = settings.path_prefix + quote(request.full_path.lstrip("/").removesuffix("?"), safe="/?=&")
    return redirect(back, 303, Response)  # type: ignore[return-value]
