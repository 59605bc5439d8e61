"""The addresses beside Dash's own: uploads, downloads and links."""

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from dash import Dash
from flask import Response, request

from ...services.base.errors import InputError
from ...services.base.faults import describe_fault
from ...services.base.values import checked
from ...services.hosting.jobs import Pending
from ...services.hosting.settings import MB
from ...services.hosting.storage.space import LEASE_SECONDS
from ...services.hosting.storage.uploads import PART_BYTES
from ...services.workspace.workspace import Workspace
from .access import workspace_for
from .downloads import Export, prepare


def add_routes(app: Dash, workspace: Workspace) -> None:
    server, uploads = app.server, workspace.uploads

    @server.post("/uploads")
    def begin_upload() -> dict[str, str | int]:
        """Names and ids travel in headers, which access logs leave out."""
        size, name = request.headers.get("X-File-Size", -1, int), unquote(request.headers.get("X-File-Name", ""))
        most = min(PART_BYTES, int(workspace.settings.max_request_mb * MB))
        return {"claim": uploads.begin(size, name, _uploader(workspace)), "part_bytes": most}

    @server.put("/uploads")
    def add_part() -> dict[str, str | None]:
        if (connection := request.environ.get("gunicorn.socket")) is not None:
            connection.settimeout(LEASE_SECONDS)  # or a laptop closed halfway would hold this thread for good
        claim, offset = request.headers.get("X-Claim", ""), request.headers.get("X-Offset", -1, int)
        part, beside = request.get_data(), request.headers.get("X-Beside")
        return {"upload": uploads.add(claim, offset, part, _uploader(workspace), beside)}

    @server.delete("/uploads")
    def cancel_upload() -> dict[str, str]:
        uploads.cancel(request.headers.get("X-Claim", ""), workspace_for(workspace).visitor)
        return {}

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


def _uploader(workspace: Workspace) -> str:
    """The visitor, who may put a file beside an upload only while that upload is open to them."""
    own = workspace_for(workspace)
    if (beside := request.headers.get("X-Beside")) is not None:
        own.links.admit(beside, request.headers.get("X-Link"))
    return own.visitor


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
