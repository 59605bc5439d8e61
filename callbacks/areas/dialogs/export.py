"""Export."""

from dataclasses import replace
from urllib.parse import urlencode

from dash import Input, set_props

from ....components.controls import Children
from ....components.dialogs.export import export_dialog, query_options
from ....components.ids import Id
from ....services.engine.result import Result
from ....services.exports.download import Download, own_format
from ....services.exports.script import needs_recipe
from ....services.exports.sql import sql_gaps
from ...page import Page
from ...visit import Visit
from ...web.downloads import Export, prepare


def content(visit: Visit) -> Children:
    outcome, options = visit.opened.outcome, visit.session.export
    own = own_format(outcome.source)
    download = Download(Result.of(outcome), "tsv" if own == "tsv" else "csv", options.standard)
    return export_dialog(
        own_format=own,
        added=download.result.added,
        sheet_copy=replace(download, format="xlsx").is_sheet_copy,
        standard=options.standard,
        guarded=download.result.table.cache.keep(("guarded cells", options.standard), download.guarded_cells),
        exact=options.exact,
        removes=any(stage.removes_rows for stage in outcome.stages),
        set_aside=outcome.source.rows_set_aside,
        needs_recipe=needs_recipe(outcome),
        query=query_options(options.dialect, options.table, options.quoted),
        gaps=sql_gaps(outcome),
    )


def register(page: Page) -> None:
    page.in_browser("download", Input(Id.DOWNLOAD, "data"))

    @page.command(Input(Id.EXPORT_OPTION.each, "value"))
    def set_option(visit: Visit, name: str, value: bool | str) -> None:
        visit.change(export=visit.session.export.but(**{name: value}))

    @page.command(Input(Id.EXPORT.each, "n_clicks"), notice="Preparing the download…")
    def download(visit: Visit, file: str) -> None:
        """Any refusal comes here, as a message. The bytes are streamed by a route, from the saved analysis."""
        what, _, format = file.partition(".")
        export = Export.checked(dict(visit.session.export) | {"what": what, "format": format})
        prepare(visit.opened, export)
        if not visit.session.address.startswith("?"):  # a link's snapshot is no draft yet
            visit.change(stored="")
        visit.save()
        draft = visit.session.address.removeprefix("?analysis=")
        set_props(Id.DOWNLOAD, {"data": f"download/{draft}?{urlencode(export.model_dump())}"})
