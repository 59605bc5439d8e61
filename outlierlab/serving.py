"""`outlierlab serve`: the app on waitress, a production server that also runs on Windows."""

import logging
from pathlib import Path

import waitress.server

from outlierlab.app import create_server
from outlierlab.services.base.errors import InputError
from outlierlab.services.base.files import explained
from outlierlab.services.hosting.settings import MB, Settings


def serve(file: Path | None, host: str, port: int) -> None:
    settings = Settings.from_environment()
    if file is not None:
        with explained("read", file), file.open("rb"):
            file = file.resolve()
    application = create_server(settings, file)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = waitress.server.create_server(
            application,
            host=host,
            port=port,
            threads=32,
            connection_limit=400,  # a browser keeps six open, and select() on Windows stops at 512
            # A little over the limit, so that the app's own message states it.
            max_request_body_size=int((settings.max_request_mb + 1) * MB),
            clear_untrusted_proxy_headers=not settings.proxies,
            ident="",
        )
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port.") from None
    shown = f"[{host}]" if ":" in host else host
    print(
        f"OutlierLab is at http://{shown}:{getattr(server, 'effective_port', port)}{settings.path_prefix}", flush=True
    )
    print(f"Uploads are kept in {settings.data_dir}. Press Ctrl+C to stop.", flush=True)
    server.run()
