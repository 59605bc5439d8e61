"""The steps of a recipe as a chain of common table expressions."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

import pyarrow as pa
from sqlglot import exp

from ..engine.result import free_name
from ..engine.stage import Stage
from ..tables.table import Table
from .sql import SqlDialect
from .sql_steps import ROW, ColumnSql, cell

_BARE = re.compile(
    r"(?!(all|case|check|column|default|desc|distinct|from|group|order|select|table|to|union|when|where)$)[a-z_]\w*",
    re.ASCII | re.IGNORECASE,
)
"""A name that can be created without quotes. Only the reserved words that columns are often called are listed."""


def select(table: Table, stages: list[Stage], path: list[str], dialect: SqlDialect) -> exp.Select:
    *outer, name = (exp.to_identifier(_as_created(part, dialect), quoted=True) for part in path)
    source = exp.Table(this=name, **dict(zip(("db", "catalog"), reversed(outer), strict=False)))
    chain = []
    for wanted, query in _selects(table, stages, dialect):
        alias = free_name(wanted, [path[-1].lower()])
        chain.append((alias, query.from_(exp.alias_(source, ROW, table=True), copy=False)))
        source = exp.Table(this=exp.to_identifier(alias))
    *earlier, (_, last) = chain
    for alias, query in earlier:
        last.with_(alias, as_=query, copy=False)
    return last


def _as_created(name: str, dialect: SqlDialect) -> str:
    return dialect.fold(name) if dialect.fold and _BARE.fullmatch(name) else name


def _selects(table: Table, stages: list[Stage], dialect: SqlDialect) -> Iterator[tuple[str, exp.Select]]:
    names, flag = list(table.columns), free_name("is_outlier", [name.lower() for name in table.columns])
    if inputs := {name: given for name, given in _inputs(table, stages, dialect) if given != cell(name)}:
        yield "source_rows", _select(names, inputs)
    for stage in stages:
        columns = [ColumnSql(stage, name, dialect.untyped) for name in stage.step.columns]
        if stage.step.effect == "changes":
            query = _select(names, {column.name: column.treated() for column in columns})
        elif stage.step.effect == "removes":
            query = _select(names, {}).where(exp.not_(_any([c.flagged() for c in columns]), copy=False), copy=False)
        else:
            earlier = [cell(flag)] if flag in names else []
            names = names if earlier else [*names, flag]
            query = _select(names, {flag: _any([*earlier, *(column.flagged() for column in columns)])})
        yield f"step_{stage.index + 1}", query


def _inputs(table: Table, stages: list[Stage], dialect: SqlDialect) -> Iterator[tuple[str, exp.Expression]]:
    """Each column as the steps expect it: under the file's own name, with numbers as numbers and blanks as NULL."""
    checked = {name for stage in stages for name in stage.step.columns}
    grouping = {name for stage in stages for name in stage.step.group_by}
    alike = Counter(name.lower() for name in table.columns)
    for name, column in table.columns.items():
        given = cell(_as_created(name, dialect) if alike[name.lower()] == 1 else name)
        if dialect.nan_is_largest and name in checked and pa.types.is_floating(column.stored.type):
            given = exp.Nullif(this=given, expression=exp.cast(exp.Literal.string("NaN"), "DOUBLE"))
        elif dialect.untyped and name in checked | grouping and column.kind != "text":
            given = _typed(
                given, {"true": "1", "false": "0"} if column.kind == "boolean" else {"inf": "9e999", "-inf": "-9e999"}
            )
        yield name, given


def _typed(given: exp.Expression, words: Mapping[str, str]) -> exp.Expression:
    """SQLite casts any text to some number, but finds the two equal only if all of the text was one."""
    number = exp.Cast(this=given.copy(), to=exp.DataType(this=exp.DataType.Type.USERDEFINED, kind="NUMERIC"))
    spelt = [
        exp.If(this=exp.Literal.string(word), true=exp.var(value)) for word, value in {"": "NULL", **words}.items()
    ]
    other = exp.Case(this=exp.Lower(this=given.copy()), ifs=spelt, default=given.copy())
    return exp.Case(ifs=[exp.If(this=number.eq(given), true=number)], default=other)


def _select(names: list[str], new: Mapping[str, exp.Expression]) -> exp.Select:
    cells = [exp.alias_(new[name], name, quoted=True, copy=False) if name in new else cell(name) for name in names]
    return exp.Select(expressions=cells)


def _any(tests: list[exp.Expression]) -> exp.Expression:
    """False, not NULL, for a row of blanks."""
    return exp.Coalesce(this=exp.or_(*tests, copy=False), expressions=[exp.false()])
