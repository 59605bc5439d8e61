"""One step on one column as SQL expressions.

Every test is a positive comparison and every CASE ends in the cell itself, so a blank passes through untouched.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from sqlglot import exp

from ..engine.stage import Stage
from ..handling.handling import When
from ..stats.sorted_values import LARGEST
from ..tables.column import Column
from ..tables.groups import parts_of
from .plain_form import Case, cases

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
    untyped: bool
    """Whether the column may hold words too, which compare above every number."""

    @property
    def column(self) -> Column:
        return self.stage.table[self.name]

    def flagged(self) -> exp.Expression:
        """NULL for a blank."""
        return self._by_group(lambda case: self._test(When("flagged", (), 0), case))

    def treated(self) -> exp.Expression:
        def build(case: Case) -> exp.Expression:
            step = self.stage.step
            branches = step.treatment.sql(case.learned, step.options, case.lower, case.upper)
            assert not isinstance(branches, str)
            ifs = [
                exp.If(this=self._test(when, case), true=self._value(when.new))
                for when in branches
                if when.against or when.test != "among"
            ]
            return exp.Case(ifs=ifs, default=self._own(self.column))

        return self._by_group(build)

    def _by_group(self, build: Callable[[Case], exp.Expression]) -> exp.Expression:
        (overall, groups), by = cases(self.stage, self.name), [self.stage.table[n] for n in self.stage.step.group_by]
        branches = []
        for label, case in groups.items():
            values = [value for pair in zip(by, parts_of(label), strict=False) if (value := _group_value(*pair))]
            if len(values) == len(by):
                tests = [exp.EQ(this=self._own(column), expression=v) for column, v in zip(by, values, strict=True)]
                branches.append(exp.If(this=exp.and_(*tests, copy=False) if by[1:] else values[0], true=build(case)))
        key = None if len(by) != 1 else self._own(by[0])
        return exp.Case(this=key, ifs=branches, default=build(overall)) if branches else build(overall)

    def _test(self, when: When, case: Case) -> Any:
        """An open fence still flags infinity."""
        value = _as_double(self.column)
        match when.test:
            case "flagged":
                parts = [When("below", (case.lower,), 0), When("above", (case.upper,), 0)]
                parts += [When("among", exact, 0) for exact in [self.stage.flags.exact_values] if exact]
                return exp.or_(*(self._test(part, case) for part in parts), copy=False)
            case "among":
                return value.isin(*map(double, when.against))
            case "below":
                return value < double(max(when.against[0], -LARGEST))
        test = value > double(min(when.against[0], LARGEST)) if when.test == "above" else value.eq(value)
        is_number = exp.Anonymous(this="TYPEOF", expressions=[cell(self.name)]).neq(exp.Literal.string("text"))
        return exp.and_(test, is_number, copy=False) if self.untyped else test

    def _own(self, column: Column) -> exp.Expression:
        return (
            _as_double(column) if pa.types.is_floating(column.stored.type) and not self.untyped else cell(column.name)
        )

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
