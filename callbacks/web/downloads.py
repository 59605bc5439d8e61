"""The files that the Export dialog offers."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal, TypeAlias

from ...services.errors import InputError
from ...services.exports.data import FORMATS, stream
from ...services.exports.ledger import ledger, removed_rows
from ...services.exports.script import python_script
from ...services.exports.sql import sql_query
from ...services.result import result_table
from ...services.values import Value
from ...services.workbench import Scene

What: TypeAlias = Literal["result", "removed", "ledger", "report", "recipe", "script", "query"]

_TABLES = {"result": result_table, "removed": removed_rows, "ledger": ledger}


class Export(Value):
    what: What
    format: str
    exact: bool = False
    dialect: str = "duckdb"


@dataclass(frozen=True)
class Download:
    name: str
    media_type: str
    content: Callable[[], Iterable[bytes]]


def prepare(scene: Scene, export: Export) -> Download:
    """Raises any refusal now; the long work waits until the content is asked for."""
    stem, outcome = re.sub(r'[<>:"/\\|?*]', "_", PurePath(scene.file.name.removesuffix(".gz")).stem), scene.outcome
    if export.what in _TABLES:
        if export.format not in FORMATS:
            raise InputError(f"Choose a format from: {', '.join(FORMATS)}.")
        pieces = stream(_TABLES[export.what](outcome), export.format, exact=export.exact)
        name = f"{stem}-{'cleaned' if export.what == 'result' else export.what}.{export.format}"
        return Download(name, FORMATS[export.format].media_type, lambda: pieces)
    for part in outcome.parts:
        _ = [stage.flagged_count for stage in part.active]  # waits here for any model that is not fitted yet
    identifier = re.sub(r"\W+", "_", stem)
    match export.what:
        case "query":
            query = sql_query(outcome, export.dialect, identifier)
            return _text(f"{stem}.sql", "application/sql", lambda: query)
        case "recipe":
            return _text(f"{stem}-recipe.json", "application/json", lambda: _recipe(scene))
        case "script":
            return _text(f"clean_{identifier}.py", "text/x-python", lambda: _script(scene))
    return _text(f"{stem}-report.html", "text/html", lambda: _report(scene))


def _text(name: str, media_type: str, text: Callable[[], str]) -> Download:
    return Download(name, f"{media_type}; charset=utf-8", lambda: [text().encode()])


def _recipe(scene: Scene) -> str:
    if scene.frozen is None:
        return scene.outcome.fitted(scene.file.name).to_json()
    return scene.frozen.but(recipe=scene.analysis.recipe).to_json()


def _report(scene: Scene) -> str:
    from ...components.report import report_html
    from ...services.summaries.report import Origin, report_facts

    origin = Origin(scene.file.name, scene.file.sha256, scene.account, scene.frozen)
    return report_html(report_facts(scene.outcome, origin, scene.analysis.view))


def _script(scene: Scene) -> str:
    return python_script(scene.outcome, scene.file.name, scene.bench.uploads.original(scene.analysis.upload))
