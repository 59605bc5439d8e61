"""The dialog that is open."""

from dataclasses import replace
from urllib.parse import urlsplit

from ...components.controls import Children
from ...components.dialogs.export import export_dialog, query_options
from ...components.dialogs.reading import reading_dialog
from ...components.dialogs.share import LinkEntry, delete_dialog, share_dialog
from ...services.engine.result import Result
from ...services.exports.download import Download, own_format
from ...services.exports.script import needs_recipe
from ...services.exports.sql import sql_gaps
from ...services.workspace.workspace import OpenAnalysis
from ..session import Dialog, Reply
from ..web.access import is_loopback

TITLES: dict[Dialog | None, str] = {
    "reading": "How this file was read",
    "export": "Export",
    "share": "Share this analysis",
    "delete": "Delete this data?",
}


def content(reply: Reply) -> Children:
    match reply.session.dialog:
        case "reading":
            return _reading(reply.opened)
        case "export":
            return _export(reply)
        case "share":
            return _share(reply)
        case "delete" if reply.session.subject:
            return delete_dialog(reply.session.subject, reply.workspace.links.admit(reply.session.subject, None).name)
    return []


def _reading(opened: OpenAnalysis) -> Children:
    kinds = {name: column.kind for name, column in opened.table.columns.items()}
    return reading_dialog(opened.table.account, opened.analysis.recipe.reading, opened.table.size, kinds)


def _export(reply: Reply) -> Children:
    outcome = reply.opened.outcome
    session, own = reply.session, own_format(outcome.source)
    download = Download(Result.of(outcome), "tsv" if own == "tsv" else "csv", session.standard)
    return export_dialog(
        own_format=own,
        added=download.result.added,
        sheet_copy=replace(download, format="xlsx").is_sheet_copy,
        standard=session.standard,
        guarded=download.result.table.cache.keep(("guarded cells", session.standard), download.guarded_cells),
        exact=session.exact,
        removes=any(stage.removes_rows for stage in outcome.stages),
        set_aside=outcome.source.rows_set_aside,
        needs_recipe=needs_recipe(outcome),
        query=query_options(session.dialect, session.table, session.quoted),
        gaps=sql_gaps(outcome),
    )


def _share(reply: Reply) -> Children:
    opened, workspace = reply.opened, reply.workspace
    upload = opened.analysis.upload
    links = [
        LinkEntry(token, f"{reply.origin}s/{token}", link.created, len(link.analysis.recipe.steps))
        for token, link in reply.workspace.links.of(upload)
    ]
    return share_dialog(
        links,
        reply.session.subject,
        name=opened.file.name,
        owned_upload=upload if opened.file.owner == reply.workspace.visitor else None,
        sign_in=bool(workspace.settings.password or workspace.settings.user_header),
        local=is_loopback(urlsplit(reply.origin).hostname or ""),
        expires=workspace.uploads.expires(opened.file),
    )
