"""The flags of any rule that gives each cell two fences."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.lazy import lazy
from ..base.texts import TEXT, joined, text
from ..base.values import Floats, Ints, Mask, Rows
from ..stats.sorted_values import LARGEST
from .explanations import Reasons, rounded
from .flags import Flags

_DIGITS = 6


def outside(values: Floats | float, lower: Any, upper: Any) -> Mask:
    """An open fence still flags infinity."""
    return (values < np.maximum(lower, -LARGEST)) | (values > np.minimum(upper, LARGEST))


class FencedFlags(Flags):
    @lazy
    def values(self) -> dict[str, Floats]:
        return {name: self.table[name].values for name in self.step.columns}

    def at(self, name: str, rows: Rows) -> Mask:
        return outside(self.values[name][rows], *self.fences(name, rows))

    def reasons(self, name: str | None, rows: Ints) -> Reasons:
        assert name is not None
        values, (lower, upper) = self.values[name][rows], self.fences(name, rows)
        above = values > upper
        crossed = rounded(np.where(above, upper, lower), _DIGITS, lambda at: np.where(above, values > at, values < at))
        fences, fence = np.unique(crossed, return_inverse=True)
        wheres, groups = [""], np.zeros(len(rows), int)
        if self.step.group_by:
            verb, groups = "is" if len(self.step.group_by) == 1 else "are", self.groups.codes[rows]
            wheres = [f" where {self.step.grouping} {verb} {group}" for group in (*self.groups.names, "blank")]
        shape, sides = (3, len(fences) or 1, len(wheres)), np.where(np.isinf(values), 2, above)
        cases, codes = np.unique(np.ravel_multi_index((sides, fence, groups), shape), return_inverse=True)
        side, fence, group = np.unravel_index(cases, shape)
        openings = pa.array([f"{name} is below the lower fence of ", f"{name} is above the upper fence of ", ""], TEXT)
        texts = joined(openings.take(side), pa.array(fences).cast(TEXT).take(fence), pa.array(wheres, TEXT).take(group))
        return Reasons(codes, pc.if_else(side == 2, text(f"{name} is infinite"), texts))
