"""The files that `clean` and `apply` write: all of them, or none."""

import hashlib
import re
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from outlierlab.services.base.errors import InputError
from outlierlab.services.base.files import check_not_among, explained, writing
from outlierlab.services.base.wording import counted
from outlierlab.services.engine.pipeline import Outcome
from outlierlab.services.engine.result import Result
from outlierlab.services.exports.data import format_of, stream
from outlierlab.services.exports.download import SHEET_COPY, Download
from outlierlab.services.exports.ledger import ledger, removed_rows
from outlierlab.services.exports.script import needs_recipe, python_script
from outlierlab.services.exports.sql import sql_query
from outlierlab.services.recipes.fitted import FittedRecipe

_TABLES = ("out", "ledger", "removed")
_TEXTS = ("save_recipe", "report", "script", "sql")


def check_outputs(options: Namespace, inputs: list[Path]) -> None:
    """Refuses before any work is done."""
    taken = list(inputs)
    for name in (*_TABLES, *_TEXTS):
        if (path := getattr(options, name)) is not None:
            check_not_among(path, taken)
            if path.is_dir():
                raise InputError(f"{path} is a folder. Give a file name.")
            taken.append(path)
            if name in _TABLES:
                format_of(path)


def write_outputs(options: Namespace, outcome: Outcome, frozen: FittedRecipe | None) -> list[str]:
    """Returns the lines to tell the user."""
    download = Download(Result.of(outcome), format_of(options.out), options.standard, options.exact)
    files = [(options.out, download.pieces())]
    with ExitStack() as all_or_none:
        for path, pieces in [*files, *_extras(options, outcome, frozen)]:
            all_or_none.enter_context(explained("write", path))
            all_or_none.enter_context(writing(path)).writelines(pieces)
    told = [f"Wrote {counted(download.result.table.size, 'row')} to {options.out}."]
    if options.script and not options.save_recipe and not frozen and needs_recipe(outcome):
        told.append("The script needs its recipe in the same folder: add --save-recipe.")
    if download.is_sheet_copy:
        told.append(SHEET_COPY)
    if guarded := download.guarded_cells():
        told.append(
            f"Put an apostrophe before {counted(guarded, 'text cell')} that could run as a formula; --exact does not."
        )
    return told


def _extras(
    options: Namespace, outcome: Outcome, frozen: FittedRecipe | None
) -> Iterator[tuple[Path, Iterable[bytes]]]:
    name = options.file.name
    if options.save_recipe:
        fitted = frozen.but(recipe=frozen.recipe.but(reading=outcome.reading)) if frozen else outcome.fitted(name)
        yield options.save_recipe, [fitted.to_json().encode()]
    for path, table in ((options.ledger, ledger), (options.removed, removed_rows)):
        if path:
            yield path, stream(table(outcome), format_of(path), exact=options.exact)
    if options.script:
        yield options.script, [python_script(outcome, name, standard=options.standard).encode()]
    if options.sql:
        source = options.table or re.sub(r"\W+", "_", options.file.stem)
        yield options.sql, [sql_query(outcome, options.dialect, source, quoted=options.quoted).encode()]
    if options.report:  # its figures are slow to import
        from outlierlab.components.report import report_html
        from outlierlab.services.summaries.report import Origin, report_facts

        with options.file.open("rb") as file:
            origin = Origin(name, hashlib.file_digest(file, "sha256").hexdigest(), frozen)
        yield options.report, [report_html(report_facts(outcome, origin)).encode()]
