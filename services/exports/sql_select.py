"""The steps of a recipe as a chain of common table expressions."""

from collections.abc import Iterator, Mapping

import pyarrow as pa
from sqlglot import exp

from ..engine.result import free_name
from ..engine.stage import Stage
from .sql_steps import ROW, ColumnSql, cell


def select(names: list[str], stages: list[Stage], path: list[str], *, blank_nan: bool) -> exp.Select:
    *outer, table = (exp.to_identifier(part, quoted=True) for part in path)
    source = exp.Table(this=table, **dict(zip(("db", "catalog"), reversed(outer), strict=False)))
    chain = []
    for wanted, query in _selects(names, stages, blank_nan):
        name = free_name(wanted, [path[-1].lower()])
        chain.append((name, query.from_(exp.alias_(source, ROW, table=True), copy=False)))
        source = exp.Table(this=exp.to_identifier(name))
    *earlier, (_, last) = chain
    for name, query in earlier:
        last.with_(name, as_=query, copy=False)
    return last


def _selects(names: list[str], stages: list[Stage], blank_nan: bool) -> Iterator[tuple[str, exp.Select]]:
    table, flag = stages[0].table, free_name("is_outlier", [name.lower() for name in names])
    checked = {name for stage in stages for name in stage.step.columns}
    floats = [name for name in names if name in checked and pa.types.is_floating(table[name].stored.type)]
    if blank_nan and floats:
        nan = exp.cast(exp.Literal.string("NaN"), "DOUBLE")
        blanked = {name: exp.Nullif(this=cell(name), expression=nan.copy()) for name in floats}
        yield "nan_as_blank", _select(names, blanked)
    for stage in stages:
        columns = [ColumnSql(stage, name) for name in stage.step.columns]
        if stage.step.treatment.changes_values:
            query = _select(names, {column.name: column.treated() for column in columns})
        elif stage.step.handling == "trim":
            query = _select(names, {}).where(exp.not_(_any([c.flagged() for c in columns]), copy=False), copy=False)
        else:
            earlier = [cell(flag)] if flag in names else []
            names = names if earlier else [*names, flag]
            query = _select(names, {flag: _any([*earlier, *(column.flagged() for column in columns)])})
        yield f"step_{stage.index + 1}", query


def _select(names: list[str], new: Mapping[str, exp.Expression]) -> exp.Select:
    cells = [exp.alias_(new[name], name, quoted=True, copy=False) if name in new else cell(name) for name in names]
    return exp.Select(expressions=cells)


def _any(tests: list[exp.Expression]) -> exp.Expression:
    """False, not NULL, for a row of blanks."""
    return exp.Coalesce(this=exp.or_(*tests, copy=False), expressions=[exp.false()])
