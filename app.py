"""The Dash app. `python app.py` serves it; for gunicorn it is `outlierlab.app:create_server()`."""

import mimetypes
import sys
import tempfile
from pathlib import Path

from dash import Dash
from flask import Flask

from outlierlab.callbacks import areas, screen
from outlierlab.callbacks.page import Page
from outlierlab.callbacks.web.access import guard
from outlierlab.callbacks.web.envelope import check_dash_requests
from outlierlab.callbacks.web.proxy import behind_proxy
from outlierlab.callbacks.web.responses import finish_responses
from outlierlab.callbacks.web.routes import add_routes
from outlierlab.callbacks.web.sign_in import keep_sessions
from outlierlab.components.layout import index, page
from outlierlab.services.base.files import explained
from outlierlab.services.base.memory import reuse_freed_memory
from outlierlab.services.hosting.settings import Settings
from outlierlab.services.hosting.storage.space import SCRATCH
from outlierlab.services.workspace.workspace import Workspace

_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
"""Python takes these from the Windows registry, which may call a script plain text. Browsers then refuse to run it."""


def create_app(settings: Settings | None = None, start_file: Path | None = None) -> Dash:
    settings = settings or Settings.from_environment()
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    workspace = Workspace(settings, start_file)
    workspace.sweep_regularly()
    server = Flask("outlierlab", static_folder=None)
    keep_sessions(server, settings)
    guard(server, settings)
    app = Dash(
        "outlierlab",
        server=server,  # type: ignore[arg-type]
        title="OutlierLab",
        update_title=None,
        index_string=index(settings),
        assets_folder=str(Path(__file__).parent / "assets"),
        assets_path_ignore=["vendor"],
        external_stylesheets=[f"{settings.path_prefix}assets/vendor/bootstrap.min.css"],
        requests_pathname_prefix=settings.path_prefix,
        routes_pathname_prefix="/",
        use_pages=False,
        suppress_callback_exceptions=True,
        add_log_handler=False,
        enable_mcp=False,
        shared_storage=None,
    )
    app.layout = page(settings)
    areas.register(Page(app, workspace, screen.draw))
    check_dash_requests(app)
    add_routes(app, workspace)
    finish_responses(server, settings, app.csp_hashes())
    server.wsgi_app = behind_proxy(server.wsgi_app, settings)  # type: ignore[assignment]
    return app


def create_server(settings: Settings | None = None, start_file: Path | None = None) -> Flask:
    """For a process that does nothing else. Its temporary files hold users' data, so they go into the store too."""
    settings = settings or Settings.from_environment()
    with explained("keep data in", settings.data_dir):
        server = create_app(settings, start_file).server
    reuse_freed_memory()
    tempfile.tempdir = str(settings.data_dir.resolve() / SCRATCH)
    return server


if __name__ == "__main__":
    from outlierlab.cli import main

    sys.exit(main(["serve", *sys.argv[1:]]))
