"""One rule step on one column as SQL expressions.

Every test is a positive comparison and every CASE ends in the cell itself, so a blank passes through untouched.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from sqlglot import exp

from ..engine.stage import Stage
from ..handling.bins import middles
from ..handling.cap import cap
from ..stats.sorted_values import LARGEST
from ..tables.column import Column
from .figures import ColumnRule, Figures, column_rule

ROW = "t"
"""Columns are named through this alias: SQLite takes a bare quoted name that it does not know for a string."""

_DAY, _TIME = r"\d{4}-\d\d-\d\d", r" \d\d:\d\d:\d\d(\.\d+)?"
_LABELS = {
    "number": r"-?(inf|(0|[1-9]\d*)(\.\d+)?([eE][+-]\d+)?)",
    "DATE": _DAY,
    "TIMESTAMP": f"{_DAY}({_TIME})?",
    "TIMESTAMPTZ": rf"{_DAY}{_TIME}[+-][\d:]+",
}


def cell(name: str) -> exp.Expression:
    return exp.Column(this=exp.to_identifier(name, quoted=True), table=exp.to_identifier(ROW))


def double(value: float) -> exp.Expression:
    """With an exponent, or DuckDB and Trino read it as a decimal, which need not convert back to the same float."""
    digits = repr(float(value))
    if math.isinf(value):
        return exp.cast(exp.Literal.string("Infinity" if value > 0 else "-Infinity"), "DOUBLE")
    return exp.Literal(this=digits if "e" in digits else f"{digits.removesuffix('.0')}e0", is_string=False)


@dataclass(frozen=True)
class ColumnSql:
    stage: Stage
    name: str

    @cached_property
    def rule(self) -> ColumnRule:
        return column_rule(self.stage, self.name)

    @cached_property
    def column(self) -> Column:
        return self.stage.table[self.name]

    def flagged(self) -> exp.Expression:
        """NULL for a blank."""
        return self._by_group(self._outside)

    def treated(self) -> exp.Expression:
        match self.stage.step.handling:
            case "cap":
                return self._by_group(self._capped)
            case "discretise":
                return self._binned()
        return self._by_group(lambda figures: self._case((self._outside(figures), figures.fill)))

    def _by_group(self, build: Callable[[Figures], exp.Expression]) -> exp.Expression:
        if not self.rule.groups:
            return build(self.rule.overall)
        by = self.stage.table[self.stage.step.group_by or ""]
        values = ((_group_value(by, label), own) for label, own in self.rule.groups.items())
        branches = [exp.If(this=value, true=build(own)) for value, own in values if value is not None]
        if not branches:
            return build(self.rule.overall)
        key = _as_double(by) if pa.types.is_floating(by.stored.type) else cell(by.name)
        return exp.Case(this=key, ifs=branches, default=build(self.rule.overall))

    def _outside(self, figures: Figures) -> exp.Expression:
        beyond = exp.Or(this=self._below(figures.lower), expression=self._above(figures.upper))
        if not self.rule.codes:
            return beyond
        return exp.Or(this=_as_double(self.column).isin(*map(double, self.rule.codes)), expression=beyond)

    def _capped(self, figures: Figures) -> exp.Expression:
        low, high = cap(np.array([-np.inf, np.inf]), figures.lower, figures.upper, self.rule.extent)
        blanking = self._blanking([code for code in self.rule.blanked if not figures.lower <= code <= figures.upper])
        return self._case(*blanking, (self._below(figures.lower), low), (self._above(figures.upper), high))

    def _binned(self) -> exp.Expression:
        edges = np.array(self.rule.edges)
        inner, values = edges[1:-1], middles(edges) if len(edges) else [math.nan]
        last = _as_double(self.column) >= double(inner[-1]) if len(inner) else cell(self.name).eq(cell(self.name))
        bins = zip([*map(self._below, inner), last], values, strict=True)
        return self._case(*self._blanking(self.rule.blanked), *bins)

    def _blanking(self, codes: Sequence[float]) -> list[tuple[exp.Expression, float]]:
        return [(_as_double(self.column).isin(*map(double, codes)), math.nan)] if codes else []

    def _below(self, fence: float) -> exp.Expression:
        return _as_double(self.column) < double(max(fence, -LARGEST))  # an open fence still flags infinity

    def _above(self, fence: float) -> exp.Expression:
        return _as_double(self.column) > double(min(fence, LARGEST))

    def _case(self, *branches: tuple[exp.Expression, float]) -> exp.Expression:
        own = _as_double(self.column) if pa.types.is_floating(self.column.stored.type) else cell(self.name)
        return exp.Case(ifs=[exp.If(this=test, true=self._value(new)) for test, new in branches], default=own)

    def _value(self, new: float) -> exp.Expression:
        """In a type that does not make the database round the cells that stay."""
        held, cell_type = self.column.stored
        if math.isnan(new):
            return exp.null()
        if pa.types.is_integer(cell_type) and float(new).is_integer() and abs(new) < 2**63:
            return exp.Literal.number(int(new))
        if pa.types.is_float64(held.type):
            return double(new)
        places = max(getattr(cell_type, "scale", 0), 12)
        return exp.cast(exp.Literal.string(f"{new:.{places}f}"), f"DECIMAL(38, {places})")


def _as_double(column: Column) -> exp.Expression:
    """Fences are compared with 64-bit floats, which short integers convert to of their own accord."""
    held, cell_type = column.stored
    plain = pa.types.is_float64(cell_type) or (pa.types.is_integer(cell_type) and pa.types.is_float64(held.type))
    return cell(column.name) if plain else exp.cast(cell(column.name), "DOUBLE")


def _group_value(by: Column, label: str) -> exp.Expression | None:
    """None if no value of the column has this label: a saved recipe's groups may come from another type."""
    cell_type = by.stored.type
    if by.kind == "text":
        return exp.Literal.string(label)
    if by.kind == "boolean":
        return exp.Boolean(this=label == "True") if label in ("True", "False") else None
    if by.kind == "date":
        kind = "DATE" if pa.types.is_date(cell_type) else "TIMESTAMPTZ" if cell_type.tz else "TIMESTAMP"
        return exp.cast(exp.Literal.string(label), kind) if re.fullmatch(_LABELS[kind], label, re.ASCII) else None
    if not re.fullmatch(_LABELS["number"], label, re.ASCII):
        return None
    if pa.types.is_floating(cell_type):
        return double(float(label)) if repr(float(label)).removesuffix(".0") == label else None
    fits = label.removeprefix("-").isdigit() if pa.types.is_integer(cell_type) else "inf" not in label
    return exp.Literal(this=label, is_string=False) if fits else None
