"""The addresses beside Dash's own: uploads, downloads and links."""

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from dash import Dash
from flask import Response, abort, request

from ...services.base.errors import InputError
from ...services.base.faults import describe_fault
from ...services.base.values import checked
from ...services.hosting.jobs import Pending
from ...services.hosting.settings import MB
from ...services.workspace.workspace import Workspace
from .access import workspace_for
from .downloads import Export, prepare

_STALLED_AFTER = 120.0


def add_routes(app: Dash, workspace: Workspace) -> None:
    server = app.server

    @server.put("/uploads")
    def upload() -> dict[str, str]:
        """The body is the file. Names and ids travel in headers, which access logs leave out."""
        own, beside = workspace_for(workspace), request.headers.get("X-Beside")
        if request.content_length is None:
            abort(411, "An upload has to state its size.")
        if request.content_length > workspace.settings.max_upload_mb * MB:
            abort(413, workspace.settings.too_large)
        if beside is not None:
            own.links.admit(beside, request.headers.get("X-Link"))
        if (connection := request.environ.get("gunicorn.socket")) is not None:
            connection.settimeout(_STALLED_AFTER)  # or a laptop closed halfway would hold its room on the disk for good
        name = unquote(request.headers.get("X-File-Name", ""))
        return {"upload": workspace.uploads.receive(request.stream, request.content_length, name, own.visitor, beside)}

    @server.get("/download/<draft>")
    def download(draft: str) -> Response:
        own = workspace_for(workspace)
        try:
            file = prepare(
                own.open(own.upgraded(own.drafts.load(draft).analysis)), checked(Export, request.args.to_dict())
            )
            pieces = iter(file.content())
            first = next(pieces, b"")  # most failures come now, while they can still be a message
        except Pending:
            raise InputError("A model is still being fitted. Try again when it has finished.") from None
        headers = {"Content-Disposition": _attachment(file.name)}
        return Response(_whole_or_broken(first, pieces), content_type=file.media_type, headers=headers)

    @server.get("/s/<link>")
    def shared(link: str) -> str:
        workspace_for(workspace).links.open(link)
        return app.index()


def _attachment(name: str) -> str:
    """RFC 6266: the name itself, and a plain one for clients that know no better."""
    name = name.lstrip(".- ")
    plain = re.sub(r"[^A-Za-z0-9.-]+", "_", name)
    return f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"


def _whole_or_broken(first: bytes, rest: Iterator[bytes]) -> Iterator[bytes]:
    """Raising breaks the connection, so half a file cannot pass for a whole one. Servers log the error's text."""
    try:
        yield first
        yield from rest
    except Exception as error:
        if not isinstance(error, InputError):
            describe_fault(error)
        raise RuntimeError("A download was cut short.") from None
