"""A query that makes a database apply a recipe's learned fences."""

from collections import Counter
from typing import NamedTuple

import pyarrow as pa

from ..base.errors import InputError
from ..base.wording import counted, listing
from ..engine.pipeline import Outcome
from ..engine.stage import Stage
from .figures import beyond_arithmetic, comment, heading, title


class _Dialect(NamedTuple):
    label: str
    nan_is_largest: bool
    """Whether NaN compares above every number, and so would be flagged."""
    names_have_case: bool


_DIALECTS = {
    "duckdb": _Dialect("DuckDB", nan_is_largest=True, names_have_case=False),
    "postgres": _Dialect("PostgreSQL", nan_is_largest=True, names_have_case=True),
    "sqlite": _Dialect("SQLite", nan_is_largest=False, names_have_case=False),
    "bigquery": _Dialect("BigQuery", nan_is_largest=False, names_have_case=False),
    "snowflake": _Dialect("Snowflake", nan_is_largest=True, names_have_case=True),
    "databricks": _Dialect("Databricks", nan_is_largest=True, names_have_case=False),
    "trino": _Dialect("Trino", nan_is_largest=False, names_have_case=False),
}
DIALECTS = {name: dialect.label for name, dialect in _DIALECTS.items()}


def sql_gaps(outcome: Outcome) -> list[str]:
    """A sentence for each way in which the query's result differs from the download."""
    gaps = [f"{title(s)} is left out: {why}." for s in outcome.parts[0].active if (why := _inexpressible(s))]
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


def sql_query(outcome: Outcome, dialect: str, table_name: str) -> str:
    """One SELECT on `table_name`, whose dots separate catalogue, schema and table. Any gaps head it as comments."""
    if dialect not in _DIALECTS:
        raise InputError(f"There is no SQL dialect {dialect!r}. Choose from: {', '.join(DIALECTS)}.")
    path = table_name.split(".")
    if len(path) > 3 or not all(path):
        raise InputError(f"{table_name!r} cannot name a table. Write it as table, schema.table or db.schema.table.")
    stages, gaps = [stage for stage in outcome.parts[0].active if not _inexpressible(stage)], sql_gaps(outcome)
    if not stages:
        cause = gaps[0] if outcome.parts[0].active else "No step is switched on."
        raise InputError(f"SQL can express none of this recipe. {cause} Use the Python script.")
    _check_dialect(outcome, stages, dialect)
    from .sql_select import select  # SQLGlot is slow to import

    query = select(list(outcome.source.columns), stages, path, blank_nan=_DIALECTS[dialect].nan_is_largest)
    warnings = ["THE RESULT DIFFERS FROM THE DOWNLOAD.", *gaps] if gaps else []
    said = ["Made by OutlierLab. The fences are fixed numbers.", *warnings, *map(heading, stages)]
    lines = [line for words in said for line in comment(words, "--")]
    return "\n".join([*lines, "", query.sql(dialect, pretty=True, max_text_width=110, copy=False) + ";", ""])


def _inexpressible(stage: Stage) -> str | None:
    if why := beyond_arithmetic(stage):
        return why
    if any(stage.table[name].is_duration for name in stage.step.columns):
        return "it works on durations"
    if stage.step.group_by is None:
        return None
    by = stage.table[stage.step.group_by]
    cell_type = getattr(by.stored.type, "value_type", by.stored.type)
    if by.kind == "text" and cell_type not in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
        return f"SQL has no portable way to write the {cell_type} values of {by.name}"
    if any("\0" in label for label in stage.fit.detection.groups):
        return f"a value of {by.name} holds a NUL character"
    return None


def _check_dialect(outcome: Outcome, stages: list[Stage], dialect: str) -> None:
    label, names = DIALECTS[dialect], list(outcome.source.columns)
    if not _DIALECTS[dialect].names_have_case:
        times = Counter(name.lower() for name in names)
        if alike := [repr(name) for name in names if times[name.lower()] > 1]:
            raise InputError(f"{label} cannot tell the columns {listing(alike)} apart. Rename one of them.")
    for by in (stage.table[stage.step.group_by] for stage in stages if stage.step.group_by is not None):
        if dialect == "sqlite" and by.kind == "date":
            raise InputError(f"SQLite has no dates, so it cannot group by {by.name}. Choose another database.")
