"""A query that makes a database apply a recipe's learned fences."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import pyarrow as pa

from ..base.errors import InputError
from ..base.wording import counted, listing
from ..engine.pipeline import Outcome
from ..engine.stage import Stage
from .plain_form import comment, heading, no_plain_form, overall_case, title


class SqlDialect(NamedTuple):
    label: str
    nan_is_largest: bool = False
    """Whether NaN compares above every number, and so would be flagged."""
    fold: Callable[[str], str] | None = None
    """Where names have case: what becomes of one that was created without quotes."""
    untyped: bool = False
    """Whether a column of numbers may hold them as text, as after SQLite's own import."""


_DIALECTS = {
    "duckdb": SqlDialect("DuckDB", nan_is_largest=True),
    "postgres": SqlDialect("PostgreSQL", nan_is_largest=True, fold=str.lower),
    "sqlite": SqlDialect("SQLite", untyped=True),
    "bigquery": SqlDialect("BigQuery"),
    "snowflake": SqlDialect("Snowflake", nan_is_largest=True, fold=str.upper),
    "databricks": SqlDialect("Databricks", nan_is_largest=True),
    "trino": SqlDialect("Trino"),
}
DIALECTS = {name: dialect.label for name, dialect in _DIALECTS.items()}
CASED_DIALECTS = [name for name, dialect in _DIALECTS.items() if dialect.fold]


def sql_gaps(outcome: Outcome) -> list[str]:
    """A sentence for each way in which the query's result differs from the download."""
    gaps = [f"{title(s)} is left out: {why}." for s in outcome.stages if (why := _inexpressible(s))]
    if len(outcome.parts) > 1:
        gaps.append(
            "The train/test split is left out: every row is treated as new data, with the fences learned from the"
            " training rows, and there is no split column."
        )
    if outcome.decisions:
        gaps.append(
            f"{counted(len(outcome.decisions), 'row decision')} made by hand cannot be applied: a database table has"
            " no row numbers."
        )
    return gaps


def sql_query(outcome: Outcome, dialect: str, table_name: str, *, quoted: bool = False) -> str:
    """One SELECT on `table_name`, whose dots separate catalogue, schema and table. Any gaps head it as comments.

    `quoted` says that the table and its columns were created with quoted names, which keep their case.
    """
    if dialect not in _DIALECTS:
        raise InputError(f"There is no SQL dialect {dialect!r}. Choose from: {', '.join(DIALECTS)}.")
    path = table_name.split(".")
    if len(path) > 3 or not all(path):
        raise InputError(f"{table_name!r} cannot name a table. Write it as table, schema.table or db.schema.table.")
    stages, gaps = [stage for stage in outcome.stages if not _inexpressible(stage)], sql_gaps(outcome)
    if not stages:
        cause = gaps[0] if outcome.stages else "No step is switched on."
        raise InputError(f"SQL can express none of this recipe. {cause} Use the Python script.")
    _check_dialect(outcome, stages, dialect)
    from .sql_select import select  # SQLGlot is slow to import

    own = _DIALECTS[dialect]
    query = select(outcome.source, stages, path, own._replace(fold=None) if quoted else own)
    warnings = ["THE RESULT DIFFERS FROM THE DOWNLOAD.", *gaps] if gaps else []
    places = [place for source in outcome.source.sources[:1] for place in source.placement.columns.items()]
    if renamed := [repr(name) for name, place in places if place.renamed]:
        warnings.append(
            f"First name the table's columns that the file leaves unnamed or repeats: {listing(renamed, 8)}."
        )
    warnings += [f"It takes the names to have been created {'with' if quoted else 'without'} quotes."] * bool(own.fold)
    warnings += ["Text that is no plain number, such as 1,200 or NA, is left as it is."] * own.untyped
    said = ["Made by OutlierLab. The fences are fixed numbers.", *warnings, *map(heading, stages)]
    lines = [line for words in said for line in comment(words, "--")]
    return "\n".join([*lines, "", query.sql(dialect, pretty=True, max_text_width=110, copy=False) + ";", ""])


def _inexpressible(stage: Stage) -> str | None:
    step = stage.step
    if why := no_plain_form(stage):
        return why
    if any(stage.table[name].is_duration for name in step.columns):
        return "it works on durations"
    for by in (stage.table[name] for name in step.group_by):
        cell_type = getattr(by.stored.type, "value_type", by.stored.type)
        if by.kind == "text" and cell_type not in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
            return f"SQL has no portable way to write the {cell_type} values of {by.name}"
    if any("\0" in "".join(label) for label in stage.fit.detection.groups):
        return f"a value of {step.grouping} holds a NUL character"
    if step.effect != "changes":
        return None
    lower, upper, learned = overall_case(stage, step.columns[0])
    form = step.treatment.sql(learned, step.options, lower, upper)
    return form if isinstance(form, str) else None


def _check_dialect(outcome: Outcome, stages: list[Stage], dialect: str) -> None:
    label, names = DIALECTS[dialect], list(outcome.source.columns)
    if not _DIALECTS[dialect].fold:
        times = Counter(name.lower() for name in names)
        if alike := [repr(name) for name in names if times[name.lower()] > 1]:
            raise InputError(f"{label} cannot tell the columns {listing(alike)} apart. Rename one of them.")
    for by in (stage.table[name] for stage in stages for name in stage.step.group_by):
        if _DIALECTS[dialect].untyped and by.kind == "date":
            raise InputError(f"{label} has no dates, so it cannot group by {by.name}. Choose another database.")
