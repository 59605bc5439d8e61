"""Running behind a reverse proxy."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.middleware.proxy_fix import ProxyFix

from ...services.hosting.settings import Settings


def behind_proxy(application: WSGIApplication, settings: Settings) -> WSGIApplication:
    """The path prefix may reach the app or be stripped by the proxy; both work."""
    prefix, hops = settings.path_prefix.rstrip("/"), settings.proxies

    def without_prefix(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if prefix and (path == prefix or path.startswith(f"{prefix}/")):
            environ["PATH_INFO"] = path[len(prefix) :] or "/"
        return application(environ, start_response)

    return ProxyFix(without_prefix, x_for=hops, x_proto=hops, x_host=hops) if hops else without_prefix
