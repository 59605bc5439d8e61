"""A condition on one field of the list of rows. The names are those of an entry in AG Grid's filter model."""

import operator
from collections.abc import Callable
from typing import Annotated, Literal, Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, FiniteFloat, model_validator

from ..base.errors import InputError
from ..base.values import Floats, Mask, Value

_COMPARISONS: dict[str, Callable[..., Mask]] = {
    "equals": operator.eq,
    "notEqual": operator.ne,
    "lessThan": operator.lt,
    "lessThanOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterThanOrEqual": operator.ge,
}
_SEARCHES = {
    **dict.fromkeys(("contains", "notContains"), pc.match_substring),
    **dict.fromkeys(("equals", "notEqual", "blank", "notBlank"), pc.equal),
    "startsWith": pc.starts_with,
    "endsWith": pc.ends_with,
}
_ON_BLANKS = ("blank", "notBlank")


class NumberFilter(Value):
    """A range includes both of its ends. A blank meets no comparison."""

    kind: Literal["number"] = Field(default="number", alias="filterType")
    type: Literal[
        "equals", "notEqual", "lessThan", "lessThanOrEqual", "greaterThan", "greaterThanOrEqual",
        "inRange", "blank", "notBlank",
    ]  # fmt: skip
    filter: FiniteFloat | None = None
    filter_to: FiniteFloat | None = Field(default=None, alias="filterTo")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.filter is None and self.type not in _ON_BLANKS) or (self.filter_to is None and self.type == "inRange"):
            raise InputError("The filter lacks a number to compare with. Enter one, or clear the filter.")
        return self

    def matches(self, values: Floats) -> Mask:
        if self.type in _ON_BLANKS:
            return np.isnan(values) == (self.type == "blank")
        if self.type == "inRange":
            return np.greater_equal(values, self.filter or 0) & np.less_equal(values, self.filter_to or 0)
        return _COMPARISONS[self.type](values, self.filter) & ~np.isnan(values)


class TextFilter(Value):
    """It ignores case, and takes a blank for empty text."""

    kind: Literal["text"] = Field(default="text", alias="filterType")
    type: Literal["contains", "notContains", "equals", "notEqual", "startsWith", "endsWith", "blank", "notBlank"]
    filter: str | None = Field(default=None, max_length=1000)

    def matches(self, texts: pa.ChunkedArray) -> Mask:
        wanted = pc.utf8_lower("" if self.type in _ON_BLANKS else self.filter or "").as_py()
        found = _SEARCHES[self.type](pc.utf8_lower(texts.fill_null("")), wanted).to_numpy()
        return ~found if self.type.startswith("not") else found


RowFilter: TypeAlias = Annotated[NumberFilter | TextFilter, Field(discriminator="kind")]
