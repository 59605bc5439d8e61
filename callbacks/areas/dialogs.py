"""The dialog that is open."""

from dataclasses import replace
from urllib.parse import urlsplit

from ...components.controls import Children
from ...components.dialogs.export import export_dialog
from ...components.dialogs.reading import reading_dialog
from ...components.dialogs.share import LinkEntry, delete_dialog, share_dialog
from ...services.engine.result import Result
from ...services.exports.download import Download, own_format
from ...services.exports.script import needs_recipe
from ...services.exports.sql import DIALECTS, sql_gaps
from ...services.workspace.workspace import Scene
from ..session import Dialog, Turn
from ..web.access import is_loopback

TITLES: dict[Dialog | None, str] = {
    "reading": "How this file was read",
    "export": "Export",
    "share": "Share this analysis",
    "delete": "Delete this data?",
}


def content(turn: Turn) -> Children:
    match turn.session.dialog:
        case "reading":
            return _reading(turn.scene)
        case "export":
            return _export(turn)
        case "share":
            return _share(turn)
        case "delete" if turn.session.subject:
            return delete_dialog(turn.session.subject, turn.desk.links.admit(turn.session.subject, None).name)
    return []


def _reading(scene: Scene) -> Children:
    kinds = {name: column.kind for name, column in scene.table.columns.items()}
    return reading_dialog(scene.account, scene.analysis.recipe.reading, scene.table.size, kinds)


def _export(turn: Turn) -> Children:
    outcome = turn.scene.outcome
    session, own = turn.session, own_format(outcome.source)
    download = Download(Result.of(outcome), "tsv" if own == "tsv" else "csv", session.standard)
    return export_dialog(
        own_format=own,
        added=download.result.added,
        sheet_copy=replace(download, format="xlsx").is_sheet_copy,
        standard=session.standard,
        guarded=download.result.table.shelf.keep(("guarded cells", session.standard), download.guarded_cells),
        exact=session.exact,
        removes=any(stage.removes_rows for stage in outcome.parts[0].active),
        set_aside=outcome.source.rows_set_aside,
        needs_recipe=needs_recipe(outcome),
        dialects=DIALECTS,
        dialect=turn.session.dialect,
        gaps=sql_gaps(outcome),
    )


def _share(turn: Turn) -> Children:
    scene, bench = turn.scene, turn.desk.bench
    upload = scene.analysis.upload
    links = [
        LinkEntry(token, f"{turn.origin}s/{token}", link.created, len(link.analysis.recipe.steps))
        for token, link in turn.desk.links.of(upload)
    ]
    return share_dialog(
        links,
        turn.session.subject,
        name=scene.file.name,
        owned_upload=upload if scene.file.owner == turn.desk.visitor else None,
        sign_in=bool(bench.settings.password or bench.settings.user_header),
        local=is_loopback(urlsplit(turn.origin).hostname or ""),
        expires=bench.uploads.expires(scene.file),
    )
