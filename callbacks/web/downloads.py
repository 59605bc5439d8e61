"""The files that the Export dialog offers."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import Literal, TypeAlias

from pydantic import Field

from ...services.base.errors import InputError
from ...services.base.values import Editable
from ...services.engine.result import Result
from ...services.exports.data import FORMATS, stream
from ...services.exports.download import Download
from ...services.exports.ledger import ledger, removed_rows
from ...services.exports.script import python_script
from ...services.exports.sql import sql_query
from ...services.workspace.workspace import OpenAnalysis

What: TypeAlias = Literal["result", "removed", "ledger", "report", "recipe", "script", "query"]

_TABLES = {"removed": removed_rows, "ledger": ledger}


class ExportOptions(Editable):
    exact: bool = False
    standard: bool = False
    dialect: str = "duckdb"
    table: str = Field(default="", max_length=400)
    quoted: bool = False


class Export(ExportOptions):
    what: What
    format: str


@dataclass(frozen=True)
class Attachment:
    name: str
    media_type: str
    content: Callable[[], Iterable[bytes]]


def prepare(opened: OpenAnalysis, export: Export) -> Attachment:
    """Raises any refusal now; the long work waits until the content is asked for."""
    stem, outcome = re.sub(r'[<>:"/\\|?*]', "_", PurePath(opened.file.name.removesuffix(".gz")).stem), opened.outcome
    if export.what in ("result", *_TABLES):
        if export.format not in FORMATS:
            raise InputError(f"Choose a format from: {', '.join(FORMATS)}.")
        if export.what == "result":
            pieces = Download(Result.of(outcome), export.format, export.standard, export.exact).pieces()
        else:
            pieces = stream(_TABLES[export.what](outcome), export.format, exact=export.exact)
        name = f"{stem}-{'cleaned' if export.what == 'result' else export.what}.{export.format}"
        return Attachment(name, FORMATS[export.format].media_type, lambda: pieces)
    for part in outcome.parts:
        _ = [stage.flagged_count for stage in part.active]  # waits here for any model that is not fitted yet
    identifier = re.sub(r"\W+", "_", stem)
    match export.what:
        case "query":
            query = sql_query(outcome, export.dialect, export.table.strip() or identifier, quoted=export.quoted)
            return _text(f"{stem}.sql", "application/sql", lambda: query)
        case "recipe":
            return _text(f"{stem}-recipe.json", "application/json", lambda: _recipe(opened))
        case "script":
            script = partial(python_script, outcome, opened.file.name, standard=export.standard)
            return _text(f"clean_{identifier}.py", "text/x-python", script)
    return _text(f"{stem}-report.html", "text/html", lambda: _report(opened))


def _text(name: str, media_type: str, text: Callable[[], str]) -> Attachment:
    return Attachment(name, f"{media_type}; charset=utf-8", lambda: [text().encode()])


def _recipe(opened: OpenAnalysis) -> str:
    if opened.frozen is None:
        return opened.outcome.fitted(opened.file.name).to_json()
    return opened.frozen.but(recipe=opened.analysis.recipe.but(reading=opened.outcome.reading)).to_json()


def _report(opened: OpenAnalysis) -> str:
    from ...components.report import report_html
    from ...services.summaries.report import Origin, report_facts

    origin = Origin(opened.file.name, opened.file.sha256, opened.frozen)
    return report_html(report_facts(opened.outcome, origin, opened.analysis.view))
