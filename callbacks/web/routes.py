"""The addresses beside Dash's own: uploads, downloads and links."""

from urllib.parse import quote, unquote

from dash import Dash
from flask import Response, abort, request
from werkzeug.utils import secure_filename

from ...services.errors import InputError
from ...services.jobs import Pending
from ...services.settings import MB
from ...services.values import checked
from ...services.workbench import Workbench
from .access import desk_for
from .downloads import Export, prepare


def add_routes(app: Dash, bench: Workbench) -> None:
    server = app.server

    @server.before_request
    def refuse_unknown_paths() -> None:
        """Dash answers any path with its page."""
        if request.endpoint == "/<path:path>":
            abort(404, "This page is not available. Check the address.")

    @server.put("/uploads")
    def upload() -> dict[str, str]:
        """The body is the file. Names and ids travel in headers, which access logs leave out."""
        desk, beside = desk_for(bench), request.headers.get("X-Beside")
        if request.content_length is None:
            abort(411, "An upload has to state its size.")
        if request.content_length > bench.settings.max_upload_mb * MB:
            abort(413, bench.settings.too_large)
        if beside is not None:
            desk.links.admit(beside, request.headers.get("X-Link"))
        name = unquote(request.headers.get("X-File-Name", ""))
        return {"upload": bench.uploads.receive(request.stream, request.content_length, name, desk.visitor, beside)}

    @server.get("/download/<draft>")
    def download(draft: str) -> Response:
        desk = desk_for(bench)
        try:
            file = prepare(desk.open(desk.drafts.load(draft).analysis), checked(Export, request.args.to_dict()))
        except Pending:
            raise InputError("A model is still being fitted. Try again when it has finished.") from None
        disposition = (
            f"attachment; filename=\"{secure_filename(file.name)}\"; filename*=UTF-8''{quote(file.name, safe='')}"
        )
        return Response(file.content(), content_type=file.media_type, headers={"Content-Disposition": disposition})

    @server.get("/s/<link>")
    def shared(link: str) -> str:
        desk_for(bench).links.open(link)
        return app.index()
